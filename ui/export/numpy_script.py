"""A script that retraces a run with the app's own source for its loss, cost and solver."""

import textwrap

import numpy as np

from core.fitting.descent import Descent
from core.objective.problem import Problem
from ui.panels.source import Needs, code_of

_SCRIPT = """\
# {title}, by {solver}.
center, scale = {center}, {scale}
X = (columns - center) / scale
{intercept}

def Step(theta, *_, **__):
    return theta


{code}


problem, theta = Problem(), np.array({start!r})
for theta in islice(Solver().steps(problem, theta), {steps}):
    pass

coefficients = problem.centred(theta).reshape(-1, X.shape[1]).copy()
coefficients[:, {first}:] /= scale
{uncentre}print("cost after {steps} steps:", problem.cost(theta))
for name, values in zip(names, coefficients.T):
    print(name, *values)
"""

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


def _literal(value: object) -> str:
    return f"np.array({value.tolist()!r})" if isinstance(value, np.ndarray) else repr(value)


def _classes(descent: Descent) -> str:
    problem = descent.fit.problem
    objects = {"Loss": problem.loss, "Penalty": problem.penalty, "Solver": descent.solver}
    kinds = {title: type(item) for title, item in objects.items()} | {"Problem": Problem}
    needs = Needs.of(kinds, ["steps", "cost", "centred"], (*_STAND_INS, *_FIGURES))
    values = {
        title: [
            f"{name} = {_literal(getattr(item, name))}"
            for name in sorted(needs.names - {m.__name__ for m in needs.methods[title]})
            if isinstance(getattr(item, name, None), int | float | np.ndarray)
        ]
        for title, item in objects.items()
    }
    values["Problem"] = [
        *(
            f"{name} = {_literal(getattr(problem, name))}"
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


def numpy_body(descent: Descent) -> str:
    fit = descent.fit
    intercept, scaled = fit.design.intercept, fit.problem.basis.is_standardized
    return _SCRIPT.format(
        title=fit.model.title,
        solver=descent.solver.title,
        center="columns.mean(axis=0)" if scaled and intercept else "np.zeros(len(terms))",
        scale="np.where(np.ptp(columns, axis=0), columns.std(axis=0), 1)" if scaled else "1",
        intercept="X = np.column_stack([np.ones(len(X)), X])\n" * intercept,
        code=_classes(descent),
        start=descent.trace.thetas[0].tolist(),
        steps=descent.trace.length,
        first=int(intercept),
        uncentre="coefficients[:, 0] -= coefficients[:, 1:] @ center\n" * intercept,
    )
