"""A prediction for each new row, as Arrow's columns: a million of them are never Python objects."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.predictions import Predictions, has_interval
from core.numerics.arrays import Indices, Mask, Vector
from core.wording import quote
from data import arrow
from data.predicting.matching import NewRows
from data.table import LeftOut

_LONGEST_TEXT_IN_A_NOTE = 80


@dataclass(frozen=True, eq=False)
class Answers:
    """Each array has a value, or a null, for every row."""

    figures: dict[str, pa.Array]  # the prediction and, for least squares, its lower and upper ends
    probabilities: dict[str, pa.Array]  # by class
    row_notes: pa.Array
    notes: list[str]

    @classmethod
    def of(
        cls, fit: Fit, rows: NewRows, descent: Descent | None = None, threshold: float = 0.5
    ) -> "Answers":
        """Predicts from the exact solution or, given a descent, from where that ended."""
        theta = descent.trace.thetas[-1] if descent else fit.reference.theta
        status = descent.trace.status if descent else fit.reference.status
        uncertainty = fit.uncertainty if has_interval(fit) and status == "converged" else None
        predicted = Predictions.of(fit, theta, rows.usable, uncertainty)
        dataset, values = fit.dataset, predicted.values
        is_sound = np.asarray(np.isfinite(np.atleast_2d(values)).all(axis=0))
        why, notes = "a result too large to hold", list(rows.notes)
        if fit.curve:
            why = "the formula has no finite value there"
        if status == "diverged" or not (descent or fit.reference.exists):
            is_sound[:] = False
            why = "the run diverged" if descent else "the best fit is not known"
            if not descent and fit.reference.is_certain:
                why = f"{fit.problem.loss.no_optimum}, so no fit is best"
            notes.append(f"No predictions: {why}.")
        elif dataset.target_is_logged:
            notes.append(
                f"Predictions are in the units of {quote(dataset.target_name)}, not its logarithm: "
                "e to the fitted value, which estimates the median and so lies below the mean."
            )
        if has_interval(fit) and not uncertainty and is_sound.any():
            lack = "rows to spare" if status == "converged" else "a run that has converged"
            notes.append(f"Prediction intervals need {lack}.")

        place = spread(rows.usable.lines, rows.lines, is_sound)
        probabilities = {}
        if dataset.classes:
            labels = arrow.strings(dataset.classes)
            figures = {"prediction": labels.take(predicted.classes(threshold))}
            shares = zip(dataset.classes, predicted.probabilities, strict=True)
            probabilities = {label: _numbers(share).take(place) for label, share in shares}
        else:
            spell = dates if dataset.target_is_date else _numbers
            figures = {"prediction": spell(values)}
            if has_interval(fit):
                figures["lower"], figures["upper"] = map(spell, predicted.interval)
        failed = rows.usable.lines[~is_sound]
        faults = [*rows.faults, LeftOut(why, failed, [""] * len(failed))]
        placed = {name: column.take(place) for name, column in figures.items()}
        return cls(placed, probabilities, _row_notes(faults, rows.lines), notes)

    @property
    def columns(self) -> dict[str, pa.Array]:
        """All the arrays, under the headings that a table gives them."""
        shares = {f"probability of {label}": own for label, own in self.probabilities.items()}
        has_notes = self.row_notes.null_count < len(self.row_notes)
        return self.figures | shares | ({"note": self.row_notes} if has_notes else {})


def spread(some: Indices, lines: Indices, is_kept: Mask | None = None) -> pa.Array:
    """For each of `lines`, its place among `some`, or a null. `take` then lays values out."""
    own, place = np.arange(len(some)), np.full(len(lines), -1)
    own = own if is_kept is None else own[is_kept]
    place[np.searchsorted(lines, some[own])] = own
    return pa.array(place, mask=place < 0)


def _numbers(values: Vector) -> pa.Array:
    return pa.array(values + 0.0, mask=~np.isfinite(values))


def dates(days: Vector) -> pa.Array:
    is_known = np.abs(days) < 2e6  # four digits for the year
    seconds = np.round(np.where(is_known, days, 0) * 86_400).astype(np.int64)
    texts = pa.array(seconds, pa.timestamp("s"), mask=~is_known).cast(pa.string())
    return pc.replace_substring(texts, " 00:00:00", "")


def _row_notes(faults: list[LeftOut], lines: Indices) -> pa.Array:
    sentences = []
    for why, _, texts, _ in faults:
        cells = pc.utf8_slice_codeunits(arrow.strings(texts), 0, _LONGEST_TEXT_IN_A_NOTE)
        detailed = pc.binary_join_element_wise(f"No prediction: {why} ('", cells, "').", "")
        sentences.append(pc.if_else(arrow.filled(cells), detailed, f"No prediction: {why}."))
    faulty = np.concatenate([fault.lines for fault in faults])
    return pa.concat_arrays(sentences).take(spread(faulty, lines))
