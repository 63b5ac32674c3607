"""Settings that do nothing for a model or a solver, or do not fit it, so that users can be told."""

from dataclasses import replace
from typing import Any

from core.objective.models import CURVE_LOSSES, MODELS
from core.settings.checks import Number
from core.settings.fields import (
    DECLARED,
    ENTRANT_SETTINGS,
    FIELDS,
    NETWORK_SETTINGS,
    PERIODIC_SCHEDULES,
    SOLVER_SETTINGS,
    Settings,
)
from core.solvers import ENTRANTS
from core.wording import count

_OF_ANY_SOLVER = set(SOLVER_SETTINGS) - {"seed", "schedule"}
_OF_A_TABLE = [name for name, own in DECLARED.items() if own.phase not in ("run", "view")]
_OF_A_TABLE.remove("formula")
_OF_A_SURFACE = ("reach", "gradient_noise")
# A curve has the terms that its formula gives it.
OF_TERMS = (
    *("degree", "intercept", "interactions", "baselines", "categorical"),
    *("kept_features", "dropped_features"),
)


def models_that_take(name: str) -> list[str]:
    """All of them, unless the setting belongs to a penalty, a loss or a kind of target."""
    match name:
        case "strength" | "convention":
            return [model.name for model in MODELS.values() if model.penalty != "never"]
        case "l1_ratio":
            return [model.name for model in MODELS.values() if model.mixes]
        case "probe":
            return [model.name for model in MODELS.values() if model.task == "two classes"]
        case "positive" | "threshold":
            return [*models_that_take("probe"), "network"]
        case "formula" | "loss":
            return [model.name for model in MODELS.values() if model.is_curve]
        case "many_starts":
            return [*models_that_take("formula"), "network"]
        case "intercept":
            return [m.name for m in MODELS.values() if not (m.is_curve or m.is_network)]
    if name in (*NETWORK_SETTINGS, "task", "row"):
        return ["network"]
    if name in OF_TERMS:
        return [model.name for model in MODELS.values() if not model.is_curve]
    found = [model.name for model in MODELS.values() if name in model.loss.settings]
    if any(name in loss.settings for loss in CURVE_LOSSES.values()):
        found += models_that_take("loss")
    return found or list(MODELS)


def is_unused_by(settings: Settings, name: str) -> bool:
    """By their solver. A curve's start also says which of equally good fits is wanted."""
    if (solver := settings.solver) == "exact" and name == "start":
        return not MODELS[settings.model].is_curve
    if solver == "exact":
        return name in (*_OF_ANY_SOLVER, "steps", "min_change", "random_start", "seed")
    if name == "batch_size" and settings.has_hidden_layers and ENTRANTS[solver].takes_batches:
        return False
    return name in _OF_ANY_SOLVER - set(ENTRANTS[solver].settings)


def why_idle(name: str, settings: Settings) -> str | None:
    """Continues "It has no effect …", if that is so."""
    if settings.surface and name in (*_OF_A_TABLE, "batch_size"):
        return "on a surface"
    if name == "period" and settings.schedule not in PERIODIC_SCHEDULES:
        return "unless 'schedule' is 'step' or 'cosine'"
    if name in _OF_A_SURFACE and not settings.surface:
        return "without a 'surface'"
    if name in ("formula", "reach") and settings.surface not in (None, "typed"):
        return "unless 'surface' is 'typed'"
    is_on_a_surface = settings.surface and name in ("formula", "many_starts")
    if settings.model not in models_that_take(name) and not is_on_a_surface:
        return f"on the model '{settings.model}'"
    if name == "delta" and MODELS[settings.model].is_curve and settings.loss != "huber":
        return "unless 'loss' is 'huber'"
    if name in NETWORK_SETTINGS and name != "hidden" and not settings.has_hidden_layers:
        return "without a hidden layer"
    if settings.entrants and name in ENTRANT_SETTINGS:
        return "in a race, where each entrant has its own"
    if settings.solver != "exact" and is_unused_by(settings, name):
        return f"on the solver '{settings.solver}'"
    return None


def is_too_large(settings: Settings) -> bool:
    """Whether the start is. Only a curve's may be extreme."""
    is_curve = MODELS[settings.model].is_curve and not settings.surface
    return not is_curve and any(abs(value) > Number().high for value in settings.start or ())


def misfits(settings: Settings, coefficients: int, features: int) -> dict[str, str]:
    """The settings that were made for a model of another size, each with what is amiss."""
    found = {}
    for name, wanted in (("start", coefficients), ("probe", features)):
        if (given := getattr(settings, name)) and len(given) != wanted:
            found[name] = f"has {count(len(given), 'value')}, and needs {wanted}"
    if is_too_large(settings):
        found["start"] = f"must be within ±{Number().high:g}"
    numbered = f"the coefficients are numbered 0 to {coefficients - 1}"
    if settings.pair and (max(settings.pair) >= coefficients or len(set(settings.pair)) < 2):
        found["pair"] = f"needs two different numbers, and {numbered}"
    if (settings.along or 0) >= coefficients:
        found["along"] = f"is {settings.along}, and {numbered}"
    for pin in map(dict, settings.pins):
        is_drawn = pin.get("degree", settings.degree) == settings.degree
        if is_drawn and len(pin.get("start") or ()) not in (0, coefficients):
            found["pins"] = f"has a start without the {coefficients} values that it needs"
    return found


def without_a_table(settings: Settings) -> Settings:
    """A surface has no table, pins or rule for stopping, whatever a link or a lesson says."""
    idle = (*_OF_A_TABLE, "pins", "min_change")
    defaults: dict[str, Any] = {name: FIELDS[name].default for name in idle}
    return replace(settings, **defaults) if settings.surface else settings
