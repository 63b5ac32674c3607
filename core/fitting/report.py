"""The results of a fit as plain values: what the command prints and the Results tab shows."""

import math
from typing import Any

import numpy as np

from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.inference import infer
from core.fitting.loss_settings import own_settings
from core.fitting.metrics import measure

Report = dict[str, Any]


def _plain(value: float) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None


def report(fit: Fit, descent: Descent | None = None) -> Report:
    """Of the exact solution or, given a descent, of where it ended."""
    optimum, penalty = fit.optimum, fit.problem.penalty
    theta, coefficients = optimum.theta, optimum.coefficients
    status, cost = optimum.status, optimum.cost
    with np.errstate(over="ignore", invalid="ignore"):
        if descent:
            theta, cost = fit.problem.centred(descent.trace.thetas[-1]), descent.trace.costs[-1]
            status, coefficients = descent.trace.status, descent.coefficients()
        measures = measure(fit, theta)
        if not descent and not optimum.exists:
            coefficients, cost = coefficients * np.nan, np.nan
            measures["log_loss"] = np.nan

        # A penalty makes zero the one right weight for a constant term.
        columns = {"coefficient": fit.spread_out(coefficients, 0.0 if penalty.strength else np.nan)}
        inference = infer(fit) if status == "converged" else None
        statistics = {"standard_error": "standard_errors", "ci_lower": "lower", "ci_upper": "upper"}
        for name, attribute in (statistics | {"p_value": "p_values"}).items():
            values = getattr(inference, attribute) if inference else coefficients * np.nan
            columns[name] = fit.spread_out(values, np.nan)
        if fit.model.task == "two classes":
            for name, source in [
                ("", "coefficient"),
                ("_lower", "ci_lower"),
                ("_upper", "ci_upper"),
            ]:
                columns[f"odds_ratio{name}"] = np.exp(columns[source])

    classes = fit.dataset.classes
    labels = [{"class": label} for label in classes] if fit.problem.loss.outputs > 1 else [{}]
    names = [label | {"name": name} for label in labels for name in fit.design.names]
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
        "notes": [*fit.dataset.notes, *fit.notes],
    }
