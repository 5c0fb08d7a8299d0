"""Building and reading the code index."""
