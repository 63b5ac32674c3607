from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from core.design.design import Design
from core.design.matrix import DesignMatrix
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.objective.passes import (
    ACTIVATIONS,
    Activation,
    backward,
    drawn_start,
    forward,
    layers_of,
    weight_slopes,
)
from core.objective.predictor import Predictor
from core.wording import count, joined

MAX_LAYERS, MAX_UNITS, MAX_WEIGHTS = 6, 64, 30_000
STARTS = {"scaled": 1.0, "small": 0.01, "large": 10.0, "zero": 0.0}  # times the scaled weights


def in_words(hidden: tuple[int, ...]) -> str:
    if len(set(hidden)) > 1:
        return f"layers of {joined(list(map(str, hidden)))} units"
    layers = "one layer" if len(hidden) == 1 else f"{len(hidden)} layers"
    return f"{layers} of {count(hidden[0], 'unit')}"


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    """Fully connected layers. With no hidden one, θ is laid out as a linear predictor's is."""

    terms: tuple[int, ...] = field(kw_only=True)  # those of the design that are its inputs
    hidden: tuple[int, ...] = field(kw_only=True)
    activation: str = field(kw_only=True)

    @cached_property
    def function(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        widths = (len(self.terms), *self.hidden, self.outputs)
        return [(units, 1 + inputs) for inputs, units in pairwise(widths)]

    @cached_property
    def size(self) -> int:
        return sum(units * inputs for units, inputs in self.shapes)

    @property
    def is_weight(self) -> Vector:
        """0 for a bias, and 1 for any other parameter."""
        marks = np.ones(self.size)
        for layer in self.layers(marks):
            layer[:, 0] = 0
        return marks

    def unit_names(self, design: Design) -> list[list[str]]:
        """Layer by layer, from the inputs. h2.3 is the third unit of the second hidden layer."""
        inputs = [design.names[1 + term] for term in self.terms]
        hidden = [
            [f"h{layer}.{unit + 1}" for unit in range(units)]
            for layer, units in enumerate(self.hidden, start=1)
        ]
        outputs = list(design.dataset.classes) if self.outputs > 1 else ["output"]
        return [inputs, *hidden, outputs]

    def names(self, design: Design) -> list[str]:
        return [
            f"{unit}: {source}"
            for sources, units in pairwise(self.unit_names(design))
            for unit in units
            for source in ("bias", *sources)
        ]

    def start(self, design: Design) -> Vector:
        return self.drawn("scaled", 0)

    def drawn(self, init: str, seed: int) -> Vector:
        return STARTS[init] * drawn_start(self.shapes, self.function.gain, seed) + 0.0

    def layers(self, theta: Vector) -> list[Matrix]:
        return layers_of(theta, self.shapes)

    def scores(self, theta: Vector, rows: DesignMatrix) -> Vector:
        if theta.ndim > 1:
            return np.array([self.scores(one, rows) for one in theta])
        scores = forward(self.layers(theta), rows.written_out(), self.function.apply)[1]
        return scores if self.outputs > 1 else scores[0]

    def passes(
        self, theta: Vector, rows: DesignMatrix, slopes_at: Callable[[Vector], Vector]
    ) -> tuple[list[Matrix], list[Matrix]]:
        """What goes into each layer, and the slope of the loss in each of its units' sums."""
        layers = self.layers(theta)
        inputs, scores = forward(layers, rows.written_out(), self.function.apply)
        return inputs, backward(layers, inputs, slopes_at(scores), self.function.slope)

    def chained(
        self, theta: Vector, rows: DesignMatrix, slopes_at: Callable[[Vector], Vector]
    ) -> Vector:
        if theta.ndim > 1:
            return np.array([self.chained(one, rows, slopes_at) for one in theta])
        return weight_slopes(*self.passes(theta, rows, slopes_at))

    def gradient(self, theta: Vector, rows: DesignMatrix, slopes: Vector) -> Vector:
        if theta.ndim > 1:
            return np.array(
                [self.gradient(one, rows, own) for one, own in zip(theta, slopes, strict=True)]
            )
        return self.chained(theta, rows, lambda scores: slopes.reshape(scores.shape))
