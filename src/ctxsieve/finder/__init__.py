"""Finding the code that a prompt is about."""
