"""`descent_lab.check` and `descent_lab.watch`. See docs/checking.md and docs/python.md."""

from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.diagnosis.solver_choice import arriving_solver
from core.errors import BadSetting, InputError
from core.fitting.report import Report, report
from core.loops.examine import examine
from core.loops.finding import Finding
from core.numerics.arrays import Vector
from core.objective.conventions import conventions, mix_from_sklearn
from core.objective.models import MODELS
from core.settings import DECLARED, UPLOAD, Settings
from core.settings.fields import GUESSED
from core.wording import listing
from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from descent_lab.arguments import Layout, printouts_of, table_of
from ui.compute.experiment import Experiment, Prepared
from ui.export import standalone
from ui.panels.cost import judged
from ui.panels.own_loop import loop_ghost
from ui.scene.gesture import Gesture
from ui.scene.pieces import Composer, Scene
from ui.views import compose_scene

_NOT_OPTIONS = (
    # X and y settle these.
    *("target", "guess", "safeguards", "kept_features", "dropped_features", "edits", "file"),
    # These belong to the app's pages.
    *("present", *GUESSED, "surface", "formula", "reach", "many_starts", "gradient_noise"),
)
_OPTIONS = [n for n, one in DECLARED.items() if one.phase != "table" and n not in _NOT_OPTIONS]


def _experiment(X: Any, y: Any, options: dict[str, Any]) -> tuple[Experiment, Layout]:
    if unknown := [name for name in options if name not in _OPTIONS]:
        known = listing(_OPTIONS, 99)
        raise InputError(f"There is no option '{unknown[0]}'. The options are {known}.")
    plain = {name: own.tolist() if hasattr(own, "tolist") else own for name, own in options.items()}
    try:
        settings = Settings(sample=UPLOAD).changed(plain)
    except BadSetting as bad:
        raise InputError(f"'{bad.name}' must be {bad.expected}.") from None
    table, layout = table_of(X, y)
    settings = replace(settings, target=table.names[-1])
    if "features" not in options:
        settings = replace(settings, features=table.names[:-1])
    model = MODELS[settings.model]
    if settings.strength and model.penalty == "never":
        raise InputError("'strength' needs a penalized 'model', such as \"ridge\".")
    if fault := settings.view_fault:
        raise InputError(fault)
    needs_two_values = model.task == "two classes" and not settings.positive
    if needs_two_values and len(np.unique(table.columns[-1].values)) != 2:
        raise InputError(
            "'y' must have two classes for logistic regression, or name a 'positive' one."
        )
    prepared = Prepared.of(table, settings)
    if prepared.unedited.unheeded:
        raise InputError(prepared.unedited.unheeded[0])
    return _in_own_convention(Experiment(prepared, settings)), layout


def _in_own_convention(experiment: Experiment) -> Experiment:
    """A `strength` and `l1_ratio` given in another tool's terms, as λ and ρ."""
    settings = experiment.settings
    if settings.convention == "lambda":
        return experiment
    problem = experiment.formulation.problem
    if settings.convention == "scikit-learn":
        experiment = experiment.but(l1_ratio=mix_from_sklearn(problem.penalty.l1_ratio, problem))
        problem = experiment.formulation.problem
    unit = conventions(problem).get(settings.convention)
    if unit is None:
        raise InputError(
            f"'convention' is '{settings.convention}', which has no name for this penalty. "
            "Leave it out, and give 'strength' as λ."
        )
    if settings.strength is None:
        return experiment
    if unit.is_inverse and not settings.strength:
        raise InputError(f"'strength' is scikit-learn's {unit.symbol} here, so it must be above 0.")
    return experiment.but(strength=unit.to_strength(settings.strength))


def _compose(experiment: Experiment, gesture: Gesture) -> Scene:
    settings = experiment.settings
    return compose_scene(experiment, gesture, ["race" if settings.entrants else settings.view])


def _framed(experiment: Experiment, compose: Composer) -> str:
    """The stage gets an iframe, so that neither the notebook nor another stage can disturb it."""
    page = escape(standalone.page(experiment, compose, ["learning_rate"]))
    looks = "width: 100%; height: 680px; border: 0"
    return f'<iframe title="Descent Lab" style="{looks}" srcdoc="{page}"></iframe>'


@dataclass(frozen=True, eq=False)
class Checked:
    name: str
    is_right: bool
    message: str
    findings: dict[str, Any]
    _finding: Finding = field(repr=False)
    _experiment: Experiment = field(repr=False)

    def _repr_html_(self) -> str:
        right = self._experiment
        ghost = loop_ghost(right, self._finding)
        stage = _framed(right, lambda *given: _compose(*given) | {"pins": [ghost]})
        return f"<p><b>{self.name}</b>: {escape(self.message)}</p>{stage}"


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
    given = {"learning_rate": learning_rate, "model": model, "strength": strength or 0.0}
    experiment, _ = _experiment(X, y, given | options)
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


@dataclass(frozen=True, eq=False)
class Watched:
    names: list[str]
    coefficients: Vector  # where the run ended, in the units of X
    verdict: str
    trace: pd.DataFrame = field(repr=False)
    _experiment: Experiment = field(repr=False)
    _layout: Layout = field(repr=False)

    @property
    def exact(self) -> Report:
        """The exact solution, as `descent-lab fit --json` gives it."""
        return report(self._experiment.fit)

    def predict(self, X: Any, exact: bool = True) -> pd.DataFrame:
        """A row for each of X, from the exact solution or else from where the run ended."""
        own, fit = self._experiment, self._experiment.fit
        names = fit.dataset.column_names
        if isinstance(X, pd.Series) and names[0] in X.index:  # one row of a frame
            X = X.to_frame().T
        table = self._layout.table_of(X, names)
        descent = None if exact else own.descent
        answers = Answers.of(fit, NewRows.of(table, fit), descent, own.settings.threshold)
        frame: pd.DataFrame = pa.table(answers.columns).to_pandas()
        if fit.model.classifies:
            frame["prediction"] = self._layout.as_in_y(frame["prediction"])
        frame.attrs["notes"] = answers.notes
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame | pd.Series) else frame

    def _repr_html_(self) -> str:
        return _framed(self._experiment, _compose)


def watch(X: Any, y: Any, **options: Any) -> Watched:
    """Run an optimizer on X and y. In a notebook, the result plays the run."""
    experiment, layout = _experiment(X, y, options)
    if not any(name == "entrants" or DECLARED[name].phase == "run" for name in options):
        experiment = experiment.but(solver=arriving_solver(experiment.fit), solver_is_guessed=True)
    if objection := experiment.objection:
        raise InputError(f"'solver' cannot run here. {objection}")
    fit, descent = experiment.fit, experiment.descent
    names = list(fit.coefficient_names)
    with np.errstate(all="ignore"):
        values = fit.spread_out(descent.coefficients(slice(None)), 0.0)
    steps = pd.Index(descent.trace.steps, name="step")
    trace = pd.DataFrame(np.column_stack([values, descent.trace.costs]), steps, [*names, "cost"])
    verdict = judged(experiment, descent, None)[0].sentence
    return Watched(names, values[-1], verdict, trace, experiment, layout)
