"""A solver's real code, for reading on the page and for the exported script."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from core.solvers.base import Solver


def functions_of(solver: Solver) -> tuple[list[Callable[..., Any]], list[Callable[..., Any]]]:
    """`steps` with the methods it calls, and the plain functions that they call."""
    kind = type(solver)
    found: list[Callable[..., Any]] = [kind.steps]
    for function in found:  # grows as it is walked
        for name in function.__code__.co_names:
            called = getattr(kind, name, None) or function.__globals__.get(name)
            if inspect.isfunction(called) and called not in found:
                found.append(called)
    methods = [function for function in found if "." in function.__qualname__]
    return methods, [function for function in found if function not in methods]


def code_of(function: Callable[..., Any]) -> str:
    return textwrap.dedent(inspect.getsource(function))


def source_of(solver: Solver) -> str:
    methods, functions = functions_of(solver)
    summary = (inspect.getdoc(solver) or "").splitlines()[0]
    return f"# {summary}\n" + "\n".join(map(code_of, [*methods, *functions]))
