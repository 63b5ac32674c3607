"""A formula in x and y as a tree, with its exact derivatives and its LaTeX."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Value = Any  # a number, or an array of them
# f; then its slopes along x and y; then its second derivatives xx, xy and yy. As many as wanted.
Jet = tuple[Value, ...]


class Node(NamedTuple):
    """`kind` is a number's text, a variable, a constant, an operator, "negate" or a function."""

    kind: str
    parts: tuple["Node", ...] = ()


# Each with its first and second derivative, given its argument and its value.
FUNCTIONS: dict[str, tuple[Callable[..., Value], Callable[[Value, Value], Jet]]] = {
    "sin": (np.sin, lambda a, f: (np.cos(a), -f)),
    "cos": (np.cos, lambda a, f: (-np.sin(a), -f)),
    "tan": (np.tan, lambda a, f: (1 + f * f, 2 * f * (1 + f * f))),
    "atan": (np.arctan, lambda a, f: (1 / (1 + a * a), -2 * a / (1 + a * a) ** 2)),
    "sinh": (np.sinh, lambda a, f: (np.cosh(a), f)),
    "cosh": (np.cosh, lambda a, f: (np.sinh(a), f)),
    "tanh": (np.tanh, lambda a, f: (1 - f * f, -2 * f * (1 - f * f))),
    "exp": (np.exp, lambda a, f: (f, f)),
    "log": (np.log, lambda a, f: (1 / a, -1 / (a * a))),
    "sqrt": (np.sqrt, lambda a, f: (0.5 / f, -0.25 / (a * f))),
    "abs": (np.abs, lambda a, f: (np.sign(a), 0 * a)),
}
CONSTANTS = {"pi": np.pi, "e": np.e}


def _chain(inner: Jet, value: Value, slope: Value, bend: Value) -> Jet:
    first = tuple(slope * part for part in inner[1:3])
    if len(inner) < 6:
        return value, *first
    _, x, y, xx, xy, yy = inner
    second = slope * xx + bend * x * x, slope * xy + bend * x * y, slope * yy + bend * y * y
    return value, *first, *second


def _apply(name: str, inner: Jet) -> Jet:
    function, derivatives = FUNCTIONS[name]
    value = function(inner[0])
    return _chain(inner, value, *derivatives(inner[0], value)) if len(inner) > 1 else (value,)


def _times(a: Jet, b: Jet) -> Jet:
    derivatives = (a[0] * of_b + b[0] * of_a for of_a, of_b in zip(a[1:], b[1:], strict=True))
    parts = [a[0] * b[0], *derivatives]
    if len(a) == 6:
        parts[3] = parts[3] + 2 * a[1] * b[1]
        parts[4] = parts[4] + a[1] * b[2] + a[2] * b[1]
        parts[5] = parts[5] + 2 * a[2] * b[2]
    return tuple(parts)


def _power(base: Jet, n: Value) -> Jet:
    """Where a factor is 0 the power is not taken, as it may be infinite."""
    a = base[0]
    if len(base) == 1:
        return (a**n,)
    slope = n * a ** (n - 1) if n else 0 * a
    return _chain(base, a**n, slope, n * (n - 1) * a ** (n - 2) if n not in (0, 1) else 0 * a)


def uses(node: Node, variable: str) -> bool:
    return node.kind == variable or any(uses(part, variable) for part in node.parts)


def varies(node: Node) -> bool:
    return uses(node, "x") or uses(node, "y")


def compiled(node: Node) -> Callable[[Jet, Jet], Jet]:
    """A function from the jets of x and y to that of the formula."""
    kind, parts = node.kind, [compiled(part) for part in node.parts]
    if kind in ("x", "y"):
        return lambda x, y: x if kind == "x" else y
    if varies(node):
        return _combined(node, parts)
    zero = (np.float64(0),)
    with np.errstate(all="ignore"):
        value = _combined(node, parts)(zero, zero)[0] if parts else CONSTANTS.get(kind, kind)
    constant = np.float64(value)
    return lambda x, y: (constant, *(0.0,) * (len(x) - 1))


def _combined(node: Node, parts: list[Callable[[Jet, Jet], Jet]]) -> Callable[[Jet, Jet], Jet]:
    a, b = parts[0], parts[-1]
    match node.kind:
        case "negate":
            return lambda x, y: tuple(-part for part in a(x, y))
        case "+":
            return lambda x, y: tuple(p + q for p, q in zip(a(x, y), b(x, y), strict=True))
        case "-":
            return lambda x, y: tuple(p - q for p, q in zip(a(x, y), b(x, y), strict=True))
        case "*":
            return lambda x, y: _times(a(x, y), b(x, y))
        case "/":
            return lambda x, y: _times(a(x, y), _power(b(x, y), -1.0))
        case "^" if varies(node.parts[1]):
            return lambda x, y: _apply("exp", _times(b(x, y), _apply("log", a(x, y))))
        case "^":
            return lambda x, y: _power(a(x, y), b(x, y)[0])
    return lambda x, y: _apply(node.kind, a(x, y))


_BINDING = {"+": 1, "-": 1, "negate": 2, "*": 3, "/": 4, "^": 4}
_WRITTEN = {
    "log": r"\ln\left({}\right)",  # at school, log has base 10
    "sqrt": r"\sqrt{{{}}}",
    "abs": r"\left|{}\right|",
}


def latex_pieces(node: Node) -> list[str]:
    """The terms of a sum, or the factors of a product, between which a line may break."""
    if node.kind in ("+", "-"):
        return [*latex_pieces(node.parts[0]), f"{{}} {node.kind} {latex(node.parts[1], 3)}"]
    if node.kind == "*" and node.parts[1].kind in ("+", "-"):
        return [latex(node.parts[0], 2), latex(node.parts[1], 3)]
    return [latex(node)]


def latex(node: Node, within: int = 0) -> str:
    """Made from the tree, so it shows how the formula was understood and holds no typed text."""
    kind, parts = node.kind, node.parts
    if kind in _WRITTEN:
        return _WRITTEN[kind].format(latex(parts[0]))
    if kind in FUNCTIONS:
        return rf"\operatorname{{{kind}}}\left({latex(parts[0])}\right)"
    match kind:
        case "+" | "-":
            text = f"{latex(parts[0], 1)} {kind} {latex(parts[1], 3)}"
        case "negate":
            text = f"-{latex(parts[0], 3)}"
        case "*":
            right = latex(parts[1], 3)
            text = latex(parts[0], 2) + (r" \cdot " if right[0].isdigit() else r"\,") + right
        case "/":
            text = rf"\frac{{{latex(parts[0])}}}{{{latex(parts[1])}}}"
        case "^":
            text = f"{{{latex(parts[0], 5)}}}^{{{latex(parts[1])}}}"
        case "x" | "y" | "e" | "pi":
            return r"\pi " if kind == "pi" else kind
        case _:
            digits, _, power = f"{float(kind):.12g}".partition("e")
            return rf"\left({digits} \cdot 10^{{{int(power)}}}\right)" if power else digits
    return rf"\left({text}\right)" if _BINDING[kind] < within else text
