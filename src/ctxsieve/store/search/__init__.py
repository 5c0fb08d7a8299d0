"""Full-text search of stored outputs and documents."""
