"""Choosing the lines of an output that are worth showing, and printing them with their gaps."""
