"""What a user did, as changes to their latest settings.

A control is drawn some time before it is used, and the user may change other things meanwhile.
So whatever depends on the settings is worked out here, when the click arrives.
"""

from collections.abc import Callable
from typing import Any

from core.fitting.fit import held_share
from core.objective.network import MAX_LAYERS, MAX_UNITS
from core.settings.fields import MAX_ENTRANTS, PIN_LETTERS, SHARED_WITH_PINS, Entrant
from core.solvers import SOLVERS
from data.preparing.prepare import chosen_columns, chosen_target
from data.samples import with_sample_columns
from data.table import Answer
from ui.panels.pins import as_pin
from ui.state.visitor import Visitor

Changes = dict[str, Any]
Action = Callable[[Visitor], Changes]
_SIZES = (*range(9), 12, 16, 24, 32, 48, MAX_UNITS)  # of a layer
_FIRST_LAYER = 4


def pin(visitor: Visitor) -> Changes:
    """Pin the current run. If every letter is taken, it replaces the oldest pin."""
    experiment = visitor.experiment().runnable
    pins, new = experiment.settings.lettered_pins, as_pin(experiment)
    shared = {name: getattr(experiment.settings, name) for name in SHARED_WITH_PINS}
    for letter, each in pins.items():
        if shared | each == shared | new:
            visitor.notices = [f"This run is already pinned, as {letter}."]
            return {}
    if len(pins) == len(PIN_LETTERS):
        del pins[next(iter(pins))]
    letter = next(letter for letter in PIN_LETTERS if letter not in pins)
    return _with_pins(pins | {letter: new})


def unpin(visitor: Visitor, letter: str) -> Changes:
    pins = visitor.settings.lettered_pins
    return _with_pins({other: each for other, each in pins.items() if other != letter})


def _with_pins(pins: dict[str, dict[str, Any]]) -> Changes:
    return {"pins": [each | {"letter": letter} for letter, each in pins.items()]}


def choose_axis(visitor: Visitor, side: int, place: int, shown: list[int]) -> Changes:
    """Choosing the other axis's parameter swaps the two."""
    pair = list(visitor.settings.pair or shown)
    if pair[1 - side] == place:
        pair.reverse()
    pair[side] = place
    return {"pair": pair, "best_plane": False}


def _hidden(visitor: Visitor) -> list[int]:
    network = visitor.experiment().fit.network
    return list(network.predictor.hidden) if network else []


def set_layers(visitor: Visitor, hidden: list[Any]) -> Changes:
    """The default held-out rows go with the last layer, unless a pinned network needs them."""
    if hidden or not any(pin.get("hidden") for pin in visitor.settings.lettered_pins.values()):
        return {"hidden": hidden}
    share = held_share(visitor.experiment().split.whole, visitor.settings)
    return {"hidden": hidden, "holdout": share}


def add_layer(visitor: Visitor) -> Changes:
    hidden = _hidden(visitor)
    return {"hidden": [*hidden, hidden[-1] if hidden else _FIRST_LAYER][:MAX_LAYERS]}


def remove_layer(visitor: Visitor) -> Changes:
    return set_layers(visitor, _hidden(visitor)[:-1])


def resize_layer(visitor: Visitor, layer: int, sign: int) -> Changes:
    """To the next size up or down. A layer goes with its last unit."""
    hidden = _hidden(visitor)
    if layer >= len(hidden):
        return {}
    sizes = [size for size in _SIZES[::sign] if sign * (size - hidden[layer]) > 0]
    hidden[layer] = sizes[0] if sizes else hidden[layer]
    return set_layers(visitor, [units for units in hidden if units])


def unscale(visitor: Visitor) -> Changes:
    """Stop standardizing, and keep λ as it is even if it was chosen from the data."""
    strength = visitor.experiment().formulation.problem.penalty.strength
    return {"standardize": False, "strength": strength}


