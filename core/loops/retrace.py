"""Make a loop pass through the printed θs: first with guessed numbers, then with numbers fitted to
a few rows, and then to ever more. A wrong loop fails early, and so costs little."""

import math
from dataclasses import replace

import numpy as np

from core.loops.given import Given
from core.loops.guesses import guesses
from core.loops.least_squares import Unknowns
from core.loops.loop import Effort, Loop
from core.loops.printout import MOST_ROWS_FITTED, SLACK
from core.loops.retraced import Miss, Retraced
from core.numerics.arrays import Matrix, Vector

_MOST_EFFORT_OF_A_RUN = 40_000
_BITS_TO_BEGIN_WITH = 30
_BITS_BEFORE_CHATTER = 25


def first_rows(loop: Loop) -> int:
    """The fewest rows that could tell a wrong loop from a right one."""
    printout = loop.printout
    with_bits = 1 + int(np.searchsorted(printout.bits_so_far, _BITS_TO_BEGIN_WITH))
    with_steps = 1 + int(np.searchsorted(loop.steps(7) * loop.updates_in_a_step, 5))
    with_numbers = 1 + -(-(len(loop.method.numbers) + 4) // printout.thetas.shape[1])
    return min(max(with_bits, with_steps, with_numbers, 3), printout.firm_rows, MOST_ROWS_FITTED)


def rows_in_reach(retraced: Retraced, stack: int) -> int:
    loop = retraced.loop
    rows = min(loop.printout.firm_rows, MOST_ROWS_FITTED)
    share = _MOST_EFFORT_OF_A_RUN / loop.effort(retraced.columns, loop.steps(rows), stack)
    return max(min(rows, int(rows * share)), first_rows(loop))


def _guessing_rows(loop: Loop) -> int:
    """Where rows are far apart, two are enough to tell a good guess."""
    rows = first_rows(loop)
    if rows != 3 or loop.printout.bits_so_far[1] < _BITS_TO_BEGIN_WITH / 2:
        return rows
    # The rate at which a run blows up shows only after the first gap.
    first, second = np.abs(loop.printout.moves[1:3]).max(axis=1)
    return 3 if second > 2 * first else 2


def effort_to_guess(loop: Loop, given: Given) -> float:
    numbers = dict.fromkeys(given.penalties, np.zeros((1, 1)))
    return loop.effort(numbers, loop.steps(_guessing_rows(loop)), 12)


def guessed(loop: Loop, given: Given, effort: Effort, near: Retraced | None = None) -> Retraced:
    """The best of the first guesses, which takes one run of a stack of them."""
    rows, printout, frame = _guessing_rows(loop), loop.printout, loop.frame
    numbers, starts = guesses(loop, given, rows)
    is_first = starts.any(axis=1, keepdims=True)
    if near and near.loop.timing == loop.timing:
        last = {**{name: column[-1:] for name, column in numbers.items()}, **near.columns}
        numbers = {name: np.vstack([column, last[name]]) for name, column in numbers.items()}
        start = (
            near.start
            if frame is near.loop.frame
            else frame.own(near.loop.frame.printed(near.start))
        )
        starts, is_first = np.vstack([starts, start]), np.vstack([is_first, False])
    printed = loop.printed(numbers, starts, rows, effort)
    if loop.timing.lead == 1:
        # A run that was begun at the first θ is ahead by about its first move.
        ahead = np.nan_to_num(printed[:, 0] - printout.thetas[0]) * is_first
        printed = printed - ahead[:, None]
        starts = np.where(is_first, frame.own(frame.printed(starts) - ahead), starts)
    is_exact = np.abs(printout.ruler.misses(printed)).max(axis=1) <= SLACK
    misses = printout.ruler.misses(printed, is_coarse=True)
    # Of exact guesses, the first is the likeliest.
    best = int(np.where(is_exact, 0, np.linalg.norm(misses, axis=1)).argmin())
    own = {name: float(column[best, 0]) for name, column in numbers.items()}
    is_close = bool(np.abs(misses[best]).max() <= SLACK and printout.bits_so_far[rows - 1] > 10)
    return Retraced(loop, own, starts[best], printout.ruler.share_missed(misses[best]), is_close)


def fitted(guess: Retraced, given: Given, effort: Effort) -> Retraced:
    loop, rows = guess.loop, first_rows(guess.loop)
    unknowns = Unknowns(loop, list(guess.numbers), given, effort)
    solution = unknowns.solved(unknowns.of(guess.numbers, guess.start), rows, is_coarse=True)
    misfit = loop.printout.ruler.share_missed(solution.misses)
    found = Retraced(loop, unknowns.numbers(solution.at), unknowns.start(solution.at), misfit)
    last = rows_in_reach(found, len(solution.at) + 1)
    while solution.is_within:
        at, _, low, high = solution = unknowns.solved(solution.at, rows, is_coarse=False)
        if low is None or high is None:
            break
        ranges = unknowns.ranges(low, high)
        found = Retraced(loop, unknowns.numbers(at), unknowns.start(at), misfit, True, rows, ranges)
        if rows == last:
            found = replace(found, fits=True)
            return found if loop.has_memory or _may_chatter(loop, given) else _onward(found, effort)
        rows = min(5 * rows, last)

    may_chatter = _may_chatter(loop, given) and (found.matched or guess.misfit < 0.02)
    if may_chatter and (near := _chattering(found if found.matched else guess, last, effort)):
        return near
    if not found.matched:
        return found
    expected, matched = replayed(found, rows, effort)
    return _missing(found, min(matched, rows - 1), expected[min(matched, rows - 1)])


def pinned(
    retraced: Retraced, values: dict[str, float], given: Given, effort: Effort
) -> Retraced | None:
    """The loop with these values, if it still fits. That each lies in its range does not prove it,
    since one number may have made up for another."""
    if not all(retraced.allows(*pair) for pair in values.items()):
        return None
    names, numbers = retraced.pinned | set(values), retraced.numbers | values
    if all(math.isclose(retraced.numbers[name], values[name], rel_tol=2e-5) for name in values):
        return replace(retraced, numbers=numbers, pinned=names)
    unknowns = Unknowns(retraced.loop, list(numbers), given, effort)
    rows = min(retraced.matched, rows_in_reach(retraced, len(numbers) + len(retraced.start) + 1))
    at, _, low, high = unknowns.solved(unknowns.of(numbers, retraced.start), rows, False, names)
    if low is None or high is None:
        return None
    numbers, ranges = unknowns.numbers(at) | values, unknowns.ranges(low, high)
    return replace(retraced, numbers=numbers, start=unknowns.start(at), ranges=ranges, pinned=names)


def replayed(retraced: Retraced, rows: int, effort: Effort) -> tuple[Matrix, int]:
    """The first rows that it prints, and how many of them match."""
    loop = retraced.loop
    printed = loop.printed(retraced.columns, retraced.start[None], rows, effort)
    is_near = np.abs(loop.printout.ruler.misses(printed)).reshape(rows, -1).max(axis=1) <= SLACK
    return printed[0], max(int(np.logical_and.accumulate(is_near).sum()), retraced.matched)


def _missing(found: Retraced, row: int, expected: Vector) -> Retraced:
    thetas, tolerance = found.loop.printout.thetas, found.loop.printout.tolerance
    misses = np.nan_to_num(np.abs(expected - thetas[row]) / tolerance[row], nan=np.inf)
    miss = Miss(row, thetas[row - 1], expected, thetas[row], misses >= min(SLACK, misses.max()))
    return replace(found, matched=row, fits=False, miss=miss)


def _may_chatter(loop: Loop, given: Given) -> bool:
    """Whether it may come to jump to and fro, in a way that depends on the last bit of θ."""
    follows_signs = "l1" in given.penalties and not loop.shrinks
    return loop.method.is_adaptive or loop.fault.is_jumpy or follows_signs


def _chattering(near: Retraced, rows: int, effort: Effort) -> Retraced | None:
    """It fits if it matches well at first, and then stays within the length of its jumps."""
    loop, numbers = near.loop, near.numbers
    expected, matched = replayed(near, rows, effort)
    thetas = loop.printout.thetas[:rows]
    jump = 3 * numbers["rate"] * (1 if loop.method.is_adaptive else abs(numbers.get("l1", 0)))
    if "beta" in numbers and not loop.method.is_adaptive:
        jump /= 1 - numbers["beta"]
    allowed = jump + SLACK * loop.printout.tolerance[:rows]
    # Jumping shows as a turn or, if many steps lie between two rows, as hardly any move.
    moves = np.diff(thetas[: matched + 2], axis=0)
    is_strided = loop.steps(rows)[-1] * loop.updates_in_a_step > 3 * rows
    has_begun = (moves[1:] * moves[:-1] < 0).any() or (is_strided and (abs(moves) < jump).any())
    if not (loop.fault.is_jumpy or (has_begun and (np.abs(expected - thetas) <= allowed).all())):
        return None
    if not matched or loop.printout.bits[:matched].sum() < _BITS_BEFORE_CHATTER:
        return None
    exact = {name: (v - 1e-5 * abs(v), v + 1e-5 * abs(v)) for name, v in numbers.items()}
    return replace(near, matched=matched, ranges=near.ranges or exact, fits=True, chatters=True)


def _onward(found: Retraced, effort: Effort) -> Retraced:
    """Past the rows that were fitted, each θ must follow from the one before. That is quick for
    a loop with no memory, since all the rows can be stepped at once."""
    loop, printout, first = found.loop, found.loop.printout, found.matched
    gaps = np.diff(loop.steps(printout.firm_rows)[first - 1 :])
    if not len(gaps) or loop.frame.is_converted:
        return found
    gap, numbers = gaps[:1], found.columns
    each = (loop.effort(numbers, gap, 1001) - loop.effort(numbers, gap, 1)) / 1000
    alike = int(np.logical_and.accumulate(gaps == gap).sum())
    if not (count := min(alike, int(_MOST_EFFORT_OF_A_RUN / each))):
        return found
    effort.spent += loop.effort(numbers, gap, count)
    before, after = slice(first - 1, first - 1 + count), slice(first, first + count)
    own = loop.run(numbers, loop.frame.own(printout.thetas[before]), gap)[0]
    expected, (low, high) = loop.frame.printed(own), found.ranges["rate"]
    allowed = printout.tolerance[after] + printout.tolerance[before].sum(axis=1, keepdims=True)
    allowed += (min(high / low, 2) - 0.999) * np.abs(printout.moves[after])
    is_near = (np.abs(expected - printout.thetas[after]) <= 2 * SLACK * allowed).all(axis=1)
    if is_near.all():
        return replace(found, matched=first + count)
    return _missing(found, first + int(is_near.argmin()), expected[is_near.argmin()])
