"""Paths, settings, SQLite, errors, decoding, redaction and the tokenizer."""
