"""What the sidebar, the tabs and the pages are built of."""
