"""A dataset expanded into terms, and the coordinates in which an optimizer sees them."""

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from core import progress
from core.design.bound import Bound
from core.design.dataset import Dataset
from core.design.matrix import DesignMatrix
from core.design.rescaled import rescaled_lazily
from core.design.summary import Summary, summarize
from core.design.terms import Term, check_size, count_terms, list_terms, name_terms
from core.errors import InputError
from core.lazy import cached_property
from core.memory import BUDGET
from core.numerics.arrays import EPSILON, Indices, Mask, Matrix, Vector

# What is left of a column counts as nothing when rounding its parts could account for it.
_ROUNDING = 50 * EPSILON
# Squares of squares of the data must still be numbers.
_LARGEST = 1e60
_SQUARES = 12  # matrices of terms × terms that summarizing holds at once
_CLEARLY_APART = 1e9  # a condition number below which no term is redundant


class LostPower(NamedTuple):
    power: int
    feature: int


@dataclass(frozen=True, eq=False)
class Design:
    dataset: Dataset
    terms: list[Term]
    columns: DesignMatrix  # in the user's units
    summary: Summary
    intercept: bool
    degree: int
    # Each refers back to the design. Held strongly, its rows would wait for the cycle collector.
    _bases: WeakValueDictionary[tuple[bool, int], "Basis"] = field(
        default_factory=WeakValueDictionary, init=False, repr=False
    )

    @classmethod
    def of(cls, dataset: Dataset, degree: int = 1, intercept: bool = True) -> "Design":
        degree = 1 if all(dataset.is_indicator) else degree
        check_size(len(dataset), count_terms(dataset, degree))
        terms = list_terms(dataset, degree)
        columns = DesignMatrix.of(dataset, terms)
        with np.errstate(all="ignore"), BUDGET.room_for(_SQUARES * 8 * len(terms) ** 2):
            try:
                summary = summarize(columns, dataset.target)
                size = np.hypot(summary.mean, summary.deviation)
            except np.linalg.LinAlgError:
                lines = (*map(columns.line, range(len(terms))), dataset.target)
                size = np.array([np.abs(line).max() for line in lines])
        if (extreme := ~((size < _LARGEST) & ((size > 1 / _LARGEST) | (size == 0)))).any():
            names = [*name_terms(dataset, terms), dataset.target_label]
            raise InputError(
                f"The values of '{names[extreme.argmax()]}' lie outside 1e−60 to 1e60, too extreme "
                "to compute with. Change its units or lower the degree."
            )
        return cls(dataset, terms, columns, summary, intercept, degree)

    @cached_property
    def names(self) -> list[str]:
        """The names of all the coefficients: the intercept, if any, and every term."""
        names = name_terms(self.dataset, self.terms)
        return ["intercept", *names] if self.intercept else names

    @cached_property
    def is_quantity(self) -> Mask:
        """For each of `names`, whether it is a term of numbers alone, with no label in it."""
        is_indicator = self.dataset.is_indicator
        own = [not any(is_indicator[feature] for feature in term) for term in self.terms]
        return np.array([False, *own] if self.intercept else own)

    @property
    def deviations(self) -> Vector:
        """For each of `names`, the standard deviation of its term."""
        own = self.summary.deviation[:-1]
        return np.append(0.0, own) if self.intercept else own

    @cached_property
    def varies(self) -> Mask:
        return self.summary.deviation[:-1] > _ROUNDING * np.abs(self.summary.mean[:-1])

    @cached_property
    def informative(self) -> Indices:
        """Terms that are not constant. Without an intercept, a constant can stand in for it."""
        stands_in = (self.summary.mean[:-1] != 0) & (not self.intercept)
        return np.flatnonzero(np.logical_or(self.varies, stands_in))

    @cached_property
    def independent(self) -> Indices:
        """Informative terms that the terms before them do not add up to."""
        if self.summary.condition < _CLEARLY_APART and (self.intercept or self.varies.all()):
            return self.informative
        return self._independent_among(np.arange(len(self.terms)))

    def _independent_among(self, terms: Indices) -> Indices:
        basis = self.basis(standardize=True, drop_redundant=False)
        size = np.hypot(self.summary.mean, self.summary.deviation)[basis.kept] / basis.scale
        chosen, most = np.isin(basis.kept, terms), self.summary.rows - self.intercept
        columns = basis.root[:, self.intercept :][:, chosen]
        return basis.kept[chosen][_independent_columns(columns, size[chosen], most)]

    @cached_property
    def lost_power(self) -> LostPower | None:
        """The lowest power that is redundant only through rounding, as a year's high ones are."""
        if self.degree == 1:
            return None
        found = []
        for feature in self.independent[self.independent < self.dataset.width].tolist():
            powers = [place for place, term in enumerate(self.terms) if set(term) == {feature}]
            if np.isin(powers, self.independent).all():
                continue
            # But for rounding, a feature with n + 1 different values has n independent powers.
            values = np.sort(self.dataset.feature(feature))
            possible = powers[: (np.diff(values) > _ROUNDING * np.abs(values[1:])).sum()]
            if len(kept := self._independent_among(np.array(powers))) < len(possible):
                found.append(LostPower(len(self.terms[np.setdiff1d(possible, kept)[0]]), feature))
        return min(found, default=None)

    @cached_property
    def holds_a_constant(self) -> bool:
        """Whether there is an intercept, or some terms add up to one."""
        if self.intercept:
            return True
        root = self.basis(standardize=True, drop_redundant=True).root
        ones = np.eye(len(root), 1)[:, 0]  # a column of ones, in the equivalent rows
        scaled = root / np.linalg.norm(root, axis=0)
        recipe = np.linalg.lstsq(scaled, ones, rcond=None)[0]
        return bool(np.linalg.norm(scaled @ recipe - ones) < 1e-11)

    @property
    def as_read(self) -> "Basis":
        """Every term in the user's units, even those that are constant or redundant."""
        return self._basis(False, np.arange(len(self.terms)))

    def basis(self, standardize: bool, drop_redundant: bool) -> "Basis":
        kept = self.independent if drop_redundant else self.informative
        if len(kept) + self.intercept == 0:
            raise InputError("Every feature is zero and there is no intercept: nothing to fit.")
        return self._basis(standardize, kept)

    def _basis(self, standardize: bool, kept: Indices) -> "Basis":
        if known := self._bases.get(key := (standardize, len(kept))):
            return known
        center: Vector = np.zeros(len(kept))
        scale = np.ones(len(kept))
        if standardize:
            center = self.summary.mean[kept] * self.intercept
            scale = np.where(self.varies[kept], self.summary.deviation[kept], 1.0)
        return self._bases.setdefault(key, Basis(self, kept, center, scale, standardize))


