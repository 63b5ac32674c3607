"""First guesses at a loop's numbers. People choose round ones, so a guess is often exact."""

from itertools import product

import numpy as np

from core.loops.cost import Numbers
from core.loops.faults import OneParameter
from core.loops.given import Given, factors
from core.loops.loop import Loop
from core.loops.methods import PLAIN
from core.numerics.arrays import Matrix

# α, with the strengths of the squared and the absolute penalty.
Trial = tuple[float, tuple[float, float]]

_GROWTH_OF_A_DIVERGING_RUN = 100


def _round_between(low: float, high: float) -> list[float]:
    if not 0 < low < high < np.inf:
        return []
    powers = np.arange(np.floor(np.log10(low)), np.log10(high))
    rates = np.outer(10.0**powers, [1, 2, 3, 5]).ravel()
    rates = rates[(low <= rates) & (rates <= high)]
    return list(rates[:: len(rates) // 16 + 1])


def _rates_by_moves(loop: Loop, rows: int) -> list[float]:
    """From the rate that makes the first move in a straight line, up to the limit of stability."""
    printout, frame, problem = loop.printout, loop.frame, loop.frame.problem
    own, steps, moved = frame.own(printout.thetas[:rows]), loop.steps(rows), 1
    if rows == 1:
        own, steps = np.vstack([0 * own, own]), np.append(0, steps)
    else:
        moved += int(np.argmax(printout.bits[1:rows].max(axis=1) > 2))
    updates = max(int(steps[moved] - steps[0]), 1) * loop.updates_in_a_step
    speed = float(np.linalg.norm(own[moved] - own[0])) / updates
    if loop.method.is_adaptive:
        return _round_between(speed / 10, speed * min(3 * updates, 300))
    slope = float(np.linalg.norm(problem.loss_gradient(frame.for_raw_target(own[0]))))
    straight, stable = speed * abs(frame.target_scale) / (slope or 1), 2 / problem.steepest
    if updates == 1 and not loop.has_memory:
        return [float(f"{straight:.2g}"), straight]
    # Other losses flatten, so that a larger rate may still be stable.
    highest = stable if problem.loss.is_quadratic else 10 * stable
    rates = [straight, *_round_between(straight / 20, min(highest, 10 * updates * straight))]
    sizes = np.abs(own).max(axis=1)
    if straight > stable or sizes[-1] > _GROWTH_OF_A_DIVERGING_RUN * sizes[sizes > 0].min(
        initial=np.inf
    ):
        # Each step multiplies θ by 1 − α L or, uphill, by 1 + α L, where L is the curvature.
        last_updates = max(int(steps[-1] - steps[-2]), 1) * loop.updates_in_a_step
        growths = np.append(
            (sizes[-1] / sizes[-2]) ** (1 / last_updates), 1 + np.geomspace(0.01, 600, 9)
        )
        rates += [*(stable * (growths + 1) / 2), *(stable * (growths - 1) / 2)]
    return rates


def _expected_rates(loop: Loop, given: Given) -> list[float]:
    """Those that the given α leads one to expect."""
    method, problem = loop.method, loop.frame.problem
    if not method.has_rate:
        return [1.0, given.rate] if given.rate else [1.0]
    if not given.rate or method.is_adaptive:
        return given.right_rates(problem)[:1]
    if method is PLAIN and not loop.fault.name:
        return [given.rate * factor.value for factor in factors(problem, loop.batch_rows)]
    shares = [1, *(1 - beta for beta in method.numbers.get("beta", ()))]
    return [rate * share for share, rate in product(shares, given.right_rates(problem))]


def stacked(loop: Loop, given: Given, trials: list[Trial]) -> Numbers:
    """Each trial, with each guess at the numbers that the method and the fault have."""
    extras = {**loop.method.numbers, **loop.fault.numbers}
    if isinstance(loop.fault, OneParameter) and loop.fault.follows == loop.fault.wrong:
        extras["gain"] = (0, -1, *loop.fault.slips(loop.batch_rows))
    rows = [(rate, *pair, *own) for own in product(*extras.values()) for rate, pair in trials]
    columns = dict(zip(["rate", "l2", "l1", *extras], np.array(rows).T[..., None], strict=True))
    return {name: columns[name] for name in ("rate", *given.penalties, *extras)}


def guesses(loop: Loop, given: Given, rows: int) -> tuple[Numbers, Matrix]:
    """A stack of numbers, and the start for each: zero, or else the first θ printed."""
    expected, strengths = (
        _expected_rates(loop, given),
        given.likely_strengths(loop.frame.problem.rows),
    )
    trials = list(product(expected, strengths))
    if loop.method is PLAIN and not loop.fault.name and given.strength:  # the penalty may lack α
        trials += [(a, (l2 / a, l1 / a)) for a in expected[:2] for l2, l1 in strengths]
    if loop.method.has_rate:
        others = [rate for rate in _rates_by_moves(loop, rows) if 0 < rate < np.inf]
        # Least squares finds λ more easily from one that is too small.
        trials += product(others, strengths if len(others) < 3 else [min(strengths)])
    numbers = stacked(loop, given, trials or [(1.0, strengths[0])])

    first = loop.frame.own(loop.printout.thetas[0])
    starts = [0 * first, first] if loop.timing.lead and first.any() else [first]
    repeated = {name: np.tile(column, (len(starts), 1)) for name, column in numbers.items()}
    return repeated, np.repeat(starts, len(numbers["rate"]), axis=0)
