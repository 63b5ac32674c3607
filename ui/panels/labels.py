"""A run's settings in a few words, to tell it from the runs beside it."""

from collections.abc import Mapping
from typing import Any

from core.objective.passes import ACTIVATIONS
from core.settings.fields import NETWORK_SETTINGS
from core.solvers import ENTRANTS
from core.wording import figure

_SYMBOLS = {"learning_rate": "α", "strength": "λ", "l1_ratio": "ρ", "delta": "δ", "beta": "β"}
_SCHEDULES = {
    "constant": "constant rate",
    "decay": "decaying",
    "step": "halved in steps",
    "cosine": "cosine",
    "search": "line search",
}
_ORDER = (
    *NETWORK_SETTINGS,
    *("solver", "loss", *_SYMBOLS, "batch_size", "gradient_noise", "schedule", "decay", "period"),
    *("standardize", "start", "random_start", "seed", "steps", "min_change"),
)


def _words(name: str, value: Any) -> str:
    match name:
        case "solver":
            return ENTRANTS[value].title
        case "hidden":
            return f"units {'+'.join(map(str, value))}" if value else "no hidden layer"
        case "activation":
            return ACTIVATIONS[value].title
        case "init":
            return f"{value} start"
        case "early_stopping":
            return "stops early" if value else "all steps"
        case "schedule":
            return _SCHEDULES[value]
        case "loss":
            return f"{'Huber' if value == 'huber' else value} loss"
        case "standardize":
            return "standardized" if value else "unscaled"
        case "start" if isinstance(value, int):
            return f"start {value}"
        case "start":
            return f"from ({'; '.join(figure(part, 6) for part in value)})"
        case "random_start":
            return "random start" if value else ""
        case "steps":
            return f"up to {value:,} steps"
        case "min_change":
            return f"until a change of {figure(value)}"
        case "batch_size" | "seed" | "decay" | "period" | "gradient_noise":
            word = name.removesuffix("_size").removeprefix("gradient_")
            return f"{word} {figure(value, 10)}"
    return f"{_SYMBOLS[name]} = {figure(value, 6)}"


def described(values: Mapping[str, Any]) -> str:
    """What is left to the data goes unsaid."""
    words = (_words(name, values[name]) for name in _ORDER if values.get(name) is not None)
    return ", ".join(filter(None, words))
