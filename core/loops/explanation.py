"""What a loop that fits amounts to, once its numbers are compared with those that were given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from core.loops.cost import Batches, Fault, LoopCost
from core.loops.faults import Broadcast, OneParameter, OneSlopeForAll, WrongSign
from core.loops.given import Convention, Factor, Given, factors
from core.loops.loop import Loop
from core.loops.methods import COORDINATE
from core.loops.retraced import Retraced
from core.numerics.arrays import Matrix

# Twice as many again are needed for each doubt, and a few more for a rare loop.
_BITS_TO_PRAISE = 5
_BITS_TO_ACCUSE = 12
_RATE_NOT_MISTAKEN_FOR_ONE = 0.05
_SLIGHTEST_USUAL_DECAY = 1e-4
_ROOM_FOR_L1 = 3  # times λ, since a step too slight for the digits also prints as zero
_USUAL_BETAS = (*(np.arange(2, 20) / 20), 0.98, 0.99)
_USUAL_SHARES = {"beta": _USUAL_BETAS, "memory": (*_USUAL_BETAS, 0.995, 0.999)}

# Sets some of a loop's numbers, and gives None if it then no longer fits.
Pin = Callable[[Retraced, dict[str, float]], Retraced | None]


@dataclass(frozen=True, eq=False)
class Explanation:
    retraced: Retraced
    bits: Matrix  # how much each printed number speaks for it
    name: str = ""  # of the mistake; "unknown" for one with no name, and empty for a right loop
    factor: Factor | None = None  # between the α given and the steps, if a known one explains them
    averages: bool = False  # its velocity is a running mean, so α is scaled by 1 − β
    sums_cost: bool = False  # its cost is a sum over the rows, so its gradient is rightly one
    convention: Convention | None = None  # for λ, if a known one explains the steps
    shows_penalty: bool = True  # its steps differ from those with none
    doubts: float = 0  # one for each thing in it that is odd, or is not what was given
    unknowns: int = 0  # how many numbers were fitted, and not given

    @property
    def is_right(self) -> bool:
        return not self.name

    @property
    def is_proven(self) -> bool:
        """Each number that was fitted may have been fitted to the most telling one printed."""
        evidence = np.sort(self.bits, axis=None)[::-1][self.unknowns :].sum()
        needed = (_BITS_TO_PRAISE if self.is_right else _BITS_TO_ACCUSE) * (1 + 2 * self.doubts)
        needed += 1.5 * self.retraced.loop.rarity
        return bool(evidence >= needed)

    @property
    def is_convincing(self) -> bool:
        return self.doubts < 1 and self.is_proven

    def rank(self) -> tuple[bool, float, bool, float]:
        """The least is believed. All else being equal, that is a right loop."""
        return not self.is_proven, self.doubts, not self.is_right, self.retraced.loop.rarity

    @property
    def shows_factor(self) -> bool:
        """Whether a gradient that is twice as large would make the steps so."""
        method = self.retraced.loop.method
        return method.has_rate and not method.is_adaptive

    @property
    def strength(self) -> float:
        """λ in this cost's convention."""
        names = [name for name in ("l2", "l1") if name in self.retraced.numbers]
        if self.convention:
            return float(sum(getattr(self.convention, name) for name in names))
        return float(sum(map(self.retraced.value, names)))

    def doubted(self, doubts: float = 1, name: str = "") -> "Explanation":
        return replace(self, doubts=self.doubts + doubts, name=self.name or name)


def believed(found: list[Explanation]) -> Explanation | None:
    """The one to report, if any. No loop is accused while a right one fits as well."""
    best = min(found, key=Explanation.rank, default=None)
    if not (best and best.is_proven):
        return None
    is_contested = any(one.is_right and one.doubts <= best.doubts for one in found)
    return best if best.is_right or not is_contested else None


def explain(retraced: Retraced, bits: Matrix, given: Given, pin: Pin) -> list[Explanation]:
    """Each way to read its numbers."""
    if _is_another_loop(retraced, given):
        return []
    by_rate = _by_rate(_by_own_numbers(retraced, bits, pin), given, pin)
    readings = (each for one in by_rate for each in _by_strength(one, given, pin))
    # Setting α and λ moves the other numbers.
    return [_by_cost(one, given) for one in readings if not _is_another_loop(one.retraced, given)]


