"""Routes, and what runs for as long as the server does."""
