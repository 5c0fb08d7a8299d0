"""Hook events, replies, and what each agent has been shown."""
