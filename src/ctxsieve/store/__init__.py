"""Stored outputs, their handles, and the ways back to them."""
