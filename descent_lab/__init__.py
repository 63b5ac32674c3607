"""The `descent-lab` command."""
