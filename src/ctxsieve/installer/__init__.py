"""Reversible edits of the hosts' config files, and upgrading."""
