"""Keeping an installation well: `ctx doctor` and `ctx upgrade`."""
