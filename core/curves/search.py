"""A seeded search for a curve's best fit. docs/mathematics.md describes it."""

import numpy as np

from core.curves.guesses import Guesser, spacing
from core.curves.projection import Fits, Projection
from core.curves.waves import retuned
from core.numerics.arrays import Mask, Matrix, Vector

_SEARCHED_ROWS, _MORE_ROWS, _JUDGING_ROWS = 250, 2000, 4000
_FAINT = 0.5  # the share of a flat line's cost that is left
_WIDENING = np.geomspace(0.2, 1, 8)  # shares of the rows
_FINALISTS = 5
_ALIKE = 1e-4  # fits whose costs are this close are taken for one
_CLEARLY_LOWER = 0.999
_CHANCE = 6  # a wave e times too fast must fit better by this much, in χ²
_MOST_ROUNDS = 12
_MOST_STEPS = 400


class _Search:
    def __init__(self, whole: Projection, rows: int) -> None:
        self.rows, self.random = whole.sample(rows), np.random.default_rng(0)
        self.guess = Guesser(whole, self.rows, self.random)
        self.is_sought = ~whole.formula.is_linear
        has_waves = bool(whole.formula.derivatives.angles)
        steps = [np.ptp(column) / spacing(column) for column in whole.columns if has_waves]
        self.widest_angle = np.pi * max([1, *steps])
        offsets = np.abs(whole.columns).max(axis=1) / np.ptp(whole.columns, axis=1).clip(1e-300)
        self.largest_angle = 1e3 * np.pi * len(whole.target) * (1 + float(offsets.max()))

    @np.errstate(all="ignore")
    def handicaps(self, values: Matrix) -> Vector:
        """A factor on the cost of a wave that turns over half way between neighbouring rows.

        On evenly spaced rows it has a slower twin (Nyquist). On others it may be right, but of so
        many fast waves some will fit by chance. A huge phase does that by its rounding alone.
        """
        angles = self.rows.formula.angles(values, self.rows.columns)
        excess = np.fmax(np.ptp(angles, axis=-1) / self.widest_angle, 1).prod(axis=-1)
        is_huge = (np.abs(angles).max(axis=-1) > self.largest_angle).any(axis=-1)
        return np.where(is_huge, np.inf, excess ** (_CHANCE / len(self.rows.target)))

    @np.errstate(all="ignore")
    def _handicapped(self, fits: Fits) -> Fits:
        costs = fits.costs + self.rows.slack(0.0)  # or no factor could tell exact fits apart
        return Fits(fits.values, costs * self.handicaps(fits.values))

    def _heats(self, guesses: Matrix, count: int) -> Fits:
        """Ever fewer guesses get ever more steps. The first cut is mostly by cost, and partly by
        lot, since the guesses that look best are often much alike."""
        ranked = self._handicapped(self.rows.solved(guesses)).best(len(guesses), 1e-6)
        others = self.random.permutation(np.arange(count, max(count, len(ranked.costs) // 2)))
        fits = ranked.take(np.r_[: min(count, len(ranked.costs)), others[: count // 2]])
        for steps, kept in (5, count // 2), (10, count // 6), (30, _FINALISTS):
            fits = self._handicapped(self.rows.improved(fits.values, steps)).best(kept, _ALIKE)
        return fits

    def _mutants(self, parents: Matrix, count: int) -> Matrix:
        """Each has about two parameters guessed afresh. That moves one peak of several."""
        random, sought = self.random, np.flatnonzero(self.is_sought)
        is_new: Mask = random.uniform(size=(count, len(self.is_sought))) < 1.2 / len(sought)
        is_new[np.arange(count), random.choice(sought, count)] = True
        return np.where(
            is_new, self.guess(count), parents[random.integers(len(parents), size=count)]
        )

    def finalists(self, rounds: int) -> Fits:
        sought, ones = int(self.is_sought.sum()), np.ones((1, len(self.is_sought)))
        fits = self._handicapped(self.rows.improved(self.rows.solved(ones).values, 30))
        if not sought:
            return fits.best(1)
        guesses, kept = min(300 * sought, 1200), min(24 * sought, 24 + 12 * sought)
        fits = fits.joined(self._heats(self.guess(2 * guesses), kept)).best(_FINALISTS, _ALIKE)
        idle = 0  # rounds in a row that have found nothing lower
        for _ in range(rounds):
            least = fits.costs.min(initial=np.inf)
            if idle >= min(sought - 1, 5) and len(fits.costs):
                break
            fresh = self._mutants(fits.values, guesses) if len(fits.costs) else self.guess(guesses)
            fits = fits.joined(self._heats(fresh, kept)).best(_FINALISTS, _ALIKE)
            idle = 0 if fits.costs.min(initial=np.inf) < (1 - _ALIKE) * least else idle + 1
        # They will be compared without their handicaps.
        handicaps = self.handicaps(fits.values)
        return fits.take(handicaps <= handicaps[:1])

    def with_hidden_waves(self, whole: Projection, found: Matrix) -> Matrix:
        """Puts a better fit first, for as long as moving one wave of the best gives one."""
        judges = whole.sample(_JUDGING_ROWS)

        def improved(guesses: Matrix, steps: int) -> Fits:
            return self._handicapped(judges.improved(guesses, steps))

        best = improved(found, 15).best(1)
        for _ in range(2 * len(whole.formula.derivatives.angles) if len(best.costs) else 0):
            guesses = judges.solved(retuned(whole, best.values[0])).values
            better = improved(improved(guesses, 2).best(_FINALISTS, _ALIKE).values, 15).best(1)
            if not (better.costs < _CLEARLY_LOWER * best.costs).any():
                break
            best, found = better, np.vstack([better.values, found])
        return found


def _widening(rows: Projection) -> Matrix:
    """A wave's valley narrows with every turn that it makes, so these are found on the first few
    turns, and followed as more rows are let in."""
    order = np.argsort(rows.columns[0])
    first, *others = (rows.take(order[: int(share * len(order))]) for share in _WIDENING)
    found = _Search(first, _SEARCHED_ROWS).finalists(1).values
    for wider in others:
        found = wider.sample(_SEARCHED_ROWS).improved(found, 10).values
    return found


def search(rows: Projection) -> Matrix:
    """A few different fits. There are none if the formula never has a value."""
    usual = _Search(rows, _SEARCHED_ROWS)
    found = _on_enough_rows(rows, usual)
    has_several_waves = len(set(rows.formula.derivatives.angles)) > 1 and len(rows.columns) == 1
    return usual.with_hidden_waves(rows, found) if has_several_waves and len(found) else found


def _on_enough_rows(rows: Projection, usual: _Search) -> Matrix:
    found, judges = usual.finalists(_MOST_ROUNDS).values, rows.sample(_JUDGING_ROWS)
    flat = float(rows.loss.value(np.full(1, np.median(rows.target)), judges.target) @ judges.shares)
    if not len(found) or judges.improved(found, 5).costs.min() < _FAINT * flat:
        return found
    if rows.formula.derivatives.angles and _WIDENING[0] * len(rows.target) > 3 * found.shape[1]:
        widened = _widening(judges)
        found = np.vstack(
            [found, widened[usual.handicaps(widened) <= usual.handicaps(found).max()]]
        )
    if len(rows.target) > _SEARCHED_ROWS:  # a faint signal is lost in the noise of a few rows
        found = np.vstack([found, _Search(rows, _MORE_ROWS).finalists(0).values])
    return found


def polished(rows: Projection, guesses: Matrix) -> Fits:
    """The best of them, taken to full precision on all the rows. Of equals, it is the first."""
    some = rows.sample(_JUDGING_ROWS)
    fits = some.improved(guesses, _MOST_STEPS if len(guesses) == 1 else 40, 1e-10)
    least = float(fits.costs.min())
    first = int(np.argmax(fits.costs <= least + some.slack(least)))
    return rows.improved(fits.values[[first]], _MOST_STEPS, 1e-15)


@np.errstate(all="ignore")
def rows_without_a_value(rows: Projection, found: Matrix) -> Mask:
    """For a search that failed: where the formula has none, with the guess that has the most."""
    sample = rows.sample(_SEARCHED_ROWS)
    guesses = found if len(found) else Guesser(rows, sample, np.random.default_rng(0))(1000)
    known = np.isfinite(rows.formula.heights(guesses, sample.columns)).sum(axis=1)
    return ~np.isfinite(rows.formula.heights(guesses[known.argmax()], rows.columns))
