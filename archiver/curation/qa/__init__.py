"""Is a harvest complete, and what would complete it."""
