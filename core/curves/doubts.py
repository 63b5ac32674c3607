"""Warnings about a curve's best fit. Each is a headline, a colon, and what was measured."""

import numpy as np

from core.curves.flaws import Cure, Extreme, Flaw, Spread
from core.curves.projection import Projection
from core.formulas.curve import CurveFormula
from core.numerics.arrays import Vector, lengths_of
from core.numerics.distributions import critical_value
from core.wording import figure

_FEWEST_FOR_A_PATTERN = 15
_PATTERN, _BEYOND_CHANCE = 0.5, 2.5  # a correlation, and the same in its standard errors
_FACTORS = np.array([1e3, 1e6])


def doubt_of_a_flaw(formula: CurveFormula, flaw: Flaw, cure: Cure | None) -> str:
    way = "Use a formula with fewer parameters"
    if cure:
        way += f", such as {cure.text(formula)}"
    if flaw.kind == "runaway":
        way += ", or measure over a wider range"
    return f"{flaw.headline}: {flaw.reason}. {way}."


def _of_a_pattern(rows: Projection, best: Vector) -> str | None:
    """Von Neumann's test, on the residuals in the order of the one column."""
    residuals = rows.target - rows.formula.heights(best, rows.columns)
    size, count = float(residuals @ residuals), len(residuals)
    is_exact = size <= 1e-10 * count * rows.target.var() + 1e6 * count * rows.slack(0.0)
    if len(rows.columns) > 1 or count < _FEWEST_FOR_A_PATTERN or is_exact:
        return None
    steps = np.diff(residuals[np.argsort(rows.columns[0])])
    correlation = 1 - float(steps @ steps) / size / 2
    if not correlation > max(_PATTERN, _BEYOND_CHANCE / count**0.5):
        return None
    return (
        "The rows stray from the curve in a pattern: the residuals of neighbours have a "
        f"correlation of {figure(correlation, 2)}, so any standard errors are too small. Another "
        "formula may suit them better, or a start of your own may find a better fit."
    )


def _of_no_limit(rows: Projection, best: Vector, spread: Spread) -> str | None:
    """The profile of the cost shows it, which the standard errors cannot."""
    freedom, cost = len(rows.target) - len(best), float(rows.as_given(best[None]).costs[0])
    errors = lengths_of(spread.root.T) * (2 * cost / freedom) ** 0.5
    allowed = cost * (1 + critical_value(0.95, freedom) ** 2 / freedom)
    is_loose = (errors > 0.2 * np.abs(best)) & ~rows.formula.is_linear
    is_of_a_wave = rows.formula.turns(best, rows.columns[:, :10]).any(axis=(0, 2))  # it repeats
    for place in np.flatnonzero(is_loose & ~is_of_a_wave)[:3]:
        is_held = np.arange(len(best)) == place
        guesses = np.where(is_held, np.outer(_FACTORS, best), best)
        if (rows.improved(guesses, 4, is_held=is_held).costs < allowed).all():
            return (
                f"The rows set no limit on {rows.formula.parameters[place]}: a million times "
                "larger fits as well, within the noise, so its interval is too narrow. Use a "
                "formula with fewer parameters, or measure over a wider range."
            )
    return None


@np.errstate(all="ignore")
def doubts_at(rows: Projection, best: Vector, spread: Spread) -> list[str]:
    """For a fit with no flaw."""
    if len(rows.target) == len(best):
        return ["No rows to spare: there are as many as parameters, so none tests the fit."]
    extreme = Extreme.of(rows, best)
    doubts = [
        extreme and f"{extreme.finding}. To keep it plain, write {extreme.formula}.",
        _of_a_pattern(rows, best),
        _of_no_limit(rows, best, spread) if rows.loss.inference else None,
    ]
    return [doubt for doubt in doubts if doubt]
