"""From settings to a fit and a run, and what is reported of them."""
