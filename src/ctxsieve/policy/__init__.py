"""Shell parsing and permission rules."""
