from typing import Any

import numpy as np


def weigh(value: Any, shared: tuple[type, ...] = ()) -> int:
    """Bytes, roughly. Objects of `shared` types inside it are held and paid for by someone else."""
    seen: set[int] = set()

    def of(value: Any) -> int:
        if id(value) in seen or (seen and isinstance(value, (type, *shared))):
            return 0
        if isinstance(value, np.ndarray):
            seen.add(id(value))
            return 120 + value.nbytes
        if isinstance(value, str | bytes):
            return 50 + len(value)
        if isinstance(value, dict):
            parts = list(value.values())
        elif isinstance(value, list | tuple):
            parts = list(value)
        else:
            slots = [getattr(value, slot, None) for slot in getattr(value, "__slots__", ())]
            parts = [*getattr(value, "__dict__", {}).values(), *slots]
        if not parts:
            return 32
        seen.add(id(value))
        sample = parts[:: len(parts) // 40 + 1]  # the items of a long list are alike
        return 64 + sum(map(of, sample)) * len(parts) // len(sample)

    return of(value)
