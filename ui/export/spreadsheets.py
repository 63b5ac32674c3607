"""CSV downloads."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from core.design.logarithms import relogged, unlogged
from core.diagnosis.early_stopping import stop_at
from core.fitting.descent import Descent
from core.fitting.predictions import Predictions
from data import arrow
from data.predicting.answers import dates
from ui.compute.experiment import Experiment
from ui.export.csv_file import csv_of
from ui.views.map import shown_runs
from ui.views.race import racers

_MOST_TRACE_NUMBERS = 5_000_000
_MOST_WORK_REPEATED = 2e9  # a few seconds
_TRACE_FIELDS = {"step": "steps", "passes": "passes", "cost": "costs"}  # by their headings


def coefficients(experiment: Experiment) -> bytes:
    """Without an optimum they come from the end of the run, as they do on the page."""
    descent = None if experiment.fit.reference.exists else experiment.descent
    terms = (experiment.at_the_end if descent else experiment.exact)["terms"]
    headings = {key: key for key in terms[0] if any(term[key] is not None for term in terms)}
    if descent and "coefficient" in headings:
        headings["coefficient"] += f" at step {descent.trace.length}" + (
            "" if experiment.fit.network else " (no optimum)"
        )
    return csv_of([(heading, [term[key] for term in terms]) for key, heading in headings.items()])


def predictions(experiment: Experiment) -> bytes:
    """A prediction for each of the table's own rows, in the target's own units."""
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
    columns.append((whole.target_name, labels.take(whole.target.astype(int))))
    columns.append(("predicted", labels.take(predicted.classes(experiment.settings.threshold))))
    headings = [f"probability of {label}" for label in whole.classes[-len(shares) :]]
    return csv_of([*columns, *zip(headings, shares, strict=True)])


def fitted_rows(experiment: Experiment) -> bytes:
    """They are written without logarithms, which the scripts take themselves."""
    dataset = relogged(experiment.fit.dataset)
    features = zip(dataset.feature_names, dataset.features.T, strict=True)
    return csv_of([*features, (dataset.target_name, dataset.target)])


def terms(experiment: Experiment) -> bytes:
    """The fitted rows with a column for each weight, ready for a student's loop."""
    design = experiment.split.design
    columns = zip(design.names[design.intercept :], design.columns.written_out(), strict=True)
    return csv_of([*columns, (design.dataset.target_label, design.dataset.target)])


def _every_step(experiment: Experiment) -> Descent:
    """A run too long for a spreadsheet, or too slow to repeat, keeps only the stage's steps."""
    trace, problem = experiment.descent.trace, experiment.fit.problem
    is_long = trace.length * (problem.size + 30) > _MOST_TRACE_NUMBERS
    if is_long or trace.length * problem.work > _MOST_WORK_REPEATED:
        return experiment.descent
    stop = stop_at(max(trace.length, 1), experiment.descent)
    settings = experiment.but(**stop.changes, early_stopping=False).settings
    return Descent.of(experiment.fit, settings, every_step=True)


def _joined(runs: list[Descent], field: str) -> Any:
    """One field of the runs' traces, end to end."""
    return np.concatenate([getattr(run.trace, field) for run in runs])


def _for_each_step(runs: list[Descent], labels: Iterable[object]) -> list[object]:
    return [label for label, run in zip(labels, runs, strict=True) for _ in run.trace.steps]


def trace(experiment: Experiment) -> bytes:
    """Coefficients are in the user's units."""
    if not experiment.has_table:
        return _trace_on_a_surface(shown_runs(experiment))
    entrants = [racer for racer in racers(experiment) if not racer.objection]
    runs = [_every_step(racer.experiment) for racer in entrants] or [_every_step(experiment)]
    values = np.concatenate([run.coefficients(slice(None)) for run in runs])
    columns = [(heading, _joined(runs, field)) for heading, field in _TRACE_FIELDS.items()]
    if entrants:
        columns.insert(0, ("entrant", _for_each_step(runs, (racer.label for racer in entrants))))
    return csv_of([*columns, *zip(experiment.fit.parameter_names, values.T, strict=True)])


def _trace_on_a_surface(runs: list[Descent]) -> bytes:
    """It holds only the steps that the stage has."""
    columns = {
        "run": _for_each_step(runs, range(1, len(runs) + 1)),
        "optimizer": _for_each_step(runs, (run.solver.title for run in runs)),
        "step": _joined(runs, "steps"),
        **dict(zip("xy", _joined(runs, "thetas").T, strict=True)),
        "f": _joined(runs, "costs"),
    }
    return csv_of(list(columns.items()))
