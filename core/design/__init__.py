"""From a dataset to the terms that are fitted, and their scaling."""
