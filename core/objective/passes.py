"""A network's forward and backward passes. The page shows this source, and scripts hold it.

A layer is a matrix with a line for each unit: its bias, and then a weight for each input. What goes
into a layer has a line of ones for the biases, a line for each input, and a column for each row.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Mask, Matrix, Vector

Function = Callable[[Matrix], Matrix | Mask]


def tanh(z: Matrix) -> Matrix:
    return np.tanh(z, out=z)


def tanh_slope(value: Matrix) -> Matrix:
    return 1 - value * value


def relu(z: Matrix) -> Matrix:
    return np.maximum(z, np.zeros(z.shape[1]), out=z)  # twice as quick as with a lone 0


def relu_slope(value: Matrix) -> Mask:
    return value > 0


def sigmoid_in_place(z: Matrix) -> Matrix:
    z[...] = (1 + np.tanh(z / 2)) / 2  # 1 / (1 + exp(−z)), with no overflow
    return z


def sigmoid_slope(value: Matrix) -> Matrix:
    return value * (1 - value)


def identity(z: Matrix) -> Matrix:
    return z


def identity_slope(value: Matrix) -> Matrix:
    return np.ones_like(value)


class Activation(NamedTuple):
    title: str
    apply: Function  # it overwrites the sums with the values
    slope: Function  # from the value, which is all that the forward pass keeps
    gain: float  # the spread of starting weights that passes a signal on at about its own size


ACTIVATIONS = {
    "tanh": Activation("tanh", tanh, tanh_slope, 1.0),
    "relu": Activation("ReLU", relu, relu_slope, 2**0.5),
    "sigmoid": Activation("sigmoid", sigmoid_in_place, sigmoid_slope, 2.0),
    "linear": Activation("linear", identity, identity_slope, 1.0),
}


def layers_of(theta: Vector, shapes: Sequence[tuple[int, int]]) -> list[Matrix]:
    """θ holds all the layers end to end. These are views of it, and not copies."""
    layers, first = [], 0
    for units, inputs in shapes:
        layers.append(theta[first : first + units * inputs].reshape(units, inputs))
        first += units * inputs
    return layers


def forward(layers: list[Matrix], x: Matrix, activate: Function) -> tuple[list[Matrix], Matrix]:
    """What goes into each layer, and the scores that come out of the last."""
    inputs = [x]
    for layer in layers[:-1]:
        values = np.empty((1 + len(layer), x.shape[1]))
        values[0] = 1
        activate(layer.dot(inputs[-1], out=values[1:]))
        inputs.append(values)
    return inputs, layers[-1].dot(inputs[-1])


def backward(
    layers: list[Matrix], inputs: list[Matrix], score_slopes: Matrix, activation_slope: Function
) -> list[Matrix]:
    """For each layer, the slope of the loss in each unit's sum: the chain rule, last to first."""
    slopes = [score_slopes]
    for layer, values in zip(layers[:0:-1], inputs[:0:-1], strict=True):
        passed_back = layer.T.dot(slopes[0])[1:]  # nothing lies behind a bias
        passed_back *= activation_slope(values[1:])
        slopes.insert(0, passed_back)
    return slopes


def weight_slopes(inputs: list[Matrix], slopes: list[Matrix]) -> Vector:
    """A weight's slope is its unit's slope times its own input, summed over the rows."""
    by_layer = [slope.dot(values.T) for slope, values in zip(slopes, inputs, strict=True)]
    return np.concatenate(by_layer, axis=None)


def drawn_start(shapes: Sequence[tuple[int, int]], gain: float, seed: int) -> Vector:
    """The more inputs a unit has, the smaller its weights (LeCun and others, 1998)."""
    random = np.random.default_rng(seed)
    layers = [random.normal(size=shape) * gain / shape[1] ** 0.5 for shape in shapes]
    layers[-1] /= 2 * gain  # so that the first predictions are mild
    return np.concatenate([layer.ravel() for layer in layers])
