"""The surfaces on the menu. Links name them, so their formulas, maps and starts must not change."""

from typing import NamedTuple


class Named(NamedTuple):
    title: str
    formula: str
    low: tuple[float, float]
    high: tuple[float, float]
    start: tuple[float, float]
    rate: float | None = None  # where the tuned one would arrive too soon to be watched


NAMED = {
    "parabola": Named("One variable: a parabola", "x^2", (-3, -3), (3, 3), (2.5, 0), 0.15),
    "dips": Named("One variable: two dips", "x^4 - 3x^2 + x", (-2.1, -2), (2.1, 2), (2, 0), 0.01),
    "basins": Named(
        "Two basins", "(x^2 - 1)^2 + 0.3x + y^2", (-1.7, -1.3), (1.7, 1.3), (0.3, 1.15)
    ),
    "saddle": Named("Saddle", "x^2 - y^2 + y^4/4", (-2, -2.2), (2, 2.2), (-1.8, 0)),
    "plateau": Named("Plateau", "1 - exp(-x^2 - 2y^2)", (-3, -2), (3, 2), (-2, 1)),
    "rosenbrock": Named(
        "Rosenbrock", "(1 - x)^2 + 100(y - x^2)^2", (-1.6, -0.6), (1.6, 2), (-1.2, 1)
    ),
    "himmelblau": Named(
        "Himmelblau", "(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (-5, -5), (5, 5), (-0.5, -0.5)
    ),
}
