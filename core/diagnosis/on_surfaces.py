"""What became of runs on a surface, where the ground around their ends can be looked at."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.diagnosis.motion import damped_steps, goes_back_and_forth
from core.diagnosis.outcome import BLOWN_UP, BOUNCING, RUNNING, STUCK, UNFINISHED, Ending, Outcome
from core.diagnosis.verdict import Remedy, Verdict
from core.lazy import cached_property
from core.numerics.arrays import Matrix, Vector
from core.settings import DECLARED, Settings
from core.surfaces.neighbourhood import AT_REST
from core.surfaces.surface import SAME_PLACE, Surface
from core.wording import count, figure, round_down

LOWEST = Ending("converged", "Reached the bottom", "Will reach the bottom", "the lowest minimum")
LOCAL = Ending("stopped", "A local minimum", "Will end in a local minimum", "a local minimum")
SADDLE = Ending("stopped", "A saddle", "Will stop on a saddle", "a saddle")
LEDGE = Ending("stopped", "A level ledge", "Will stop on a ledge", "a ledge")
MAXIMUM = Ending("stopped", "A maximum", "Will stop on a maximum", "a maximum")
PIT = Ending("no optimum", "Fell into a pit", "Will fall into a pit", "in a pit")
RAN_OFF = Ending("stopped", "Left the map", "Will leave the map", "off the map")
CLIMBED_OFF = Ending("diverged", "Left the map uphill", "Will leave uphill", "off the map")
# A run is stopped well off the map, so it is not known whether these would have come back.
THROWN_OFF = Ending("diverged", "Thrown off the map", "Will be thrown off the map", "off the map")
BOUNCED_OFF = Ending("diverged", "Bounced off the map", "Will bounce off the map", "off the map")
OUTSIDE = Ending(
    "diverged", "Left the domain", "Will leave the domain", "about to leave the domain"
)
PLATEAU = Ending("crawling", "Stalled on a plateau", "Will stall on a plateau", "on a plateau")
CRAWLING = Ending("crawling", "Crawling", "Will crawl", "crawling")
NEAR_LOWEST = Ending(
    "converged", "Jitters at the bottom", "Will jitter at the bottom", "around the lowest minimum"
)
NEAR_LOCAL = Ending(
    "stopped",
    "Jitters in a local minimum",
    "Will jitter in a local minimum",
    "around a local minimum",
)
WANDERING = Ending("noisy", "Still wandering", "Will still be wandering", "wandering")
_STOPS = (LOWEST, LOCAL, SADDLE, LEDGE, MAXIMUM, NEAR_LOWEST, NEAR_LOCAL)

_BRISK = 0.01  # a step that covers this share of the way that is left
_LONG_ON_A_PLATEAU = 20  # steps
_WIDEST_JITTER = 0.15  # of the map's width


@dataclass(frozen=True, eq=False)
class SurfaceOutcome(Outcome):
    surface: Surface

    @property
    def end(self) -> Vector:
        return np.asarray(self.run.trace.thetas[-1])

    @cached_property
    def rest_radius(self) -> float | None:
        return self.surface.around.rest_radius(self.end)

    @cached_property
    @np.errstate(all="ignore")
    def ending(self) -> Ending:
        surface, trace = self.surface, self.run.trace
        if trace.status == "running":
            return RUNNING
        is_a_number = np.isfinite(trace.tail[-1]).all()
        if is_a_number and not np.isfinite(surface.cost(trace.tail[-1])):
            return OUTSIDE
        if self.rest_radius and not (is_a_number and trace.status == "diverged"):
            return self._place_of_rest(self.rest_radius)
        if not is_a_number:
            return STUCK if np.isfinite(surface.hessian(trace.tail[-2])).all() else OUTSIDE
        # A bowl has no fence, but a run that ends high up beyond it has still been thrown there.
        is_thrown = not surface.is_near_map(self.end) and trace.costs[-1] > trace.costs[0]
        if trace.status == "diverged" or is_thrown or not surface.is_fenced_in(self.end):
            return self._way_off()
        return self._way_of_jittering() if self.run.solver.gradient_noise else self._way_of_moving()

    @cached_property
    def centre(self) -> Vector | None:
        """The minimum that a noisy run's last steps stay around, if there is one."""
        surface, tail = self.surface, self.run.trace.tail
        if not (self.run.solver.gradient_noise and len(surface.dips)):
            return None
        middle = tail.mean(axis=0)
        dip: Vector = surface.dips[surface.distance(surface.dips, middle).argmin()]
        jitter = surface.distance(tail[1:], tail[:-1]).mean()
        reach = np.clip(20 * jitter, SAME_PLACE, _WIDEST_JITTER)
        is_around = surface.distance(tail, dip).max() <= reach
        return dip if is_around and surface.around.rest_radius(dip) else None

    @property
    def _tail(self) -> Matrix:
        """The last steps, in widths of the map."""
        return np.asarray(self.run.trace.tail / self.surface.width)

    def _way_of_jittering(self) -> Ending:
        if self.centre is None:
            is_aimless = goes_back_and_forth(self._tail[:, self.surface.is_used])
            return WANDERING if is_aimless else self._way_of_moving()
        radius = self.surface.around.rest_radius(self.centre) or AT_REST
        return NEAR_LOWEST if self.surface.is_lowest(self.centre, radius) else NEAR_LOCAL

    def _way_off(self) -> Ending:
        last_two = self.run.trace.tail[-2:]
        before, after = self.surface.cost(last_two[[0, -1]])
        if self.surface.is_on_a_plateau(last_two).all():
            return PLATEAU
        if after <= before:
            return RAN_OFF if after <= self.run.trace.costs[0] else BOUNCED_OFF
        set_off_downhill = self.surface.gradient(last_two[0]) @ (last_two[1] - last_two[0]) < 0
        if not set_off_downhill:
            return CLIMBED_OFF
        return BLOWN_UP if self.run.trace.status == "diverged" else THROWN_OFF

    def _place_of_rest(self, radius: float) -> Ending:
        shape = self.surface.around.shape(self.end, radius)
        if shape in ("minimum", "flat") and self.surface.is_lowest(self.end, radius):
            return LOWEST
        saddle = SADDLE if self.surface.is_used.all() else LEDGE
        endings = {"minimum": LOCAL, "flat": PLATEAU, "saddle": saddle, "maximum": MAXIMUM}
        return endings.get(shape, PIT)

    def _way_of_moving(self) -> Ending:
        surface, tail = self.surface, self._tail
        lengths = np.linalg.norm(np.diff(tail, axis=0), axis=1)
        has_stopped = self.run.trace.ending == "small change"
        if surface.is_on_a_plateau(self.end) and (has_stopped or lengths.sum() < SAME_PLACE):
            return PLATEAU
        if has_stopped:
            return STUCK
        if goes_back_and_forth(tail):
            return BOUNCING
        is_brisk = lengths[-2:].mean() >= _BRISK * surface.around.way_to_go(self.end)
        return UNFINISHED if is_brisk else CRAWLING

    def place(self, point: Vector | None = None) -> str:
        """A point in words, by default the run's end. What is only rounding is written as 0."""
        blur = (self.rest_radius or AT_REST) if point is None else 0.0
        point = self.end if point is None else point
        values = dict(zip("xy", point * (abs(point) > blur * self.surface.width), strict=True))
        return ", ".join(f"{name} = {figure(values[name])}" for name in self.surface.variables)

    @property
    def height(self) -> str:
        value, radius = float(self.run.trace.costs[-1]), self.rest_radius
        is_zero = radius and abs(value) <= self.surface.around.variation(self.end, radius)
        return figure(0 if is_zero and self.ending != PIT else value, 4)

    def _least(self) -> str:
        """How far f falls, with enough digits to tell that from where the run is."""
        surface, own, least = self.surface, float(self.run.trace.costs[-1]), self.surface.least
        if surface.is_bottomless:
            return "into a pit"
        digits = next((d for d in range(4, 15) if figure(own, d) != figure(least, d)), 15)
        is_zero = any(abs(least) <= surface.around.variation(surface.bottoms[:1], AT_REST))
        return f"to {figure(0 if is_zero else least, digits)}"

    def _on_the_way(self) -> str:
        trace = self.run.trace
        if damped := damped_steps(self.run):
            return f", {damped:,} of them shortened so as not to overshoot"
        is_on = self.surface.is_on_a_plateau(trace.thetas)
        steps = trace.length if is_on.all() else int(trace.steps[is_on.argmin()])
        return f", {steps:,} of them to cross a plateau" if steps > _LONG_ON_A_PLATEAU else ""

    def reason(self) -> str:
        trace, ending, is_newton = self.run.trace, self.ending, self.run.solver.uses_hessian
        off = "" if self.surface.is_on_map(self.end, 1e-9) else ", off the map,"
        here = f"f = {self.height} at {self.place()}{off} {self.after}"
        there = f"{self.after} it is at {self.place()}"
        drawn = "; Newton's method seeks any level spot, not just a low one" if is_newton else ""
        if ending == LOWEST:
            where = "on the map" if self.surface.is_used.all() else "in view"
            return f"nothing lower was found {where}. It ends with {here}{self._on_the_way()}"
        if ending in (LOCAL, NEAR_LOCAL, PLATEAU):
            why = {
                LOCAL: "every way out is uphill, but this is not the lowest point",
                NEAR_LOCAL: "the noise has not shaken it out, but this is not the lowest point",
                PLATEAU: f"there is next to no slope to follow{drawn}",
            }[ending]
            return f"{why}. It ends with {here}; elsewhere f falls {self._least()}"
        if ending == OUTSIDE and np.isfinite(trace.tail[-1]).all():
            return f"a step lands at {self.place(trace.tail[-1])}, where f has no usable value"
        if ending == OUTSIDE:
            return f"at {self.place(trace.tail[-2])}, the slope or curvature of f has no value"
        if ending == RAN_OFF and not trace.length:
            return f"it starts too far off it, at {self.place()}"
        if ending == CLIMBED_OFF and is_newton:
            return (
                f"{there}. Where the surface curves downwards, "
                "Newton's method heads for level ground above it"
            )
        if ending == RAN_OFF:
            return f"it is still going down. {there.capitalize()}, with f = {self.height}"
        if ending == CLIMBED_OFF:
            return f"it is carried on against the slope. {there.capitalize()}"
        began = figure(trace.costs[0], 4)
        if ending in (BLOWN_UP, THROWN_OFF):
            return (
                f"its steps are too long, and throw it uphill{self._past_the_limit()}. "
                f"It ends at f = {self.height} {self.after}"
            )
        finding = {
            SADDLE: f"the ground is level here, though it falls away to one side{drawn}",
            LEDGE: f"the curve is level here, though it falls away to one side{drawn}",
            MAXIMUM: f"the ground is level here, though no way is uphill{drawn}",
            PIT: "the closer one looks there, the lower f is",
            BOUNCED_OFF: f"it has bounced up from a height of {began}{self._past_the_limit()}",
            STUCK: "the ground still slopes, but its steps no longer lower f",
            BOUNCING: f"its last steps still go back and forth{self._past_the_limit()}",
            CRAWLING: "the ground still slopes, but its steps are very short",
            UNFINISHED: "it is still moving at a good pace",
            NEAR_LOWEST: "the noise keeps it moving around the lowest point found",
            WANDERING: "its last steps do not stay around any minimum that was found",
        }.get(ending)
        return f"{finding}. It ends with {here}" if finding else here

    def _past_the_limit(self) -> str:
        limit, rate = self.run.limit, self.run.rate or 0
        if not (limit and limit.is_exact and rate >= limit.rate):
            return ""
        return f" (α = {figure(rate, 6)}, and it must be below {figure(limit.rate, 6)})"

    def _wider_map(self, settings: Settings) -> Remedy | None:
        """It fixes the start and the rate, which would otherwise change with the map."""
        reach = round_down(2 * float(np.abs(self.end).max()), 1)
        _, widest = DECLARED["reach"].bounds
        if settings.surface != "typed" or not settings.reach < reach <= widest:
            return None
        same = {"start": self.run.trace.thetas[0].tolist(), "learning_rate": self.run.rate}
        return Remedy(f"Widen the map to ±{figure(reach)}", {"reach": reach} | same)

    def remedy(self, settings: Settings) -> Remedy | None:
        ending = self.ending
        if ending == OUTSIDE and not len(self.surface.bottoms):
            return None  # with no bottom to stop at, shorter steps only leave it later
        if ending.kind in ("diverged", "zigzagging"):
            return super().remedy(settings)
        if ending != PLATEAU and not self.surface.is_on_map(self.end, 1e-9):
            return self._wider_map(settings) or super().remedy(settings)
        if ending in (LOCAL, SADDLE, LEDGE, MAXIMUM, PLATEAU, NEAR_LOCAL):
            return Remedy("Try many starts", {"many_starts": True})
        if ending == CRAWLING and settings.solver != "lbfgs":
            return Remedy("Try L-BFGS", {"solver": "lbfgs"})
        return super().remedy(settings)

    def verdicts(self, settings: Settings) -> tuple[Verdict, Verdict]:
        verdict, forecast = super().verdicts(settings)
        if self.ending in (SADDLE, LEDGE, MAXIMUM) and not self.run.solver.gradient_noise:
            rate = self.run.rate if settings.solver == "gd" else None
            noisy = {"solver": "sgd", "learning_rate": rate, "gradient_noise": None}
            verdict = replace(verdict, alternative=Remedy("Add noise to the gradient", noisy))
        return verdict, forecast

    @property
    def destination(self) -> Vector:
        return self.end if self.centre is None else self.centre


