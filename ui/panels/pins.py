"""Runs that the user has kept, to compare with the one that is live."""

from dataclasses import replace
from typing import Any

from core.fitting.descent import choose_solver, rate_of
from core.settings import FIELDS, Entrant
from core.settings.fields import MAX_PINS, PINNED_SETTINGS
from core.wording import figure
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels.parameters import in_terms_of
from ui.panels.scene import action
from ui.panels.wire import Json, part

_SYMBOLS = {"learning_rate": "α", "strength": "λ", "l1_ratio": "ρ", "delta": "δ", "beta": "β"}


def _as_pin(experiment: Experiment) -> dict[str, Any]:
    """With what was chosen from the data written out, as the label will show it."""
    settings, fit = experiment.settings, experiment.fit
    chosen = {name: getattr(settings, name) for name in PINNED_SETTINGS} | experiment.loss_settings
    chosen["learning_rate"] = rate_of(choose_solver(fit, settings))
    if fit.problem.penalty.strength:
        chosen["strength"] = fit.problem.penalty.strength
    return {name: value for name, value in sorted(chosen.items()) if value != FIELDS[name].default}


def pin_action(experiment: Experiment) -> Json:
    """Past the most that can be told apart, the oldest makes way."""
    pins, pin = experiment.settings.pins, tuple(_as_pin(experiment).items())
    kept = [dict(each) for each in (*pins, pin)][-MAX_PINS:]
    return action("Pin this run", {"pins": kept}, disabled=pin in pins)


def _label(pinned: Experiment, live: Experiment) -> str:
    own, other = _as_pin(pinned), _as_pin(live)
    if pinned.model.penalty != "never" and "strength" in other:
        own.setdefault("strength", 0.0)
    words = [choose_solver(pinned.fit, pinned.settings).title] * (
        pinned.settings.solver != live.settings.solver or "learning_rate" not in own
    )
    words += [f"{sign} = {figure(own[name], 4)}" for name, sign in _SYMBOLS.items() if name in own]
    starts = [
        (each.get("start"), each.get("random_start"), each.get("seed")) for each in (own, other)
    ]
    return ", ".join(words + ["another start"] * (starts[0] != starts[1]))


def _ghost(live: Experiment, pin: Entrant, plays: bool) -> Json:
    pinned = replace(live, settings=live.settings.of_entrant(pin, PINNED_SETTINGS)).runnable
    fit = pinned.fit

    def build() -> Json:
        descent = pinned.descent
        played = cost.played(pinned, descent, cost.frames(descent))
        return part(played | {"thetas": in_terms_of(live.fit, fit, played["thetas"])})

    others = [dict(other) for other in live.settings.pins if other != pin]
    return {
        "label": _label(pinned, live),
        "trace": pinned.keep(("ghost", live.fit.places.tobytes()), "run", build) if plays else None,
        "optimum": in_terms_of(live.fit, fit, fit.optimum.theta) if fit.optimum.exists else None,
        "least": fit.optimum.cost,
        "values": {"strength": fit.problem.penalty.strength} | _as_pin(pinned),
        "remove": {"pins": others},
    }


def ghosts(experiment: Experiment, plays: bool) -> list[Json]:
    pins = experiment.settings.pins
    return [_ghost(experiment, pin, plays) | {"letter": "ABC"[i]} for i, pin in enumerate(pins)]
