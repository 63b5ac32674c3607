"""The live controls."""

import numpy as np

from core.descent import choose_solver, rate_of
from core.rates import rate_stops, round_stops
from core.selection import highest_degree, penalized
from core.settings import CONVENTIONS
from core.solvers.base import RateSolver
from core.strengths import convention, sklearn_l1_ratio, strength_range
from core.trials import Remedy
from core.wording import figure
from ui.lab import Lab
from ui.scenes.scene import action, banner
from ui.stage.wire import Json

_UNIT_TITLES = {"lambda": "λ", "scikit-learn": "{} (scikit-learn)", "course": "λ (Ng's course)"}


def _slider(setting: str, label: str, symbol: str, stops: list[float], value: float) -> Json:
    return {"setting": setting, "label": label, "symbol": symbol, "stops": stops, "value": value}


def rate(lab: Lab) -> list[Json]:
    solver = choose_solver(lab.fit, lab.settings)
    if (value := rate_of(solver)) is None:
        return []
    assert isinstance(solver, RateSolver)
    slider = _slider(
        "learning_rate", "Learning rate", "α", rate_stops(lab.fit, lab.settings), value
    )
    slider["bounds"] = [1e-150, 1e150]
    if limit := solver.limit(lab.fit.problem):
        beyond = "diverges" if limit.is_exact else "may not settle"
        name = "Stability limit" if limit.is_exact else "Safe bound"
        slider["limit"] = {
            "value": limit.rate,
            "label": beyond,
            "title": f"{name}: {figure(limit.rate, 5)}",
        }
    return [slider]


def strength(lab: Lab) -> list[Json]:
    if lab.model.penalty == "never":
        return []
    problem, unset = lab.fit.problem, lab.but(strength=None)
    span = unset.keep("strength range", "fit", lambda: strength_range(penalized(lab.fit)))
    stops = [0.0, *round_stops(*span, 90)]
    names = [name for name in CONVENTIONS if name != "course" or not problem.penalty.l1_ratio]
    chosen = lab.settings.convention if lab.settings.convention in names else "lambda"
    unit = convention(chosen, problem)
    units = [
        action(_UNIT_TITLES[name].format(convention(name, problem).symbol), {"convention": name})
        for name in names
    ]
    return [
        _slider("strength", "Regularization", unit.symbol, stops, problem.penalty.strength)
        | {"factor": unit.factor, "inverse": unit.is_inverse, "bounds": [0, 1e60]}
        | {"units": {"label": "Convention", "options": units, "chosen": names.index(chosen)}}
    ]


def _as_typed(value: float) -> str:
    """All its digits if it has few enough to have been typed."""
    return f"{value:.10g}" if float(f"{value:.10g}") == float(f"{value:.14g}") else f"{value:.6g}"


def convention_note(lab: Lab) -> Json | None:
    """What a typed `alpha` or `C` reproduces."""
    settings, problem = lab.settings, lab.fit.problem
    if lab.model.penalty == "never" or settings.convention != "scikit-learn":
        return None
    penalty, unit = problem.penalty, convention("scikit-learn", problem)
    value = unit.from_strength(penalty.strength)
    arguments = f"{unit.symbol}={_as_typed(value)}"
    name = {0: "Ridge", 1: "Lasso"}.get(penalty.l1_ratio, "ElasticNet")  # type: ignore[call-overload]
    if lab.model.classifies:
        name = "LogisticRegression"
    if penalty.l1_ratio and name != "Lasso":
        arguments += f", l1_ratio={sklearn_l1_ratio(problem):.6g}"
    call = f"{name}({arguments}{'' if settings.intercept else ', fit_intercept=False'})"
    if not settings.standardize:
        return banner("note", "In scikit-learn", f"this is {call}")
    scaler = f"StandardScaler({'' if settings.intercept else 'with_mean=False'})"
    off = Remedy("Switch standardizing off", {"standardize": False, "strength": penalty.strength})
    return banner("note", "In scikit-learn", f"this is make_pipeline({scaler}, {call})", off)


def mixing(lab: Lab) -> list[Json]:
    if not lab.model.mixes:
        return []
    stops = (np.arange(21) / 20).tolist()
    return [_slider("l1_ratio", "Mix, L2 to L1", "ρ", stops, lab.fit.problem.penalty.l1_ratio)]


def degree(lab: Lab) -> list[Json]:
    stops = list(range(1, max(highest_degree(lab.split.whole), lab.settings.degree, 2) + 1))
    return [_slider("degree", "Degree", "", [*stops], lab.settings.degree) | {"snaps": True}]


def threshold(lab: Lab) -> list[Json]:
    stops = (np.arange(1, 100) / 100).tolist()
    slider = _slider("threshold", "Threshold", "p", stops, round(lab.settings.threshold, 2))
    return [slider | {"snaps": True}]
