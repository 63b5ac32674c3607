"""What is said of a loop. The page, the command and Python all show these sentences."""

import numpy as np

from core.fitting.fit import Formulation
from core.fitting.loss_settings import own_settings
from core.loops.departure import Departure
from core.loops.explanation import Explanation
from core.loops.faults import Broadcast, OneParameter
from core.loops.frames import RAW, STANDARDIZED, Frame
from core.loops.given import Factor, Given
from core.loops.loop import Loop
from core.loops.retraced import Retraced
from core.loops.shuffling import Scatter
from core.loops.stepwise import OddOne
from core.numerics.arrays import Vector
from core.wording import capitalized, count, figure, listing, quote, quoted

NEVER_MOVES = (
    "θ is the same in every row. If you changed it in place and kept it in a list, keep copies: "
    "history.append(theta.copy()). If it holds integers, each step is rounded away: start from "
    "theta = np.zeros(n). If 1 / m is an integer division, it is 0: write 1.0 / m."
)
NO_INTERCEPT = (
    "Your loop has no intercept, so its fit must pass through zero. Add a column of ones to X."
)
IS_BEST = "A right loop settles at this θ, so the steps that led to it may well be right."
MAY_BE_ONE_ARRAY = "θ is the same in every row, so one array kept many times would look the same."
HAS_SETTLED_OR_IS_ONE_ARRAY = (
    "θ is the same in every row, and a right loop settles there. Either yours had, or one array "
    "was kept many times. Print θ inside the loop, from the first step on."
)
MAY_BE_TOO_SLIGHT = (
    "θ is the same in every row, to the digits printed. Its steps may be too small to show, or it "
    "may have settled already, or it may never move. Print more digits, from the first step on."
)
OVERFLOWS_AT_ONCE = (
    "θ overflows straight after the first row, which leaves no step to check. Print θ at every "
    "step, from the start."
)
NOT_ALL_TRIED = (
    "There is so much work between one row and the next that not every loop could be tried. Print "
    "θ at each of the first 30 steps."
)
STARTS_AGAIN = "The output starts again further on, and only its first run was checked."
FORECAST = "The lab's forecast for such a run: “{}”"
_SCALED = {
    "unknown": "Your steps are those of α = 1, as if the update left it out. It should be: "
    "theta = theta - alpha * gradient.",
    "sum-not-mean": "Your gradient is the sum over the rows, not their mean, so every step is "
    "{times} times too long. Divide it by m: gradient = X.T @ errors / m.",
    "divided-twice": "Your loop divides by m twice, so every step is {inverse} times too short. "
    "The gradient is already a mean, so the update is just: theta = theta - alpha * gradient.",
    "divided-by-features": "Your gradient is divided by the number of columns, not of rows, so "
    "every step is {times} times as long as it should be. Count the rows: m = X.shape[0].",
}
_METHODS_NUMBERS = {"beta": "β =", "memory": "a memory of", "decay": "a decay of"}


def _spelt(theta: Vector) -> str:
    return f"[{listing((figure(value, 6).replace(',', '') for value in theta.tolist()), 6)}]"


def _and(words: list[str]) -> str:
    return " and ".join(filter(None, [listing(words[:-1]), words[-1]]))


def _ratio(ratio: float) -> str:
    """With enough digits to show that it is not 1."""
    return figure(ratio, int(np.clip(2 - np.log10(abs(ratio - 1) + 1e-9), 3, 7)))


def _features(frame: Frame) -> str:
    usual = {RAW: "the features as they are", STANDARDIZED: "standardized features"}
    named = usual.get(frame.scaling, f"features {frame.scaling}")
    if frame.target_scale < 0:
        return f"{named}, predicting the other class"
    if frame.scales_target:
        return f"{named} and a {'centred' if frame.target_scale == 1 else 'scaled'} target"
    return named


def _method(loop: Loop) -> str:
    size = loop.batches.size
    batches = {0: "", 1: ", row by row in file order,"}.get(
        size, f", in batches of {size} in file order,"
    )
    return f"{loop.method.title}{batches} on {_features(loop.frame)}"


