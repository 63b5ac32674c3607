"""The optimum, found without descending to it."""
