"""What became of runs on a terrain, in words."""

from collections.abc import Sequence

from core.diagnosis.remedies import Remedy
from core.diagnosis.verdict import Kind, Verdict
from core.fitting.descent import rate_of
from core.numerics.arrays import Vector
from core.terrain.trips import Fate, Trip, destinations
from core.wording import count, figure, round_down

# The kind, the headline, the headline beforehand, and a few words for a table.
WORDS: dict[Fate, tuple[Kind, str, str, str]] = {
    "running": ("running", "Still running", "Still running", "running"),
    "lowest": ("converged", "Reached the bottom", "Will reach the bottom", "the lowest minimum"),
    "local": ("stopped", "A local minimum", "Will end in a local minimum", "a local minimum"),
    "saddle": ("stopped", "A saddle", "Will stop on a saddle", "a saddle"),
    "peak": ("stopped", "A maximum", "Will stop on a maximum", "a maximum"),
    "flat": ("crawling", "Stalled on a plateau", "Will stall on a plateau", "a plateau"),
    "left": ("diverged", "Left the domain", "Will leave the domain", "off the map"),
    "undefined": ("diverged", "Left the domain", "Will leave the domain", "where f has no value"),
    "bouncing": ("zigzagging", "Zigzagging", "Will zigzag", "zigzagging"),
    "on its way": ("crawling", "Crawling", "Will crawl", "still on its way"),
}
_MANY_STARTS = Remedy("Try many starts", {"many_starts": True})


def place(trip: Trip, point: Vector | None = None) -> str:
    """Without the dust that is left of a zero."""
    point = trip.end if point is None else point
    x, y = point * (abs(point) > 1e-5 * trip.terrain.width)
    return f"({figure(x)}, {figure(y)})"


def height(trip: Trip, value: float | None = None) -> str:
    value = float(trip.trace.costs[-1]) if value is None else value
    return figure(value * (abs(value) > 1e-10 * trip.terrain.relief), 4)


def _reason(trip: Trip) -> tuple[str, Remedy | None]:
    trace, terrain, rate = trip.trace, trip.terrain, rate_of(trip.solver)
    after, at = f"after {count(trace.length, 'step')}", f"f = {height(trip)} at {place(trip)}"
    gentler = Remedy("Halve α", {"learning_rate": round_down(rate / 2)}) if rate else None
    why = "; Newton's method seeks any level spot, not just a low one" * (
        trip.solver.name == "newton"
    )
    match trip.fate:
        case "lowest":
            return f"{at} {after}, and nothing on the map is lower", None
        case "local":
            lower = f"elsewhere f falls to {height(trip, terrain.least)}"
            return f"{at} {after}. Every way out is uphill, but {lower}", _MANY_STARTS
        case "saddle":
            return (
                f"{at} {after}. The slope is zero, but f falls away to one side{why}",
                _MANY_STARTS,
            )
        case "peak":
            return f"{at} {after}. The slope is zero, but every way is downhill{why}", _MANY_STARTS
        case "flat":
            return f"{at} {after}, with next to no slope to follow", _MANY_STARTS
        case "left" if trace.costs[-1] < trace.costs[0]:
            return f"{after} it is off the map at {place(trip)}, where f is still lower", None
        case "left":
            return f"{after} a step that is too long throws it off the map", gentler
        case "undefined":
            return (
                f"beyond {place(trip)}, {after}, it lands where f has no usable value",
                gentler,
            )
        case "bouncing":
            return f"{after} it still bounces from side to side, with {at}", gentler
    return f"{at} {after}, and the ground still slopes", None


def verdicts(trip: Trip) -> tuple[Verdict, Verdict]:
    """Afterwards, and beforehand."""
    (kind, afterwards, beforehand, _), (reason, remedy) = WORDS[trip.fate], _reason(trip)
    return Verdict(kind, afterwards, reason, remedy), Verdict(kind, beforehand, reason, remedy)


def of_many(trips: Sequence[Trip]) -> str:
    places, lowest = destinations(list(trips)), sum(trip.fate == "lowest" for trip in trips)
    restless = len(trips) - sum(map(len, places))
    return (
        f"they come to rest in {count(len(places), 'place')}, and {lowest} of them at the lowest f"
        + f"; {restless} never settle" * bool(restless)
    )
