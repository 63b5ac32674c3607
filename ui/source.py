"""The real code of a solver or a loss, for reading on the page and for exported scripts."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]


def code_of(function: Function) -> str:
    return textwrap.dedent(inspect.getsource(function))


class Source(NamedTuple):
    """Some methods of one object, with all that they use of it and of their modules."""

    methods: list[Function]
    fields: dict[str, Any]
    functions: list[Function]
    constants: dict[str, Any]

    @classmethod
    def of(cls, owner: object, *names: str) -> "Source":
        source = cls([getattr(owner, name) for name in names], {}, [], {})
        waiting = list(source.methods)
        for function in waiting:  # it grows as it is walked
            for node in ast.walk(ast.parse(code_of(function))):
                match node:
                    case ast.Attribute(ast.Name("self"), name):
                        found, code, values = getattr(owner, name), source.methods, source.fields
                    case ast.Name(name) if name in function.__globals__:
                        found = function.__globals__[name]
                        code, values = source.functions, source.constants
                    case _:
                        continue
                if isinstance(found, int | float | str | tuple | np.ndarray):
                    values[name] = found
                elif (inspect.isfunction(found) or inspect.ismethod(found)) and found not in code:
                    code.append(found)
                    waiting.append(found)
        return source
