"""Costs of two variables that need no table, and need not be convex."""
