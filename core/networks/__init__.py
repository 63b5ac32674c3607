"""A neural network on some rows: its cost, its usual size, and the state of its units."""
