"""Putting ctx into the hosts' files, and taking it out again."""
