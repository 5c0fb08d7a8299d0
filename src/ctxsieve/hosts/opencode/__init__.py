"""OpenCode and its fork Kilo."""
