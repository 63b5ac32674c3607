"""The coordinates in which a loop may hold θ: how it scales the table, and how it orders θ."""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from core.design.design import Basis, Design
from core.lazy import cached_property
from core.losses.base import Loss
from core.numerics.arrays import Indices, Vector
from core.objective.linear import LinearProblem, linear_problem

RAW, STANDARDIZED = "raw", "standardized"


class _Scaling(NamedTuple):
    """(column − center) / scale, for each term and then the target."""

    name: str
    rarity: float
    center: Vector
    scale: Vector


@dataclass(frozen=True, eq=False)
class Frame:
    """A loop steps θ in its own units, and prints it in its own order."""

    problem: LinearProblem = field(repr=False)  # on the scaled features, with no penalty
    scaling: str
    rarity: float  # the search tries the least rare first
    order: Indices  # the parameter that each printed number is
    is_converted: bool = False  # θ is printed in the table's units
    target_center: float = 0.0
    target_scale: float = 1.0

    @property
    def scales_target(self) -> bool:
        return (self.target_center, self.target_scale) != (0, 1)

    @property
    def is_common(self) -> bool:
        return self.rarity < 1

    @property
    def is_centred(self) -> bool:
        basis = self.problem.basis
        return bool(np.allclose(basis.center, basis.design.summary.mean[:-1]))

    @property
    def has_intercept_last(self) -> bool:
        return bool(self.order[0]) and self.problem.design.intercept

    @cached_property
    def _shift(self) -> Vector:
        return self.target_center * (1 - self.problem.penalty.weights)

    def for_raw_target(self, own: Vector) -> Vector:
        return own * self.target_scale + self._shift if self.scales_target else own

    def in_table_units(self, own: Vector) -> Vector:
        return self.problem.to_user(self.for_raw_target(own))

    def printed(self, own: Vector) -> Vector:
        return (self.in_table_units(own) if self.is_converted else own)[..., self.order]

    def own(self, printed: Vector) -> Vector:
        theta = printed[..., np.argsort(self.order)]
        if not self.is_converted:
            return theta
        return (self.problem.from_user(theta) - self._shift) / self.target_scale


def _scalings(design: Design) -> list[_Scaling]:
    mean, deviation, rows = design.summary.mean, design.summary.deviation, design.summary.rows
    lines = (*map(design.columns.line, range(len(design.terms))), design.dataset.target)
    low, high = np.array([(line.min(), line.max()) for line in lines]).T
    zero, one = np.zeros(len(mean)), np.ones(len(mean))
    # numpy divides by m for a deviation, and pandas by m − 1.
    of_sample = deviation * (rows / (rows - 1)) ** 0.5
    span, largest = high - low, np.maximum(high, -low)
    tens, thousands = 10 ** np.floor(np.log10(largest)), np.where(largest > 2000, 1000.0, 1)
    if not design.intercept:
        mean = low = zero
    return [
        _Scaling(RAW, 0, zero, one),
        _Scaling(STANDARDIZED, 0.1, mean, deviation),
        _Scaling(STANDARDIZED, 1, mean, of_sample),
        _Scaling("scaled from 0 to 1", 2, low, span),
        _Scaling("centred and divided by their range", 3, mean, span),
        _Scaling("divided by their largest value", 3, zero, largest),
        _Scaling("centred", 3, mean, one),
        _Scaling("divided by their deviation", 5, zero, deviation),
        _Scaling("divided by their length", 5, zero, np.hypot(mean, deviation) * rows**0.5),
        _Scaling("counted from their least value", 5, low, one),
        _Scaling("each divided by a power of ten", 4, zero, tens),
        _Scaling("in thousands where they are large", 4, zero, thousands),
        *(_Scaling(f"divided by {unit:,}", 5, zero, unit * one) for unit in (10, 100, 1000)),
    ]


def _orders(design: Design, outputs: int) -> list[Indices]:
    """With many classes, θ is a matrix that may lie either way, with its intercepts apart."""
    places = np.arange(outputs * len(design.names)).reshape(outputs, -1)
    orders = [places.ravel(), places.T.ravel()]
    if design.intercept:
        intercepts, weights = places[:, 0], places[:, 1:]
        orders += [np.roll(places, -1, axis=1).ravel(), np.append(intercepts, weights)]
        orders += [np.append(weights, intercepts), np.append(weights.T, intercepts)]
    return [np.array(order) for order in dict.fromkeys(map(tuple, orders))]


def frames_of(design: Design, loss: Loss) -> list[Frame]:
    """The first is the table as it is, with the intercept first."""
    frames, orders = [], _orders(design, loss.outputs)
    seen: list[Vector] = []
    for name, rarity, center, scale in _scalings(design):
        scale = np.where(np.append(design.varies, True) & (scale > 0), scale, 1.0)
        # A table that is already standardized is no different for being standardized again.
        form = np.append(center / scale, np.log(scale)).reshape(2, -1)[:, :-1]
        if any(np.abs(form - other).max() < 1e-9 for other in seen):
            continue
        seen.append(form)
        basis = Basis(design, design.as_read.kept, center[:-1], scale[:-1], False)
        problem = linear_problem(design.as_read if name == RAW else basis, loss)
        targets = {(0.0, 1.0): 0}
        if loss.is_quadratic:
            targets.setdefault((float(center[-1]), float(scale[-1])), 2)
            targets.setdefault((float(center[-1]), 1.0), 4)
            if abs(design.summary.mean[-1]) > 2000:
                targets.setdefault((0.0, 1000.0), 3)
        elif loss.task == "two classes":
            targets[0.0, -1.0] = 3  # the other class is 1, which turns the sign of θ
        conversions = (False,) if name == RAW else (False, True)
        for order, is_converted, target in product(orders, conversions, targets):
            own_rarity = rarity + 3 * is_converted + targets[target]
            frames.append(Frame(problem, name, own_rarity, order, is_converted, *target))
    return frames
