"""Exact sections of planning docs, their phases, and a ledger whose claims are checked against git."""
