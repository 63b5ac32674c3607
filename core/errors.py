from typing import Any


class InputError(ValueError):
    """Something the user can put right. The message is one line: the cause and the way out."""


class BadSetting(InputError):
    """Its parts let a caller name the setting as its own users write it."""

    def __init__(self, name: str, expected: str) -> None:
        super().__init__(f"'{name.replace('_', ' ')}' must be {expected}.")
        self.name, self.expected = name, expected


class Mendable(InputError):
    """A refusal that some changes to the settings would lift."""

    def __init__(self, message: str, label: str, changes: dict[str, Any]) -> None:
        super().__init__(message)
        self.label, self.changes = label, changes


class UnsuitedTarget(InputError):
    """The model cannot predict the target, whatever the other settings."""
