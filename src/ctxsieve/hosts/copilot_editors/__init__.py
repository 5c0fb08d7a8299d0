"""GitHub Copilot in VS Code and in JetBrains IDEs."""
