"""CSV downloads."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.design.matrix import DesignMatrix
from core.fitting.descent import Descent
from core.fitting.report import report
from core.memory import BUDGET
from data.table import spell_date
from ui.compute.experiment import Experiment
from ui.views.race import racers
from ui.views.surfaces import shown_trips

_MOST_TRACE_NUMBERS = 5_000_000
_MOST_WORK_REPEATED = 2e9  # a few seconds
_BYTES_A_CELL = 24  # as a number, as text and as bytes


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    is_formula = cell.lstrip()[:1] in ("=", "+", "-", "@") or cell[:1] in ("\t", "\r")
    return f"'{cell}" if is_formula and not re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", cell) else cell


def _csv(columns: Sequence[tuple[str, Any]]) -> bytes:
    header = [as_text(name) for name, _ in columns]
    with BUDGET.room_for(_BYTES_A_CELL * len(columns) * len(columns[0][1])):
        frame = pd.DataFrame({place: values for place, (_, values) in enumerate(columns)})
        # The byte-order mark tells Excel that the text is UTF-8.
        return frame.to_csv(index=False, header=header).encode("utf-8-sig", errors="replace")


def coefficients(experiment: Experiment) -> bytes:
    """Without an optimum, the end of the run, as on the page."""
    terms = report(experiment.fit, None if experiment.fit.optimum.exists else experiment.descent)[
        "terms"
    ]
    end = (
        ""
        if experiment.fit.optimum.exists
        else f" at step {experiment.descent.trace.length} (no optimum)"
    )
    filled = [key for key in terms[0] if any(term[key] is not None for term in terms)]
    return _csv(
        [
            (
                key + end * (key == "coefficient"),
                [as_text(t[key]) if isinstance(t[key], str) else t[key] for t in terms],
            )
            for key in filled
        ]
    )


def predictions(experiment: Experiment) -> bytes:
    fit, whole = experiment.fit, experiment.split.whole
    theta = fit.optimum.theta if fit.optimum.exists else experiment.descent.trace.thetas[-1]
    scores = fit.scores_on(theta, DesignMatrix.of(whole, fit.design.terms))
    columns: list[tuple[str, Any]] = [("line", whole.lines)]
    if len(experiment.split.held_rows):
        columns.append(("held out", np.isin(np.arange(len(whole)), experiment.split.held_rows)))
    if not fit.model.classifies:
        actual, predicted = (
            list(map(spell_date, values)) if whole.target_is_date else values
            for values in (whole.target, scores)
        )
        fitted = [("predicted", predicted), ("residual", whole.target - scores)]
        return _csv([*columns, (whole.target_name, actual), *fitted])
    labels = np.array([as_text(label) for label in whole.classes], dtype=object)
    shares = np.atleast_2d(fit.problem.loss.predict(scores))
    is_binary = len(shares) == 1
    called = (
        (shares[0] >= experiment.settings.threshold) * 1 if is_binary else shares.argmax(axis=0)
    )
    return _csv(
        [
            *columns,
            (whole.target_name, labels[whole.target.astype(int)]),
            ("predicted", labels[called]),
            *(
                (f"probability of {label}", share)
                for label, share in zip(whole.classes[-len(shares) :], shares, strict=True)
            ),
        ]
    )


def fitted_rows(experiment: Experiment) -> bytes:
    dataset = experiment.fit.dataset
    return _csv(
        [
            *zip(dataset.feature_names, dataset.features.T, strict=True),
            (dataset.target_name, dataset.target),
        ]
    )


def _every_step(experiment: Experiment) -> Descent:
    """Past what a spreadsheet could open or is quick to run again, the steps that the stage has."""
    trace, problem = experiment.descent.trace, experiment.fit.problem
    is_long = trace.length * (problem.size + 30) > _MOST_TRACE_NUMBERS
    if is_long or trace.length * problem.work > _MOST_WORK_REPEATED:
        return experiment.descent
    return Descent.of(
        experiment.fit, experiment.but(steps=max(trace.length, 1)).settings, every_step=True
    )


def trace(experiment: Experiment) -> bytes:
    """Coefficients are in the user's units."""
    entrants = [
        (racer.label, racer.experiment) for racer in racers(experiment) if not racer.objection
    ]
    runs = [(label, _every_step(own)) for label, own in entrants or [("", experiment)]]
    steps, passes, costs = (
        np.concatenate([getattr(run.trace, name) for _, run in runs])
        for name in ("steps", "passes", "costs")
    )
    labels = [label for label, run in runs for _ in run.trace.steps]
    values = np.concatenate([run.coefficients(slice(None)) for _, run in runs])
    coefficients = zip(experiment.fit.parameter_names, values.T, strict=True)
    return _csv(
        [
            *[("entrant", labels)] * bool(entrants),
            ("step", steps),
            ("passes", passes),
            ("cost", costs),
            *coefficients,
        ]
    )


def trips(experiment: Experiment) -> bytes:
    """On a surface: the steps that the stage has."""
    shown = [each.trip for each in shown_trips(experiment)]
    places = np.concatenate([trip.trace.thetas for trip in shown])
    return _csv(
        [
            ("run", [run for run, trip in enumerate(shown, 1) for _ in trip.trace.steps]),
            ("optimizer", [trip.solver.title for trip in shown for _ in trip.trace.steps]),
            ("step", np.concatenate([trip.trace.steps for trip in shown])),
            *zip("xy", places.T, strict=True),
            ("f", np.concatenate([trip.trace.costs for trip in shown])),
        ]
    )
