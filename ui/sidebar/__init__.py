"""The controls that are set now and then. Those that are dragged are on the stage."""
