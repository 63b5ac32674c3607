"""CSV downloads."""

from typing import Any

import numpy as np

from core.design.logarithms import relogged, unlogged
from core.fitting.descent import Descent
from core.fitting.predictions import Predictions
from core.fitting.report import report
from data import arrow
from data.predicting.answers import dates
from ui.compute.experiment import Experiment
from ui.export.csv_file import csv_of
from ui.views.map import shown_runs
from ui.views.race import racers

_MOST_TRACE_NUMBERS = 5_000_000
_MOST_WORK_REPEATED = 2e9  # a few seconds


def coefficients(experiment: Experiment) -> bytes:
    """Without an optimum, the end of the run, as on the page."""
    descent = None if experiment.fit.reference.exists else experiment.descent
    terms = report(experiment.fit, descent)["terms"]
    headings = {key: key for key in terms[0] if any(term[key] is not None for term in terms)}
    if descent and "coefficient" in headings:
        headings["coefficient"] += f" at step {descent.trace.length} (no optimum)"
    return csv_of([(heading, [term[key] for term in terms]) for key, heading in headings.items()])


def predictions(experiment: Experiment) -> bytes:
    """Of the table's own rows, in the target's own units."""
    fit, whole = experiment.fit, experiment.split.whole
    theta = fit.reference.theta if fit.reference.exists else experiment.descent.trace.thetas[-1]
    predicted = Predictions.of(fit, theta, whole)
    columns: list[tuple[str, Any]] = [("line", whole.lines)]
    if len(experiment.split.held_rows):
        is_held = np.isin(np.arange(len(whole)), experiment.split.held_rows)
        columns.append(("held out", np.where(is_held, "True", "False")))
    if not fit.model.classifies:
        actual = unlogged(whole.target) if whole.target_is_logged else whole.target
        spell = dates if whole.target_is_date else np.asarray
        columns += [(whole.target_name, spell(actual)), ("predicted", spell(predicted.values))]
        return csv_of([*columns, ("residual", actual - predicted.values)])
    labels, shares = arrow.strings(whole.classes), np.atleast_2d(predicted.values)
    return csv_of(
        [
            *columns,
            (whole.target_name, labels.take(whole.target.astype(int))),
            ("predicted", labels.take(predicted.classes(experiment.settings.threshold))),
            *(
                (f"probability of {label}", share)
                for label, share in zip(whole.classes[-len(shares) :], shares, strict=True)
            ),
        ]
    )


def fitted_rows(experiment: Experiment) -> bytes:
    """Before any logarithms, which the scripts take themselves."""
    dataset = relogged(experiment.fit.dataset)
    return csv_of(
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
    if not experiment.has_table:
        return _trace_on_a_surface(experiment)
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
    columns = [("step", steps), ("passes", passes), ("cost", costs), *coefficients]
    return csv_of([("entrant", labels), *columns] if entrants else columns)


def _trace_on_a_surface(experiment: Experiment) -> bytes:
    """The steps that the stage has."""
    runs = shown_runs(experiment)
    places = np.concatenate([run.trace.thetas for run in runs])
    return csv_of(
        [
            ("run", [number for number, run in enumerate(runs, 1) for _ in run.trace.steps]),
            ("optimizer", [run.solver.title for run in runs for _ in run.trace.steps]),
            ("step", np.concatenate([run.trace.steps for run in runs])),
            *zip("xy", places.T, strict=True),
            ("f", np.concatenate([run.trace.costs for run in runs])),
        ]
    )
