"""From the bytes of a file to a dataset that can be fitted."""
