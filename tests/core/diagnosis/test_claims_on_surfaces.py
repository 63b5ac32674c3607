"""Each verdict's claim, held against the function as numpy and SciPy see it."""

import re
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from scipy.optimize import minimize

from core.diagnosis import on_surfaces as endings
from core.diagnosis.judge import outcome_of
from core.errors import InputError
from core.fitting.descent import Descent
from core.settings import Settings
from core.solvers import SOLVERS
from core.surfaces.surface import Surface

TERMS = (
    *("u**2", "u**4", "u**20", "u", "u*v", "u**3", "abs(u)", "abs(u**2 - 1)", "(u**2 - 2)**2"),
    *("sin(3*u)", "cos(u)*sin(2*v)", "exp(4*u)", "exp(-u**2 - v**2)", "tanh(2*u)", "(u - v**2)**2"),
    *("sqrt(u**2 + v**2)", "sqrt(u + 2)", "log(u**2 + 0.1)", "(u**2 + v**2)", "(u**2 + v**2)"),
)
WEIGHTS = (1, 1, 1, 1, 0.3, 5, -1, -0.3, 1e-5, 1e6)


def random_settings(random):
    terms = []
    for _ in range(random.integers(1, 4)):
        u, v = (f"({name} + {random.choice([0, 0.4, -1])})" for name in random.permutation([*"xy"]))
        terms.append(
            f"{random.choice(WEIGHTS)}*{random.choice(TERMS)}".replace("u", u).replace("v", v)
        )
    return Settings(
        surface="typed",
        formula=" + ".join(terms),
        solver=str(
            random.choice(
                [
                    *[name for name, kind in SOLVERS.items() if not kind.batch_size],
                    "newton",
                    "lbfgs",
                ]
            )
        ),
        start=tuple(random.uniform(-3, 3, 2).round(2).tolist()),
        learning_rate=random.choice([None, None, 0.01, 3.0]),
        steps=int(random.choice([8, 400, 400])),
    )


def function_of(formula):
    code = compile(formula, "formula", "eval")
    names = {name: getattr(np, name) for name in re.findall("[a-z]{3,}", formula)}
    return lambda at: eval(code, names | {"x": at[..., 0], "y": at[..., 1]}) + 0 * at[..., 0]


def extremes(f, centre, reach):
    """The least and the greatest f in a square, by a dense sample and then a simplex."""
    points = centre + reach * np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    bounds, found = np.column_stack([centre - reach, centre + reach]), []
    for sign in (1, -1):
        best = points[np.nanargmin(sign * f(points))]
        options = {"xatol": 1e-9 * reach, "fatol": 0, "maxfev": 150}
        polished = minimize(
            lambda at, sign=sign: np.nan_to_num(sign * f(at), nan=np.inf),
            best,
            method="Nelder-Mead",
            bounds=bounds,
            options=options,
        )
        found.append(sign * polished.fun)
    return found


def last_steps(outcome):
    """From the solver itself, and not from the record of the run."""
    start, length = outcome.run.trace.thetas[0], outcome.run.trace.length
    steps = islice(outcome.run.solver.steps(outcome.surface, start), length)
    return np.array([start, *(step.theta for step in steps)])[-21:]


def holds(outcome, f):
    end, ending = outcome.end, outcome.ending
    here, start = f(end), f(outcome.run.trace.thetas[0])
    # What f changes by within a ten-thousandth, which is finer than any place that is printed.
    slack = np.ptp(extremes(f, end, 1e-4)) + 1e-14 * abs(here)
    if ending == endings.LOWEST:
        return here <= extremes(f, np.zeros(2), 3.0)[0] + slack
    if ending == endings.LOCAL:
        is_lower_elsewhere = f(outcome.surface.dips[0]) < here
        return is_lower_elsewhere and here <= extremes(f, end, 3e-3)[0] + slack
    if ending == endings.MAXIMUM:
        return here >= extremes(f, end, 3e-3)[1] - slack
    if ending == endings.SADDLE:
        least, most = extremes(f, end, 0.2)
        slopes = (f(end + 1e-7 * np.eye(2)) - f(end - 1e-7 * np.eye(2))) / 2e-7
        return least < here < most and np.abs(slopes).max() * 1e-4 <= slack
    if ending == endings.PLATEAU:
        near, drop = np.ptp(extremes(f, end, 0.12)), here - extremes(f, np.zeros(2), 3.0)[0]
        levels_off = extremes(f, end, 1.0)[1] - here <= 5 * near + slack
        return levels_off and near < 0.03 * drop
    if ending == endings.OUTSIDE:
        landing = outcome.run.trace.tail[-1]
        return not np.isfinite(f(landing))
    path = last_steps(outcome)
    moves = np.diff(path, axis=0)
    if ending == endings.RAN_OFF:
        is_sloping = extremes(f, end, 1e-2)[0] < here + 1e-14 * abs(here)
        return np.abs(end).max() > 3 and here <= min(f(path[-2]), start) and is_sloping
    if ending == endings.BOUNCED_OFF:
        return np.abs(end).max() > 3 and here > start
    if ending in (endings.BLOWN_UP, endings.THROWN_OFF, endings.CLIMBED_OFF):
        set_off_downhill = f(path[-2] + 1e-6 * moves[-1] / np.abs(moves[-1]).max()) < f(path[-2])
        return here > f(path[-2]) and set_off_downhill == (ending != endings.CLIMBED_OFF)
    if ending == endings.BOUNCING:
        return (moves @ moves.T).min() < 0
    is_sloping = extremes(f, end, 1e-2)[0] < here + 1e-14 * abs(here)
    if ending == endings.CRAWLING:
        return is_sloping and np.linalg.norm(moves[-2:], axis=1).mean() < 0.06
    return is_sloping


@np.errstate(all="ignore")
def tally(seed, count):
    random, seen, false = np.random.default_rng(seed), Counter(), []
    for _ in range(count):
        settings = random_settings(random)
        try:
            outcome = outcome_of(Descent.of(Surface.of(settings), settings))
        except InputError:
            continue
        f, sentence = function_of(settings.formula), outcome.verdicts(settings)[0].sentence
        seen[outcome.ending] += 1
        said = re.search(r"f = ([−\d][\d,.e−]*\d|\d)", sentence)
        is_right = holds(outcome, f)
        if said:
            value = float(said[1].replace("−", "-").replace(",", ""))
            blur = np.ptp(extremes(f, outcome.end, 1e-4)) if value == 0 else 0
            is_right &= value == pytest.approx(f(outcome.end), rel=1e-3, abs=blur + 1e-300)
        if not is_right:
            false.append(
                (settings.formula, settings.solver, settings.start, settings.steps, sentence)
            )
    return seen, false


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_every_verdict_on_a_random_formula_is_true(seed):
    seen, false = tally(seed, 150)
    assert false == []
    assert {
        endings.LOWEST,
        endings.LOCAL,
        endings.SADDLE,
        endings.RAN_OFF,
        endings.BOUNCING,
        endings.CRAWLING,
        endings.UNFINISHED,
    } <= {*seen}
