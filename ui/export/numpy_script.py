"""A script that retraces a run with the app's own source for its loss, cost and solver."""

import textwrap

import numpy as np

from core.fitting.descent import Descent
from core.objective.problem import Problem
from core.solvers.gradient_descent import GradientDescent
from ui.export.plain_script import literal, plain_loop
from ui.source import Needs, code_of

_SCRIPT = """\
# {title}, by {solver}.
{scaling}X = {matrix}

{loop}

coefficients = {shaped}{unscale}
{uncentre}print("cost after {steps} steps:", cost)
for name, values in zip(names, coefficients.T):
    print(name, *values)
"""
_ANY_SOLVER = """\
from collections import deque
from functools import cached_property
from itertools import count, cycle, islice, repeat


def Step(theta, *_, **__):
    return theta


{code}


problem, theta = Problem(), np.array({start!r})
for theta in islice(Solver().{loop}(problem, theta), {steps}):
    pass
cost = problem.cost(theta)"""

# What the app does for large tables, in the plainest form.
_STAND_INS = {
    "loss": "loss = Loss()",
    "penalty": "penalty = Penalty()",
    "_blocks": "_blocks = [(X.T, y)]",
    "_watched_blocks": "\ndef _watched_blocks(self):\n    return self._blocks\n",
    "_grams": "\ndef _grams(self, matrix, weights):\n"
    "    return np.array([matrix * line @ X for line in weights])\n",
    "_batch": "\ndef _batch(self, rows):\n    return X[rows].T, y[rows]\n",
    "rounding": "\ndef rounding(self, theta, cost):\n    return 1e-14 * cost\n",
}
_FIGURES = ("rows", "size", "steepest", "steepest_along_axes")


def _classes(descent: Descent) -> str:
    problem = descent.fit.problem
    objects = {"Loss": problem.loss, "Penalty": problem.penalty, "Solver": descent.solver}
    kinds = {title: type(item) for title, item in objects.items()} | {"Problem": Problem}
    needs = Needs.of(
        kinds, [descent.solver.loop(problem).__name__, "cost", "centred"], (*_STAND_INS, *_FIGURES)
    )
    values = {
        title: [
            f"{name} = {literal(getattr(item, name))}"
            for name in sorted(needs.names - {m.__name__ for m in needs.methods[title]})
            if isinstance(getattr(item, name, None), int | float | np.ndarray)
        ]
        for title, item in objects.items()
    }
    values["Problem"] = [
        *(
            f"{name} = {literal(getattr(problem, name))}"
            for name in _FIGURES
            if name in needs.names
        ),
        *(code for name, code in _STAND_INS.items() if name in needs.names),
    ]
    bodies = {
        title: "\n".join(
            [*values[title], *(f"\n{code_of(m).rstrip()}" for m in needs.methods[title])]
        )
        for title in ("Loss", "Penalty", "Problem", "Solver")
    }
    classes = (f"class {t}:\n{textwrap.indent(body.strip(), '    ')}" for t, body in bodies.items())
    constants = (f"{name} = {value!r}" for name, value in needs.constants.items())
    return "\n\n\n".join(
        [*constants, *(code_of(function).rstrip() for function in needs.functions), *classes]
    )


def is_plain(descent: Descent) -> bool:
    return isinstance(descent.solver, GradientDescent)


def numpy_body(descent: Descent) -> str:
    fit, steps = descent.fit, descent.trace.length
    intercept, scaled = fit.design.intercept, fit.problem.basis.is_standardized
    if is_plain(descent):
        loop, theta = plain_loop(descent), "theta"
    else:
        name, start = descent.solver.loop(fit.problem).__name__, descent.trace.thetas[0].tolist()
        loop = _ANY_SOLVER.format(code=_classes(descent), start=start, loop=name, steps=steps)
        theta = "problem.centred(theta)"
    scaling, columns, unscale = "", "columns", ""
    if scaled and intercept:
        scaling = "center, scale = columns.mean(axis=0), columns.std(axis=0)\n"
        columns, unscale = "(columns - center) / scale", " / np.append(1, scale)"
    elif scaled:  # a constant may stand in for the intercept
        scaling = "scale = np.where(np.ptp(columns, axis=0), columns.std(axis=0), 1)\n"
        columns, unscale = "columns / scale", " / scale"
    return _SCRIPT.format(
        title=fit.model.title,
        solver=descent.solver.title,
        scaling=scaling,
        matrix=f"np.column_stack([np.ones(len(y)), {columns}])" if intercept else columns,
        loop=loop,
        shaped=f"{theta}.reshape(-1, X.shape[1])",
        unscale=unscale + "  # no longer standardized" * scaled,
        steps=steps,
        uncentre="coefficients[:, 0] -= coefficients[:, 1:] @ center\n" * (scaled and intercept),
    )
