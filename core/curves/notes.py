"""What the user should know of how a curve's formula was read."""

import numpy as np

from core.curves.problem import CurveProblem
from core.wording import joined, quote


def _about_dates(problem: CurveProblem) -> list[str]:
    """A parameter that falls among the dates of a column, as a midpoint does, may be one."""
    formula, sources = problem.formula, problem.design.dataset.sources
    days = problem.projection.columns[[source.is_date for source in sources]]
    named = zip(formula.parameters, problem.best, formula.is_linear, strict=True)
    return [
        f"As a date, {name} falls on {np.datetime64(int(np.floor(value)), 'D')}."
        for name, value, is_linear in named
        if days.size and days.min() <= value <= days.max() and not is_linear
    ]


def about_the_reading(problem: CurveProblem) -> list[str]:
    """A mistyped column would otherwise pass for a parameter, or the other way round."""
    formula = problem.formula
    data = joined(list(map(quote, formula.inputs)))
    reading = f"Fitted: {joined(formula.parameters)}. From the table: {data}."
    return [reading, *_about_dates(problem)]
