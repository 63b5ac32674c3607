"""A script that retraces a run. Plain descent is written as a student would write it, and any
other solver's own source runs against a small objective that is written out."""

import textwrap

import numpy as np

from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.objective.problem import Problem
from core.solvers.base import Solver
from core.solvers.gradient_descent import GradientDescent
from ui.export.loss_code import assignments, literal, loss_code
from ui.source import Source, code_of

_SCRIPT = """\
# {title}, by {solver}.
{scaling}X = {matrix}

# The loss of a row whose score is z, and its derivatives in z.
{loss}

{loop}

coefficients = theta.reshape(-1, X.shape[1]){unscale}
print("cost after {steps} steps:", cost)
for name, values in zip(names, coefficients.T):
    print(name, *values)
"""
_ANY_SOLVER = """\
from collections import deque
from itertools import count, cycle, islice, repeat
from types import SimpleNamespace

l1, l2 = {l1}, {l2}


class Problem:
    rows, size, outputs = len(y), len(l1), {outputs}
    penalty = SimpleNamespace(has_l1=l1.any())

{own}
    def gradient(self, theta):
        return self.batch_gradient(theta, slice(None))

    def shrink(self, theta, rate):
        return np.sign(theta) * np.maximum(np.abs(theta) - rate * l1, 0)

    def centred(self, theta):
        return {centred}

    def rounding(self, theta, cost):
        return 1e-14 * cost

    def least_curvature(self, gradient, hessian):
        return {least_curvature}{own_floor}

    def least_rate(self, gradient):
        return 0.0


def Step(theta, *_, **__):
    return theta


{solver}


problem, theta = Problem(), {start}
for theta in islice(Solver().{loop}(problem, theta), {steps}):
    pass
theta, cost = problem.centred(theta), problem.cost(theta)"""
_OF_A_LINEAR_MODEL = """\
    def scores(self, theta, rows=slice(None)):
        return theta.reshape({shape}) @ X[rows].T

    def cost(self, theta):
        return value(self.scores(theta), y).mean() + l1 @ np.abs(theta) + l2 @ theta**2

    def batch_gradient(self, theta, rows):
        slopes = slope(self.scores(theta, rows), y[rows])
        return (slopes @ X[rows]).ravel() / len(y[rows]) + 2 * l2 * theta

    def hessian(self, theta):
        weights = curvature(self.scores(theta), y).reshape(self.outputs, self.outputs, -1)
        blocks = [[X.T * each @ X for each in line] for line in weights]
        return np.block(blocks) / len(y) + np.diag(2 * l2)

{gauss_newton}"""
_AS_THE_HESSIAN = "    gauss_newton = hessian\n"
_FOR_A_ROBUST_LOSS = """\
    def gauss_newton(self, theta):
        z = self.scores(theta)
        weights = np.divide(slope(z, y), z - y, out=np.ones(len(y)), where=z != y)
        return X.T * weights @ X / len(y) + np.diag(2 * l2)
"""
_CENTRED = "theta - np.tile(theta.reshape(self.outputs, -1).mean(0), self.outputs) * (l1 + l2 == 0)"


def _any_solver(fit: Fit, descent: Descent) -> str:
    loss = fit.problem.loss
    own = _OF_A_LINEAR_MODEL.format(
        shape="self.outputs, -1" if loss.outputs > 1 else "-1",
        gauss_newton=_FOR_A_ROBUST_LOSS if loss.is_robust else _AS_THE_HESSIAN,
    )
    return solver_code(fit.problem, descent, own)


def solver_class(solver: Solver, problem: Problem) -> str:
    """The solver's own source, with all that it uses."""
    source = Source.of(solver, solver.loop(problem).__name__)
    members = "\n".join([*assignments(source.fields), "", *map(code_of, source.methods)])
    parts = [*assignments(source.constants), *map(code_of, source.functions)]
    parts.append(f"class Solver:\n{textwrap.indent(members.strip(), '    ')}")
    return "\n\n\n".join(part.rstrip() for part in parts)


