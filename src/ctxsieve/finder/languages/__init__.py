"""Symbols, references and imports of source files, and the files that the imports name."""
