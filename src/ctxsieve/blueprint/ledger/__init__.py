"""The ledger: a log of finished work, checked against git."""
