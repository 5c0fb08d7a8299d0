"""A module per shape of output. Each marks the lines of a sheet that are worth keeping."""
