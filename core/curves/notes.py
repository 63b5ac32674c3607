"""What the user should know of a curve's best fit."""

import numpy as np

from core.curves.flaws import cure_for
from core.curves.problem import CurveProblem
from core.wording import figure, joined, quote

_EXTREME = 50  # powers of ten


def about_the_reading(problem: CurveProblem) -> str:
    """A mistyped column would otherwise pass for a parameter, or the other way round."""
    formula = problem.formula
    data = joined(list(map(quote, formula.inputs)))
    return f"Fitted: {joined(formula.parameters)}. From the table: {data}."


def doubts_about_a_curve(problem: CurveProblem) -> list[str]:
    doubts = []
    if flaw := problem.flaw:
        way = "Use a formula with fewer parameters"
        if cure := cure_for(problem.projection, problem.best, flaw):
            way += f", such as {problem.formula.with_number(*cure)}"
        if flaw.kind == "runaway":
            way += ", or measure over a wider range"
        doubts.append(f"{flaw.headline}: {flaw.reason}. {way}.")
    elif problem.rows == problem.size:
        doubts.append("No rows to spare: there are as many as parameters, so none tests the fit.")
    sizes = np.abs(np.log10(np.abs(np.where(problem.best == 0, 1, problem.best))))
    if sizes.max() > _EXTREME and not flaw:
        name, value = problem.formula.parameters[sizes.argmax()], problem.best[sizes.argmax()]
        doubts.append(
            f"Parameter {name} is extreme: at {figure(value)}, it nears what arithmetic can hold, "
            "and a better fit may lie beyond. If a column is far from zero, as years are, subtract "
            "its first value in the formula."
        )
    return doubts