def destinations(outcomes: Sequence[SurfaceOutcome]) -> list[list[SurfaceOutcome]]:
    """The runs that came to rest, or nearly, grouped by place with the lowest place first."""
    groups: list[list[SurfaceOutcome]] = []
    for one in sorted(outcomes, key=lambda one: one.run.trace.costs[-1]):
        if one.ending in _STOPS:
            is_same_place = one.surface.is_same_place
            near = (each for each in groups if is_same_place(each[0].destination, one.destination))
            if (group := next(near, None)) is None:
                groups.append(group := [])
            group.append(one)
    return groups


def of_many(outcomes: Sequence[SurfaceOutcome]) -> str:
    places = destinations(outcomes)
    resting = [one for group in places for one in group]
    others = Counter(one.ending.brief for one in outcomes if one not in resting)
    rest = ", ".join(f"{n} {'is' if n == 1 else 'are'} {how}" for how, n in others.most_common())
    if not resting:
        return f"none has come to rest; {rest}"
    lowest = sum(one.ending in (LOWEST, NEAR_LOWEST) for one in resting)
    who = f"{len(resting)} come{'s' if len(resting) == 1 else ''}" if others else "they come"
    motion = "rest" if resting[0].centre is None else "jitter"
    summary = (
        f"{who} to {motion} in {count(len(places), 'place')}, {lowest or 'none'} at the lowest f"
    )
    return f"{summary}; {rest}" if others else summary