def solver_code(problem: Problem, descent: Descent, own_methods: str, own_floor: str = "") -> str:
    """`own_methods` are those of the written-out objective that depend on its predictor."""
    loop, start = descent.solver.loop(problem).__name__, descent.trace.thetas[0]
    has_classes = problem.loss.outputs > 1
    return _ANY_SOLVER.format(
        l1=literal(problem.penalty.l1),
        l2=literal(problem.penalty.curvature / 2),
        outputs=problem.loss.outputs,
        own=own_methods,
        centred=_CENTRED if has_classes else "theta",
        least_curvature=literal(problem.least_curvature(start, np.zeros((len(start), len(start))))),
        own_floor=own_floor,
        solver=solver_class(descent.solver, problem),
        start=literal(start),
        loop=loop,
        steps=descent.trace.length,
    )


def scheduled_rate(solver: GradientDescent) -> str:
    rate, period = repr(solver.rate), solver.period
    if solver.schedule == "step":
        return f"{rate} * 0.5 ** (step // {period})"
    if solver.schedule == "cosine":
        return f"{rate} * (1 + np.cos(np.pi * (step % {period}) / {period})) / 2"
    return f"{rate} / (1 + {solver.decay!r} * step)"


def _plain_descent(fit: Fit, descent: Descent) -> str:
    penalty, outputs, solver = fit.problem.penalty, fit.problem.loss.outputs, descent.solver
    assert isinstance(solver, GradientDescent)
    start = descent.trace.thetas[0].reshape(outputs, -1) if outputs > 1 else descent.trace.thetas[0]
    is_weight = "(np.arange(X.shape[1]) > 0)" if fit.design.intercept else "1"
    before, cost = [], "cost = value(theta @ X.T, y).mean()"
    step = ["gradient = slope(theta @ X.T, y) @ X / len(y)", "theta = theta - alpha * gradient"]
    if penalty.has_l1:
        before.append(f"l1 = {penalty.strength * penalty.l1_ratio!r} * {is_weight}")
        step.append("theta = np.sign(theta) * np.maximum(np.abs(theta) - alpha * l1, 0)")
        cost += " + np.sum(l1 * np.abs(theta))"
    if penalty.has_l2:
        before.append(f"l2 = {penalty.strength * (1 - penalty.l1_ratio)!r} * {is_weight}")
        step[0] += " + 2 * l2 * theta"
        cost += " + np.sum(l2 * theta**2)"
    if solver.is_scheduled:
        step.insert(0, f"alpha = {scheduled_rate(solver)}")
    else:
        before.append(f"alpha = {descent.rate!r}")
    before.append(f"theta = {literal(start) if start.any() else f'np.zeros({start.shape})'}")
    lines = [*before, f"for step in range({descent.trace.length}):"]
    lines += [*(f"    {line}" for line in step), cost]
    if outputs > 1 and (start.sum(axis=0).any() or penalty.has_l1):
        unpenalized = f" * (1 - {is_weight})" if penalty.strength else ""
        lines.append(f"theta -= theta.mean(axis=0){unpenalized}  # changes no probability")
    return "\n".join(lines)


def is_plain(descent: Descent) -> bool:
    return isinstance(descent.solver, GradientDescent)


def numpy_body(fit: Fit, descent: Descent) -> str:
    intercept, scaling, columns, unscale = fit.design.intercept, "", "columns", ""
    if fit.is_standardized and intercept:
        scaling = "center, scale = columns.mean(axis=0), columns.std(axis=0)\n"
        columns = "(columns - center) / scale"
        unscale = " / np.append(1, scale)  # no longer standardized\n"
        unscale += "coefficients[:, 0] -= coefficients[:, 1:] @ center"
    elif fit.is_standardized:  # a constant may stand in for the intercept
        scaling = "scale = np.where(np.ptp(columns, axis=0), columns.std(axis=0), 1)\n"
        columns, unscale = "columns / scale", " / scale  # no longer standardized"
    methods = ("value", "slope") if is_plain(descent) else ("value", "slope", "curvature")
    return _SCRIPT.format(
        title=fit.model.title,
        solver=descent.solver.title,
        scaling=scaling,
        matrix=f"np.column_stack([np.ones(len(y)), {columns}])" if intercept else columns,
        loss=loss_code(fit.problem.loss, *methods),
        loop=(_plain_descent if is_plain(descent) else _any_solver)(fit, descent),
        unscale=unscale,
        steps=descent.trace.length,
    )
