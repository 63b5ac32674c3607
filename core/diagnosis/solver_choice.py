"""The simplest solver that reaches the optimum, for a user who has chosen none."""

import math

from core.diagnosis.curve_remedies import arrives
from core.diagnosis.remedies import try_out
from core.fitting.descent import choose_solver
from core.fitting.fit import Fit
from core.settings import Settings
from core.solvers.driver import TOLERANCE

# Those with a learning rate come first, so that its slider stays.
_FOR_SMOOTH_COSTS = ("gd", "momentum")
_FOR_CORNERS = ("gd", "momentum", "nesterov", "coordinate")
_SURELY_ENOUGH = 0.5  # an estimate of the steps, as a share of those allowed
_HOPELESS = 100
_QUICK = 1000  # steps
_WITHOUT_A_WAIT = 1e9  # multiplications, which take about half a second


def arriving_solver(fit: Fit) -> str:
    """It must arrive at its default tuning, from the usual start, in the usual number of steps
    or, on a large table, in as many as can be taken without a wait."""
    if fit.network:
        return "adam"
    if fit.curve:
        return _for_a_curve(fit)
    if fit.reference.kind != "exact":
        # With no optimum, plain descent takes every step that it is allowed.
        return "newton" if fit.is_linear and is_too_large_to_wait_for(fit) else "gd"
    steps, has_corners = _steps_without_a_wait(fit), fit.problem.penalty.has_l1
    for name in _FOR_CORNERS if has_corners else _FOR_SMOOTH_COSTS:
        if _gets_there(fit, Settings(solver=name, standardize=fit.is_standardized, steps=steps)):
            return name
    return "nesterov" if has_corners else "newton"


def _steps_without_a_wait(fit: Fit) -> int:
    return min(max(int(_WITHOUT_A_WAIT / fit.problem.work), 1), Settings.steps)


def is_too_large_to_wait_for(fit: Fit) -> bool:
    """Whether the default solver gets fewer than the usual number of steps."""
    return _steps_without_a_wait(fit) < Settings.steps


def _for_a_curve(fit: Fit) -> str:
    """Its steps cost more than a line's, so plain descent is chosen only where it is quick."""
    settings = Settings(standardize=fit.is_standardized)
    is_quick = _estimated_steps(fit, settings) < _QUICK and not fit.problem.is_large
    return "gd" if is_quick and arrives(fit, settings) else "lm"


def _gets_there(fit: Fit, settings: Settings) -> bool:
    """An estimate settles the clear cases, and those that are too large to try."""
    share = _estimated_steps(fit, settings) / settings.steps
    # Far from the optimum, Huber's loss is flatter than the estimate knows. So is a Lasso with
    # more weights than rows, which has a way to go where there is no curvature at all.
    problem = fit.problem
    is_a_wide_lasso = problem.penalty.has_l1 and problem.size > problem.rows
    is_trusted = not (problem.loss.is_robust or is_a_wide_lasso)
    if share < _SURELY_ENOUGH and is_trusted:
        return True
    # Under a penalty, a run may have no distance to go along the flattest direction.
    if share > _HOPELESS and not fit.problem.penalty.strength:
        return False
    if trial := try_out(fit, settings):
        return trial.has_arrived
    if is_a_wide_lasso:  # there, momentum takes a fraction of the others' steps
        return settings.solver == "momentum"
    return share < (0.9 if is_trusted else _SURELY_ENOUGH)


def _estimated_steps(fit: Fit, settings: Settings) -> float:
    """Along the flattest direction, each step removes about the same share of what is left."""
    solver = choose_solver(fit, settings)
    rate, beta = solver.rate, solver.momentum(fit.problem) if "beta" in solver.settings else 0.0
    if rate is None or beta is None:
        return math.inf
    removed = min(rate * fit.curvatures.gentlest / (1 - beta), 1 - math.sqrt(beta))
    return -math.log(TOLERANCE) / float(removed)
