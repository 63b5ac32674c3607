"""What the user should know of a curve's best fit."""

from core.curves.flaws import Extreme, cure_for
from core.curves.problem import CurveProblem
from core.wording import joined, quote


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
            way += f", such as {cure.text(problem.formula)}"
        if flaw.kind == "runaway":
            way += ", or measure over a wider range"
        doubts.append(f"{flaw.headline}: {flaw.reason}. {way}.")
    elif problem.rows == problem.size:
        doubts.append("No rows to spare: there are as many as parameters, so none tests the fit.")
    if not flaw and (extreme := Extreme.of(problem.projection, problem.best)):
        doubts.append(f"{extreme.finding}. To keep it plain, write {extreme.formula}.")
    return doubts
