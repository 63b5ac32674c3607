"""The live controls."""

import numpy as np

from core.diagnosis.verdict import Remedy
from core.fitting.degrees import highest_degree
from core.fitting.descent import choose_solver
from core.fitting.fit import Fit
from core.fitting.rates import NETWORK_STOPS, rate_stops, round_stops
from core.fitting.selection import penalized
from core.objective.conventions import Estimator, convention, conventions
from core.objective.strengths import strength_range
from core.settings import DECLARED
from core.solvers.base import Solver
from core.solvers.stochastic import usual_noise
from core.surfaces.graph import Graph
from core.surfaces.surface import Surface
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.scene.pieces import action, banner, menu
from ui.scene.wire import Json

_UNIT_TITLES = {"lambda": "λ", "scikit-learn": "{} (scikit-learn)", "course": "λ (Ng's course)"}


def _slider(setting: str, symbol: str, stops: list[float], value: float, **details: object) -> Json:
    label, bounds = DECLARED[setting].label, DECLARED[setting].bounds
    slider = {"setting": setting, "label": label, "symbol": symbol, "bounds": bounds}
    return slider | {"stops": stops, "value": value, **details}


def _limit(experiment: Experiment, solver: Solver) -> Json | None:
    """Where the red zone begins."""
    subject, surface = experiment.subject, experiment.source
    if limit := solver.limit(subject.problem):
        beyond = "diverges here" if limit.is_exact else "may not settle here"
        name = "Stability limit" if limit.is_exact else "Safe bound"
        return {"value": limit.rate, "label": beyond, "title": f"{name}: {figure(limit.rate, 5)}"}
    if not (isinstance(surface, Surface) and len(surface.variables) == 1) or solver.is_scheduled:
        return None
    stability, starts = solver.stability(subject.problem), subject.starts(experiment.settings)
    if not stability or len(starts) > 1:
        return None
    if not (curvature := Graph(surface).valley_curvature(starts[0])):
        return None
    title = f"Stability limit in the valley where it starts: {figure(stability / curvature, 5)}"
    return {"value": stability / curvature, "label": "cannot settle here", "title": title}


def _rate(experiment: Experiment, solver: Solver) -> list[Json]:
    if solver.rate is None:
        return []
    stops, limit = rate_stops(experiment.subject, experiment.settings), _limit(experiment, solver)
    is_in_reach = limit and limit["value"] < stops[-1]
    return [_slider("learning_rate", "α", stops, solver.rate, limit=limit if is_in_reach else None)]


def of_the_solver(experiment: Experiment) -> list[Json]:
    """The learning rate, and beside it whatever else the method is about."""
    subject, settings = experiment.subject, experiment.settings
    solver, rows = choose_solver(subject, settings), subject.problem.rows
    found = _rate(experiment, solver)
    # A network's diagram has buttons of its own, so its sidebar takes what is less often moved.
    is_a_network = experiment.has_network
    beta = solver.momentum(subject.problem)
    if beta is not None and not (is_a_network and solver.is_adaptive):
        stops = [*(np.arange(18) / 20).tolist(), *(np.arange(86, 100) / 100).tolist()]
        found.append(_slider("beta", "β", stops, beta))
    if solver.batch_size and not (is_a_network and solver.takes_batches):
        most = min(rows, DECLARED["batch_size"].bounds[1])
        sizes: list[float] = sorted({*(2**power for power in range(most.bit_length())), most})
        found.append(_slider("batch_size", "", sizes, solver.batch_size, isWhole=True))
    if "gradient_noise" in solver.settings and not rows:
        usual = usual_noise(subject.curvatures)
        stops = round_stops(usual / 100, usual * 30, 40, 0.0, usual)
        found.append(_slider("gradient_noise", "σ", stops, solver.gradient_noise))
    return found


def _range(fit: Fit) -> tuple[float, float]:
    if fit.is_linear:
        return strength_range(penalized(fit))
    if fit.network:
        return 1e-6 * fit.problem.target_scale**2, 0.3 * fit.problem.target_scale**2
    return 1e-6 * fit.problem.cost_scale, 10 * fit.problem.cost_scale


