"""What a student's own loop does, told from its iterates alone. Start at `examine`."""
