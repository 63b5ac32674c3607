"""Everything a user can set. Widgets, links, lessons and the command all go through this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

from core.checks import Check, flag, number, one_of, several, text, whole
from core.dataset import Edit
from core.errors import InputError
from core.mistakes import ENTRANTS
from core.models import MODELS
from core.solvers import SOLVERS

T = TypeVar("T")

# Each stage is computed from its own settings and those of the stages before it.
Stage = Literal["table", "dataset", "design", "fit", "run", "view"]
_STAGES: tuple[Stage, ...] = ("table", "dataset", "design", "fit", "run", "view")

UPLOAD = "upload"
MAX_STEPS = 1_000_000
MAX_BATCH = 10_000
MAX_DEGREE = 15
MAX_ENTRANTS = 6
MAX_EDITS = 100
SCHEDULES = ("constant", "decay", "search")
VIEWS = ("descent", "step", "diagnostics", "penalty", "overfitting", "probability", "convexity")
CONVENTIONS = ("lambda", "scikit-learn", "course")
ENTRANT_SETTINGS = ("solver", "learning_rate", "schedule", "decay", "beta", "batch_size")

# A racer: the settings, among ENTRANT_SETTINGS, in which it differs from the defaults.
Entrant = tuple[tuple[str, Any], ...]


def _setting(stage: Stage, default: T, check: Check[Any]) -> T:
    return field(default=default, metadata={"stage": stage, "check": check})


def _edit(value: Any) -> Edit:
    row, values = several(lambda part: part, 2, 2)(value)
    return Edit(whole(0, 10**9)(row), several(number(), most=3)(values))


def _named(value: Any) -> dict[str, Any]:
    try:
        return dict(value)
    except (TypeError, ValueError):
        raise ValueError("names with values") from None


def _column_kind(value: Any) -> tuple[str, str]:
    name, kind = several(text, 2, 2)(value)
    return name, one_of(("number", "date", "text"))(kind)


# The fields of data.table.ReadOptions.
_CORRECTIONS: dict[str, Check[Any]] = {
    "sheet": text,
    "encoding": text,
    "separator": text,
    "decimal": one_of((".", ",")),
    "header": flag,
    "skip_lines": whole(0, 10**7),
    "date_order": one_of(("day-first", "month-first", "year-first")),
    "keep_totals": flag,
    "missing": several(text),
    "real": several(text),
    "kinds": several(_column_kind),
}


def _corrections(value: Any) -> tuple[tuple[str, Any], ...]:
    given = [(one_of(_CORRECTIONS)(name), v) for name, v in _named(value).items() if v is not None]
    return tuple(sorted((name, _CORRECTIONS[name](v)) for name, v in given))


def _entrant(value: Any) -> Entrant:
    named = _named(value)
    if "solver" not in named or not set(named) <= set(ENTRANT_SETTINGS):
        raise ValueError(f"solvers, each with any of {', '.join(ENTRANT_SETTINGS[1:])}")
    solver = one_of(ENTRANTS)(named.pop("solver"))
    given = sorted((name, checked(name, v)) for name, v in named.items() if v is not None)
    return (("solver", solver), *given)


@dataclass(frozen=True)
class Settings:
    """None means "chosen from the data". Links leave out defaults, so a default is for ever."""

    sample: str = _setting("table", "teaching", text)
    size: int = _setting("table", 100, whole(10, 5000))
    noise: float = _setting("table", 0.3, number(0, 1))
    sample_seed: int = _setting("table", 0, whole(0, 2**32))
    reading: tuple[tuple[str, Any], ...] = _setting("table", (), _corrections)

    model: str = _setting("dataset", "linear", one_of(MODELS))
    target: str | None = _setting("dataset", None, text)
    guess: str = _setting("dataset", "best", one_of(("best", "last")))  # of the target
    features: tuple[str, ...] | None = _setting("dataset", None, several(text))
    categorical: tuple[str, ...] = _setting("dataset", (), several(text))
    positive: str | None = _setting("dataset", None, text)
    edits: tuple[Edit, ...] = _setting("dataset", (), several(_edit, most=MAX_EDITS))

    holdout: float = _setting("design", 0.0, number(0, 0.8))
    split_seed: int = _setting("design", 0, whole(0, 2**32))
    degree: int = _setting("design", 1, whole(1, MAX_DEGREE))
    intercept: bool = _setting("design", True, flag)

    standardize: bool = _setting("fit", True, flag)
    strength: float | None = _setting("fit", None, number(0))
    l1_ratio: float | None = _setting("fit", None, number(0, 1))

    solver: str = _setting("run", "gd", one_of(["exact", *SOLVERS]))
    learning_rate: float | None = _setting("run", None, number(1e-150, 1e150))
    schedule: str | None = _setting("run", None, one_of(SCHEDULES))
    decay: float | None = _setting("run", None, number(0, 1000))
    beta: float | None = _setting("run", None, number(0, 0.999))
    batch_size: int = _setting("run", 8, whole(1, MAX_BATCH))
    steps: int = _setting("run", 10_000, whole(1, MAX_STEPS))
    min_change: float | None = _setting("run", None, number(0))
    start: tuple[float, ...] | None = _setting("run", None, several(number(), 1))
    random_start: bool = _setting("run", False, flag)
    seed: int = _setting("run", 0, whole(0, 2**32))

    file: str | None = _setting("view", None, text)  # the upload that `reading` was made for
    entrants: tuple[Entrant, ...] = _setting("view", (), several(_entrant, most=MAX_ENTRANTS))
    view: str = _setting("view", "descent", one_of(VIEWS))
    pair: tuple[int, ...] | None = _setting("view", None, several(whole(0, 5000), 2, 2))
    best_plane: bool = _setting("view", False, flag)
    equal_axes: bool = _setting("view", False, flag)
    log_gap: bool = _setting("view", False, flag)
    threshold: float = _setting("view", 0.5, number(0.01, 0.99))
    probe: tuple[float, ...] | None = _setting("view", None, several(number(), 1))
    convention: str = _setting("view", "lambda", one_of(CONVENTIONS))
    present: bool = _setting("view", False, flag)

    def key(self, last: Stage) -> tuple[Any, ...]:
        """The values that `last` depends on, for caching."""
        return tuple(getattr(self, name) for name in _NAMES_UP_TO[last])

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """With values from outside, checked."""
        accepted = {}
        for name, value in changes.items():
            try:
                accepted[name] = checked(name, value)
            except ValueError as expected:
                raise InputError(f"'{name.replace('_', ' ')}' must be {expected}.") from None
        return replace(self, **accepted)

    def choosing(self, target: str, features: Iterable[str]) -> dict[str, Any]:
        """The changes that choose other features for the target that is already in use."""
        return {"target": target, "features": tuple(features), "positive": self.positive}

    def from_format_1(self) -> "Settings":
        """Links and lessons of format 1 that name no target mean the last column that suits."""
        is_own = self.sample == UPLOAD or self.sample.startswith("class:")
        is_guessed = is_own and self.model == "logistic" and self.target is None
        return replace(self, guess="last") if is_guessed else self

    def of_entrant(self, entrant: Entrant) -> "Settings":
        defaults = {name: FIELDS[name].default for name in ENTRANT_SETTINGS}
        changes: dict[str, Any] = defaults | dict(entrant)
        return replace(self, **changes)


FIELDS = {item.name: item for item in fields(Settings)}
_NAMES_UP_TO = {
    last: [name for name, item in FIELDS.items() if item.metadata["stage"] in _STAGES[: index + 1]]
    for index, last in enumerate(_STAGES)
}


def checked(name: str, value: Any) -> Any:
    if name not in FIELDS:
        raise ValueError("a known setting")
    if value is None and FIELDS[name].default is None:
        return None
    return FIELDS[name].metadata["check"](value)
