"""`descent_lab.fit`, `watch` and `check`. See docs/python.md and docs/checking.md."""

from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any

import numpy as np

from core.errors import InputError
from core.loops.examine import examine, refuse_unless_linear
from core.loops.finding import Finding
from core.objective.models import MODELS
from core.settings import DECLARED, UPLOAD, Settings
from core.settings.spelling import USUAL
from descent_lab import loading
from descent_lab.arguments import printouts_of, table_of
from descent_lab.fitting import Job
from descent_lab.keywords import OF_FIT, OF_WATCH, request_of
from descent_lab.result import Result
from descent_lab.second_table import path_or_frame
from ui.compute.experiment import Experiment


def fit(table: Any, target: str | None = None, **options: Any) -> Result:
    """Fit a model to a table: the path of a file, or a DataFrame.

    The table is read as the app reads it, and the options are the app's settings, such as
    `model="ridge"`, `strength="best"` and `holdout=0.2`. The solution is exact unless a `solver`
    is named. Print the result to see it, or `save` it as a report.
    """
    if not isinstance(target, str | Number | None):
        raise InputError("'target' must be the name of a column. For X and y, use `watch`.")
    usual = replace(USUAL, solver=Settings.solver) if options.get("entrants") else USUAL
    request = request_of({"target": target, **options}, OF_FIT, usual)
    return Job.of(path_or_frame("table", table), request).result()


def _on_arrays(X: Any, y: Any, options: dict[str, Any]) -> Job:
    request = request_of(options, OF_WATCH, Settings(sample=UPLOAD))
    table, layout = table_of(X, y)
    settings = replace(request.settings, target=table.names[-1])
    if settings.features is None and not MODELS[settings.model].is_curve:
        settings = replace(settings, features=table.names[:-1])
    needs_two_values = MODELS[settings.model].task == "two classes" and not settings.positive
    if needs_two_values and len(np.unique(table.columns[-1].values)) != 2:
        raise InputError(
            "'y' must have two classes for logistic regression, or name a 'positive' one."
        )
    request = replace(request, settings=settings)
    return Job(request, layout, *loading.prepare(table, request))


def watch(X: Any, y: Any, **options: Any) -> Result:
    """Run an optimizer on X and y. In a notebook, the result plays the run."""
    job = _on_arrays(X, y, options)
    if job.request.settings.solver == "exact":
        raise InputError("'solver' must take steps here. The result's `exact` has that solution.")
    is_tuned = any(name == "entrants" or DECLARED[name].phase == "run" for name in options)
    return job.result(chooses_solver=not is_tuned)


@dataclass(frozen=True, eq=False)
class Checked:
    name: str
    is_right: bool
    message: str
    findings: dict[str, Any]
    _finding: Finding = field(repr=False)
    _experiment: Experiment = field(repr=False)

    def _repr_html_(self) -> str:
        from descent_lab import notebook  # here, since a script has no use for the stage

        return notebook.of_a_check(self._finding, self._experiment)


def check(
    X: Any,
    y: Any,
    thetas: Any,
    learning_rate: float | None = None,
    model: str = "linear",
    strength: float | None = None,
    **options: Any,
) -> Checked:
    """Say what a gradient descent loop does, from its θs or from the text that it printed."""
    if unknown := set(options) - {"l1_ratio", "delta", "intercept"}:
        raise InputError(
            f"There is no option '{min(unknown)}'; the others are l1_ratio, delta and intercept."
        )
    refuse_unless_linear(model)
    given = {"learning_rate": learning_rate, "model": model, "strength": strength or 0.0}
    job = _on_arrays(X, y, given | options)
    if job.request.rule:
        raise InputError("'strength' must be the number that the loop used.")
    experiment = job.experiment
    design, width = experiment.split.design, len(experiment.formulation.coefficient_names)
    try:
        printouts = printouts_of(thetas, width, design.summary.rows)
        finding = examine(design, experiment.settings, printouts)
    except InputError as refusal:
        raise InputError(f"'thetas' cannot be checked. {refusal}") from None
    steps = int(np.clip(finding.steps[-1], 1, Settings.steps))
    right = experiment.but(**finding.right_run, steps=steps)
    return Checked(
        finding.name, finding.is_right, finding.message, finding.freedoms, finding, right
    )