def _is_another_loop(retraced: Retraced, given: Given) -> bool:
    """Whether its numbers undo its mistake or its method, or add a mistake of their own."""
    loop, fault, ranges = retraced.loop, retraced.loop.fault, retraced.ranges
    is_negative = any(ranges[name][1] < 0 for name in given.penalties)
    if is_negative and fault.name and not isinstance(fault, WrongSign):
        return True
    if loop.method is COORDINATE and not retraced.allows("rate", 1):
        return True
    if any(ranges[n][1] < 0.05 or ranges[n][0] > 0.999 for n in _USUAL_SHARES if n in ranges):
        return True
    if fault.penalizes_intercept:
        return all(retraced.allows(name, 0) for name in given.penalties)
    if not isinstance(fault, OneParameter):
        return False
    if loop.printout.lacks_intercept and not fault.wrong:
        # On centred features the weights do not depend on the intercept, which is just y's mean.
        return loop.frame.is_centred and loop.frame.problem.loss.is_quadratic
    is_own = fault.follows == fault.wrong
    if "l1" in given.penalties and _is_held_at_zero(retraced, fault.wrong):
        return True
    if loop.method.is_adaptive:  # it divides out any gain above 0
        return is_own and retraced.value("gain") > 0
    return retraced.allows("gain", float(is_own))


def _is_held_at_zero(retraced: Retraced, place: int) -> bool:
    """An L1 penalty does that to a weight whose slope is less than λ."""
    frame, printout = retraced.loop.frame, retraced.loop.printout
    own = frame.own(printout.thetas)
    if own[:, place].any() or not frame.problem.penalty.weights[place]:
        return False
    slope = LoopCost(frame, Fault(), Batches(), {}, False).loss_gradient(own[-1])[place]
    return bool(abs(slope) <= _ROOM_FOR_L1 * retraced.ranges["l1"][1])


def _by_own_numbers(retraced: Retraced, bits: Matrix, pin: Pin) -> Explanation:
    loop, fault, frame = retraced.loop, retraced.loop.fault, retraced.loop.frame
    doubts = 0.5 if retraced.chatters else 0.0
    for name in (name for name in _USUAL_SHARES if name in retraced.numbers):
        nearest = min(_USUAL_SHARES[name], key=lambda share: abs(share - retraced.numbers[name]))
        if retraced.allows(name, 0):  # nothing shows that the loop has it
            doubts += 1.5
        elif usual := pin(retraced, {name: nearest}):
            retraced = usual
        else:
            doubts += 1
    if "decay" in retraced.numbers and retraced.value("decay") < _SLIGHTEST_USUAL_DECAY:
        doubts += 1
    # A centred target explains an intercept that stays at 0, but more often it was forgotten.
    is_only_centred = frame.target_center and frame.target_scale == 1
    is_idle = not frame.own(loop.printout.thetas)[:, 0].any()
    if is_only_centred and is_idle and not loop.printout.lacks_intercept:
        doubts += 1

    unknowns = len(loop.method.numbers) + len(fault.numbers)
    found = Explanation(retraced, bits, fault.name, doubts=doubts, unknowns=unknowns)
    if isinstance(fault, OneParameter) and fault.follows == fault.wrong:
        slips = 0, *fault.slips(loop.batch_rows)
        if retraced.numbers["gain"] > 0 and not any(retraced.allows("gain", s) for s in slips):
            return replace(found.doubted(), name="unknown")  # it may have a rate of its own
    return found


def _possible_rates(retraced: Retraced, given: Given) -> Iterator[tuple[float, Factor, bool]]:
    """Each with the factor in it, and whether it also has 1 − β. The right ones come first."""
    loop, problem = retraced.loop, retraced.loop.frame.problem
    known = factors(problem, loop.batch_rows)
    if not loop.method.has_rate:  # its rate is the share that it takes of the full step
        for factor in known:
            if not factor.doubles and factor.mistake != "divided-by-features":
                yield from ((factor.value * rate, factor, False) for rate in (1, given.rate or 1))
    elif given.rate and loop.method.is_adaptive:
        yield given.rate, known[0], False
    elif given.rate:
        if given.rate <= _RATE_NOT_MISTAKEN_FOR_ONE:  # the update may leave α out
            right = (one for one in known if not one.mistake)
            known += [Factor(one.value / given.rate, "unknown", one.doubles) for one in right]
        for factor in known:
            rate = given.rate * factor.value
            yield rate, factor, False
            if "beta" in retraced.pinned:
                yield rate * (1 - retraced.numbers["beta"]), factor, True
            if isinstance(loop.fault, OneSlopeForAll):  # by np.mean
                yield rate / problem.size, factor, False


