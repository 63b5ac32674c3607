"""The best fit of a typed curve, found with no start, and what may be wrong with it."""
