"""What a loop that fits amounts to, once its numbers are compared with those that were given."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.loops.faults import OneParameter, OneSlopeForAll, WrongSign
from core.loops.given import Convention, Factor, Given, factors
from core.loops.loop import Loop
from core.loops.methods import COORDINATE
from core.loops.retraced import Retraced
from core.numerics.arrays import Matrix

# Twice as many again are needed for each doubt, and one more for each unit of rarity.
_BITS_TO_PRAISE = 5
_BITS_TO_ACCUSE = 12
_SLIGHTEST_USUAL_DECAY = 1e-4
_USUAL_BETAS = (*(np.arange(2, 20) / 20), 0.98, 0.99)
_USUAL_SHARES = {"beta": _USUAL_BETAS, "memory": (*_USUAL_BETAS, 0.995, 0.999)}


@dataclass(frozen=True, eq=False)
class Explanation:
    retraced: Retraced
    bits: Matrix  # how much each printed number speaks for it
    name: str = ""  # of the mistake; "unknown" for one with no name, and empty for a right loop
    factor: Factor | None = None  # between the α given and the steps, if a known one explains them
    averages: bool = False  # its velocity is a running mean, so α is scaled by 1 − β
    sums_cost: bool = False  # its cost is a sum over the rows, so its gradient is rightly one
    convention: Convention | None = None  # for λ, if a known one explains the steps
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
        needed += self.retraced.loop.rarity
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


def explain(retraced: Retraced, given: Given, bits: Matrix) -> list[Explanation]:
    """Each way to read its numbers."""
    if _is_another_loop(retraced, given):
        return []
    by_rate = _by_rate(_by_own_numbers(retraced, bits), given)
    return [_by_cost(each, given) for one in by_rate for each in _by_strength(one, given)]


def _is_another_loop(retraced: Retraced, given: Given) -> bool:
    """Whether its numbers undo its mistake, or make a mistake of its method."""
    fault, ranges = retraced.loop.fault, retraced.ranges
    loop, frame = retraced.loop, retraced.loop.frame
    if isinstance(fault, OneParameter):
        # On centred features the weights do not depend on the intercept, which is just y's mean.
        is_needless = frame.is_centred and frame.problem.loss.is_quadratic and not fault.wrong
        is_undone = retraced.allows("gain", float(fault.follows == fault.wrong))
        return (is_needless and loop.printout.lacks_intercept) or (
            is_undone and not loop.method.is_adaptive
        )
    if retraced.loop.method is COORDINATE and not retraced.allows("rate", 1):
        return True
    if fault.penalizes_intercept:
        return all(retraced.allows(name, 0) for name in given.penalties)
    shares = [ranges[name] for name in _USUAL_SHARES if name in ranges]
    return any(high < 0 or low > 0.999 for low, high in shares)


def _by_own_numbers(retraced: Retraced, bits: Matrix) -> Explanation:
    loop, fault, frame = retraced.loop, retraced.loop.fault, retraced.loop.frame
    unknowns = len(loop.method.numbers) + len(fault.numbers)
    found = Explanation(retraced, bits, fault.name, unknowns=unknowns)
    for name in set(_USUAL_SHARES) & set(retraced.numbers):
        if not any(retraced.allows(name, share) for share in _USUAL_SHARES[name]):
            found = found.doubted()
    if "decay" in retraced.numbers and retraced.value("decay") < _SLIGHTEST_USUAL_DECAY:
        found = found.doubted()
    if retraced.chatters:
        found = found.doubted(0.5)
    # A centred target explains an intercept that stays at 0, but more often it was forgotten.
    is_only_centred = frame.target_center and frame.target_scale == 1
    is_idle = not frame.own(loop.printout.thetas)[:, 0].any()
    if is_only_centred and is_idle and not loop.printout.lacks_intercept:
        found = found.doubted()
    if isinstance(fault, OneParameter) and fault.follows == fault.wrong:
        slips = 0, *fault.slips(loop.batch_rows)
        if retraced.numbers["gain"] > 0 and not any(retraced.allows("gain", s) for s in slips):
            found = replace(found.doubted(), name="unknown")  # it may have a rate of its own
    return found


def _possible_rates(retraced: Retraced, given: Given) -> Iterator[tuple[float, Factor, bool]]:
    """Each with the factor in it, and whether it also has 1 − β."""
    loop, problem = retraced.loop, retraced.loop.frame.problem
    known = factors(problem, loop.batch_rows)
    if not loop.method.has_rate:  # its rate is the share that it takes of the full step
        for factor in known:
            if not factor.doubles and factor.mistake != "divided-by-features":
                yield from ((factor.value * rate, factor, False) for rate in (1, given.rate or 1))
    elif given.rate and loop.method.is_adaptive:
        yield given.rate, known[0], False
    elif given.rate:
        for factor in known:
            rate = given.rate * factor.value
            yield rate, factor, False
            if "beta" in retraced.numbers:
                yield rate * (1 - retraced.value("beta")), factor, True
            if isinstance(loop.fault, OneSlopeForAll):  # by np.mean
                yield rate / problem.size, factor, False


def _by_rate(found: Explanation, given: Given) -> list[Explanation]:
    retraced, by_name = found.retraced, dict[str, Explanation]()
    low, high = retraced.ranges["rate"]
    for rate, factor, averages in _possible_rates(retraced, given):
        # A wide range holds some factor by chance.
        if low <= rate <= high and (not factor.mistake or high < 1.5 * low):
            own = replace(found, factor=factor, averages=averages)
            is_second_mistake = bool(found.name and factor.mistake)
            by_name.setdefault(factor.mistake, own.doubted(is_second_mistake, factor.mistake))
    is_expected = bool(given.rate) or not retraced.loop.method.has_rate
    return [*by_name.values()] or [replace(found.doubted(is_expected), unknowns=found.unknowns + 1)]


def _convention(retraced: Retraced, given: Given, shares: list[float]) -> Convention | None:
    """The first convention for λ that fits, with the penalty multiplied by any of the shares."""
    for share in shares:
        for convention in given.conventions(retraced.loop.frame.problem.rows):
            strengths = {name: getattr(convention, name) * share for name in given.penalties}
            if all(retraced.allows(name, value) for name, value in strengths.items()):
                return Convention(convention.name, strengths.get("l2", 0), strengths.get("l1", 0))
    return None


def _by_strength(found: Explanation, given: Given) -> Iterator[Explanation]:
    retraced, loop, factor = found.retraced, found.retraced.loop, found.factor
    # A factor on the loss's gradient may or may not be on the penalty's too.
    shares = [1.0, 1 / factor.value if factor and found.shows_factor else 0.5]
    if isinstance(loop.fault, WrongSign):
        shares += [-share for share in shares]
    is_absent = all(retraced.allows(name, 0) for name in given.penalties)
    without_rate = None
    if retraced.settles(*given.penalties):
        without_rate = _convention(retraced, given, [1 / retraced.value("rate")])
    if without_rate:
        own = replace(found, convention=without_rate)
        yield own.doubted(bool(found.name), "penalty-without-rate")
    if convention := _convention(retraced, given, shares):
        yield replace(found, convention=convention)
    elif is_absent:
        yield found.doubted(name="unknown") if given.strength else found
    elif not without_rate:
        found = replace(found, unknowns=found.unknowns + len(given.penalties))
        if any(retraced.ranges[name][1] < 0 for name in given.penalties):
            yield found.doubted(name="unknown")
        else:
            yield found.doubted(1 if given.strength else 0.5)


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
