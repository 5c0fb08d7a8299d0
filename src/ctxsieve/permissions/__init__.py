"""The user's `Bash(...)` and `Read(...)` rules."""
