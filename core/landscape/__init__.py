"""Slices of the cost, and how much of them to show."""
