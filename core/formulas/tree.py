"""A formula as a tree, and all that it may be made of."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np


class Node(NamedTuple):
    """`kind` is a number's text, a constant, an operator, "negate", a function or "variable"."""

    kind: str
    parts: tuple["Node", ...] = ()
    name: str = ""  # of a variable


class Function(NamedTuple):
    ufunc: Callable[..., Any]
    slope: str  # its derivative, as a formula in x


FUNCTIONS = {
    "sin": Function(np.sin, "cos(x)"),
    "cos": Function(np.cos, "-sin(x)"),
    "tan": Function(np.tan, "1 + tan(x)^2"),
    "asin": Function(np.arcsin, "1 / sqrt(1 - x^2)"),
    "acos": Function(np.arccos, "-1 / sqrt(1 - x^2)"),
    "atan": Function(np.arctan, "1 / (1 + x^2)"),
    "sinh": Function(np.sinh, "cosh(x)"),
    "cosh": Function(np.cosh, "sinh(x)"),
    "tanh": Function(np.tanh, "1 - tanh(x)^2"),
    "exp": Function(np.exp, "exp(x)"),
    "log": Function(np.log, "1 / x"),
    "log10": Function(np.log10, "1 / (x log(10))"),
    "log2": Function(np.log2, "1 / (x log(2))"),
    "sqrt": Function(np.sqrt, "0.5 / sqrt(x)"),
    "abs": Function(np.abs, "sign(x)"),
    "sign": Function(np.sign, "0"),
}
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negate": np.negative,
}
UFUNCS = OPERATORS | {name: function.ufunc for name, function in FUNCTIONS.items()}
CONSTANTS = {"pi": np.pi, "e": np.e}


def variable(name: str) -> Node:
    return Node("variable", name=name)


def value_of(constant: Node) -> float:
    return float(CONSTANTS.get(constant.kind, constant.kind))


def nodes_of(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        yield from nodes_of(part)


def variables_of(node: Node) -> list[str]:
    """In the order in which they are first written."""
    return list(dict.fromkeys(each.name for each in nodes_of(node) if each.kind == "variable"))
