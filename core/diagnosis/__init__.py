"""What became of a run, and what would help."""
