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
    """The lowest end of some runs from seeded starts, the usual one among them. Without a search,
    the end of that one still gives a place to tune the solvers by."""
    usual, is_searched = problem.usual_start, problem.predictor.has_best_found
    solver = (SearchingDescent if problem.penalty.has_l1 else LBFGS)(1 / problem.steepest)
    draws = np.random.default_rng(0).normal(size=(_STARTS if is_searched else 0, problem.size))
    starts = [usual, *(usual + 2 * draws * np.maximum(np.abs(usual), 1))]
    stopping = driver.Stopping(2000, driver.ANY_CHANGE)
    traces = [progress.finish(driver.run(problem, solver, start, stopping)) for start in starts]
    best = min(traces, key=lambda trace: np.nan_to_num(trace.costs[-1], nan=np.inf))
    theta, cost = best.thetas[-1], float(best.costs[-1])
    return Reference("best found" if is_searched else "none", theta, theta, cost, "stopped")
