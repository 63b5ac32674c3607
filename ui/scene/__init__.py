"""What is sent to the stage: its pieces, and their encoding."""
