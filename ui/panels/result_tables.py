"""A fit's results as text, for the Results tab and the report."""

from collections.abc import Callable, Iterable
from html import escape

import numpy as np

from core.fitting.fit import Fit
from core.fitting.notes import doubts_about
from core.fitting.report import Report, has_robust_errors, ratio_key
from core.wording import digits_to_tell, figure
from ui.compute.experiment import Experiment
from ui.panels.markup import Markup

Columns = dict[str, list[str]]  # by their headings
ABOUT_THE_WEIGHTS = (
    "h2.3 is the third unit of the second hidden layer. The weights are for inputs and a target "
    "in the table's units."
)


def shown(value: float | None, digits: int = 6) -> str:
    return "–" if value is None or np.isnan(value) else figure(value, digits)


def live_heading(step: int) -> Markup:
    """The stage keeps this, and the cells below it, at its playhead."""
    return Markup(f"<span data-run-step>Run at step {step:,}</span>")


def live_cell(place: int, coefficient: float | None) -> Markup:
    return Markup(f'<span data-coefficient="{place}">{shown(coefficient)}</span>')


def _distinct(value: float | None, other: float | None) -> str:
    return shown(value, digits_to_tell(value, other, 4))


def interval(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "–"
    return f"{_distinct(low, high)} to {_distinct(high, low)}"


def _p_value(value: float | None) -> str:
    return "< 1e−300" if value is not None and value < 1e-300 else shown(value, 3)


def _error(value: float | None) -> str:
    return shown(value, 4)


def _ratio(value: float | None) -> str:
    return _distinct(value, 1)


def statistics(fit: Fit, result: Report) -> Columns:
    """The columns that follow the coefficients. One with no figure in it is left out."""
    wanted: dict[str, tuple[Callable[..., str], tuple[str, ...]]] = {
        "Std. error": (_error, ("standard_error",)),
        "95% interval": (interval, ("ci_lower", "ci_upper")),
        "p-value": (_p_value, ("p_value",)),
        "Robust error": (_error, ("robust_standard_error",)),
        "Robust 95% interval": (interval, ("robust_ci_lower", "robust_ci_upper")),
    }
    if ratio := fit.problem.loss.ratio:
        key = ratio_key(ratio)
        wanted[f"{ratio.capitalize()} per SD"] = _ratio, (f"{key}_per_sd",)
        wanted[ratio.capitalize()] = _ratio, (key,)
        wanted["Its 95% interval"] = interval, (f"{key}_lower", f"{key}_upper")
    return {
        heading: [spell(*(term[key] for key in keys)) for term in result["terms"]]
        for heading, (spell, keys) in wanted.items()
        if any(term.get(keys[0]) is not None for term in result["terms"])
    }


def measure_names(fit: Fit, result: Report) -> dict[str, str]:
    """By their keys. Adjusted R² is left out where it does not apply."""
    names = fit.problem.loss.measure_names
    return {k: name for k, name in names.items() if result[k] is not None or "adjusted" not in k}


def beside_the_linear_model(fit: Fit, result: Report) -> tuple[list[str], list[list[str]]]:
    """A network's measures as a table, with those of the held-out rows first."""
    columns = {"Network": result}
    if linear := result.get("linear_model"):
        columns[linear["name"].capitalize()] = linear
    names, rows = measure_names(fit, result), []
    for key, name in names.items() if "held_out" in result else ():
        rows.append(
            [f"{name}, held out", *(shown(own["held_out"][key], 4) for own in columns.values())]
        )
    for key, name in names.items():
        rows.append([f"{name}, fitted rows", *(shown(own[key], 4) for own in columns.values())])
    return ["Measure", *columns], rows


def as_warnings(sentences: Iterable[str], kind: str = "warnings") -> str:
    paragraphs = ""
    for sentence in sentences:
        headline, colon, reason = map(escape, sentence.partition(": "))
        bold, plain = (f"<b>{headline}:</b> ", reason) if colon else ("", headline)
        paragraphs += f"<p>{bold}<span>{plain}</span></p>"
    return f'<div class="{kind}">{paragraphs}</div>' if paragraphs else ""


def warnings(experiment: Experiment, result: Report) -> tuple[str, list[str]]:
    """As HTML, with the gravest notes among them; and the other notes."""
    doubts = experiment.cached("doubts", "fit", lambda: doubts_about(experiment.fit))
    is_unfinished = "verdict" in result and result["status"] != "converged"
    sentences = [result["verdict"]] if is_unfinished and result["verdict"] not in doubts else []
    html = as_warnings([*sentences, *doubts, *result["warnings"]])
    return html, [note for note in result["notes"] if note not in doubts]


def about_the_coefficients(fit: Fit, result: Report) -> list[str]:
    notes, loss = [], fit.problem.loss
    if positive := result.get("positive"):
        notes.append(f"Coefficients are log-odds of '{result['target']}' being '{positive}'.")
    if "class" in result["terms"][0]:
        notes.append("A class's log-odds against another are the difference of their weights.")
    if loss.ratio and f"{ratio_key(loss.ratio)}_per_sd" in result["terms"][0]:
        notes.append(
            f"The plain {loss.ratio} is for a step of 1, which is far more than some features "
            "vary. The ratio per SD is for a step of one standard deviation."
        )
    if has_robust_errors(result):
        notes.append("Unlike the usual errors, robust ones (HC3) allow for an unequal spread.")
    if fit.problem.penalty.strength:
        notes.append(
            "A penalty pulls the coefficients towards zero, so the usual standard errors and "
            "p-values do not apply."
        )
    elif fit.curve and fit.uncertainty:
        notes.append(
            "The errors and intervals treat the curve as straight in its parameters near the fit."
        )
    elif not loss.inference:
        notes.append("The usual standard errors and p-values do not hold for this loss.")
    return notes
