"""What the sieve does at hook events."""
