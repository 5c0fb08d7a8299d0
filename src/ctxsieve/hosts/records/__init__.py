"""What ctx knows of each host: a module for each family, with its `HOSTS`."""
