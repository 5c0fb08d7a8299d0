"""What ctx saved and cost, as text, one line or a page; and what it would have saved."""
