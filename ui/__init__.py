"""Controls, figures and the stage."""
