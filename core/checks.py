"""Checks for values that come from outside: a link, a lesson, the command line or the browser.

Each returns the value in its proper type, or raises ValueError saying what was expected.
"""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

T = TypeVar("T")
Check = Callable[[Any], T]


def number(low: float = -1e60, high: float = 1e60) -> Check[float]:
    def check(value: Any) -> float:
        if type(value) not in (int, float) or not low <= value <= high:
            raise ValueError(f"a number from {low:g} to {high:g}")
        return float(value)

    return check


def whole(low: int, high: int) -> Check[int]:
    def check(value: Any) -> int:
        if type(value) is not int or not low <= value <= high:
            raise ValueError(f"a whole number from {low:,} to {high:,}")
        return value

    return check


def one_of(choices: Collection[str]) -> Check[str]:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return value

    return check


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("text")
    return value


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def several(check: Check[T], least: int = 0, most: int = 5000) -> Check[tuple[T, ...]]:
    def check_each(values: Any) -> tuple[T, ...]:
        if not isinstance(values, list | tuple) or not least <= len(values) <= most:
            raise ValueError(f"a list of {least} to {most:,} items")
        return tuple(check(value) for value in values)

    return check_each
