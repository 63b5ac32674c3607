"""A reference for a problem whose optimum cannot be had exactly."""

import numpy as np

from core import progress
from core.objective.problem import Problem
from core.objective.reference import Reference
from core.solvers import driver
from core.solvers.lbfgs import LBFGS
from core.solvers.line_search import SearchingDescent

_STARTS = 12


def best_found(problem: Problem) -> Reference:
    """The lowest end of some runs from seeded starts, the usual one among them."""
    usual = problem.usual_start
    if not problem.predictor.has_best_found:
        return Reference("none", usual, usual, float(problem.cost(usual)), "stopped")
    solver = (SearchingDescent if problem.penalty.has_l1 else LBFGS)(1 / problem.steepest)
    draws = np.random.default_rng(0).normal(size=(_STARTS, problem.size))
    starts = [usual, *(usual + 2 * draws * np.maximum(np.abs(usual), 1))]
    stopping = driver.Stopping(2000, driver.ANY_CHANGE)
    traces = [progress.finish(driver.run(problem, solver, start, stopping)) for start in starts]
    best = min(traces, key=lambda trace: np.nan_to_num(trace.costs[-1], nan=np.inf))
    return Reference("best found", best.thetas[-1], best.thetas[-1], best.costs[-1], "stopped")
