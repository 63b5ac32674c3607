"""What lies below the stage."""
