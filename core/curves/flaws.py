"""Why a curve's rows may not settle its parameters, however well it fits them."""

from typing import Literal, NamedTuple

import numpy as np

from core.curves.guesses import Guesser
from core.curves.projection import Projection
from core.curves.stacks import SINGULAR
from core.formulas.curve import CurveFormula
from core.numerics.arrays import Mask, Matrix, Vector, lengths_of, triangle_of
from core.wording import figure, joined, quoted

_TAKES_PART = 1e-4  # a parameter's share in a direction along which nothing changes
_LOOSE = 1e-5  # the share of the cost that doubling a parameter adds, if it may be running off
_OUTWARD, _INWARD = 4.0, (1e-3, 1e-12)
_ALMOST_AS_GOOD = 1e-3
_EXTREME, _AT_THE_LIMIT = 50, 250  # powers of ten

Kind = Literal["confounded", "idle", "runaway"]
_HEADLINES = {
    "confounded": ("is not settled", "cannot be told apart"),
    "idle": ("has no effect", "have no effect"),
    "runaway": ("runs off to infinity", "run off to infinity"),
}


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
    kind: Kind
    parameters: list[int]
    names: list[str]

    @property
    def headline(self) -> str:
        one, several = _HEADLINES[self.kind]
        if len(self.names) == 1:
            return f"Parameter {self.names[0]} {one}"
        return f"Parameters {joined(self.names)} {several}"

    @property
    def reason(self) -> str:
        its = "its value means" if len(self.names) == 1 else "their values mean"
        match self.kind:
            case "idle":
                return "a small change leaves the curve as it is at every row"
            case "confounded":
                finding = "a change in one can be made up for by the rest"
            case "runaway":
                finding = "larger values always fit at least as well, so none is best"
        known = ". If one is a known constant, type its value" if self.kind == "confounded" else ""
        return f"{finding}. The curve can be used, but {its} nothing{known}"


def _flaw(rows: Projection, kind: Kind, which: Mask) -> Flaw:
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
    (outward, *_), (larger, *smaller) = rows.improved(guesses, 25, 1e-10, is_held=is_suspect)
    clearly_worse = 1.01 * cost + 1e-8 * float(rows.target.var()) + 1e6 * rows.slack(0.0)
    if larger <= cost + rows.slack(cost, 1e-7) and max(smaller) > clearly_worse:
        return np.asarray(np.abs(outward) > 1.5 * np.abs(values))
    return None


@np.errstate(all="ignore")
def flaw_at(rows: Projection, values: Vector, spread: Spread) -> Flaw | None:
    effects = lengths_of(rows.formula.heights_and_slopes(values, rows.columns)[1])
    if not np.isfinite(effects).all():  # nothing can be measured
        return None
    cost = float(rows.as_given(values[None]).costs[0])
    rises = (values / lengths_of(spread.root.T)) ** 2 / 2 if len(spread.root) else 0 * values
    is_suspect = spread.is_free | (rises <= _LOOSE * cost + 1e6 * rows.slack(0.0))
    if spread.is_free.any():
        is_suspect &= ~_always_free(rows)
    for suspect in np.flatnonzero(is_suspect)[:4].tolist():
        if (growing := _running_off(rows, values, cost, suspect)) is not None:
            return _flaw(rows, "runaway", growing)
    if (is_idle := effects <= 1e-300).any():
        return _flaw(rows, "idle", is_idle)
    return _flaw(rows, "confounded", spread.is_free) if spread.is_free.any() else None


class Cure(NamedTuple):
    """A number in place of one parameter."""

    parameter: int
    number: float
    values: Vector  # of all the parameters, fitted again

    def label(self, formula: CurveFormula) -> str:
        return f"Fix {formula.parameters[self.parameter]} at {figure(self.number, 12)}"

    def text(self, formula: CurveFormula) -> str:
        return formula.with_number(self.parameter, self.number)


@np.errstate(all="ignore")
def cure_for(whole: Projection, values: Vector, flaw: Flaw) -> Cure | None:
    """The plainest number with which the other parameters were seen to fit almost as well."""
    if len(values) == 1:
        return None
    rows = whole.sample(4000)
    (values,), (least,) = rows.improved(values[None], 25)
    share = _ALMOST_AS_GOOD if flaw.kind == "runaway" else 1e-7
    allowed = least + rows.slack(least, share) + 1e-10 * float(rows.target.var())
    # Those that enter linearly come last, since they can best make up for another.
    for parameter in sorted(flaw.parameters, key=lambda j: (rows.formula.is_linear[j], -j)):
        own, is_held = float(f"{values[parameter]:.1g}"), np.arange(len(values)) == parameter
        numbers = [0.0, 1.0, float(f"{rows.columns[0].min():.4g}"), own]
        if flaw.kind == "runaway":
            powers = np.floor(np.log10(abs(own))) + np.arange(-20, 1)
            numbers = [float(f"{np.sign(own)}e{power:.0f}") for power in powers]
        guesses = np.where(is_held, np.array(numbers)[:, None], values)
        fits = rows.improved(guesses, 40, is_held=is_held)
        works = np.flatnonzero(fits.costs <= allowed).tolist()
        # With years, exp(−k·(x − 0)) would work, but only by way of a huge factor.
        if works:
            place = min(works, key=lambda place: decades(fits.values[place]).max() > 15)
            return Cure(parameter, numbers[place], fits.values[place])
    return None


def decades(values: Vector) -> Vector:
    """How many powers of ten each lies from 1. Zero counts as plain."""
    return np.abs(np.log10(np.abs(np.where(values == 0, 1, values))))


class Extreme(NamedTuple):
    """A parameter that is huge or tiny only because a column is far from zero, as years are."""

    finding: str
    formula: str  # with that column counted from its first value
    is_at_the_limit: bool  # of arithmetic, so that the best fit may lie beyond it

    @classmethod
    def of(cls, rows: Projection, values: Vector) -> "Extreme | None":
        formula, sizes = rows.formula, decades(values)
        ends = zip(formula.inputs, rows.columns.min(axis=1), rows.columns.max(axis=1), strict=True)
        origins = {name: float(low) for name, low, high in ends if abs(low) > 3 * (high - low)}
        if sizes.max() < _EXTREME or not origins:
            return None
        name, value = formula.parameters[sizes.argmax()], figure(values[sizes.argmax()])
        finding = f"Parameter {name} is extreme: {value}, as {quoted(origins)} is far from zero"
        return cls(finding, formula.with_origins(origins), bool(sizes.max() > _AT_THE_LIMIT))
