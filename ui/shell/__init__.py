"""The pages, and what stands around the stage."""
