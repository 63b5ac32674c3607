"""One file a method. Whatever subclasses `Solver` here appears in the menus and the tests."""

import importlib
import pkgutil

from core.solvers.base import Solver


def _discover() -> dict[str, type[Solver]]:
    found = [
        member
        for entry in pkgutil.iter_modules(__path__)
        for member in vars(importlib.import_module(f"{__name__}.{entry.name}")).values()
        if isinstance(member, type) and issubclass(member, Solver) and "name" in vars(member)
    ]
    return {solver.name: solver for solver in sorted(found, key=lambda solver: solver.rank)}


SOLVERS = _discover()
