"""The results of a fit as plain values: what the command prints and the Results tab shows."""

import math
from typing import Any

import numpy as np

from core.design.design import Design
from core.design.terms import MAX_TERMS
from core.fitting.baseline import comparison, title_of
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.loss_settings import own_settings
from core.fitting.metrics import measure
from core.fitting.notes import notes_on
from core.fitting.warnings import Warnings
from core.numerics.arrays import Vector

Report = dict[str, Any]
_STATISTICS = ("standard_error", "ci_lower", "ci_upper", "p_value")
_ROBUST_STATISTICS = ("robust_standard_error", "robust_ci_lower", "robust_ci_upper")
_EXTREME_RATIO = 100


def _plain(value: float) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None


def ratio_key(ratio: str) -> str:
    return ratio.replace(" ", "_")


def term_name(term: Report) -> str:
    return f"{term['class']}: {term['name']}" if "class" in term else str(term["name"])


def has_robust_errors(result: Report) -> bool:
    return _ROBUST_STATISTICS[0] in result["terms"][0]


def _ratios(fit: Fit, ratio: str, columns: dict[str, Vector]) -> dict[str, Vector]:
    weights = columns["coefficient"]
    ratios = {
        ratio: np.exp(weights),
        f"{ratio}_lower": np.exp(columns["ci_lower"]),
        f"{ratio}_upper": np.exp(columns["ci_upper"]),
    }
    # A ratio is for a step of 1, which can be far more than its feature ever moves.
    deviations = np.where(fit.design.is_quantity, fit.design.deviations, np.nan)
    if ((np.abs(weights) > np.log(_EXTREME_RATIO)) & (deviations < 0.5)).any():
        ratios[f"{ratio}_per_sd"] = np.exp(weights * deviations)
    return ratios


def _terms(fit: Fit, coefficients: Vector, is_optimum: bool, warnings: Warnings) -> list[Report]:
    # A penalty makes zero the one right weight for a constant term.
    left_out = 0.0 if fit.problem.penalty.strength else np.nan
    columns = {"coefficient": fit.spread_out(coefficients, left_out)}
    statistics = np.full((len(_STATISTICS), len(coefficients)), np.nan)
    if is_optimum and fit.uncertainty:
        statistics = fit.uncertainty.of_coefficients(fit.problem, fit.reference.coefficients)
    columns |= zip(_STATISTICS, fit.spread_out(statistics, np.nan), strict=True)
    if warnings.robust:
        robust = warnings.robust.of_coefficients(fit.linear, fit.reference.coefficients)
        columns |= zip(_ROBUST_STATISTICS, fit.spread_out(robust, np.nan), strict=False)
    if fit.is_linear and fit.problem.loss.ratio:
        columns |= _ratios(fit, ratio_key(fit.problem.loss.ratio), columns)

    names = [{"name": name} for name in fit.coefficient_names]
    if fit.is_linear and fit.problem.loss.outputs > 1:
        labels = fit.dataset.classes
        names = [{"class": label, "name": name} for label in labels for name in fit.design.names]
    return [
        name | {column: _plain(values[index]) for column, values in columns.items()}
        for index, name in enumerate(names)
    ]


def measures_at(fit: Fit, descent: Descent | None, held_out: Design | None) -> Report:
    """The cost and the loss's own measures, at the exact solution or where a descent ended."""
    theta, cost = fit.reference.theta, fit.reference.cost
    if descent:
        theta, cost = descent.problem.centred(descent.trace.thetas[-1]), descent.trace.costs[-1]
        if fit.problem.watched is not fit.problem:
            cost = float(fit.problem.cost(theta))
    exists = bool(descent) or fit.reference.exists

    def on(rows: Design) -> Report:
        return {
            name: _plain(value) if exists or "accuracy" in name else None
            for name, value in measure(fit, theta, rows).items()
        }

    measures = {"cost": _plain(cost) if exists else None, **on(fit.design)}
    if held_out:
        measures["held_out"] = {"rows_used": len(held_out.dataset), **on(held_out)}
    return measures


def _shape_of(fit: Fit) -> Report:
    if not fit.model.is_network:
        return {}
    network = fit.network and fit.network.predictor
    return {
        "task": fit.model.task,
        "hidden": list(network.hidden) if network else [],
        "activation": network.activation if network else None,
    }


def beside_the_baseline(
    result: Report, fit: Fit, descent: Descent, baseline: Fit | None, held_out: Design | None
) -> Report:
    """A network's report, with the linear model's measures and what stopping early implies."""
    notes = list(result["notes"])
    if held_out and (descent.trace.tried or descent.trace.ending == "no gain"):
        notes.append(
            "The held-out rows chose the step to stop at, so their score may be a little better "
            "than that of new rows."
        )
    if not baseline:
        notes.append(
            f"There is no linear model to compare with, since it would pass the limit of "
            f"{MAX_TERMS:,} weights."
        )
    if not baseline or result["status"] == "diverged":
        return result | {"notes": notes}
    linear: Report = {
        "name": title_of(baseline),
        "lambda": baseline.problem.penalty.strength or None,
    }
    linear |= measures_at(baseline, None, held_out)
    linear["comparison"] = comparison(fit, descent.trace.thetas[-1], baseline, held_out)
    return result | {"notes": notes, "linear_model": linear}


def _is_at_best(descent: Descent) -> bool:
    best = descent.reference.theta
    return bool(np.allclose(descent.trace.thetas[-1], best, 1e-3, 1e-6 * np.abs(best).max()))


@np.errstate(over="ignore", invalid="ignore")
def report(fit: Fit, descent: Descent | None = None, held_out: Design | None = None) -> Report:
    """Describes the exact solution or, given a descent, the point where it ended."""
    optimum, penalty, classes = fit.reference, fit.problem.penalty, fit.dataset.classes
    status, coefficients = optimum.status, optimum.coefficients
    if descent:
        status, coefficients = descent.trace.status, descent.coefficients()
    elif not optimum.exists:
        coefficients = coefficients * np.nan
    # A curve's run may converge to another minimum, or to a twin of the best found.
    is_optimum = status == "converged" and not (descent and fit.curve and not _is_at_best(descent))
    warnings = Warnings.of(fit) if is_optimum else Warnings()
    return {
        "model": fit.model.name,
        "target": fit.dataset.target_name,
        **({"target_is_logged": True} if fit.dataset.target_is_logged else {}),
        **({"positive": classes[1]} if fit.model.task == "two classes" else {}),
        **({"formula": fit.curve.formula.text} if fit.curve else {}),
        **_shape_of(fit),
        "status": status,
        "steps": descent.trace.length if descent else None,
        "learning_rate": descent.rate if descent else None,
        "lambda": penalty.strength or None,
        "l1_ratio": penalty.l1_ratio if penalty.strength else None,
        **own_settings(fit.problem.loss),
        "rows_used": len(fit.dataset),
        **measures_at(fit, descent, held_out),
        "terms": _terms(fit, coefficients, is_optimum, warnings),
        "warnings": list(warnings.sentences),
        "notes": [*fit.dataset.notes, *notes_on(fit)],
    }
