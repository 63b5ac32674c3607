"""What became of runs on a surface, in words."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.diagnosis.advice import MOST_WORTH_WAITING_FOR
from core.diagnosis.remedies import Remedy
from core.diagnosis.verdict import Kind, Verdict
from core.fitting.descent import rate_of
from core.numerics.arrays import Vector
from core.settings import DECLARED, Settings
from core.surfaces.neighbourhood import AT_REST
from core.surfaces.trips import Fate, Trip, destinations
from core.wording import count, figure, round_down


class Words(NamedTuple):
    kind: Kind
    afterwards: str
    beforehand: str
    brief: str  # for a table


WORDS: dict[Fate, Words] = {
    "running": Words("running", "Still running", "Still running", "running"),
    "lowest": Words(
        "converged", "Reached the bottom", "Will reach the bottom", "the lowest minimum"
    ),
    "local": Words("stopped", "A local minimum", "Will end in a local minimum", "a local minimum"),
    "saddle": Words("stopped", "A saddle", "Will stop on a saddle", "a saddle"),
    "maximum": Words("stopped", "A maximum", "Will stop on a maximum", "a maximum"),
    "pit": Words("no optimum", "Fell into a pit", "Will fall into a pit", "in a pit"),
    "ran off": Words("stopped", "Left the map", "Will leave the map", "off the map"),
    "thrown off": Words("diverged", "Diverged", "Will diverge", "thrown uphill"),
    "climbed off": Words("diverged", "Left the map uphill", "Will leave uphill", "off the map"),
    "bounced off": Words("diverged", "Diverged", "Will diverge", "off the map"),
    "undefined": Words(
        "diverged", "Left the domain", "Will leave the domain", "about to leave the domain"
    ),
    "stuck": Words("stopped", "Stuck", "Will get stuck", "stuck"),
    "plateau": Words("crawling", "Stalled on a plateau", "Will stall on a plateau", "on a plateau"),
    "bouncing": Words("zigzagging", "Zigzagging", "Will zigzag", "zigzagging"),
    "crawling": Words("crawling", "Crawling", "Will crawl", "crawling"),
    "unfinished": Words("stopped", "Out of steps", "Will run out of steps", "still on the way"),
}
_MANY_STARTS = Remedy("Try many starts", {"many_starts": True})
_LONG_ON_A_PLATEAU = 20  # steps


def place(trip: Trip, point: Vector | None = None) -> str:
    """Without the dust that is left of a zero."""
    blur = (trip.rest_radius or AT_REST) if point is None else 0.0
    point = trip.end if point is None else point
    x, y = point * (abs(point) > blur * trip.surface.width)
    return f"x = {figure(x)}, y = {figure(y)}"


def height(trip: Trip) -> str:
    value, radius = float(trip.trace.costs[-1]), trip.rest_radius
    is_dust = radius and abs(value) <= trip.surface.around.variation(trip.end, radius)
    return figure(0 if is_dust and trip.fate != "pit" else value, 4)


def _least(trip: Trip) -> str:
    """How far f falls, with enough digits to tell that from where the run is."""
    surface, own = trip.surface, float(trip.trace.costs[-1])
    if surface.is_bottomless:
        return "into a pit"
    is_dust = len(surface.bottoms) and abs(surface.least) <= surface.around.variation(
        surface.bottoms[0], AT_REST
    )
    digits = next((d for d in range(4, 15) if figure(own, d) != figure(surface.least, d)), 15)
    return f"to {figure(0 if is_dust else surface.least, digits)}"


def _reason(trip: Trip) -> str:
    surface, is_newton = trip.surface, trip.solver.name == "newton"
    after = f"after {count(trip.trace.length, 'step')}"
    off = "" if surface.is_on_map(trip.end, 1e-9) else ", off the map,"
    here = f"f = {height(trip)} at {place(trip)}{off} {after}"
    drawn = "; Newton's method seeks any level spot, not just a low one" if is_newton else ""
    match trip.fate:
        case "lowest":
            slow = trip.steps_on_a_plateau
            crossing = f", {slow:,} of them to cross a plateau" if slow > _LONG_ON_A_PLATEAU else ""
            return f"{here}{crossing}. Nothing lower was found on the map"
        case "local":
            return f"{here}. No way out is downhill, but elsewhere f falls {_least(trip)}"
        case "saddle":
            return f"{here}. The ground is level, but f falls away to one side{drawn}"
        case "maximum":
            return f"{here}. The ground is level, but no way is uphill{drawn}"
        case "pit":
            return f"{here}, and the closer one looks there, the lower f is"
        case "ran off" if not trip.trace.length:
            return f"it starts too far off it, at {place(trip)}"
        case "ran off":
            return f"{after} it is at {place(trip)} and still going down, with f = {height(trip)}"
        case "thrown off":
            return f"{after} a step that is too long throws it up to f = {height(trip)}"
        case "climbed off" if is_newton:
            return (
                f"{after} it is at {place(trip)}. Where the surface curves downwards, "
                "Newton's method heads for level ground above it"
            )
        case "climbed off":
            return f"{after} it is at {place(trip)}, carried on against the slope"
        case "bounced off":
            return f"{here}, up from {figure(trip.trace.costs[0], 4)} at its start"
        case "undefined" if np.isfinite(trip.trace.tail[-1]).all():
            return (
                f"a step lands at {place(trip, trip.trace.tail[-1])}, where f has no usable value"
            )
        case "undefined":
            return (
                f"at {place(trip, trip.trace.tail[-2])}, the slope or curvature of f has no value"
            )
        case "stuck":
            return f"{here}. The ground still slopes, but its steps no longer lower f"
        case "plateau":
            elsewhere = f"Elsewhere f falls {_least(trip)}"
            return f"{here}, with next to no slope to follow{drawn}. {elsewhere}"
        case "bouncing":
            return f"{here}, and its last steps still go back and forth"
        case "crawling":
            return f"{here}. The ground still slopes, but its steps are very short"
        case "unfinished":
            return f"{here}, and it is still moving at a good pace"
    return here


def _wider_map(trip: Trip, settings: Settings) -> Remedy | None:
    """With the same start and rate, which would otherwise follow the map."""
    reach = round_down(2 * float(np.abs(trip.end).max()), 1)
    if settings.surface != "typed" or not settings.reach < reach <= DECLARED["reach"].bounds[1]:
        return None
    same = {"start": trip.trace.thetas[0].tolist(), "learning_rate": rate_of(trip.solver)}
    return Remedy(f"Widen the map to ±{figure(reach)}", {"reach": reach} | same)


def _remedy(trip: Trip, settings: Settings) -> Remedy | None:
    rate = rate_of(trip.solver)
    if trip.fate == "undefined" and not len(trip.surface.bottoms):
        return None  # with no bottom to stop at, shorter steps only leave it later
    if trip.fate in ("thrown off", "climbed off", "bounced off", "undefined", "bouncing"):
        return Remedy("Halve α", {"learning_rate": round_down(rate / 2)}) if rate else None
    if trip.fate != "plateau" and not trip.surface.is_on_map(trip.end, 1e-9):
        return _wider_map(trip, settings)
    if trip.fate in ("local", "saddle", "maximum", "plateau"):
        return _MANY_STARTS
    if trip.fate == "crawling" and trip.solver.name != "lbfgs":
        return Remedy("Try L-BFGS", {"solver": "lbfgs"})
    steps = max(10 * settings.steps, 1000)
    if trip.fate == "unfinished" and steps <= MOST_WORTH_WAITING_FOR:
        return Remedy(f"Allow {steps:,} steps", {"steps": steps})
    return None


def verdicts(trip: Trip, settings: Settings) -> tuple[Verdict, Verdict]:
    """Afterwards, and beforehand."""
    words, reason, remedy = WORDS[trip.fate], _reason(trip), _remedy(trip, settings)
    return (
        Verdict(words.kind, words.afterwards, reason, remedy),
        Verdict(words.kind, words.beforehand, reason, remedy),
    )


def of_many(trips: Sequence[Trip]) -> str:
    places = destinations(list(trips))
    resting = [trip for group in places for trip in group]
    others = Counter(WORDS[trip.fate].brief for trip in trips if trip not in resting)
    rest = ", ".join(f"{n} {'is' if n == 1 else 'are'} {how}" for how, n in others.most_common())
    if not resting:
        return f"none has come to rest; {rest}"
    lowest = sum(trip.fate == "lowest" for trip in resting)
    who = f"{len(resting)} come{'s' if len(resting) == 1 else ''}" if others else "they come"
    summary = f"{who} to rest in {count(len(places), 'place')}, {lowest or 'none'} at the lowest f"
    return f"{summary}; {rest}" if others else summary
