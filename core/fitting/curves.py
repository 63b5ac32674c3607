"""From a design with a formula to its problem. That takes a search, since the parameters are
scaled by their effect at the best fit."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from core.curves.flaws import Extreme, Spread, cure_for, flaw_at
from core.curves.problem import CurveProblem, effects
from core.curves.projection import Projection
from core.curves.search import polished, rows_without_a_value, search
from core.curves.starts import start_near
from core.curves.twins import plainest_twin
from core.design.design import Design
from core.errors import InputError, Mendable
from core.fitting.loss_settings import as_given, settled
from core.losses.base import Loss
from core.numerics.arrays import Matrix, Vector, significant
from core.objective.curve import Curve
from core.objective.penalty import Penalty
from core.settings import Settings
from core.wording import count, name_lines

_ROWS_FOR_A_SCALE = 5000


def _guesses(rows: Projection, design: Design) -> Matrix:
    """Each has a value at every row."""
    found = search(rows)
    if len(usable := found[np.isfinite(rows.as_given(found).costs)]):
        return usable
    lines = design.dataset.lines[rows_without_a_value(rows, found)]
    if len(lines) in (0, len(design.dataset)):
        raise InputError(
            "The formula has no finite value on these rows, with any parameters that were tried. "
            "Look for a division by zero, or a root or logarithm of a negative number."
        )
    raise InputError(
        f"The formula has no value at {name_lines(lines)}, with any parameters that were tried. "
        "Look there for a division by zero, or a root or logarithm of a negative number or zero. "
        "Change the formula, or take those rows out."
    )


def _with_own_settings(rows: Projection, design: Design, settings: Settings) -> Loss:
    if given := as_given(rows.loss, settings):
        return given
    some = np.random.default_rng(0).permutation(len(rows.target))[:_ROWS_FOR_A_SCALE]
    columns, target = rows.columns[:, some], rows.target[some]
    guesses: Matrix | None = None

    def residuals(loss: Loss) -> Vector:
        nonlocal guesses
        if guesses is None:
            guesses = _guesses(replace(rows, loss=loss), design)
        guesses = polished(Projection.of(rows.formula, loss, columns, target), guesses).values
        return np.asarray(rows.formula.heights(guesses[0], columns) - target)

    return settled(rows.loss, target, len(rows.formula.parameters), residuals)


def _plainest(rows: Projection, best: Vector) -> Vector:
    """Where parameters cannot be told apart, the search may have left them at wild values."""
    some = rows.sample(2000)
    spread = Spread.at(some, best)
    flaw = flaw_at(some, best, spread) if spread.is_free.any() else None
    if flaw and flaw.kind == "confounded" and (cure := cure_for(rows, best, flaw)):
        is_held = np.arange(len(best)) == cure.parameter
        fits = rows.improved(cure.values[None], 50, 1e-15, is_held).joined(
            rows.as_given(best[None])
        )
        best = fits.values[int(fits.costs[0] > fits.costs[1] + rows.slack(fits.costs[1]))]
    return plainest_twin(rows, best)


def curve_problem(design: Design, loss: Loss, settings: Settings) -> CurveProblem:
    curve, dataset = Curve.of(design), design.dataset
    if len(dataset) < (size := len(curve.scales)):
        raise InputError(
            f"The formula has {count(size, 'parameter')}, and only {count(len(dataset), 'row')} "
            f"can be fitted. It needs at least {size}, and more to tell how sure the fit is."
        )
    rows = Projection.of(curve.typed, loss, curve.columns(design.columns), dataset.target)
    rows = replace(rows, loss=_with_own_settings(rows, design, settings))
    best = _plainest(rows, polished(rows, _guesses(rows, design)).values[0])
    if (extreme := Extreme.of(rows, best)) and extreme.is_at_the_limit:
        raise Mendable(
            f"{extreme.finding}. That is at the limit of what a computer can hold, so the best fit "
            f"is out of reach. Write {extreme.formula} instead.",
            "Use that formula",
            {"formula": extreme.formula},
        )
    if settings.standardize:
        # One digit is enough, and keeps a stored learning rate meaning what it did.
        curve = replace(curve, scales=significant(1 / effects(rows.sample(2000), best), 1))
    return CurveProblem(
        design.as_read,
        curve,
        rows.loss,
        Penalty(0.0, 0.0, np.ones(size)),
        projection=rows,
        best=best,
        nearby=cache(partial(start_near, rows, best)),  # The exact fit has no use for it.
        is_scaled=settings.standardize,
    )
