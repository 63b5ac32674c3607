"""The app's real code, for reading on the page and for the exported script."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from core.lazy import cached_property
from core.objective.penalty import Penalty
from core.objective.problem import Problem
from core.solvers.base import Solver

Function = Callable[..., Any]


def code_of(function: Function) -> str:
    return textwrap.dedent(inspect.getsource(function))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _function_behind(kind: type, name: str) -> Function | None:
    member = inspect.getattr_static(kind, name, None)
    if isinstance(member, property):
        return member.fget
    function = member.func if isinstance(member, cached_property) else member
    return function if inspect.isfunction(function) else None


@dataclass
class Needs:
    """All that some methods reach, found by the names that they mention."""

    methods: dict[str, list[Function]] = field(default_factory=dict)  # by the class's name
    functions: list[Function] = field(default_factory=list)
    constants: dict[str, float] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls, kinds: Mapping[str, type], first: list[str], given: Collection[str] = ()
    ) -> "Needs":
        """Names that are `given` are not followed."""
        needs = cls({title: [] for title in kinds})
        waiting: list[tuple[str, dict[str, Any]]] = [(name, {}) for name in first]
        for name, scope in waiting:  # grows as it is walked
            needs.names.add(name)
            if isinstance(scope.get(name), int | float):
                needs.constants[name] = scope[name]
            places = [
                (needs.methods[title], _function_behind(k, name)) for title, k in kinds.items()
            ]
            for known, found in [*places, (needs.functions, scope.get(name))]:
                if name not in given and inspect.isfunction(found) and found not in known:
                    known.append(found)
                    waiting += [(used, found.__globals__) for used in _names_in(found.__code__)]
        return needs


def source_of(solver: Solver, problem: Problem) -> str:
    needs = Needs.of({"Solver": type(solver)}, [solver.loop(problem).__name__])
    shrinking = [Penalty.shrink] * problem.penalty.has_l1
    summary = (inspect.getdoc(solver) or "").splitlines()[0]
    functions = [*needs.methods["Solver"], *needs.functions, *shrinking]
    return f"# {summary}\n" + "\n".join(map(code_of, functions))
