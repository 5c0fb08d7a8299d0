"""The user's `Bash(...)`, `PowerShell(...)` and `Read(...)` rules."""
