"""Checking a paste at the length limit, beside the loop that printed it."""

import contextlib
import io
from collections.abc import Iterator
from functools import partial

import numpy as np

import descent_lab
from benchmarks.measure import Row, timed
from core.numerics.arrays import Matrix, Vector
from data.printouts import MOST_CHARACTERS

_RATE = 0.0003


def _printed(x: Matrix, y: Vector, beta: float, power: int) -> str:
    rows = np.column_stack([np.ones(len(y)), x])
    theta, velocity = np.zeros(2), np.zeros(2)
    with contextlib.redirect_stdout(io.StringIO()) as out:
        while out.tell() < MOST_CHARACTERS - 100:
            errors = rows @ theta - y
            gradient = rows.T @ (errors * np.abs(errors) ** (power - 1)) / len(y)
            velocity = beta * velocity - _RATE * gradient
            theta = theta + velocity
            print(theta)
    return out.getvalue()


def loops() -> Iterator[Row]:
    random = np.random.default_rng(0)
    x = random.uniform(0, 5, size=(100, 1))
    y = 2 + 1.5 * x[:, 0] + random.normal(size=100)
    for title, beta, power, name in (
        ("a right loop", 0.0, 1, "correct"),
        ("a known mistake", 1.0, 1, "not-reset"),
        ("a loop that nothing explains", 0.0, 2, "unknown"),
    ):
        theirs = timed(partial(_printed, x, y, beta, power), 3)
        ours = timed(partial(descent_lab.check, x, y, theirs.answer, _RATE), 3)
        if ours.answer.name != name:
            raise AssertionError(f"{title}: it was called {ours.answer.name}.")
        work = f"Checking 500,000 characters: {title}"
        yield Row(work, "the loop that printed them", ours.seconds, theirs.seconds, 2, at_most=True)
