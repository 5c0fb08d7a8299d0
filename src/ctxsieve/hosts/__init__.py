"""What differs between coding agents: a folder for each."""
