"""A report as text for a terminal."""

import codecs
import io
import sys
import unicodedata

from core.fitting.report import Report, ratio_key
from core.objective.models import MODELS
from core.wording import count

SPELT_OUT = "descent-lab-spelt-out"
_SIGNS = {"λ": "lambda", "α": "alpha", "β": "beta", "δ": "delta", "−": "-", "→": "->", "×": "x"}
_SIGNS |= {"θ": "theta", "Σ": "sum ", "½": "1/2", "√": "sqrt ", "“": '"', "”": '"'}
_COLUMNS = {
    "coefficient": ("coefficient", ".8g"),
    "standard_error": ("std. error", ".5g"),
    "ci_lower": ("95% from", ".5g"),
    "ci_upper": ("to", ".5g"),
    "p_value": ("p", ".3g"),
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


def readable(result: Report) -> str:
    terms, loss = result["terms"], MODELS[result["model"]].loss
    columns = _COLUMNS | ({ratio_key(loss.ratio): (loss.ratio, ".5g")} if loss.ratio else {})
    shown = [key for key in columns if any(term.get(key) is not None for term in terms)]
    rows = [["term", *(columns[key][0] for key in shown)]]
    for term in terms:
        name = f"{term['class']}: {term['name']}" if "class" in term else term["name"]
        cells = ["-" if term[key] is None else format(term[key], columns[key][1]) for key in shown]
        rows.append([one_line(name), *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]

    target = " = ".join(f"'{result[key]}'" for key in ("target", "positive") if key in result)
    target = f"the logarithm of {target}" if result.get("target_is_logged") else target
    heading = f"{MODELS[result['model']].title} of {target}, on {count(result['rows_used'], 'row')}"
    outcome = result.get("verdict") or _WITHOUT_A_RUN[result["status"]]
    named = {"cost": "cost"} | loss.measure_names | _SETTINGS
    measures = [
        f"{label[0].lower() + label[1:] if label[1:2].islower() else label} {result[key]:.6g}"
        for key, label in named.items()
        if result.get(key) is not None
    ]
    notes = [f"Note: {note}" for note in result["notes"]]
    lines = [heading, outcome, "", *table, "", "   ".join(measures), *notes]
    return "\n".join(map(one_line, lines))


def spell_out_on_narrow_consoles() -> None:
    """Otherwise, printing λ would end the command with a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELT_OUT)
