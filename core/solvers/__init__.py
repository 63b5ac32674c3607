"""One file a method. A `Solver` with a name appears in the menus, the command and the tests."""

import importlib
import pkgutil

from core.solvers.base import Solver

_FOUND = [
    member
    for entry in pkgutil.iter_modules(__path__)
    for member in vars(importlib.import_module(f"{__name__}.{entry.name}")).values()
    if isinstance(member, type) and issubclass(member, Solver) and vars(member).get("name")
]
# A race is the only place where a lesson can enter a mistake.
ENTRANTS = {solver.name: solver for solver in sorted(_FOUND, key=lambda solver: solver.rank)}
SOLVERS = {name: solver for name, solver in ENTRANTS.items() if not solver.is_mistake}