def retarget(visitor: Visitor, target: str) -> Changes:
    """Chosen features stay. One that becomes the target returns when it is the target no more."""
    settings, page = with_sample_columns(visitor.settings), visitor.page.name
    by_page, features = visitor.tables[settings.sample].features, settings.features or ()
    chosen = by_page.get(page, ())
    if features != tuple(name for name in chosen if name != settings.target):
        chosen = features
        visitor.tables.update(settings.sample, features={**by_page, page: chosen})
    kept = tuple(name for name in chosen if name != target)
    return {"target": target, "features": kept or None, "target_is_guessed": False}


def choose_features(visitor: Visitor, features: list[str]) -> Changes:
    target = chosen_target(visitor.table(), with_sample_columns(visitor.settings)).name
    return visitor.settings.choosing(target, (name for name in features if name != target))


def choose_x(visitor: Visitor, name: str | None) -> Changes:
    return choose_features(visitor, [name]) if name else {}


def leave_out(visitor: Visitor, name: str) -> Changes:
    target, features, *_ = chosen_columns(visitor.table(), with_sample_columns(visitor.settings))
    return visitor.settings.leaving_out(name, target, features)


def bring_back(visitor: Visitor, name: str) -> Changes:
    return visitor.settings.bringing_back(name)


def take_logarithm(visitor: Visitor, name: str) -> Changes:
    """This reshapes the cost, so momentum and decay go back to their defaults."""
    return {"log": [*dict.fromkeys([*visitor.settings.log, name])], "beta": None, "decay": None}


def answer(visitor: Visitor, given: Answer) -> Changes:
    return {"reading": given.added_to(visitor.settings.reading)}


def correct(visitor: Visitor, option: str, value: object) -> Changes:
    """Choosing another sheet drops the corrections, which were made for this one."""
    others = {} if option == "sheet" else dict(visitor.settings.reading)
    return {"reading": others | {option: value}}


def read_as(visitor: Visitor, column: str, kind: str) -> Changes:
    kinds = dict(dict(visitor.settings.reading).get("kinds", ())) | {column: kind}
    return correct(visitor, "kinds", list(kinds.items()))


def add_entrant(visitor: Visitor) -> Changes:
    entrants, problem = visitor.settings.entrants, visitor.experiment().formulation.problem
    entered = {dict(entrant)["solver"] for entrant in entrants}
    able = [name for name, solver in SOLVERS.items() if not solver.objection(problem)]
    newcomer = next((name for name in able if name not in entered), able[0])
    return {"entrants": [*entrants, {"solver": newcomer}][:MAX_ENTRANTS]}


def withdraw(visitor: Visitor, shown: tuple[Entrant, ...], index: int) -> Changes:
    entrants = list(visitor.settings.entrants)
    if (place := _place_of(entrants, shown, index)) is None or len(entrants) == 1:
        return {}
    del entrants[place]
    return {"entrants": entrants}


def tune_entrant(
    visitor: Visitor, shown: tuple[Entrant, ...], index: int, setting: str, value: object
) -> Changes:
    """Another method starts from its own defaults."""
    entrants = list(visitor.settings.entrants)
    if (place := _place_of(entrants, shown, index)) is None:
        return {}
    others = () if setting == "solver" else entrants[place]
    entrants[place] = (*others, (setting, value))
    return {"entrants": entrants}


def _place_of(entrants: list[Entrant], shown: tuple[Entrant, ...], index: int) -> int | None:
    """Where the entrant that was shown at `index` stands now, if it has not been withdrawn."""
    if len(entrants) >= len(shown):
        return index
    return entrants.index(shown[index]) if shown[index] in entrants else None


_STAGE_ACTIONS: dict[str, Callable[..., Changes]] = {
    action.__name__: action
    for action in (
        pin,
        unpin,
        choose_axis,
        unscale,
        leave_out,
        take_logarithm,
        add_layer,
        remove_layer,
        resize_layer,
    )
}


def asked_by_the_stage(changes: Changes) -> Changes | Action:
    """The stage sends either changes, or an action's name and arguments under "action"."""
    if "action" not in changes:
        return changes
    name, *arguments = changes["action"]
    return lambda visitor: _STAGE_ACTIONS[name](visitor, *arguments)
