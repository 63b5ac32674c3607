"""From a table and a choice of columns to a dataset."""
