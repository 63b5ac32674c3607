"""A second table, from its bytes to a prediction for each of its rows."""
