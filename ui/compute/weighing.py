from typing import Any

from core.design.bound import Bound
from core.design.dataset import Dataset
from core.design.design import Basis, Design
from core.fitting.fit import Formulation
from core.objective.problem import Problem

# Many entries refer to one of these, which is paid for by its own entry.
_SHARED = (type, Dataset, Design, Basis, Bound, Formulation)
_VIEWS_OF_THE_DESIGN = {"data", "_blocks"}  # a problem has these, but they take no room


def weigh(value: Any) -> int:
    """Bytes, roughly. An object that knows better says so in `nbytes`, as an array does."""
    seen: set[int] = set()

    def of(value: Any) -> int:
        if id(value) in seen or (seen and isinstance(value, _SHARED)):
            return 0
        if hasattr(value, "nbytes"):
            seen.add(id(value))
            return 120 + int(value.nbytes)
        if isinstance(value, str | bytes):
            return 50 + len(value)
        if isinstance(value, dict):
            parts = list(value.values())
        elif isinstance(value, list | tuple):
            parts = list(value)
        elif isinstance(value, Problem):
            parts = [getattr(value, name) for name in vars(value).keys() - _VIEWS_OF_THE_DESIGN]
        else:
            slots = [getattr(value, slot, None) for slot in getattr(value, "__slots__", ())]
            parts = [*getattr(value, "__dict__", {}).values(), *slots]
        if not parts:
            return 32
        seen.add(id(value))
        sample = parts[:: len(parts) // 12 + 1]  # the items of a long list are alike
        return 64 + sum(map(of, sample)) * len(parts) // len(sample)

    return of(value)
