"""The checks of `ctx doctor`."""
