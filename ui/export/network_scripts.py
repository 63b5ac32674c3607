"""Scripts for a network. Its passes are the lab's own source, so they cannot drift from it."""

import numpy as np

from core.fitting.descent import Descent
from core.networks.problem import NetworkProblem
from core.numerics.arrays import Matrix
from core.objective import passes
from core.objective.network import STARTS
from core.settings import Settings
from core.solvers.base import RateSolver
from core.solvers.batches import batches
from ui.export.loss_code import literal, loss_code, plain_function
from ui.export.numpy_script import solver_class
from ui.source import Function

_SCRIPT = """\
# A neural network, by {solver}.
from collections import deque
from itertools import count, cycle, islice, repeat
from types import SimpleNamespace

# X has a line of ones for the biases, a line for each input, and a column for each row.
center, scale = {center}, {scale}
X = np.column_stack([np.ones(len(y)), (columns - center) * (1 / scale)]).T
Y = {target}

# A layer has a line for each unit: its bias, and then a weight for each of its inputs.
shapes = {shapes!r}


{passes}


# The loss of a row whose score is z, and its slope in z.
{loss}


# The penalty is on the weights, and not the biases.
is_weight = np.concatenate([np.tile(np.arange(inputs) > 0, units) for units, inputs in shapes])
l1, l2 = {l1!r} * is_weight, {l2!r} * is_weight


class Problem:
    rows, size = len(Y), len(is_weight)
    penalty = SimpleNamespace(has_l1=l1.any())

    def cost(self, theta):
        _, scores = forward(layers_of(theta, shapes), X, {activate})
        return value(scores, Y).sum() / len(Y) + l1 @ np.abs(theta) + l2 @ theta**2

    def batch_gradient(self, theta, rows):
        layers = layers_of(theta, shapes)
        inputs, scores = forward(layers, X.T[rows].T, {activate})
        slopes = backward(layers, inputs, slope(scores, Y[rows]), {activation_slope})
        return weight_slopes(inputs, slopes) / len(Y[rows]) + 2 * l2 * theta

    def gradient(self, theta):
        return self.batch_gradient(theta, {rows})

    def shrink(self, theta, rate):
        return theta - np.clip(theta, -rate * l1, rate * l1)

    def rounding(self, theta, cost):
        return 2e-15 * cost

    def least_rate(self, gradient):
        return 0.0


def Step(theta, *_, **__):
    return theta


{solver_class}


{dealing}problem, theta = Problem(), {start}
for theta in islice(Solver().{loop}(problem, theta), {steps}):
    pass
print("cost after {steps} steps:", problem.cost(theta))
"""
_SCORES = """\
    x = np.column_stack([
{features}    ])
    new = np.array([x[:, term].prod(axis=1) for term in {terms!r}])
    new[:, np.isnan(x).any(axis=1)] = np.nan
    for layer in layers[:-1]:
        new = {activate}(layer[:, :1] + layer[:, 1:] @ new)
    z = (layers[-1][:, :1] + layers[-1][:, 1:] @ new){output}"""


def _start(problem: NetworkProblem, settings: Settings) -> str:
    if settings.start:
        return literal(np.array(settings.start))
    gain = problem.predictor.function.gain
    return f"{STARTS[settings.init]!r} * drawn_start(shapes, gain={gain!r}, seed={settings.seed})"


def numpy_body(problem: NetworkProblem, descent: Descent, settings: Settings) -> str:
    solver, activation, penalty = descent.solver, problem.predictor.function, problem.penalty
    functions: list[Function] = [
        activation.apply,
        activation.slope,
        passes.layers_of,
        passes.forward,
    ]
    functions += [passes.backward, passes.weight_slopes, passes.drawn_start]
    dealing = ""
    if isinstance(solver, RateSolver) and solver.is_on_batches(problem):
        dealing = f"{plain_function(batches)}\n\n\n"
        dealing += f"dealt = batches(len(Y), {solver.batch_size}, seed={solver.seed})\n"
    is_scaled = (problem.level, problem.spread) != (0, 1)
    return _SCRIPT.format(
        solver=solver.title,
        center=literal(problem.basis.center),
        scale=literal(problem.basis.scale),
        target=f"(y - {problem.level!r}) / {problem.spread!r}" if is_scaled else "y",
        shapes=problem.predictor.shapes,
        passes="\n\n\n".join(map(plain_function, functions)),
        loss=loss_code(problem.loss, "value", "slope"),
        l1=penalty.strength * penalty.l1_ratio,
        l2=penalty.strength * (1 - penalty.l1_ratio),
        activate=activation.apply.__name__,
        activation_slope=activation.slope.__name__,
        rows="next(dealt)" if dealing else "slice(None)",
        solver_class=solver_class(solver, problem),
        dealing=dealing,
        start=_start(problem, settings),
        loop=solver.loop(problem).__name__,
        steps=descent.trace.length,
    )


def _listed(layer: Matrix) -> str:
    lines = "".join(f"        {unit!r},\n" for unit in layer.tolist())
    return f"    np.array([\n{lines}    ]),\n"


def fitted_layers(problem: NetworkProblem, descent: Descent) -> str:
    layers = problem.predictor.layers(descent.coefficients())
    return (
        f"# The weights after {descent.trace.length} steps, in the table's units. Each unit has a "
        f"line, with its bias first.\nlayers = [\n{''.join(map(_listed, layers))}]\n\n\n"
        f"{plain_function(problem.predictor.function.apply)}"
    )


def scores(problem: NetworkProblem, features: str) -> str:
    network = problem.predictor
    return _SCORES.format(
        features=features,
        terms=[list(problem.design.terms[term]) for term in network.terms],
        activate=network.function.apply.__name__,
        output=".T" if network.outputs > 1 else "[0]",
    )