def _setting(retraced: Retraced) -> str:
    extras = [
        f"{words} {figure(retraced.value(name), 4)}"
        for name, words in _METHODS_NUMBERS.items()
        if name in retraced.numbers and retraced.settles(name)
    ]
    loop = retraced.loop
    if "l1" in retraced.numbers and loop.method.has_rate and retraced.settles("l1"):
        extras.append("a shrinking step for L1" if loop.shrinks else "the sign of θ for L1")
    return _described(loop, *extras)


def _described(loop: Loop, *numbers: str) -> str:
    extras = list(numbers)
    if loop.frame.has_intercept_last:
        extras.append("the intercept last")
    if loop.frame.is_converted:
        extras.append("θ printed in the table's units")
    if loop.timing.gap > 1:
        unit = "epoch" if loop.updates_in_a_step > 1 else "step"
        extras.append(f"one row for every {count(loop.timing.gap, unit)}")
    return f"{_method(loop)}, with {_and(extras)}" if extras else _method(loop)


def _rival(other: Explanation) -> str:
    """As the subject of a sentence."""
    if not other.is_right:
        half = " on a cost with no ½" if other.factor and other.factor.doubles else ""
        return f"the mistake '{other.name}'{half}"
    return f"a right loop ({_setting(other.retraced)})"


def _rivals(found: list[Explanation]) -> list[str]:
    return list(dict.fromkeys(_rival(one) for one in found if one.name != "unknown"))[:3]


def _scaled(factor: Factor) -> str:
    times = factor.value / (1 + factor.doubles)
    return _SCALED[factor.mistake].format(times=figure(times, 4), inverse=figure(1 / times, 4))


def shuffled(frame: Frame) -> list[str]:
    return [
        f"Your loop behaves like a right one on shuffled rows or batches, with {_features(frame)}.",
        "Such a run cannot be retraced, so its rate was not checked and a slight mistake could "
        "hide in it. It stays within its own noise of the path of gradient descent. For a check of "
        "every step, run it once without shuffling.",
    ]


