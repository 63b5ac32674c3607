"""XᵀXθ = Xᵀy, with this table's numbers."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.numerics.arrays import Matrix
from core.objective.problem import Problem
from ui.compute.experiment import Experiment
from ui.panels.parameters import units
from ui.panels.text import number
from ui.scene.pieces import panel, toggle
from ui.scene.wire import Json

_MOST_SHOWN = 4


def has_formula(problem: Problem) -> bool:
    return bool(problem.limit and problem.limit.is_exact)


def _matrix(values: Matrix, rows: int, digits: int = 5) -> str:
    """The top left corner in LaTeX, with dots for the rest of its `rows` and columns."""
    values = values.reshape(len(values), -1)
    more = r" & \cdots" if values.shape[1] > _MOST_SHOWN else ""
    corner = values[:_MOST_SHOWN, :_MOST_SHOWN]
    lines = [" & ".join(number(value, digits) for value in row) + more for row in corner.tolist()]
    if rows > len(corner):
        lines.append(" & ".join([r"\vdots"] * corner.shape[1]))
    return r"\begin{bmatrix}" + r"\\".join(lines) + r"\end{bmatrix}"


def normal_equation_panel(experiment: Experiment) -> Json:
    fit, settings = experiment.fit, experiment.settings
    problem, theta, rows = fit.linear, fit.reference.theta, fit.problem.rows
    basis, ridge, size = problem.basis, rows * problem.penalty.curvature, problem.size
    is_converted = settings.standardize and settings.table_units
    if is_converted:  # the penalty still acts on standardized weights
        ridge = ridge * basis.units**2
        drops = not fit.problem.penalty.strength
        unscaled = partial(fit.design.basis, False, drop_redundant=drops)
        basis = experiment.cached(("unscaled basis", drops), "design", unscaled)
        theta = fit.reference.coefficients
    matrix, target = replace(problem, basis=basis).gather(np.arange(min(rows, 3)))
    gram, pull = rows * basis.gram, rows * basis.aim @ basis.root
    lengths = np.sqrt(np.diag(gram))
    gram = gram * (np.abs(gram) > 1e-12 * np.outer(lengths, lengths))  # rounding, where 0 is meant
    left = r"(X^\top X + P)" if ridge.any() else r"X^\top X"
    ones = ", after a 1 for the intercept" if fit.design.intercept else ""
    lines = {  # each sentence, and the formula under it
        f"Each of the {rows:,} rows of X holds one data row's features{ones}.": (
            rf"X = {_matrix(matrix.written_out().T, rows, 4)},\quad y = {_matrix(target, rows)}"
        ),
        "Multiply the columns in pairs, and add up over the rows.": (
            rf"X^\top X = {_matrix(gram, size)},\quad X^\top y = {_matrix(pull, size)}"
        ),
    }
    if ridge.any():
        scaled = " times each term's variance" if is_converted else ""
        sentence = f"The penalty adds 2mλ{scaled} along the diagonal, but not for an intercept."
        lines[sentence] = rf"P = \operatorname{{diag}}{_matrix(ridge[None], 1)}"
    solved = rf"{left}\,\theta = X^\top y \;\Rightarrow\; \theta = {_matrix(theta, size, 6)}"
    lines["At the optimum the gradient is zero. Solve that equation for θ."] = solved
    return panel(
        "derivation",
        "The normal equation",
        lines=list(lines.items()),
        tall=True,
        toggles=[toggle("table_units", settings.table_units)] if settings.standardize else [],
        caption=f"{units(fit)} A run that converges ends at the same point.",
    )
