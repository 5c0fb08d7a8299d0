"""Reading a prompt and ranking files for it."""
