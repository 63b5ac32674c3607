"""Seeded tables. Links name them by seed, so the numbers they give must never change."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator as Random
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
Generator = Callable[[Random, int, float], Columns]  # (random, size, noise from 0 to 1)


def line(random: Random, size: int, noise: float) -> Columns:
    x = random.uniform(0, 10, size)
    return {"x": x, "y": 2 + 0.8 * x + 4 * noise * random.normal(size=size)}


def short(random: Random, size: int, noise: float) -> Columns:
    """Near enough to x = 0 for its valley to be only mildly narrow."""
    x = random.uniform(0, 2.5, size)
    return {"x": x, "y": 2 + 1.2 * x + 2 * noise * random.normal(size=size)}


def wild(random: Random, size: int, noise: float) -> Columns:
    """A line on which a few rows towards the far end fell far short."""
    columns = line(random, size, noise / 2)
    far = np.argsort(-columns["x"])[2 : 2 + 3 * size // 8 : 5]
    columns["y"][far] -= random.uniform(14, 20, len(far))
    return columns


def curve(random: Random, size: int, noise: float) -> Columns:
    # One point in each of `size` equal strips, so that a small sample has no wide gaps.
    x = 2 * (np.arange(size) + random.uniform(size=size)) / size - 1
    return {"x": x, "y": np.sin(3.2 * x) + noise * random.normal(size=size)}


def correlated(random: Random, size: int, noise: float) -> Columns:
    first, own, error = random.normal(size=(3, size))
    second = 0.8 * first + 0.6 * own
    return {"x₁": first, "x₂": second, "y": 1 + 3 * first - 1.2 * second + 3 * noise * error}


def sparse(random: Random, size: int, noise: float) -> Columns:
    """Two strong features, one faint, and five that are only noise."""
    features = random.normal(size=(8, size))
    features[1] = 0.5 * features[0] + 0.866 * features[1]
    weights = np.array([3, -0.9, 2, 0, 0, 0, 0, 0])
    y = 1 + weights @ features + 4 * noise * random.normal(size=size)
    return {f"x{digit}": x for digit, x in zip("₁₂₃₄₅₆₇₈", features, strict=True)} | {"y": y}


def triplets(random: Random, size: int, noise: float) -> Columns:
    """Two things that matter, each measured three times over, and two features of pure noise."""
    first, a, b, second, error = random.normal(size=(5, size))
    columns = {
        f"{name}{digit}": thing + 0.04 * random.normal(size=size)
        for name, thing in (("a", a), ("b", b))
        for digit in "₁₂₃"
    }
    y = 1 + 3 * a - 2.4 * b + 2 * noise * error
    return columns | {"noise₁": first, "noise₂": second, "y": y}


def _two_classes(random: Random, x: NDArray[Any], y: NDArray[Any], spread: float) -> Columns:
    jitter = spread * random.normal(size=(2, len(x)))
    return {"x₁": x + jitter[0], "x₂": y + jitter[1], "class": np.arange(len(x)) % 2}


def blobs(random: Random, size: int, noise: float) -> Columns:
    side = 2.0 * (np.arange(size) % 2) - 1
    return _two_classes(random, 1 + side, 0.7 * side, 0.15 + 2.5 * noise)


def moons(random: Random, size: int, noise: float) -> Columns:
    angle, lower = random.uniform(0, np.pi, size), np.arange(size) % 2
    flip = 1 - 2 * lower
    return _two_classes(
        random, flip * np.cos(angle) + lower, flip * np.sin(angle) + lower / 2, 0.03 + noise
    )


def circles(random: Random, size: int, noise: float) -> Columns:
    angle, radius = random.uniform(0, 2 * np.pi, size), 1 - 0.6 * (np.arange(size) % 2)
    return _two_classes(random, radius * np.cos(angle), radius * np.sin(angle), 0.02 + 0.7 * noise)


def xor(random: Random, size: int, noise: float) -> Columns:
    """Four corners, of which the opposite ones have the same class."""
    across, is_second = 1 - 2 * (np.arange(size) // 2 % 2), np.arange(size) % 2
    x, y = random.uniform(0.15, 1, (2, size))
    return _two_classes(random, across * x, across * (1 - 2 * is_second) * y, 0.2 * noise)


def spiral(random: Random, size: int, noise: float) -> Columns:
    """Two arms, each of a turn and a half."""
    radius = 0.1 + 0.9 * (np.arange(size) + random.uniform(size=size)) / size
    angle = 3 * np.pi * radius + np.pi * (np.arange(size) % 2)
    return _two_classes(random, radius * np.cos(angle), radius * np.sin(angle), 0.1 * noise)


def counts(random: Random, size: int, noise: float) -> Columns:
    """Poisson counts. Much noise makes their rates vary too, which is overdispersion."""
    x = random.uniform(0, 10, size)
    return {"x": x, "count": random.poisson(np.exp(0.3 * x + noise**2 * random.normal(size=size)))}


def wave(random: Random, size: int, noise: float) -> Columns:
    """Two turns of a sine. They begin well after zero, which deepens the false minima."""
    x = 3.5 + 6.5 * (np.arange(size) + random.uniform(size=size)) / size
    return {"x": x, "y": 1.5 * np.sin(2 * x) + noise * random.normal(size=size)}
