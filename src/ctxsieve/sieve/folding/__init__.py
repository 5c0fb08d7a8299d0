"""Folding a source file: its outline stays, and bodies that the task does not point to become markers."""
