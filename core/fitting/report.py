"""The results of a fit as plain values: what the command prints and the Results tab shows."""

import math
from typing import Any

import numpy as np

from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.loss_settings import own_settings
from core.fitting.metrics import measure
from core.fitting.notes import notes_on

Report = dict[str, Any]
_STATISTICS = ("standard_error", "ci_lower", "ci_upper", "p_value")


def _plain(value: float) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None


def ratio_key(ratio: str) -> str:
    return ratio.replace(" ", "_")


def report(fit: Fit, descent: Descent | None = None) -> Report:
    """Describes the exact solution or, given a descent, the point where it ended."""
    optimum, penalty = fit.reference, fit.problem.penalty
    theta, coefficients = optimum.theta, optimum.coefficients
    status, cost = optimum.status, optimum.cost
    with np.errstate(over="ignore", invalid="ignore"):
        if descent:
            theta, cost = fit.problem.centred(descent.trace.thetas[-1]), descent.trace.costs[-1]
            status, coefficients = descent.trace.status, descent.coefficients()
        measures = measure(fit, theta)
        if not descent and not optimum.exists:
            coefficients, cost = coefficients * np.nan, np.nan
            measures |= {name: np.nan for name in measures if "accuracy" not in name}

        # A penalty makes zero the one right weight for a constant term.
        columns = {"coefficient": fit.spread_out(coefficients, 0.0 if penalty.strength else np.nan)}
        statistics = np.full((len(_STATISTICS), len(theta)), np.nan)
        if status == "converged" and fit.uncertainty:
            statistics = fit.uncertainty.of_coefficients(fit.linear, optimum.coefficients)
        columns |= zip(_STATISTICS, fit.spread_out(statistics, np.nan), strict=True)
        if fit.is_linear and fit.problem.loss.ratio:
            ratio = ratio_key(fit.problem.loss.ratio)
            columns[ratio] = np.exp(columns["coefficient"])
            columns[f"{ratio}_lower"] = np.exp(columns["ci_lower"])
            columns[f"{ratio}_upper"] = np.exp(columns["ci_upper"])

    classes = fit.dataset.classes
    names = [{"name": name} for name in fit.coefficient_names]
    if fit.is_linear and fit.problem.loss.outputs > 1:
        names = [{"class": label, "name": name} for label in classes for name in fit.design.names]
    return {
        "model": fit.model.name,
        "target": fit.dataset.target_name,
        **({"target_is_logged": True} if fit.dataset.target_is_logged else {}),
        **({"positive": classes[1]} if fit.model.task == "two classes" else {}),
        "status": status,
        "steps": descent.trace.length if descent else None,
        "learning_rate": descent.rate if descent else None,
        "lambda": penalty.strength or None,
        "l1_ratio": penalty.l1_ratio if penalty.strength else None,
        **own_settings(fit.problem.loss),
        "rows_used": len(fit.dataset),
        "cost": _plain(cost),
        **{name: _plain(value) for name, value in measures.items()},
        "terms": [
            name | {column: _plain(values[index]) for column, values in columns.items()}
            for index, name in enumerate(names)
        ],
        "notes": [*fit.dataset.notes, *notes_on(fit)],
    }
