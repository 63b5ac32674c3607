"""Situations that several pages open on, so that they can be compared."""

from core.settings import Settings

# It starts from the least-squares weights: on so few rows, even features of pure noise have some.
SPARSE = Settings(
    sample="sparse",
    size=30,
    noise=0.6,
    pair=(1, 2),
    start=(0.987, 2.59, -0.917, 3.34, -0.156, 0.462, 0.178, 0.708, 0.341),
)
