class InputError(ValueError):
    """Something the user can put right. The message is one line: the cause and the way out."""
