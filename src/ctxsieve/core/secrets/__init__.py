"""Finding secrets for `core.redaction`: by a token's own shape, by the syntax around it, or by its name."""
