"""What may have held a network back, each with what was seen of it and what might help."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.diagnosis.network_remedies import Remedies
from core.diagnosis.on_networks import NetworkOutcome
from core.diagnosis.verdict import Kind, Remedy
from core.networks.units import Units
from core.objective.network import in_words
from core.wording import count, figure, joined

_MANY_DEAD, _MOSTLY_FLAT = 0.25, 0.6  # shares of a layer
_FAINT, _FADED = 1e-6, 0.02  # a slope; and the first layer's as a share of the last one's


class Headline(NamedTuple):
    kind: Kind
    afterwards: str
    beforehand: str


DIVERGED = Headline("diverged", "Diverged", "Will diverge")
COPIES = Headline("stopped", "The units are copies of each other", "The units will stay copies")
LINEAR = Headline("stopped", "A linear activation cannot bend", "A linear activation cannot bend")
PENALTY = Headline("stopped", "The penalty is too strong", "The penalty is too strong")
DEAD = Headline("stopped", "Dead units", "Units will die")
SATURATED = Headline("crawling", "Saturated units", "Units will saturate")
VANISHING = Headline("crawling", "Vanishing gradients", "The gradients will vanish")
HIGH_RATE = Headline("zigzagging", "The learning rate is too high", "The learning rate is too high")
IMPROVING = Headline("crawling", "Still improving", "Will still be improving at the end")
POOR_START = Headline("crawling", "A poor start", "A poor start")
SLOW = Headline("crawling", "Slow to learn", "Will be slow to learn")
OUT_OF_STEPS = Headline("crawling", "Out of steps", "Will run out of steps")
LOCAL = Headline("stopped", "Stuck in a local minimum", "Will get stuck in a local minimum")
UNLUCKY = Headline("stopped", "An unlucky start", "An unlucky start")
TOO_SMALL = Headline("stopped", "Too small for the data", "Too small for the data")


class Cause(NamedTuple):
    headline: Headline
    seen: str
    remedies: list[Remedy]  # the likeliest first
    # Whether what was seen is reason enough. Otherwise it is named only if a remedy works.
    is_evident: bool = False


def breakdown(outcome: NetworkOutcome, mend: Remedies) -> Cause | None:
    """What is wrong however well the run happens to fit."""
    trace, layers = outcome.run.trace, len(outcome.problem.predictor.hidden)
    if outcome.is_thrown_uphill:
        first, last = map(figure, trace.costs[[0, -1]])
        seen = f"the cost rises from {first} to {last} {outcome.after}"
        if not trace.length:
            seen = "the first step makes the numbers overflow"
        remedies = [*mend.standardizing(), *mend.lower_rates(), *mend.scaled_start()]
        return Cause(DIVERGED, seen, remedies, is_evident=True)
    at_first = Units(outcome.problem, trace.thetas[0]).are_copies
    copied = np.flatnonzero(np.logical_and(at_first, outcome.units.are_copies)).tolist()
    if not copied:
        return None
    which = "each layer" if len(copied) == layers > 1 else f"layer {copied[0] + 1}"
    seen = f"all the units of {which} start alike, so they get the same gradient and stay alike"
    return Cause(COPIES, seen, mend.scaled_start(), is_evident=True)


def about_dead_units(outcome: NetworkOutcome) -> str:
    problem, dead = outcome.problem, sum(int(layer.sum()) for layer in outcome.units.dead)
    if not dead:
        return ""
    units = count(sum(problem.predictor.hidden), "unit")
    rows = "" if problem.watched is problem else f" on the {problem.watched.rows:,} rows tried"
    return f"{dead} of {units} {'is' if dead == 1 else 'are'} dead{rows}"


def _of_the_units(outcome: NetworkOutcome, mend: Remedies) -> Iterator[Cause]:
    units, restarts = outcome.units, [*mend.scaled_start(), *mend.standardizing()]
    if max(layer.mean() for layer in units.dead) >= _MANY_DEAD:
        seen = f"{about_dead_units(outcome)}, giving only 0 and getting no gradient"
        remedies = [*restarts, *mend.lower_rates()[:1], *mend.tanh()]
        yield Cause(DEAD, seen, remedies, is_evident=any(layer.all() for layer in units.dead))
    shares = enumerate(units.saturated, start=1)
    if flat := [f"{share:.0%} in layer {n}" for n, share in shares if share >= _MOSTLY_FLAT]:
        seen = f"most values lie where the activation is flat ({joined(flat)})"
        remedies = [*restarts, *mend.lower_rates()[:1]]
        yield Cause(SATURATED, seen, remedies, is_evident=outcome.is_no_better_than_a_constant)
    at_first = Units(outcome.problem, outcome.run.trace.thetas[0])
    for when, slopes in ("end", units.gradients), ("start", at_first.gradients):
        # A run that went on to learn something has got over a faint start.
        still_matters = when == "end" or outcome.is_no_better_than_a_constant
        if still_matters and slopes[0] < max(_FAINT, _FADED * slopes[-1]):
            listed = ", ".join(figure(slope, 1) for slope in slopes)
            seen = f"at the {when}, a weight's typical slope by layer is {listed}"
            yield Cause(VANISHING, seen, [*restarts, *mend.tanh(), *mend.faster_methods()])


def _of_the_steps(outcome: NetworkOutcome, mend: Remedies) -> Iterator[Cause]:
    seen = f"the loss is still {figure(outcome.loss)} {outcome.after}"
    if outcome.jumps_about:
        yield Cause(HIGH_RATE, f"the cost still jumps about {outcome.after}", mend.lower_rates())
    elif outcome.is_still_falling:
        fall = f"the cost fell by {outcome.recent_fall:.0%} in the last fifth of the run"
        yield Cause(IMPROVING, fall, [*mend.more_steps(), *mend.faster_methods()])
    yield Cause(HIGH_RATE, seen, mend.down_to_the_usual_rate())
    yield Cause(POOR_START, seen, mend.scaled_start())
    yield Cause(SLOW, seen, [*mend.standardizing(), *mend.faster_methods(), *mend.usual_batch()])
    yield Cause(OUT_OF_STEPS, seen, mend.more_steps())


def likeliest_first(outcome: NetworkOutcome, mend: Remedies) -> Iterator[Cause]:
    network, loss = outcome.problem.predictor, figure(outcome.loss)
    holds_back = f"λ = {figure(outcome.problem.penalty.strength)} holds the weights back"
    if network.activation == "linear":
        yield Cause(LINEAR, "any number of linear layers is one linear model", mend.tanh())
    yield Cause(PENALTY, holds_back, mend.usual_penalty())
    yield from _of_the_units(outcome, mend)
    yield from _of_the_steps(outcome, mend)
    if outcome.run.trace.ending == "no gain" or outcome.is_still_falling:
        yield Cause(UNLUCKY, "the same network does better from another", mend.other_seeds())
    else:
        seen = f"the loss levels off at {loss}, and another start does better"
        yield Cause(LOCAL, seen, mend.other_seeds())
    seen = f"with {in_words(network.hidden)}, the loss is {loss}"
    yield Cause(TOO_SMALL, seen, mend.more_units())
    yield Cause(PENALTY, holds_back, mend.no_penalty())
