"""The design matrix. It multiplies like an array (terms, rows), however its lines are held."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from core.design.codes import Codes, joint_levels
from core.design.dataset import Dataset
from core.design.terms import Term, expand, multiply_out
from core.numerics.arrays import Indices, Matrix, Vector, gram_of, new_matrix, row_blocks

_WORTH_CODING = 40_000  # cells of indicators for each coded column; fewer are quicker written out
_OVERHEAD = 2  # of having codes at all, counted in columns


def _times(left: Vector, right: Matrix) -> Vector:
    """left @ right. Given a stack of matrices, numpy would multiply them one by one."""
    if left.ndim <= 2:  # `dot` is quicker to start, but would copy a slice of the rows
        return left.dot(right) if right.flags.forc else left @ right
    return (left.reshape(-1, left.shape[-1]) @ right).reshape(*left.shape[:-1], -1)


@dataclass(frozen=True, eq=False)
class _Indicators:
    """Line `places[j]` of the matrix is gain[j] × (line `levels[j]` of the codes) + shift[j]."""

    codes: Codes
    places: Indices
    levels: Indices
    gain: Vector
    shift: Vector
    others: Indices  # the places of the lines that are written out

    def by_level(self, theta: Vector) -> Vector:
        """The weights on the codes' lines that give the same scores."""
        own = theta[..., self.places]
        weights = np.zeros((*theta.shape[:-1], self.codes.levels))
        weights[..., self.levels] = own * self.gain
        # Every row has one level of the first column, so that can carry the shifts.
        weights[..., : self.codes.shapes[0][0]] += (own @ self.shift)[..., None]
        return weights


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    numbers: Matrix  # (lines, rows)
    coded: _Indicators | None = None

    __array_ufunc__ = None  # so that `array @ self` comes here

    @classmethod
    def of(cls, dataset: Dataset, terms: Sequence[Term]) -> "DesignMatrix":
        """The terms of these rows, in the user's units."""
        if not any(dataset.is_indicator):
            return cls(expand(dataset.features, terms).T)
        # A product of indicators is itself one, for a level of the columns taken together.
        indicators = {
            place: tuple(zip(*(dataset.factors[feature] for feature in term), strict=True))
            for place, term in enumerate(terms)
            if all(dataset.factors[feature].level for feature in term)
        }
        shapes = {
            sources: tuple(len(dataset.sources[source].categories) for source in sources)
            for sources, _ in indicators.values()
        }
        if len(dataset) * len(indicators) <= _WORTH_CODING * (len(shapes) + _OVERHEAD):
            return cls(expand(dataset.features, terms).T)
        codes, firsts = Codes.of(
            [joint_levels(dataset.cells.T, sources, shape) for sources, shape in shapes.items()],
            [prod(shape) for shape in shapes.values()],
        )
        first = dict(zip(shapes, firsts, strict=True))
        levels = [first[s] + np.ravel_multi_index(at, shapes[s]) for s, at in indicators.values()]
        places = np.array(list(indicators))
        gain, shift = np.ones(len(places)), np.zeros(len(places))
        others = np.delete(np.arange(len(terms)), places)
        written_out = [term for place, term in enumerate(terms) if place not in indicators]
        numbers = multiply_out(dataset.feature, written_out, len(dataset))
        return cls(numbers, _Indicators(codes, places, np.array(levels), gain, shift, others))

    @property
    def size(self) -> int:
        return len(self.numbers) + (len(self.coded.places) if self.coded else 0)

    @property
    def rows(self) -> int:
        return int(self.numbers.shape[1])

    @property
    def width(self) -> int:
        """How many numbers are held for each row."""
        return len(self.numbers) + (len(self.coded.codes.joint) if self.coded else 0)

    def take(self, rows: Indices | slice) -> "DesignMatrix":
        if isinstance(rows, slice) or not self.numbers.flags.forc:
            numbers = self.numbers[:, rows]
        elif self.numbers.flags.c_contiguous:
            numbers = self.numbers.take(rows, axis=1)
        else:
            numbers = self.numbers.T.take(rows, axis=0).T
        coded = self.coded and replace(self.coded, codes=self.coded.codes.take(rows))
        return DesignMatrix(numbers, coded)

    def blocks(self, width: int, at_least: int = 64) -> Iterator[slice]:
        """Slices of the rows, for work that holds `width` numbers for each."""
        if self.coded:  # longer ones, since each pays for its own tables of levels
            return row_blocks(self.rows, width // 3, min(self.coded.codes.levels**2 // 64, 30_000))
        return row_blocks(self.rows, width, at_least)

    def rescaled(
        self,
        kept: Indices,
        center: Vector,
        scale: Vector | None,
        intercept: bool,
        last: Vector | None = None,
    ) -> "DesignMatrix":
        """A line of ones, if wanted; (line − center) / scale for each line kept; and `last`."""
        has_last = last is not None
        gain = np.ones(len(kept)) if scale is None else 1 / scale
        coded, own, lines = None, np.arange(len(kept)), kept
        if old := self.coded:
            position = np.empty(self.size, dtype=int)
            position[old.others] = np.arange(len(old.others))
            position[old.places] = ~np.arange(len(old.places))
            own, new = np.flatnonzero(position[kept] >= 0), np.flatnonzero(position[kept] < 0)
            lines, was = position[kept[own]], ~position[kept[new]]
            gains, shifts = old.gain[was] * gain[new], (old.shift[was] - center[new]) * gain[new]
            others = np.delete(np.arange(intercept + len(kept) + has_last), new + intercept)
            coded = _Indicators(old.codes, new + intercept, old.levels[was], gains, shifts, others)
        numbers = new_matrix(intercept + len(own) + has_last, self.rows)
        numbers[:intercept] = 1
        if has_last:
            numbers[-1] = last
        middle = numbers[intercept : intercept + len(own)]
        source = self.numbers if len(lines) == len(self.numbers) else self.numbers[lines]
        np.subtract(source, center[own, None], out=middle)
        if scale is not None:
            middle *= gain[own, None]
        return DesignMatrix(numbers, coded)

    def line(self, place: int) -> Vector:
        return self.rescaled(np.array([place]), np.zeros(1), None, False).written_out()[0, :]

    def written_out(self) -> Matrix:
        if not (coded := self.coded):
            return self.numbers
        matrix = np.empty((self.size, self.rows))
        matrix[coded.others] = self.numbers
        indicators = coded.codes.lines(coded.levels)
        matrix[coded.places] = indicators * coded.gain[:, None] + coded.shift[:, None]
        return matrix

    def __rmatmul__(self, theta: Vector) -> Vector:
        if not (coded := self.coded):
            return _times(theta, self.numbers)
        scores = theta[..., coded.others] @ self.numbers
        coded.codes.add_scores(coded.by_level(theta), scores)
        return scores

    def lengths(self, root: Matrix) -> Vector:
        """The length of each row's column of root @ self."""
        squares: Vector = np.zeros(self.rows)
        if coded := self.coded:
            # Only the directions that the numbers reach need to be multiplied out.
            reached = np.linalg.qr(root[:, coded.others])[0]
            beyond, root = root - reached @ (reached.T @ root), reached.T @ root
            squares = coded.codes.squared_lengths(coded.by_level(beyond)).clip(0)
        for block in row_blocks(self.rows if len(root) else 0, len(root), at_least=2048):
            moves = root @ self.take(block)
            squares[block] += np.einsum("ij,ij->j", moves, moves)
        return np.sqrt(squares)

    def sums(self, values: Vector) -> Vector:
        """values @ selfᵀ: each line's sum over the rows, weighted by the values."""
        if not (coded := self.coded):
            return _times(values, self.numbers.T)
        lines = values.reshape(-1, self.rows)
        sums, by_level = np.empty((len(lines), self.size)), coded.codes.sums(lines)
        totals = by_level[:, : coded.codes.shapes[0][0]].sum(axis=1, keepdims=True)
        sums[:, coded.others] = lines @ self.numbers.T
        sums[:, coded.places] = by_level[:, coded.levels] * coded.gain + totals * coded.shift
        return sums.reshape(*values.shape[:-1], -1)

    def gram(self, weights: Vector | None = None) -> Matrix:
        """self diag(weights) selfᵀ, for weights of one sign."""
        numbers = self.numbers
        if weights is None:
            weighted, product = numbers, gram_of(numbers)
        else:  # as a symmetric product, which is half the work
            rooted = numbers * np.sqrt(np.abs(weights))
            product = np.sign(weights.sum()) * gram_of(rooted)
            weighted = numbers * weights if self.coded else rooted
        if not (coded := self.coded):
            return product
        gram = np.empty((self.size, self.size))
        if len(numbers):
            gram[coded.others] = self.sums(weighted)
            gram[:, coded.others] = gram[coded.others].T
        by_level, first = coded.codes.gram(weights), coded.codes.shapes[0][0]
        own = by_level[coded.levels][:, coded.levels] * np.outer(coded.gain, coded.gain)
        sums = np.diag(by_level)[coded.levels] * coded.gain
        mixed = np.outer(sums + np.diag(by_level)[:first].sum() / 2 * coded.shift, coded.shift)
        gram[np.ix_(coded.places, coded.places)] = own + mixed + mixed.T
        return gram

    def grams(self, weights: Matrix) -> Matrix:
        """`gram` for each line of weights."""
        if self.coded or len(weights) < 2 * self.size:
            return np.array([self.gram(line) for line in weights])
        # For many, it pays to multiply the lines in pairs once.
        grams = np.empty((len(weights), self.size, self.size))
        pairs = np.triu_indices(self.size)
        for some in row_blocks(len(pairs[0]), self.rows // 4):
            j, k = (side[some] for side in pairs)
            grams[:, j, k] = grams[:, k, j] = weights @ (self.numbers[j] * self.numbers[k]).T
        return grams
