"""A module per shape of output. Each marks the lines of a selection that are worth keeping."""
