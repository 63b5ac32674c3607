"""A search among the combinations of freedoms and mistakes, for the loops that fit a printout.

It begins with plain descent in every frame, and changes one choice at a time. A loop is first run
on guessed numbers, and fitted only if that comes near. Two queues share the effort equally: one
takes the commonest loops first, and the other follows near misses, which may lead nowhere. The
search ends when a loop fits beyond doubt, or the effort allowed is spent.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count, product

from core.loops import choices
from core.loops.cost import Batches, Fault
from core.loops.evidence import evidence
from core.loops.explanation import Explanation, explain
from core.loops.faults import OneParameter, faults_for
from core.loops.frames import Frame
from core.loops.given import Given
from core.loops.loop import Effort, Loop, TooMuchEffort
from core.loops.methods import METHODS, PLAIN
from core.loops.printout import Printout
from core.loops.retrace import effort_to_guess, fitted, guessed, pinned
from core.loops.retraced import Retraced
from core.loops.screening import Screen

_EFFORT_TO_FIND = 1_200_000
_EFFORT_FOR_RIVALS = 250_000
_FIRST_TRIALS = 8  # these are made even if they take longer, up to the most effort
_MOST_EFFORT = 12_000_000
_EFFORT_OF_READING = 8  # for each number, since a long paste has already taken time
_EFFORT_OF_SCREENING = 150
_EFFORT_OF_QUEUEING = 30
_GUESSES_IN_A_FIT = 4

# The lowest priority goes first. It is a loop's rarity, and these for each factor of ten.
_WEIGHT_OF_SCREEN = 2.0
_WEIGHT_OF_MISFIT = 1.5
_WEIGHT_OF_GUESS = 2.5
_WEIGHT_OF_EFFORT = 2.0
_NEAR_MISS = 0.1
_GOOD_GUESS = 0.2
_FIT_DELAY = 2.0
_IDLE_DELAY = 3.0


def _decades(misfit: float) -> float:
    return math.log10(min(max(misfit, 1e-4), 3))


@dataclass(eq=False)
class _Queue:
    spent: float = 0
    jobs: list[tuple[float, int, Callable[[], None]]] = field(default_factory=list)
    order: "count[int]" = field(default_factory=count)

    def push(self, priority: float, job: Callable[[], None]) -> None:
        heapq.heappush(self.jobs, (priority, next(self.order), job))


class Search:
    def __init__(self, printouts: list[Printout], frames: list[Frame], given: Given) -> None:
        self.printouts, self.frames, self.given = printouts, frames, given
        self.faults = faults_for(frames[0].problem, bool(given.penalties), printouts[0].is_whole)
        self.screens = {printout: Screen(printout, frames, given) for printout in printouts}
        self.effort = Effort(_MOST_EFFORT)
        self.effort.spent += min(_EFFORT_OF_READING * printouts[0].thetas.size, _EFFORT_TO_FIND / 2)
        self.tried: dict[Loop, Retraced] = {}
        self._explanations: list[Explanation] = []
        self.was_cut_short = False  # a likely loop was too slow to try
        self._common, self._near = _Queue(), _Queue()
        self._parents: dict[Loop, Retraced | None] = {}
        self._fitted: set[Loop] = set()

    def run(self) -> None:
        for seed in (
            seed for pair in product(self.printouts, self.frames) for seed in self._seeds(*pair)
        ):
            self.effort.spent += _EFFORT_OF_SCREENING
            for loop in choices.variants(seed, self.given):
                self._enqueue(self._common, loop, None, -1.0)
        while self._effort_left > 0 and not any(one.is_convincing for one in self._explanations):
            if not (queues := [queue for queue in (self._common, self._near) if queue.jobs]):
                break
            queue, before = min(queues, key=lambda queue: queue.spent), self.effort.spent
            try:
                heapq.heappop(queue.jobs)[2]()
            except TooMuchEffort:
                self.was_cut_short = True
            queue.spent += self.effort.spent - before
        for queue in self._common, self._near:
            queue.jobs.clear()  # they refer back to the search, and would keep the rows alive
        if found := self.found:
            with suppress(TooMuchEffort):
                self._try_rivals(found[0])

    def _seeds(self, printout: Printout, frame: Frame) -> Iterator[Loop]:
        """Plain descent, and the loops that are too unlike it to be reached from it."""
        if printout.lacks_intercept and frame.has_intercept_last:
            return
        yield (plain := Loop(printout, frame))
        if frame.rarity < 3 or not (frame.scales_target or frame.is_converted):
            yield from (plain._replace(fault=fault) for fault in self.faults if fault.is_screened)
        if frame.rarity < 3:
            yield from (plain._replace(fault=fault) for fault in choices.stuck_parameters(plain))
            if self.screens[printout].starts_evenly:
                yield from (plain._replace(method=one) for one in METHODS if one.is_adaptive)
        if frame.is_common:
            yield plain._replace(batches=Batches(1, counts_epochs=False))

    @property
    def found(self) -> list[Explanation]:
        """The best first."""
        standing = (one for one in self._explanations if not self._stops_short(one.retraced))
        return sorted(standing, key=Explanation.rank)

    def _stops_short(self, retraced: Retraced) -> bool:
        """Whether it was too slow to run as far as a row at which another loop failed."""
        printout = retraced.loop.printout
        if retraced.chatters or retraced.matched >= printout.firm_rows:
            return False
        failed = (one for one in self.tried.values() if one.miss and one.loop.printout is printout)
        return any(one.matched >= retraced.matched for one in failed)

    @property
    def _effort_left(self) -> float:
        is_first = len(self.tried) + len(self._fitted) < _FIRST_TRIALS
        return (_MOST_EFFORT if is_first else _EFFORT_TO_FIND) - self.effort.spent

    def _affords(self, effort: float) -> bool:
        is_affordable = effort < self._effort_left / 2
        self.was_cut_short |= not is_affordable and len(self.tried) < 2 * _FIRST_TRIALS
        return is_affordable

    def _priority(self, loop: Loop) -> float:
        screen = self.screens[loop.printout]
        priority = choices.rarity(loop) + _WEIGHT_OF_SCREEN * math.log10(
            max(screen.misfit(loop), 0.003)
        )
        return priority - loop.frame.rarity - 1 if screen.confirms(loop) else priority

    def _is_open(self, loop: Loop, parent: Retraced | None) -> bool:
        """A loop that missed is worth trying again, from a much better neighbour."""
        if not (earlier := self.tried.get(loop)):
            return True
        if earlier.matched or not parent or self._parents.get(loop) is parent:
            return False
        return parent.misfit < (0.02 if loop in self._fitted else 0.2) * earlier.misfit

    def _enqueue(self, queue: _Queue, loop: Loop, parent: Retraced | None, delay: float) -> None:
        self.effort.spent += _EFFORT_OF_QUEUEING
        if self._is_open(loop, parent):
            priority = self._priority(loop) + delay
            queue.push(priority, partial(self._weigh, queue, loop, parent, priority))

    def _weigh(self, queue: _Queue, loop: Loop, parent: Retraced | None, priority: float) -> None:
        """Slow runs wait longer."""
        self.effort.spent += _EFFORT_OF_QUEUEING
        if self._is_open(loop, parent):
            effort = effort_to_guess(loop, self.given)
            priority += _WEIGHT_OF_EFFORT * math.log10(max(effort / 2000, 1))
            queue.push(priority, partial(self._guess, queue, loop, parent, priority, effort))

    def _guess(
        self, queue: _Queue, loop: Loop, parent: Retraced | None, priority: float, effort: float
    ) -> None:
        if not (self._is_open(loop, parent) and self._affords(effort)):
            return
        guess = guessed(loop, self.given, self.effort, parent)
        self.tried[loop], self._parents[loop] = guess, parent
        self._fitted.discard(loop)
        if guess.is_close:
            priority, effort = -math.inf, 0
        elif parent or loop.has_memory:
            expected = max(min(parent.misfit if parent else 0, 1), _GOOD_GUESS)
            priority += _WEIGHT_OF_GUESS * _decades(guess.misfit / expected) + _FIT_DELAY
        queue.push(priority, partial(self._fit, guess, parent, _GUESSES_IN_A_FIT * effort))

    def _fit(self, guess: Retraced, parent: Retraced | None, effort: float) -> None:
        if guess.loop in self._fitted or not self._affords(effort):
            return
        near = self._fit_now(guess)
        # A change that did not help, or took a negative λ to, is a poor place for the next.
        is_idle = parent and near.misfit > 0.7 * parent.misfit
        is_odd = parent and any(near.numbers[name] < 0 for name in self.given.penalties)
        delay = _IDLE_DELAY if is_idle or is_odd else 0.0
        lead = _WEIGHT_OF_MISFIT * _decades(near.misfit / _NEAR_MISS)
        priority = self._priority(near.loop) + delay
        self._common.push(priority, partial(self._branch, self._common, near, delay))
        if lead < 0:
            self._near.push(priority + lead, partial(self._branch, self._near, near, delay + lead))

    def _fit_now(self, guess: Retraced) -> Retraced:
        self._fitted.add(guess.loop)
        self.tried[guess.loop] = retraced = fitted(guess, self.given, self.effort)
        if retraced.fits:
            pin = partial(pinned, given=self.given, effort=self.effort)
            bits = evidence(retraced, self.given, self.effort)
            self._explanations += explain(retraced, bits, self.given, pin)
        return retraced

    def _branch(self, queue: _Queue, near: Retraced, delay: float) -> None:
        for loop, hint in choices.neighbours(near, self.given, self.frames, self.faults):
            self._enqueue(queue, loop, near, delay - hint)

    def _try_rivals(self, best: Explanation) -> None:
        """No loop is accused before the right ones like it are tried, and other mistakes too."""
        near, honest = best.retraced, best.retraced.loop._replace(fault=Fault())
        if not best.is_right:
            common = [frame for frame in self.frames if frame.is_common]
            for method in dict.fromkeys([PLAIN, honest.method]):
                self._try_all((honest._replace(frame=f, method=method) for f in common), math.inf)
            # Many steps between rows, or an epoch of batches, pass for one step that is too long.
            changed = *choices.timings(near, self.given), *choices.batchings(near, self.given)
            hinted = (loop for loop, hint in changed if hint > 0)
            loops = [loop._replace(fault=Fault()) for loop in hinted]
            self._try_all([*loops, *(honest._replace(method=method) for method in METHODS)], 0.5)
        # Some mistakes change nothing on some tables. For a right loop, each is tried in one form.
        kinds = {fault.name: fault for fault in reversed(self.faults) if not fault.numbers}
        faults = kinds.values() if best.is_right else self.faults
        self._try_all((honest._replace(fault=fault) for fault in faults), 0.02)

    def try_one_parameter(self, loop: Loop, printed_place: int) -> None:
        """For when the search has ended, and one parameter alone is seen to go astray."""
        wrong = loop.frame.order[printed_place]
        faults = (f for f in self.faults if isinstance(f, OneParameter) and f.wrong == wrong)
        with suppress(TooMuchEffort):
            self._try_all((loop._replace(fault=fault) for fault in faults), math.inf)

    def _try_all(self, loops: Iterable[Loop], worth_fitting: float) -> None:
        limit = self.effort.spent + _EFFORT_FOR_RIVALS
        for loop in (each for one in loops for each in choices.variants(one, self.given)):
            if loop in self._fitted:
                continue
            if self.effort.spent + effort_to_guess(loop, self.given) < limit:
                guess = self.tried.get(loop) or guessed(loop, self.given, self.effort)
                if guess.misfit < worth_fitting:
                    self._fit_now(guess)

    @property
    def rows_taken_rightly(self) -> int:
        """The most that any right loop matched before it failed."""
        right = (one for one in self.tried.values() if one.miss and not one.loop.fault.name)
        return max((one.matched for one in right), default=0)

    @property
    def goes_by_epochs(self) -> bool:
        """Whether right batches in file order come very near, at the α given. A shuffle's noise
        may be too faint to see."""
        rates = self.given.right_rates(self.frames[0].problem)
        return any(
            one.misfit < 0.05 and any(abs(one.numbers["rate"] / rate - 1) < 0.05 for rate in rates)
            for one in self.tried.values()
            if one.loop.updates_in_a_step > 1 and not one.loop.fault.name
        )

    def likeliest_frames(self, most: int) -> list[tuple[Printout, Frame]]:
        pairs = product(self.printouts, self.frames)
        return sorted(pairs, key=lambda pair: self._priority(Loop(*pair)))[:most]

    def lowest_frames(self, printout: Printout) -> list[Frame]:
        """Those in which the last θ costs least, and the likeliest; the common ones first."""
        lowest = self.screens[printout].lowest
        common = next(frame for frame in lowest if frame.is_common)
        likeliest = sorted(self.frames, key=lambda frame: self._priority(Loop(printout, frame)))
        chosen = {common, *lowest[:2], *likeliest[:2]}
        return sorted(chosen, key=lambda frame: (frame.rarity, lowest.index(frame)))

    def near_misses(self) -> list[Retraced]:
        """The right loops that came nearest, and plain descent in the common frames."""

        def remoteness(one: Retraced) -> tuple[bool, float]:
            return not one.miss, self._priority(one.loop) + _WEIGHT_OF_GUESS * _decades(one.misfit)

        by_kind: dict[object, Retraced] = {}
        right = (one for one in self.tried.values() if not one.loop.fault.name)
        for one in sorted(right, key=remoteness):
            by_kind.setdefault((one.loop.frame, one.loop.method, one.loop.timing.gap), one)
        nearest = list(by_kind.values())
        common = (Loop(self.printouts[0], frame) for frame in self.frames if frame.is_common)
        return [*nearest[:4], *(self.tried[loop] for loop in common if loop in self.tried)]
