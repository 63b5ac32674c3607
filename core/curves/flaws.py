"""Why a curve's rows may not settle its parameters, however well it fits them."""

from typing import Literal, NamedTuple

import numpy as np

from core.curves.guesses import Guesser
from core.curves.projection import SINGULAR, Projection
from core.numerics.arrays import Mask, Matrix, Vector, lengths_of, triangle_of
from core.wording import figure, joined

_TAKES_PART = 1e-4  # a parameter's share in a direction along which nothing changes
_LOOSE = 1e-5  # the share of the cost that doubling a parameter adds, if it may be running off
_OUTWARD, _INWARD = 4.0, (1e-3, 1e-12)
_ALMOST_AS_GOOD = 1e-3


class Spread(NamedTuple):
    """How the parameters may move together while the curve hardly does."""

    root: Matrix  # rootᵀ root is the inverse of the rows' mean JᵀJ, where it has one
    is_free: Mask  # parameters that take part in a move which changes nothing at all

    @classmethod
    @np.errstate(all="ignore")
    def at(cls, rows: Projection, values: Vector) -> "Spread":
        slopes = rows.formula.heights_and_slopes(values, rows.columns)[1] * np.sqrt(rows.shares)
        lengths = lengths_of(slopes)
        is_usable = np.isfinite(lengths) & (lengths > 1e-300)
        lengths[~is_usable], slopes[~is_usable] = 1, 0
        _, sizes, directions = np.linalg.svd(triangle_of((slopes / lengths[:, None]).T))
        rank = int((sizes > SINGULAR).sum())
        is_free = np.linalg.norm(directions[rank:], axis=0) > _TAKES_PART
        return cls(directions[:rank] / sizes[:rank, None] / lengths, is_free)


class Flaw(NamedTuple):
    kind: Literal["confounded", "idle", "runaway"]
    parameters: list[int]
    names: list[str]

    @property
    def headline(self) -> str:
        names, is_one = joined(self.names), len(self.names) == 1
        match self.kind:
            case "confounded":
                return f"Parameters {names} cannot be told apart"
            case "idle":
                return f"Parameter {names} has no effect" if is_one else f"{names} have no effect"
        return (
            f"Parameter {names} runs off to infinity"
            if is_one
            else f"Parameters {names} run off to infinity"
        )

    @property
    def reason(self) -> str:
        its = "its value means" if len(self.names) == 1 else "their values mean"
        match self.kind:
            case "confounded":
                finding = "a change in one can be made up for by the rest, and draws the same curve"
            case "idle":
                finding = "other values draw the same curve through these rows"
            case "runaway":
                finding = "larger values always fit at least as well, so none is best"
        return f"{finding}. The curve can be used, but {its} nothing"


def _flaw(rows: Projection, kind: Literal["confounded", "idle", "runaway"], which: Mask) -> Flaw:
    places = np.flatnonzero(which).tolist()
    return Flaw(kind, places, [rows.formula.parameters[place] for place in places])


def _always_free(whole: Projection) -> Mask:
    """As in a·b·x, which no values and no rows could settle."""
    rows = whole.sample(250)
    guesses = rows.solved(Guesser(whole, rows, np.random.default_rng(0))(60)).best(60).values
    return np.asarray(np.all([Spread.at(rows, guess).is_free for guess in guesses], axis=0))


@np.errstate(all="ignore")
def _running_off(rows: Projection, values: Vector, cost: float, suspect: int) -> Mask | None:
    """The parameters that grow with the suspect, if it fits as well larger and worse smaller."""
    is_suspect = np.arange(len(values)) == suspect
    guesses = np.where(is_suspect, np.outer([_OUTWARD, *_INWARD], values), values)
    (outward, *_), costs = rows.improved(guesses, 25, 1e-10, is_held=is_suspect)
    is_as_good = costs <= cost + rows.slack(cost, 1e-7)
    return np.abs(outward) > 1.5 * np.abs(values) if is_as_good[0] > is_as_good.all() else None


@np.errstate(all="ignore")
def flaw_at(rows: Projection, values: Vector) -> Flaw | None:
    spread, cost = Spread.at(rows, values), float(rows.as_given(values[None]).costs[0])
    rises = (values / lengths_of(spread.root.T)) ** 2 / 2 if len(spread.root) else 0 * values
    is_suspect = spread.is_free | (rises <= _LOOSE * cost + 1e6 * rows.slack(0.0))
    if spread.is_free.any():
        is_suspect &= ~_always_free(rows)
    for suspect in np.flatnonzero(is_suspect)[:4].tolist():
        if (growing := _running_off(rows, values, cost, suspect)) is not None:
            return _flaw(rows, "runaway", growing)
    is_idle = lengths_of(rows.formula.heights_and_slopes(values, rows.columns)[1]) <= 1e-300
    if is_idle.any():
        return _flaw(rows, "idle", is_idle)
    return _flaw(rows, "confounded", spread.is_free) if spread.is_free.any() else None


class Cure(NamedTuple):
    """A number in place of one parameter."""

    parameter: int
    value: float

    def label(self, rows: Projection) -> str:
        return f"Fix {rows.formula.parameters[self.parameter]} at {figure(self.value, 12)}"


@np.errstate(all="ignore")
def cure_for(whole: Projection, values: Vector, flaw: Flaw) -> Cure | None:
    """The plainest number with which the other parameters were seen to fit almost as well."""
    if len(values) == 1:
        return None
    rows = whole.sample(4000)
    least = float(rows.improved(values[None], 25).costs[0])
    allowed = least + rows.slack(least, _ALMOST_AS_GOOD) + 1e-10 * float(rows.target.var())
    # Those that enter linearly come last, since the others can then always make up for them.
    for parameter in sorted(flaw.parameters, key=lambda j: (rows.formula.is_linear[j], -j)):
        own, is_held = float(f"{values[parameter]:.1g}"), np.arange(len(values)) == parameter
        numbers = [1.0, 0.0, own]
        if flaw.kind == "runaway":
            powers = np.floor(np.log10(abs(own))) + np.arange(-20, 1)
            numbers = [float(f"{np.sign(own)}e{power:.0f}") for power in powers]
        guesses = np.where(is_held, np.array(numbers)[:, None], values)
        works = rows.improved(guesses, 40, is_held=is_held).costs <= allowed
        if works.any():
            return Cure(parameter, numbers[int(works.argmax())])
    return None
