"""A numpy function as a tree, which stage/web/model.js evaluates. So a link is written once."""

from collections.abc import Callable
from typing import Any

import numpy as np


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