def _independent_columns(columns: Matrix, size: Vector, most: int) -> list[int]:
    """Gram–Schmidt from the left, so that of two columns that coincide the later one goes."""
    most = min(most, *columns.shape)
    directions = np.zeros((most, len(columns)))
    recipes = np.zeros((most, columns.shape[1]))  # each direction as a sum of columns
    kept: list[int] = []
    for index, column in enumerate(columns.T):
        if len(kept) == most:
            break
        progress.update("Looking for redundant terms", index / columns.shape[1])
        known = directions[: len(kept)]
        shares = known @ column
        rest = column - shares @ known
        rest -= (known @ rest) @ known  # twice is enough
        recipe = -shares @ recipes[: len(kept)]
        recipe[index] = 1
        if (length := np.linalg.norm(rest)) > _ROUNDING * (np.abs(recipe) @ size):
            directions[len(kept)], recipes[len(kept)] = rest / length, recipe / length
            kept.append(index)
    return kept


@dataclass(frozen=True, eq=False)
class Basis:
    """Parameters: the intercept, if any, then a weight on (term − center) / scale for each kept."""

    design: Design
    kept: Indices
    center: Vector
    scale: Vector
    is_standardized: bool

    @property
    def size(self) -> int:
        return self.design.intercept + len(self.kept)

    @cached_property
    def places(self) -> Indices:
        """Where each parameter stands in `design.names`."""
        return np.append(0, self.kept + 1) if self.design.intercept else self.kept

    @property
    def names(self) -> list[str]:
        return [self.design.names[place] for place in self.places]

    @property
    def is_weight(self) -> Mask:
        """False for the intercept."""
        return np.arange(self.size) >= self.design.intercept

    @property
    def drops_redundant(self) -> bool:
        return len(self.kept) < len(self.design.informative)

    @property
    def standardized(self) -> "Basis":
        return self.design.basis(True, self.drops_redundant)

    @property
    def units(self) -> Vector:
        """What each parameter's term was divided by."""
        return np.append(1.0, self.scale) if self.design.intercept else self.scale

    def transform(self, columns: DesignMatrix) -> DesignMatrix:
        """Turns terms in the user's units into a line for each parameter."""
        return columns.rescaled(self.kept, self.center, self.scale, self.design.intercept)

    @cached_property
    def matrix(self) -> DesignMatrix:
        return self.transform(self.design.columns)

    @cached_property
    def lazy_matrix(self) -> DesignMatrix:
        """For a linear predictor, which mostly multiplies it and seldom reads its lines."""
        design = self.design
        return rescaled_lazily(design.columns, self.kept, self.center, self.scale, design.intercept)

    def equivalent_rows(self, summary: Summary) -> tuple[Matrix, Vector]:
        """A few rows A, b with |Aθ − b|² equal to the mean squared error of the summarized rows."""
        rows = np.zeros((1 + len(summary.root), self.size))
        rows[0] = self.transform(DesignMatrix(summary.mean[:-1, None])).numbers[:, 0]
        terms = summary.root[:, :-1]
        kept = terms if len(self.kept) == terms.shape[1] else terms[:, self.kept]
        np.divide(kept, self.scale, out=rows[1:, self.design.intercept :])
        return rows, np.append(summary.mean[-1], summary.root[:, -1])

    def squared_error(self, thetas: Matrix, rows: Summary) -> Vector:
        """The mean squared error on the summarized rows, for each θ."""
        root, target = self.equivalent_rows(rows)
        return np.asarray(((thetas @ root.T - target) ** 2).sum(axis=-1))

    @cached_property
    def _own_rows(self) -> tuple[Matrix, Vector]:
        return self.equivalent_rows(self.design.summary)

    @property
    def root(self) -> Matrix:
        return self._own_rows[0]

    @property
    def aim(self) -> Vector:
        return self._own_rows[1]

    @cached_property
    def gram(self) -> Matrix:
        return self.bound.gram

    @cached_property
    def bound(self) -> Bound:
        return Bound(self.root, np.zeros(self.size))

    def to_user(self, theta: Vector) -> Vector:
        """The same model in the user's units. Classes, if any, lie one after another."""
        blocks = theta.reshape(*theta.shape[:-1], -1, self.size).copy()
        blocks[..., self.design.intercept :] /= self.scale
        if self.design.intercept:
            blocks[..., 0] -= blocks[..., 1:] @ self.center
        return blocks.reshape(theta.shape)

    def from_user(self, coefficients: Vector) -> Vector:
        blocks = coefficients.reshape(*coefficients.shape[:-1], -1, self.size).copy()
        if self.design.intercept:
            blocks[..., 0] += blocks[..., 1:] @ self.center
        blocks[..., self.design.intercept :] *= self.scale
        return blocks.reshape(coefficients.shape)

    def convert(self, theta: Vector, other: "Basis") -> Vector:
        """The same model in `other`, which keeps the same terms."""
        return theta if other is self else other.from_user(self.to_user(theta))
