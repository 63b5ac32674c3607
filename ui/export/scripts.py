"""Code that reproduces a run. Users' text enters it only through repr()."""

import json
import textwrap
from dataclasses import dataclass

from core.solvers.base import Solver
from ui.export.source import code_of, functions_of
from ui.lab import Lab

DATA_FILE = "descent-lab-data.csv"
_MOST_INLINE_CELLS = 20_000

_READ_FILE = f"""\
with open("{DATA_FILE}", newline="", encoding="utf-8-sig") as file:
    rows = np.array(list(csv.reader(file))[1:], dtype=float)"""

_SETUP = """\
from __future__ import annotations

import csv
import sys
from collections import deque
from itertools import count, cycle, islice, repeat

import numpy as np

if hasattr(sys.stdout, "reconfigure"):  # a narrow console must not end the script
    sys.stdout.reconfigure(errors="backslashreplace")

target, features = {target!r}, {features!r}
{rows}
y = rows[:, -1]

names, terms = {names!r}, {terms!r}
columns = np.column_stack([rows[:, term].prod(axis=1) for term in terms])
"""

_LOSSES = {
    "number": ("0.5 * (z - y) ** 2", "z"),
    "two classes": ("np.logaddexp(0, z) - y * z", "0.5 + 0.5 * np.tanh(z / 2)"),
    "many classes": (
        "np.logaddexp.reduce(z, axis=1, keepdims=True) - (y * z).sum(axis=1, keepdims=True)",
        "np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True))",
    ),
}

_NUMPY = '''\
# {title}, by {solver}.
center, scale = {center}, {scale}
X = (columns - center) / scale
{intercept}Y = {outcome}
strength, l1_ratio = {strength!r}, {l1_ratio!r}
weights = np.tile({weights}, Y.shape[1])  # which parameters are penalized


def losses(z, y):
    return {losses}


def predict(z):
    return {predict}


class problem:
    """The cost, and what a solver may ask of it."""

    rows, size = len(X), len(weights)

    class loss:
        outputs = Y.shape[1]

    class penalty:
        has_l1 = strength * l1_ratio > 0
        l1, curvature = strength * l1_ratio * weights, 2 * strength * (1 - l1_ratio) * weights
{constants}
    def cost(theta):
        loss = losses(X @ theta.reshape(Y.shape[1], -1).T, Y).mean()
        return loss + problem.penalty.l1 @ abs(theta) + problem.penalty.curvature @ theta**2 / 2

    def batch_gradient(theta, batch):
        errors = predict(X[batch] @ theta.reshape(Y.shape[1], -1).T) - Y[batch]
        return (errors.T @ X[batch]).ravel() / len(errors) + problem.penalty.curvature * theta

    def gradient(theta):
        return problem.batch_gradient(theta, slice(None))

    def shrink(theta, rate):
        return np.sign(theta) * np.maximum(abs(theta) - rate * problem.penalty.l1, 0)
{hessian}

def Step(theta, *_, **__):
    return theta


{solver_code}


theta = np.array({start!r})
for theta in islice(Solver().steps(problem, theta), {steps}):
    pass

coefficients = theta.reshape(Y.shape[1], -1).copy()
{centre}coefficients[:, {first}:] /= scale
{uncentre}print("cost after {steps} steps:", problem.cost(theta))
for name, values in zip(names, coefficients.T):
    print(name, *values)
'''

_CENTRE = """\
# One vector added to every class changes nothing, so what no penalty pins is centred.
coefficients -= coefficients.mean(axis=0) * (strength * weights[: X.shape[1]] == 0)
"""

_NO_OPTIMUM = """\
# {title}: the classes are separable, so larger weights always fit better.
# scikit-learn would print wherever it gave up.
print("There is no optimum. Add a penalty, or leave out the feature that separates the classes.")
"""

_HESSIAN = """
    def hessian(theta):
        p = predict(X @ theta.reshape(Y.shape[1], -1).T)
        curvature = {curvature}
        blocks = [[X.T * entry @ X for entry in row] for row in curvature.transpose(1, 2, 0)]
        return np.block(blocks) / len(X) + np.diag(problem.penalty.curvature)
"""

