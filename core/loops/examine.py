"""The finding on a student's loop: the first of several tests that settles it."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.design.design import Design
from core.errors import InputError
from core.fitting.fit import Formulation
from core.loops import standstill, wording
from core.loops.departure import nearest_departure
from core.loops.explanation import Explanation, believed
from core.loops.faults import Broadcast, Truncated
from core.loops.finding import (
    Finding,
    finding,
    forecast,
    numbers_of,
    right_name,
    right_numbers,
    with_freedoms,
)
from core.loops.frames import RAW, STANDARDIZED, frames_of
from core.loops.given import Given, factors
from core.loops.loop import Loop
from core.loops.methods import PLAIN
from core.loops.printout import Printout
from core.loops.search import Search
from core.loops.shuffling import Scatter, scatter_about_descent
from core.loops.stepwise import Steps
from core.numerics.arrays import Vector
from core.settings import Settings
from core.wording import count, listing

_TOO_FEW_BITS = 60
_STEPS_FOR_AN_ODD_ONE = 200


def refuse_unless_linear(model: object) -> None:
    if model in ("curve", "network"):
        raise InputError("A loop can be checked for any model but a curve or a network.")


@np.errstate(all="ignore")
def examine(design: Design, settings: Settings, printouts: list[Printout]) -> Finding:
    """`settings` gives the model, and α and λ if they are known. `printouts` are the ways in which
    the output can be read, the likeliest first."""
    formulation = Formulation.of(design, settings)
    names = formulation.coefficient_names
    width, printouts = printouts[0].thetas.shape[1], [one.tidied() for one in printouts]
    if width == len(names):
        return _Examination(formulation, settings, printouts).finding()
    if width == len(names) - 1 == len(design.terms):
        # A loop on centred data needs no intercept. But one may also have gone unprinted.
        found = _Examination(
            formulation, settings, [p.with_intercept() for p in printouts]
        ).finding()
        if found.freedoms and found.name != "unknown":
            return found
    raise InputError(
        f"θ has {count(width, 'value')}, and this model has {len(names)}: {listing(names)}. "
        "Print all of θ inside the loop."
    )


class _Examination:
    def __init__(
        self, formulation: Formulation, settings: Settings, printouts: list[Printout]
    ) -> None:
        problem, self.settings = formulation.problem, settings
        strength = 0.0 if formulation.model.penalty == "never" else settings.strength or None
        self.given = Given(settings.learning_rate, strength, problem.penalty.l1_ratio)
        self.words = wording.Wording(formulation, self.given)
        self.printout, self.frames = printouts[0], frames_of(formulation.design, problem.loss)
        self.search = Search(printouts, self.frames, self.given)

    def finding(self) -> Finding:
        printout = self.printout
        if printout.is_widened:
            return self._found("broadcast", Broadcast.advice)
        self.search.run()
        found = self.search.found
        best = believed(found)
        if (best.retraced.loop.printout if best else printout).stands_still:
            return self._standing_still(best)
        if best:
            return self._explained(best, self.words.rivals(best, found))
        if standstill.sticks_at_integers(printout, self.frames):
            return self._found(Truncated.name, Truncated.advice)
        if len(printout) == 1:
            return self._found("unknown", wording.OVERFLOWS_AT_ONCE)
        if found and (found[0].is_proven or printout.bits_so_far[-1] < _TOO_FEW_BITS):
            return self._found("unknown", self.words.too_little(found), loop=found[0].retraced.loop)
        return self._step_by_step() or self._unexplained()

    def _found(self, name: str, *paragraphs: str, loop: Loop | None = None, **run: Any) -> Finding:
        loop = loop or Loop(self.printout, self.frames[0])
        rest = wording.STARTS_AGAIN if loop.printout.starts_again else ""
        return finding(name, [*paragraphs, rest], loop, self.settings, **run)

    def _standing_still(self, best: Explanation | None) -> Finding:
        printout, has_arrived = self.printout, bool(best and best.is_right)
        if best and printout.is_rounded and not best.doubts:
            return self._explained(best, wording.MAY_BE_ONE_ARRAY)
        if printout.is_rounded and has_arrived:
            return self._found("unknown", wording.HAS_SETTLED_OR_IS_ONE_ARRAY)
        if printout.is_rounded and not standstill.should_have_moved(
            printout, self.frames, self.given
        ):
            return self._found("unknown", wording.MAY_BE_TOO_SLIGHT)
        return self._found(
            "never-moves", wording.NEVER_MOVES, wording.IS_BEST if has_arrived else ""
        )

    def _explained(self, best: Explanation, alternatives: str) -> Finding:
        loop, run = best.retraced.loop, right_numbers(best) | {"start": best.retraced.start}
        name = best.name or right_name(loop.frame, bool(best.factor and best.factor.doubles))
        found = self._found(name, *self.words.explanation(best), alternatives, loop=loop, **run)
        found = with_freedoms(found, loop, **numbers_of(best, self.given.rate))
        is_plain = loop.method is PLAIN and not loop.batches.size and "learning_rate" in run
        if not (best.is_right and is_plain and loop.frame.scaling in (RAW, STANDARDIZED)):
            return found
        outlook = wording.FORECAST.format(forecast(loop.frame.problem.design, found.settings))
        return replace(found, paragraphs=[*found.paragraphs, outlook])

    def _step_by_step(self) -> Finding | None:
        for printout, frame in self.search.likeliest_frames(4):
            if not (steps := Steps.of(printout, frame)):
                continue
            loop = Loop(printout, frame)
            if (rates := steps.own_rates(self.given)) is not None:
                return self._with_own_rates(loop, rates)
            odd = steps.first(_STEPS_FOR_AN_ODD_ONE).odd_one_out(self.given)
            if odd and odd.row >= self.search.rows_taken_rightly:
                name = "one-parameter" if odd.is_certain else "unknown"
                message, rate = self.words.odd_one_out(loop, odd), float(f"{odd.rate:.3g}")
                return with_freedoms(
                    self._found(name, message, loop=loop, learning_rate=rate), loop
                )
        return None

    def _with_own_rates(self, loop: Loop, rates: Vector) -> Finding:
        known = factors(loop.frame.problem, loop.batch_rows) if self.given.rate else []
        first = rates[0] / (self.given.rate or 1)
        # A first rate may match a factor by chance, so a mistake needs a closer match.
        near = (
            one for one in known if abs(first / one.value - 1) < (1e-3 if one.mistake else 1e-2)
        )
        factor = next(near, None)
        name = factor.mistake if factor and factor.mistake else right_name(loop.frame)
        paragraphs = self.words.own_rates(loop.frame, rates, factor)
        run: dict[str, Any] = (
            {} if factor and factor.mistake else {"learning_rate": float(f"{rates[0]:.3g}")}
        )
        return with_freedoms(self._found(name, *paragraphs, loop=loop, **run), loop)

    def _unexplained(self) -> Finding:
        search = self.search
        moving = (printout for printout in search.printouts if not printout.stands_still)
        noisy = (printout for printout in moving if printout.is_noisy or search.goes_by_epochs)
        scatters = (scatter_about_descent(p, search.lowest_frames(p), self.given) for p in noisy)
        scatter = min(filter(None, scatters), key=lambda one: one.stray, default=None)
        if scatter and scatter.follows_the_path:
            return self._shuffled(scatter)
        departure = nearest_departure(search.near_misses(), self.given)
        if departure and departure.miss.is_astray.sum() == 1:
            search.try_one_parameter(departure.loop, int(departure.miss.is_astray.argmax()))
            if best := believed(search.found):
                return self._explained(best, "")
        if scatter and not (departure and departure.agreement):
            return self._found("unknown", *self.words.strays(scatter), loop=scatter.loop)
        if not departure:
            return self._found("unknown", wording.NOT_ALL_TRIED)
        caveat = wording.NOT_ALL_TRIED if search.was_cut_short else ""
        paragraphs, rate = self.words.departure(departure), float(f"{departure.rate:.3g}")
        return self._found("unknown", *paragraphs, caveat, loop=departure.loop, learning_rate=rate)

    def _shuffled(self, scatter: Scatter) -> Finding:
        loop = scatter.loop
        found = self._found(right_name(loop.frame), *wording.shuffled(loop.frame), loop=loop)
        found = replace(found, settings=replace(found.settings, solver="sgd"))
        return with_freedoms(found, loop, method="shuffled")
