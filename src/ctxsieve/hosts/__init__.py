"""The coding agents that ctx plugs into. No other package knows their names."""