class Wording:
    """The sentences that name a parameter, or speak of what was given."""

    def __init__(self, formulation: Formulation, given: Given) -> None:
        self.formulation, self.given, self.loss = formulation, given, formulation.problem.loss

    def _parameter(self, place: int) -> str:
        name = self.formulation.coefficient_names[place]
        if self.loss.outputs > 1:
            return f"the parameter {quote(name)}"
        is_intercept = self.formulation.design.intercept and not place
        return "the intercept" if is_intercept else f"the weight of {quote(name)}"

    def explanation(self, found: Explanation) -> list[str]:
        retraced, loop = found.retraced, found.retraced.loop
        if not found.is_right:
            first, details = self._mistake(found), [f"Otherwise it is {_setting(retraced)}."]
            details.append(self._rate(found))
        elif loop.printout.bits_so_far[-1] < 3:
            return [
                f"Your θ is where a right loop on {_features(loop.frame)} settles, to the digits "
                "printed. It was there by the first row, so its steps are not shown."
            ]
        elif self.given.rate and not found.factor and loop.method.has_rate:
            first, details = (
                f"Your loop is right, but not at the rate given. {self._rate(found)}",
                [],
            )
            details.append(f"It is {_setting(retraced)}.")
        else:
            first, details = f"Your loop is right. It is {_setting(retraced)}.", [self._rate(found)]
        details.append(self._strength(found))
        last = loop.step_at(retraced.matched - 1)
        if retraced.chatters:
            details.append(
                f"It matches to step {last:,}, and then jumps about as this method does."
            )
        elif retraced.matched < loop.printout.firm_rows:
            details.append(f"It was checked as far as step {last:,}.")
        if loop.printout.overflows:
            details.append(f"After step {loop.step_at(-1):,}, θ is NaN or too large to use.")
        return [first, " ".join(filter(None, details))]

    def _mistake(self, found: Explanation) -> str:
        fault, factor, scaled = found.retraced.loop.fault, found.factor, ""
        # A wrong scale comes with broadcasting, and is no second mistake.
        if factor and factor.mistake and not isinstance(fault, Broadcast):
            scaled = _scaled(factor)
        if fault.name:
            link = {"number": "np.exp", "two classes": "sigmoid"}.get(self.loss.task, "softmax")
            advice = fault.advice.format(link=link)
            if isinstance(fault, OneParameter):
                advice = self._one_parameter(found, fault)
            return f"{advice} Besides, y{scaled[1:]}" if scaled else advice
        if found.name == "sum-not-mean":
            return (
                f"{scaled} If your cost is meant to be a sum, the loop is right for that cost: "
                "print the cost beside θ to show it."
            )
        return scaled or self._penalty(found)

    def _penalty(self, found: Explanation) -> str:
        line = "theta = theta - alpha * (gradient + 2 * lam * theta)"
        if found.retraced.loop.shrinks:
            line = "theta = shrink(theta - alpha * gradient, alpha * lam)"
        elif self.given.l1_ratio == 1:
            line = "theta = theta - alpha * (gradient + lam * np.sign(theta))"
        if found.name == "penalty-without-rate":
            return (
                "Your loop leaves α off the penalty's term, so it heads for the fit at "
                f"λ = {figure(found.strength)}. Multiply that term by α too: {line}."
            )
        if found.strength < 0:
            return f"Your penalty pushes the weights away from zero. Turn its sign: {line}."
        given = figure(self.given.strength or 0, 6)
        return f"Your steps have no penalty in them, although λ is {given}. Add it: {line}."

    def _one_parameter(self, found: Explanation, fault: OneParameter) -> str:
        frame, gain = found.retraced.loop.frame, found.retraced.value("gain")
        is_weight = frame.problem.penalty.weights
        opening = f"Every parameter takes the right steps but {self._parameter(fault.wrong)}"
        line = (
            "np.mean(errors * x), with its own column x"
            if is_weight[fault.wrong]
            else "np.mean(errors)"
        )
        if fault.follows != fault.wrong:
            cause = "An index is wrong" if is_weight[fault.follows] else "The factor x is missing"
            follows = f"which follows the gradient of {self._parameter(fault.follows)}"
            return f"{opening}, {follows}. {cause}: its gradient is {line}."
        if found.retraced.loop.printout.lacks_intercept:
            return NO_INTERCEPT
        if not gain:
            advice = f"{opening}, which never moves. Update it too: its gradient is {line}."
            is_centred = not is_weight[fault.wrong] and frame.is_centred and self.loss.is_quadratic
            return f"{advice} That is needless only if you centred y." if is_centred else advice
        moves = f"{opening}, which moves {figure(gain, 4)} times as far as it should."
        if found.name == "unknown":
            return f"{moves} That is right only if you gave it a rate of its own."
        return f"{moves} Its gradient is {line}."

    def _rate(self, found: Explanation) -> str:
        retraced, loop, factor = found.retraced, found.retraced.loop, found.factor
        rate = retraced.value("rate")
        if not loop.method.has_rate:
            is_full = retraced.allows("rate", 1.0) or not found.is_right
            return "" if is_full else f"It takes {figure(rate, 6)} of each full step."
        if found.sums_cost:
            return "Its cost is a sum over the rows, not their mean, and so is its gradient."
        if factor and factor.doubles:
            return "Its cost has no ½, which doubles its gradient and is only a convention."
        if self.given.rate and not factor and not retraced.settles("rate"):
            return f"It moves faster or slower than α = {figure(self.given.rate, 6)} would."
        if factor or not retraced.settles("rate"):
            return "Its velocity is a running mean of the gradients." if found.averages else ""
        sentence = f"Its steps are those of α = {figure(rate, 6)}"
        if self.given.rate:
            return f"{sentence}, not of the {figure(self.given.rate, 6)} given."
        if loop.method.is_adaptive:
            return f"{sentence}."
        summed = float(f"{rate / loop.batch_rows:.1g}")
        if float(f"{rate:.1g}") != rate and retraced.allows("rate", summed * loop.batch_rows):
            return (
                f"{sentence}. If you set α = {figure(summed)}, the gradient is a sum, not a mean."
            )
        if self.loss.is_quadratic:
            return f"{sentence}, or of {figure(rate / 2, 6)} if its cost has no ½."
        return f"{sentence}."

    def _strength(self, found: Explanation) -> str:
        given, strength = self.given.strength, found.strength
        if not found.shows_penalty and given and found.convention:
            return "To these digits no penalty shows, so a loop that lacks one would look the same."
        if not found.shows_penalty and not given and self.formulation.model.penalty == "always":
            return "No penalty shows in its steps."
        is_as_given = np.isclose(strength, given or 0, 1e-9, 0)
        if strength <= 0 or is_as_given or found.name == "penalty-without-rate":
            return ""
        own = f"λ = {figure(strength, 4)} in the lab's cost"
        if found.convention:
            return f"Its λ is in {found.convention.name}, and equals {own}."
        if given:
            unusual = f"No usual convention gives that from {figure(given, 6)}."
            return f"Its penalty is that of {own}. {unusual}"
        return f"Its penalty is that of {own}."

    def rivals(self, best: Explanation, found: list[Explanation]) -> str:
        others = [one for one in found if one.name != best.name and one.doubts < best.doubts + 1]
        if not (named := _rivals(others)):
            return ""
        return f"On this table and to these digits, {_and(named)} would look the same."

    def too_little(self, found: list[Explanation]) -> str:
        fits = f" {capitalized(_and(named))} would fit them." if (named := _rivals(found)) else ""
        return f"These θs show too little to tell.{fits} Print more digits, from the first step on."

    def own_rates(self, frame: Frame, rates: Vector, factor: Factor | None) -> list[str]:
        steps = (
            f"Every step goes straight downhill on {_features(frame)}, at a rate that changes from "
            f"{figure(rates[0])} to {figure(rates[-1])}, as under a schedule or a line search."
        )
        if factor and factor.mistake:
            return [_scaled(factor), steps]
        if self.given.rate and not factor:
            steps += f" It does not begin at the α given, {figure(self.given.rate, 6)}."
        return [f"Your loop is right. {steps}"]

    def odd_one_out(self, loop: Loop, odd: OddOne) -> str:
        cause = "Its line is wrong, unless it has a scaling, rate, limit or penalty of its own."
        if odd.is_certain:
            cause = "Look at the line that computes its gradient, and at the one that updates it."
        return (
            f"Every parameter takes the right steps but {self._parameter(odd.place)}. At step "
            f"{loop.step_at(odd.row):,} it moved by {figure(odd.move, 4)}, where the right move is "
            f"{figure(odd.right_move, 4)}. {cause}"
        )

    def strays(self, scatter: Scatter) -> list[str]:
        frame = scatter.loop.frame
        gaps = np.abs(scatter.own_mean - scatter.path_mean) * frame.problem.term_sizes
        furthest = int(gaps.argmax())
        own, on_the_path = (
            figure(one[furthest], 4) for one in (scatter.own_mean, scatter.path_mean)
        )
        return [
            "Your run is noisy, as one on shuffled rows is, but it strays from the path of "
            f"gradient descent on {_features(frame)} too far to be called right.",
            f"In its later half, {self._parameter(furthest)} averages {own}, and on that path "
            f"{on_the_path}. It was checked on {self._assumed()}. If your loop shuffles, X and y "
            "need the same order; run it once without that, for a check of every step.",
        ]

    def departure(self, found: Departure) -> list[str]:
        loop, (row, before, expected, got, is_astray) = found.loop, found.miss
        ratios, astray = (got - before) / (expected - before), np.flatnonzero(is_astray)
        moved = [
            f"{self._parameter(loop.frame.order[j])} moved {_ratio(ratios[j])} times as far"
            if abs(ratios[j]) < 1e6
            else f"{self._parameter(loop.frame.order[j])} moved where it should have stayed"
            for j in astray[np.argsort(-np.abs(got - expected)[astray])][:3].tolist()
        ]
        rest = "; the rest agrees" if len(moved) == len(astray) < len(got) else ""
        return [
            f"The lab knows no loop, right or wrong, that takes these steps. The nearest is "
            f"{_described(loop)}. Yours first differs from it at step {loop.step_at(row):,}: from "
            f"{_spelt(before)} it goes to {_spelt(got)}, not to {_spelt(expected)}.",
            f"{capitalized(_and(moved))}{rest}." if moved else "",
            ""
            if found.agreement
            else f"It was checked on {self._assumed()}. See that yours used the same.",
        ]

    def _assumed(self) -> str:
        columns = self.formulation.design.names[self.formulation.design.intercept :]
        assumed = [f"all {self.formulation.problem.rows:,} rows", f"the columns {quoted(columns)}"]
        if len(columns) > 1:
            assumed[1] += ", in that order"
        if (delta := own_settings(self.loss).get("delta")) is not None:
            assumed.append(f"δ = {figure(delta, 6)}")
        return _and(assumed)
