"""The formulas on the menu."""

import re
from collections.abc import Callable

USUAL_CURVES = {
    "Exponential decay": "a*exp(-k*x) + c",
    "Saturation (Michaelis–Menten)": "Vmax*x/(K + x)",
    "Logistic growth": "L/(1 + exp(-k*(x - mid)))",
    "Dose–response": "bottom + (top - bottom)/(1 + (EC50/x)^hill)",
    "Power law": "a*x^b",
    "Gaussian peak": "a*exp(-(x - mu)^2/(2*sigma^2)) + c",
    "Sine": "a*sin(w*x + phi) + c",
    "Damped sine": "a*exp(-k*x)*sin(w*x + phi) + c",
}
_PARAMETER = re.compile(r"\b(?!(?:x|exp|sin)\b)[A-Za-z]\w*")


def usual_curves(is_column: Callable[[str], bool]) -> dict[str, str]:
    """A parameter whose name a column has already is given a number."""

    def free_name(found: re.Match[str]) -> str:
        names = (found[0], *(f"{found[0]}_{number}" for number in range(1, 1000)))
        return next(name for name in names if not is_column(name))

    return {title: _PARAMETER.sub(free_name, text) for title, text in USUAL_CURVES.items()}
