"""Antigravity and its CLI."""