def strength_stops(experiment: Experiment, span: tuple[float, float] | None = None) -> list[float]:
    """The first is zero."""
    unset, value = experiment.but(strength=None), experiment.fit.problem.penalty.strength
    low, high = span or unset.cached("strength range", "fit", lambda: _range(experiment.fit))
    count = NETWORK_STOPS if experiment.fit.network else 90
    return round_stops(low, high, count, 0.0, *([] if low <= value <= high else [value]))


def strength(experiment: Experiment, span: tuple[float, float] | None = None) -> list[Json]:
    """It covers the `span` of the chart beside it, if there is one."""
    if experiment.model.penalty == "never":
        return []
    problem, stops = experiment.fit.problem, strength_stops(experiment, span)
    value = problem.penalty.strength
    if experiment.fit.network:
        return [_slider("strength", "λ", stops, value)]
    known, unit = conventions(problem), convention(experiment.settings.convention, problem)
    chosen = experiment.settings.convention if experiment.settings.convention in known else "lambda"
    units = [
        action(_UNIT_TITLES[name].format(own.symbol), {"convention": name})
        for name, own in known.items()
    ]
    units_menu = menu("Convention", units, list(known).index(chosen))
    details = {"factor": unit.factor, "inverse": unit.is_inverse, "units": units_menu}
    return [_slider("strength", unit.symbol, stops, value, **details)]


def _as_typed(value: float) -> str:
    """It keeps all its digits if they are few enough to have been typed."""
    return f"{value:.10g}" if float(f"{value:.10g}") == float(f"{value:.14g}") else f"{value:.6g}"


def convention_note(experiment: Experiment) -> Json | None:
    """What a typed `alpha` or `C` reproduces."""
    settings, problem = experiment.settings, experiment.fit.problem
    estimator, penalty = Estimator.of(problem), problem.penalty
    is_asked = settings.convention == "scikit-learn" and experiment.model.penalty != "never"
    if not (is_asked and estimator and experiment.fit.is_linear):
        return None
    name, unit = estimator.name, estimator.unit
    arguments = f"{unit.symbol}={_as_typed(unit.from_strength(penalty.strength))}"
    if estimator.l1_ratio:
        arguments += f", l1_ratio={estimator.l1_ratio:.6g}"
    call = f"{name}({arguments}{'' if settings.intercept else ', fit_intercept=False'})"
    if not settings.standardize:
        return banner("note", "In scikit-learn", f"this is {call}")
    scaler = f"StandardScaler({'' if settings.intercept else 'with_mean=False'})"
    off = Remedy("Switch standardizing off", {"standardize": False}, ("unscale",))
    return banner("note", "In scikit-learn", f"this is make_pipeline({scaler}, {call})", off)


def delta(experiment: Experiment) -> list[Json]:
    if (value := experiment.loss_settings.get("delta")) is None:
        return []
    # From the rows as they were read, so that dragging one does not shift the scale.
    spread = float(experiment.prepared.unedited.target.std()) or 1.0
    stops = round_stops(min(spread / 100, value), max(5 * spread, value), 70)
    return [_slider("delta", "δ", stops, value)]


def mixing(experiment: Experiment) -> list[Json]:
    if not experiment.model.mixes:
        return []
    stops = (np.arange(21) / 20).tolist()
    return [_slider("l1_ratio", "ρ", stops, experiment.fit.problem.penalty.l1_ratio)]


def degree(experiment: Experiment) -> list[Json]:
    value = experiment.settings.degree
    highest = max(highest_degree(experiment.split.whole), value, 2)
    return [_slider("degree", "", [*range(1, highest + 1)], value, snaps=True)]


def threshold(experiment: Experiment) -> list[Json]:
    stops = (np.arange(1, 100) / 100).tolist()
    return [_slider("threshold", "p", stops, round(experiment.settings.threshold, 2), snaps=True)]


def of_the_cost(experiment: Experiment) -> list[Json]:
    """The sliders that change what is minimized."""
    return [*delta(experiment), *strength(experiment)] if experiment.has_table else []
