"""The settings that a loss declares, such as Huber's `delta`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from core.design.design import Design
from core.exact.optimum import minimize
from core.losses.base import Loss
from core.numerics.arrays import Vector
from core.objective.linear import linear_problem
from core.settings import Settings

_MOST_ROWS = 5000
_MOST_ROUNDS = 30
_ROUNDING = 1e-13  # residuals this far below the target's size are no measure of its noise


def own_settings(loss: Loss) -> dict[str, Any]:
    return {name: getattr(loss, name) for name in loss.settings}


def as_given(loss: Loss, settings: Settings) -> Loss | None:
    """With the user's values, unless they have left one to be chosen."""
    given = {name: getattr(settings, name) for name in loss.settings}
    return None if None in given.values() else replace(loss, **given)


def with_own_settings(loss: Loss, design: Design, settings: Settings) -> Loss:
    """For a linear predictor."""
    if given := as_given(loss, settings):
        return given
    problem = linear_problem(design.basis(True, drop_redundant=True), loss)
    problem = problem.sample(max(_MOST_ROWS, 20 * problem.size))
    matrix, target = problem.data
    theta: Vector = np.zeros(problem.size)

    def residuals(loss: Loss) -> Vector:
        nonlocal theta
        theta = minimize(replace(problem, loss=loss), theta).theta
        return np.asarray(theta @ matrix - target)

    return settled(loss, target, problem.size, residuals)


def settled(
    loss: Loss, target: Vector, parameters: int, residuals_under: Callable[[Loss], Vector]
) -> Loss:
    """The loss is scaled to the residuals, and the fit is repeated until that changes nothing."""
    spread = np.abs(target - np.median(target))
    typical = float(np.median(spread) or spread.mean() or abs(target[0]) or 1.0)
    loss = loss.scaled_to(np.full(1, typical))
    rounding = _ROUNDING * max(typical, float(np.median(np.abs(target))))
    tried: list[Loss] = []
    # Residuals say nothing of the scale where the parameters can match most rows, or do.
    while loss not in tried and len(tried) < _MOST_ROUNDS and 2 * parameters < len(target):
        tried.append(loss)
        residuals: Vector = np.abs(residuals_under(loss))
        if np.median(residuals) < rounding:
            return loss.scaled_to(np.full(1, typical / 1000))
        loss = loss.scaled_to(residuals)
    return loss
