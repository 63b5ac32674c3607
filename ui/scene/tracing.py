"""A numpy function as a tree, which stage/web/model.js evaluates. So a link is written once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from core.formulas.tree import UFUNCS, Node, value_of


class _Traced(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for an array, and records what is done to it."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "_Traced":
        trees = (one.tree if isinstance(one, _Traced) else float(one) for one in inputs)
        return _Traced([ufunc.__name__, *trees])


def tree_of(function: Callable[[Any], Any]) -> Any:
    """Each node is "z", a number, or a list of a ufunc's name and its arguments."""
    return function(_Traced("z")).tree


def tree_of_a_formula(node: Node, variables: list[str]) -> Any:
    """As above, with ["variable", its place] for z."""
    if node.kind == "variable":
        return ["variable", variables.index(node.name)]
    if not node.parts:
        return value_of(node)
    parts = (tree_of_a_formula(part, variables) for part in node.parts)
    return [UFUNCS[node.kind].__name__, *parts]
