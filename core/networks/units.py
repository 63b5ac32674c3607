"""The state of a network's hidden units at one θ, measured on the rows that it is fitted to."""

from dataclasses import dataclass

import numpy as np

from core.lazy import cached_property
from core.networks.problem import NetworkProblem
from core.numerics.arrays import Mask, Matrix, Vector
from core.objective.passes import forward

_FLAT = 0.05  # a slope, as a share of the activation's steepest
_ALIKE = 1e-3  # of the largest weight; rounding slowly drives copies apart
_STEEPEST = {"tanh": 1.0, "sigmoid": 0.25}  # of those that level off on both sides


@dataclass(frozen=True, eq=False)
class Units:
    """Each list has an item for each hidden layer."""

    problem: NetworkProblem
    theta: Vector

    @cached_property
    @np.errstate(all="ignore")
    def values(self) -> list[Matrix]:
        network, rows = self.problem.predictor, self.problem.watched.data[0].written_out()
        inputs, _ = forward(network.layers(self.theta), rows, network.function.apply)
        return [values[1:] for values in inputs[1:]]

    @property
    def dead(self) -> list[Mask]:
        """ReLU units that give 0 for every row, and so get no gradient."""
        if self.problem.predictor.activation != "relu":
            return [np.zeros(units, dtype=bool) for units in self.problem.predictor.hidden]
        return [np.asarray(~values.any(axis=1)) for values in self.values]

    @property
    def saturated(self) -> list[float]:
        """The share of the values that lie where the activation is all but flat."""
        network = self.problem.predictor
        flat = _FLAT * _STEEPEST.get(network.activation, 0.0)
        return [float(np.mean(network.function.slope(values) < flat)) for values in self.values]

    @property
    def are_copies(self) -> list[bool]:
        """Whether the layer has several units, all with the same weights."""
        return [
            len(layer) > 1 and bool(np.ptp(layer, axis=0).max() <= _ALIKE * np.abs(layer).max())
            for layer in self.problem.predictor.layers(self.theta)[:-1]
        ]

    @cached_property
    @np.errstate(all="ignore")
    def gradients(self) -> list[float]:
        """The typical slope of the loss along a weight. The output layer's comes last."""
        layers = self.problem.predictor.layers(self.problem.watched.loss_gradient(self.theta))
        return [float(np.sqrt(np.mean(layer[:, 1:] ** 2))) for layer in layers]