_SKLEARN = """\
# {title}: the exact optimum, by scikit-learn 1.6 or later.
import sklearn
from sklearn.linear_model import {estimator}
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

m, version = len(y), tuple(int(part) for part in sklearn.__version__.split(".")[:2])
{penalty}scaler = StandardScaler(with_mean={centres}, with_std={scales})
model = {estimator}({arguments})
make_pipeline(scaler, model).fit(columns, y)

weights = np.atleast_2d(model.coef_){unscale}
intercepts = model.intercept_{uncentre}
optimum = {optimum}
{halves}for name, values in zip(names, optimum.T):
    print(name, *values)
"""


def _solver_code(solver: Solver) -> str:
    """The app's own source, with this run's settings as constants."""
    methods, functions = functions_of(solver)
    values = "".join(f"{name} = {value!r}\n" for name, value in vars(solver).items())
    body = "\n".join(filter(None, [values, *map(code_of, methods)]))
    return "\n\n".join(
        ["class Solver:\n" + textwrap.indent(body, "    "), *map(code_of, functions)]
    ).rstrip()


@dataclass(frozen=True)
class Scripts:
    lab: Lab

    @property
    def reads_file(self) -> bool:
        return self.lab.fit.dataset.features.size > _MOST_INLINE_CELLS

    def setup(self) -> str:
        fit, dataset = self.lab.fit, self.lab.fit.dataset
        rows = _READ_FILE
        if not self.reads_file:
            cells = zip(dataset.features.tolist(), dataset.target.tolist(), strict=True)
            listed = textwrap.fill(
                " ".join(f"{[*x, y]},".replace(" ", "") for x, y in cells),
                96,
                break_long_words=False,
                break_on_hyphens=False,
            )
            rows = f"rows = np.array([\n{textwrap.indent(listed, '    ')}\n])"
        basis = fit.problem.basis
        return _SETUP.format(
            target=dataset.target_name,
            features=dataset.feature_names,
            rows=(f"classes = {list(dataset.classes)!r}\n" if dataset.classes else "") + rows,
            names=[fit.design.names[place] for place in basis.places],
            terms=[list(fit.design.terms[index]) for index in basis.kept],
        )

    def numpy_body(self) -> str:
        fit, descent = self.lab.fit, self.lab.descent
        problem, intercept, task = fit.problem, fit.design.intercept, fit.model.task
        code, scaled = _solver_code(descent.solver), problem.basis.is_standardized
        constants = ""
        if "problem.steepest" in code:
            constants = f"\n    steepest = {problem.steepest!r}\n"
            constants += (
                f"    steepest_along_axes = np.array({problem.steepest_along_axes.tolist()!r})\n"
            )
        if "problem.rounding" in code:
            constants += "\n    def rounding(theta, cost):\n        return 1e-14 * cost\n"
        shares = "p[:, :, None] * (np.eye(p.shape[1]) - p[:, None])"
        curvature = shares if fit.model.classifies else "np.ones((len(X), 1, 1))"
        return _NUMPY.format(
            title=fit.model.title,
            solver=descent.solver.title,
            center="columns.mean(axis=0)" if scaled and intercept else "np.zeros(len(terms))",
            scale="np.where(np.ptp(columns, axis=0), columns.std(axis=0), 1)" if scaled else "1",
            intercept="X = np.column_stack([np.ones(len(X)), X])\n" * intercept,
            outcome="np.eye(len(classes))[y.astype(int)]"
            if task == "many classes"
            else "y[:, None]",
            strength=problem.penalty.strength,
            l1_ratio=problem.penalty.l1_ratio,
            weights=f"np.arange(X.shape[1]) >= {int(intercept)}",
            losses=_LOSSES[task][0],
            predict=_LOSSES[task][1],
            constants=constants,
            hessian=_HESSIAN.format(curvature=curvature) * ("problem.hessian" in code),
            solver_code=code,
            start=descent.trace.thetas[0].tolist(),
            steps=descent.trace.length,
            first=int(intercept),
            centre=_CENTRE * (problem.loss.outputs > 1),
            uncentre="coefficients[:, 0] -= coefficients[:, 1:] @ center\n" * intercept,
        )

    def _estimator(self) -> tuple[str, str, str]:
        """Its name, its arguments, and the lines that convert λ."""
        fit, penalty = self.lab.fit, self.lab.fit.problem.penalty
        if not penalty.strength:
            if fit.model.classifies:
                return (
                    "LogisticRegression",
                    'C=np.inf, solver="newton-cg", tol=1e-12, max_iter=1000',
                    "",
                )
            lines = 'exactly = {"tol": 1e-15} if version >= (1, 7) else {}\n'
            return "LinearRegression", "**exactly", lines
        lines = (
            f"strength, rho = {penalty.strength!r}, {penalty.l1_ratio!r}  # λ and ρ in the app\n"
        )
        lines += "l1, l2 = strength * rho, strength * (1 - rho)\n"
        mix, effort = "l1_ratio=l1 / (l1 + 2 * l2)", "tol=1e-12, max_iter=1_000_000"
        if fit.problem.loss.outputs == 2:
            lines += (
                "l2 /= 2  # for two classes scikit-learn fits the difference of the two vectors\n"
            )
        if fit.model.classifies:
            lines += (
                'mixed = {"penalty": "elasticnet"} if version < (1, 8) else {}\n' * penalty.has_l1
            )
            mix = f"{mix}, **mixed, " if penalty.has_l1 else ""
            solver = "saga" if penalty.has_l1 else "newton-cg"
            return (
                "LogisticRegression",
                f'C=1 / (m * (l1 + 2 * l2)), {mix}solver="{solver}", {effort}',
                lines,
            )
        if not penalty.has_l1:
            return "Ridge", 'alpha=2 * m * l2, solver="svd"', lines
        if not penalty.has_l2:
            return "Lasso", f"alpha=l1, {effort}", lines
        return "ElasticNet", f"alpha=l1 + 2 * l2, {mix}, {effort}", lines

    def sklearn_body(self) -> str:
        fit = self.lab.fit
        if not fit.optimum.exists:
            return _NO_OPTIMUM.format(title=fit.model.title)
        estimator, arguments, penalty = self._estimator()
        intercept = fit.design.intercept
        # Without a penalty scaling does not move the optimum, and helps scikit-learn to find it.
        scales = fit.problem.basis.is_standardized or not fit.problem.penalty.strength
        return _SKLEARN.format(
            title=fit.model.title,
            estimator=estimator,
            penalty=penalty,
            centres=intercept,
            scales=scales,
            arguments="fit_intercept=False, " * (not intercept) + arguments,
            unscale=" / scaler.scale_" * scales,
            uncentre=" - weights @ scaler.mean_" * intercept,
            optimum="np.column_stack([intercepts, weights])" if intercept else "weights",
            halves="optimum = np.vstack([-optimum, optimum]) / 2\n"
            * (fit.problem.loss.outputs == 2),
        )

    def numpy(self) -> str:
        return f"{self.setup()}\n{self.numpy_body()}"

    def sklearn(self) -> str:
        return f"{self.setup()}\n{self.sklearn_body()}"

    def notebook(self) -> str:
        sections = {
            "# Descent Lab\n\nThe fitted rows.": self.setup(),
            "## Retrace the run with numpy": self.numpy_body(),
            "## Reach the optimum with scikit-learn": self.sklearn_body(),
        }
        cells: list[dict[str, object]] = []
        for number, (heading, code) in enumerate(sections.items()):
            cells.append(
                {"id": f"text-{number}", "cell_type": "markdown", "metadata": {}, "source": heading}
            )
            cells.append(
                {"id": f"code-{number}", "cell_type": "code", "metadata": {}, "source": code}
                | {"execution_count": None, "outputs": []}
            )
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        document = {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {"kernelspec": kernel},
            "cells": cells,
        }
        return json.dumps(document, indent=1)
