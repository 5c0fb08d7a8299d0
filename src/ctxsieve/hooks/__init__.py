"""What ctx does at each event of a conversation, whichever host reports it."""
