"""Guesses for a formula with several waves. A strong wave hides a weaker one in the rows'
spectrum, so that one is sought in what a fit leaves over."""

from itertools import product

import numpy as np

from core.curves.guesses import spacing, spectrum
from core.curves.projection import Projection
from core.numerics.arrays import Matrix, Vector

_SHIFTS = np.pi * np.arange(4)[:, None] / 4  # the amplitude's sign gives the other half turn


@np.errstate(all="ignore")
def retuned(rows: Projection, values: Vector) -> Matrix:
    """Each has one wave moved to the strongest frequency of the residuals, or to its own slowest
    alias. The formula must have one column."""
    formula, (column,) = rows.formula, rows.columns
    residuals = np.nan_to_num(rows.target - formula.heights(values, rows.columns))
    frequencies, chances = spectrum(column, residuals)
    sampling, ends = 2 * np.pi / spacing(column), np.array([[column.min(), column.max()]])
    guesses = [values[None]]
    for angles, turns in zip(
        formula.angles(values, ends), formula.turns(values, ends), strict=True
    ):
        own = np.ptp(angles) / np.ptp(ends)
        wanted = frequencies[chances.argmax()], abs(own - sampling * np.rint(own / sampling))
        sets_the_pace = turns[:, 0] != turns[:, 1]
        per_radian = np.where(sets_the_pace | (turns[:, 0] == 0), 0, 1 / turns[:, 0])
        # The parameter may be a frequency or a period.
        for place, frequency, power in product(np.flatnonzero(sets_the_pace), wanted, (1, -1)):
            guess = values.copy()
            guess[place] *= (frequency / own) ** power
            guesses.append(guess + _SHIFTS * per_radian)
    return np.vstack(guesses)
