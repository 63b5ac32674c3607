"""A report as text for a terminal."""

import codecs
import io
import sys
import unicodedata

from core.fitting.report import Report
from core.losses.base import MEASURES
from core.objective.models import MODELS
from core.wording import count

SPELT_OUT = "descent-lab-spelt-out"
_SIGNS = {"λ": "lambda", "α": "alpha", "β": "beta", "δ": "delta", "−": "-", "→": "->", "×": "x"}
_COLUMNS = {
    "coefficient": ("coefficient", ".8g"),
    "standard_error": ("std. error", ".5g"),
    "ci_lower": ("95% from", ".5g"),
    "ci_upper": ("to", ".5g"),
    "p_value": ("p", ".3g"),
    "odds_ratio": ("odds ratio", ".5g"),
}
_WITHOUT_A_RUN = {
    "converged": "Exact solution.",
    "stopped": "Approximate solution.",
    "separable": "No optimum.",
}
_MEASURES = {
    "cost": "cost",
    **{
        name: label[0].lower() + label[1:] if label[1].islower() else label
        for name, label in MEASURES.items()
    },
    **{"delta": "δ", "lambda": "λ", "learning_rate": "α"},
}


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """For a console that lacks a sign: λ as lambda, − as -, x₁ as x1; others as escapes."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    plain = (
        _SIGNS.get(sign) or unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    )
    return plain or sign.encode("ascii", "backslashreplace").decode(), error.start + 1


codecs.register_error(SPELT_OUT, _spelt_out)


def one_line(text: str) -> str:
    """Line breaks and escape codes from a user's file must not act on the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def readable(result: Report) -> str:
    terms = result["terms"]
    shown = [key for key in _COLUMNS if any(term.get(key) is not None for term in terms)]
    rows = [["term", *(_COLUMNS[key][0] for key in shown)]]
    for term in terms:
        name = f"{term['class']}: {term['name']}" if "class" in term else term["name"]
        cells = ["-" if term[key] is None else format(term[key], _COLUMNS[key][1]) for key in shown]
        rows.append([one_line(name), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]

    target = f"'{result['target']}'" + (
        f" = '{result['positive']}'" if "positive" in result else ""
    )
    target = f"the logarithm of {target}" if result.get("target_is_logged") else target
    heading = f"{MODELS[result['model']].title} of {target}, on {count(result['rows_used'], 'row')}"
    outcome = result.get("verdict") or _WITHOUT_A_RUN[result["status"]]
    measures = [
        f"{label} {result[key]:.6g}"
        for key, label in _MEASURES.items()
        if result.get(key) is not None
    ]
    notes = [f"Note: {note}" for note in result["notes"]]
    lines = [heading, outcome, "", *table, "", "   ".join(measures), *notes]
    return "\n".join(map(one_line, lines))


def spell_out_on_narrow_consoles() -> None:
    """Or λ would end the command with a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELT_OUT)