def _by_rate(found: Explanation, given: Given, pin: Pin) -> list[Explanation]:
    retraced, by_name = found.retraced, dict[str, Explanation]()
    loop = retraced.loop
    # The more that is unusual in a loop, the likelier that its rate is some multiple by chance.
    doubts = 1.0 if found.name or loop.rarity - loop.frame.rarity > 3 else 0.0
    if isinstance(loop.fault, Broadcast):  # m × m errors have m times the sum
        doubts = 0.0
    elif loop.batches.size:
        doubts = max(doubts, 0.5)
    for rate, factor, averages in _possible_rates(retraced, given):
        if factor.mistake in by_name or ("" in by_name and not retraced.settles("rate")):
            continue
        if own := pin(retraced, {"rate": rate}):
            one = replace(found, retraced=own, factor=factor, averages=averages)
            if given.rate and not loop.method.has_rate and rate != given.rate * factor.value:
                one = one.doubted(0.5)  # it would have no α to give
            by_name[factor.mistake] = one.doubted(doubts if factor.mistake else 0, factor.mistake)
    is_expected = bool(given.rate) or not loop.method.has_rate
    return [*by_name.values()] or [replace(found.doubted(is_expected), unknowns=found.unknowns + 1)]


def _in_a_convention(
    found: Explanation, given: Given, shares: list[float], pin: Pin
) -> Explanation | None:
    """The first convention for λ that fits, with the penalty multiplied by any of the shares."""
    conventions = given.conventions(found.retraced.loop.frame.problem.rows)
    for share, (name, l2, l1) in product(shares, conventions):
        convention = Convention(name, l2 * share, l1 * share)
        strengths = {each: getattr(convention, each) for each in given.penalties}
        if own := pin(found.retraced, strengths):
            return replace(found, retraced=own, convention=convention)
    return None


def _by_strength(found: Explanation, given: Given, pin: Pin) -> Iterator[Explanation]:
    retraced, factor = found.retraced, found.factor
    # A factor on the loss's gradient may or may not be on the penalty's too.
    shares = [1.0, 1 / factor.value if factor and found.shows_factor else 0.5]
    if isinstance(retraced.loop.fault, WrongSign):
        shares += [-share for share in shares]
    is_absent = bool(pin(retraced, dict.fromkeys(given.penalties, 0.0)))
    without_rate = None
    if retraced.settles(*given.penalties):
        without_rate = _in_a_convention(found, given, [1 / retraced.value("rate")], pin)
    if without_rate:
        yield without_rate.doubted(bool(found.name), "penalty-without-rate")
    if usual := _in_a_convention(found, given, shares, pin):
        yield replace(usual, shows_penalty=not is_absent)
    elif is_absent:
        found = replace(found, shows_penalty=False)
        yield found.doubted(name="unknown") if given.strength else found
    elif not without_rate:
        found = replace(found, unknowns=found.unknowns + len(given.penalties))
        if any(retraced.ranges[name][1] < 0 for name in given.penalties):
            yield found.doubted(name="unknown")
        else:  # a λ that nobody spoke of can make up for much
            yield found.doubted(1 if given.strength or found.name else 0.5)


def _by_cost(found: Explanation, given: Given) -> Explanation:
    """A gradient that is a sum is right if the cost is one too."""
    if found.name != "sum-not-mean" or (given.strength and not found.convention):
        return found
    loop, rows = found.retraced.loop, found.retraced.loop.frame.problem.rows
    is_sum = _prints_cost(loop, rows)
    if found.factor and found.factor.doubles and given.strength and not given.l1_ratio:
        # This is just the gradient of scikit-learn's Ridge.
        is_sum |= bool(np.isclose(found.strength, given.strength / (2 * rows), 1e-9, 0))
    return (
        replace(found, name="", sums_cost=True) if is_sum and not _prints_cost(loop, 1) else found
    )


def _prints_cost(loop: Loop, multiple: int) -> bool:
    """Whether a column beside θ is about that multiple of the mean loss, with or without its ½.
    It is looked for halfway and at the end, and may be of the θ printed or of the one before."""
    printout, frame = loop.printout, loop.frame
    if printout.beside is None or len(printout) < 3:
        return False
    rows = np.array([len(printout) // 2, len(printout) - 1])
    thetas = frame.for_raw_target(frame.own(printout.thetas[[*rows, *rows - 1]]))
    losses = frame.problem.mean_loss(thetas).reshape(2, 2, 1) / frame.target_scale**2
    ratios = np.abs(printout.beside[rows]) / (multiple * losses)
    return any((np.abs(ratios / half - 1) < 0.05).all(axis=1).any() for half in (1, 2))
