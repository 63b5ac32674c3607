"""Arrays, exact products and distributions."""
