"""A report as text for a terminal."""

import codecs
import io
import sys
import unicodedata
from typing import NamedTuple

from core.fitting.report import Report, ratio_key, term_name
from core.losses.base import Loss
from core.objective.models import MODELS
from core.wording import count, digits_to_tell

SPELT_OUT = "descent-lab-spelt-out"
_SIGNS = {"λ": "lambda", "α": "alpha", "β": "beta", "δ": "delta", "−": "-", "→": "->", "×": "x"}
_SIGNS |= {"θ": "theta", "Σ": "sum ", "½": "1/2", "√": "sqrt ", "“": '"', "”": '"'}
_COLUMNS = {
    "coefficient": ("coefficient", 8),
    "standard_error": ("std. error", 5),
    "ci_lower": ("95% from", 5),
    "ci_upper": ("to", 5),
    "p_value": ("p", 3),
    "robust_standard_error": ("robust error", 5),
    "robust_ci_lower": ("95% from", 5),
    "robust_ci_upper": ("to", 5),
}
_WITHOUT_A_RUN = {
    "converged": "Exact solution.",
    "stopped": "Approximate solution.",
    "separable": "No optimum.",
}
_SETTINGS = {"delta": "δ", "lambda": "λ", "learning_rate": "α"}


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """Spells a sign that the console lacks: λ as lambda, x₁ as x1, and others as escapes."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    unaccented = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    escaped = sign.encode("ascii", "backslashreplace").decode()
    return _SIGNS.get(sign) or unaccented or escaped, error.start + 1


codecs.register_error(SPELT_OUT, _spelt_out)


def one_line(text: str) -> str:
    """Line breaks and escape codes from a user's file must not act on the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def outcome(model: str, status: str) -> str:
    """What stands for a verdict where there was no run."""
    if not (MODELS[model].is_linear or MODELS[model].is_network):
        return "Best fit found." if status == "converged" else "Best fit found, but not settled."
    return _WITHOUT_A_RUN[status]


def _loss_of(result: Report) -> type[Loss]:
    classes = {"two classes": 2, "many classes": 3}.get(result.get("task", ""), 0)
    return MODELS[result["model"]].with_classes(classes).loss


def _cell(term: Report, key: str, digits: int) -> str:
    if "ci_" in key:
        digits = digits_to_tell(term[key], term["coefficient"], digits)
    return "-" if term[key] is None else f"{term[key]:.{digits}g}"


def _table(result: Report) -> list[str]:
    terms, columns = result["terms"], _COLUMNS.copy()
    if result.get("hidden"):
        units = ", ".join(map(str, result["hidden"]))
        return [
            f"hidden units {units}   activation {result['activation']}   weights {len(terms):,}"
        ]
    if ratio := _loss_of(result).ratio:
        columns[ratio_key(ratio)] = ratio, 5
        columns[f"{ratio_key(ratio)}_per_sd"] = "ratio per SD", 5
    shown = [key for key in columns if any(term.get(key) is not None for term in terms)]
    if not shown:
        return ["There are no coefficients."]
    rows = [["term", *(columns[key][0] for key in shown)]]
    for term in terms:
        cells = [_cell(term, key, columns[key][1]) for key in shown]
        rows.append([one_line(term_name(term)), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]


def _measures(values: Report, loss: type[Loss]) -> str:
    named = {"cost": "cost"} | loss.measure_names | _SETTINGS
    return "   ".join(
        f"{label[0].lower() + label[1:] if label[1:2].islower() else label} {values[key]:.6g}"
        for key, label in named.items()
        if values.get(key) is not None
    )


class Printed(NamedTuple):
    heading: str
    outcome: str
    figures: list[str]  # lines that need a fixed width

    @classmethod
    def of(cls, result: Report) -> "Printed":
        model, rows = result["model"], count(result["rows_used"], "row")
        target = " = ".join(f"'{result[key]}'" for key in ("target", "positive") if key in result)
        target = f"the logarithm of {target}" if result.get("target_is_logged") else target
        target += f" by {result['formula']}" if "formula" in result else ""
        loss = _loss_of(result)
        figures = [*_table(result), "", _measures(result, loss)]
        if held := result.get("held_out"):
            figures.append(
                f"held out, {count(held['rows_used'], 'row')}:   {_measures(held, loss)}"
            )
        if linear := result.get("linear_model"):
            where = "held out" if held else "fitted rows"
            own = {name: linear.get("held_out", linear)[name] for name in loss.measure_names}
            figures.append(f"{linear['name']}, {where}:   {_measures(own, loss)}")
            figures.append(linear["comparison"])
        heading = f"{MODELS[model].title} of {target}, on {rows}"
        return cls(heading, result.get("verdict") or outcome(model, result["status"]), figures)


def readable(result: Report) -> str:
    printed = Printed.of(result)
    lines = [printed.heading, printed.outcome, "", *printed.figures]
    lines += [f"Warning: {warning}" for warning in result["warnings"]]
    lines += [f"Note: {note}" for note in result["notes"]]
    return "\n".join(map(one_line, lines))


def spell_out_on_narrow_consoles() -> None:
    """Otherwise, printing λ would end the command with a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELT_OUT)
