"""Runs that the user has kept, to compare with the one that is live."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.fitting.descent import choose_solver
from core.numerics.arrays import Vector
from core.settings import FIELDS
from core.settings.fields import PINNED_SETTINGS
from core.solvers.driver import Trace
from core.solvers.stochastic import Stochastic
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels.fit import model as scene_model
from ui.panels.labels import described
from ui.panels.parameters import in_terms_of
from ui.scene.pieces import action, named_action
from ui.scene.wire import Json, part

PIN_ACTION = action("Pin this run", named_action("pin"))
_ALWAYS_NAMED = ("learning_rate", "strength", "l1_ratio", "delta", "beta")


def as_pin(experiment: Experiment) -> dict[str, Any]:
    """The run's settings. Those chosen from the data are written out, for the label to show."""
    settings, fit = experiment.settings, experiment.fit
    chosen = {name: getattr(settings, name) for name in PINNED_SETTINGS} | experiment.loss_settings
    chosen["learning_rate"] = choose_solver(fit, settings).rate
    if fit.network:
        network = fit.network.predictor
        chosen |= {"hidden": network.hidden, "activation": network.activation}
    if fit.problem.penalty.strength:
        chosen["strength"] = fit.problem.penalty.strength
    return {name: value for name, value in sorted(chosen.items()) if value != FIELDS[name].default}


def _batch_size(experiment: Experiment) -> int | None:
    """Even where it is the default, so that a label can tell it from another."""
    if experiment.fit.network:
        return choose_solver(experiment.fit, experiment.settings).batch_size or None
    return experiment.settings.batch_size or Stochastic.batch_size


def _values(experiment: Experiment) -> dict[str, Any]:
    """All that a label could name."""
    values = {n: getattr(experiment.settings, n) for n in (*PINNED_SETTINGS, "standardize")}
    values["batch_size"] = _batch_size(experiment)
    return values | as_pin(experiment) | {"strength": experiment.fit.problem.penalty.strength}


def _label(own: dict[str, Any], shown: list[dict[str, Any]]) -> str:
    """It names every setting in which any two of the runs that are `shown` differ."""
    named = {name for name in own if any(other[name] != own[name] for other in shown)}
    named |= {name for name in _ALWAYS_NAMED if own[name]}
    if not own["learning_rate"]:
        named.add("solver")
    if len(own["start"] or ()) > 2:  # too long to write, so it is numbered
        starts = list(dict.fromkeys(other["start"] for other in shown if other["start"]))
        own = own | {"start": starts.index(own["start"]) + 1}
    return described({name: own[name] for name in named})


def _keeps_its_model(pinned: Experiment, live: Experiment) -> bool:
    """A network's weights mean nothing in one of another shape."""
    return bool(pinned.fit.network or live.fit.network)


def _is_apart(pinned: Experiment, live: Experiment) -> bool:
    """Whether its path has no place on the live run's surface."""
    if not _keeps_its_model(pinned, live):
        return False
    own, other = (each.fit.starts(each.settings) for each in (pinned, live))
    return scene_model(pinned) != scene_model(live) or not np.array_equal(own, other)


def _placed(thetas: Vector, pinned: Experiment, live: Experiment) -> Vector:
    """Converts a pinned run's parameters to the coordinates of the live run, if it has them."""
    if _keeps_its_model(pinned, live):
        return thetas
    if pinned.fit.is_standardized == live.fit.is_standardized and not live.fit.curve:
        return in_terms_of(live.fit, pinned.fit, thetas)
    coefficients = in_terms_of(live.fit, pinned.fit, pinned.fit.problem.to_user(thetas))
    return live.fit.problem.from_user(coefficients)


def _ghost(live: Experiment, pinned: Experiment, plays: bool) -> Json:
    fit, is_scaled_alike = pinned.fit, pinned.fit.is_standardized == live.fit.is_standardized

    def build() -> Json:
        descent = pinned.descent
        played = cost.played(pinned, descent, cost.frames(descent))
        return part(played | {"thetas": _placed(played["thetas"], pinned, live)})

    scales = live.fit.curve and live.fit.curve.scales.tobytes()  # they follow the loss
    name = (
        "ghost",
        live.fit.places.tobytes(),
        is_scaled_alike,
        scales,
        _keeps_its_model(pinned, live),
    )
    return {
        "trace": pinned.cached(name, "run", build) if plays else None,
        "optimum": _placed(fit.reference.theta, pinned, live) if fit.reference.exists else None,
        "model": scene_model(pinned) if _keeps_its_model(pinned, live) else None,
        "isApart": _is_apart(pinned, live),
        "least": fit.reference.cost,
        "values": _values(pinned) if is_scaled_alike else {},
    }


def _pinned_runs(experiment: Experiment) -> dict[str, Experiment]:
    """The runs by their letters. Only those of the degree that is on show can be drawn."""
    settings, runs = experiment.settings, {}
    for letter, pin in settings.lettered_pins.items():
        own = settings.of_entrant(tuple(pin.items()), PINNED_SETTINGS)
        if own.degree == settings.degree:
            runs[letter] = replace(experiment, settings=own).runnable
    return runs


def traces(experiment: Experiment) -> list[Trace]:
    """The paths of the pinned runs that are drawn, in the coordinates of the live one."""
    return [
        replace(run.descent.trace, thetas=_placed(run.descent.trace.thetas, run, experiment))
        for run in _pinned_runs(experiment).values()
        if not _is_apart(run, experiment)
    ]


def ghosts(experiment: Experiment, plays: bool) -> list[Json]:
    runs, found = _pinned_runs(experiment), []
    shown = [_values(each) for each in (*runs.values(), experiment)] if runs else []
    for letter, pin in sorted(experiment.settings.lettered_pins.items()):
        remove = named_action("unpin", letter)
        ghost: Json = {"letter": letter, "color": f"pinned{letter}", "remove": remove}
        if run := runs.get(letter):
            ghost |= _ghost(experiment, run, plays) | {"label": _label(_values(run), shown)}
        else:
            ghost |= {"label": f"shown at degree {pin['degree']}", "trace": None, "optimum": None}
        found.append(ghost)
    return found
