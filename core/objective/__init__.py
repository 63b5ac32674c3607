"""A loss and a penalty on a design: the cost to minimize."""
