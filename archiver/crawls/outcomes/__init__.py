"""What became of each seed and domain."""
