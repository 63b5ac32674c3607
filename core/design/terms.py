"""Polynomials and interactions. A term lists the features it multiplies: (0, 0, 1) is x₁²x₂."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from core.design.dataset import Dataset
from core.errors import InputError
from core.numerics.arrays import Matrix, Vector, new_matrix
from core.numerics.error_free import two_product, two_sum

Term = tuple[int, ...]

MAX_TERMS = 1500
MAX_CELLS = 100_000_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _crossings(dataset: Dataset, degree: int) -> list[tuple[list[int], list[int]]]:
    """The features on each side of an interaction, unless the polynomial has it already."""
    if not dataset.interactions:
        return []
    sides: list[list[int]] = [[] for _ in dataset.sources]
    for index, factor in enumerate(dataset.factors):
        sides[factor.source].append(index)
    return [
        (sides[a], sides[b])
        for a, b in dataset.interactions
        if degree == 1 or dataset.sources[a].categories or dataset.sources[b].categories
    ]


def count_terms(dataset: Dataset, degree: int) -> int:
    indicators = sum(dataset.is_indicator)
    products = sum(len(left) * len(right) for left, right in _crossings(dataset, degree))
    return comb(dataset.width - indicators + degree, degree) - 1 + indicators + products


def check_size(rows: int, terms: int) -> None:
    way_out = "Choose fewer features, categories or interactions, or a lower degree."
    if terms > MAX_TERMS:
        raise InputError(f"This model has {terms:,} terms; the limit is {MAX_TERMS:,}. {way_out}")
    if rows * terms > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows × {terms:,} terms is past the limit of {MAX_CELLS:,} cells. {way_out}"
        )


def list_terms(dataset: Dataset, degree: int) -> list[Term]:
    """Every feature; the powers of the numeric ones; the interactions, in R's order."""
    numeric = [index for index, indicator in enumerate(dataset.is_indicator) if not indicator]
    terms: list[Term] = [(index,) for index in range(dataset.width)]
    for power in range(2, degree + 1):
        terms += combinations_with_replacement(numeric, power)
    for left, right in _crossings(dataset, degree):
        terms += [(a, b) for b in right for a in left]
    return terms


def name_terms(dataset: Dataset, terms: Sequence[Term]) -> list[str]:
    names = dataset.feature_names
    pairs = zip(names, dataset.is_indicator, strict=True)
    in_products = [f"({name})" if is_indicator else name for name, is_indicator in pairs]

    def product(term: Term) -> str:
        return "·".join(
            in_products[feature] + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "")
            for feature, power in Counter(term).items()
        )

    return [product(term) if len(term) > 1 else names[term[0]] for term in terms]


def multiply_out(feature: Callable[[int], Vector], terms: Sequence[Term], rows: int) -> Matrix:
    """(terms, rows). A power follows the one below it, and is made from that."""
    lines = new_matrix(len(terms), rows)
    made: dict[Term, Vector | float] = {(): 1.0}
    with np.errstate(over="ignore", invalid="ignore"):
        for term, line in zip(terms, lines, strict=True):
            lower = made[term[:-1]] if term[:-1] in made else feature(term[0])
            made[term] = np.multiply(lower, feature(term[-1]), out=line)
    return lines


def expand(features: Matrix, terms: Sequence[Term]) -> Matrix:
    if len(terms) == features.shape[1]:
        return features
    return multiply_out(lambda index: features[:, index], terms, len(features)).T


def expand_exactly(features: Matrix, terms: Sequence[Term]) -> tuple[Matrix, Matrix]:
    """The columns, and what rounding each power to float64 took away."""
    columns = np.empty((len(features), len(terms)), order="F")
    lost = np.zeros_like(columns)
    columns[:, : features.shape[1]] = features
    place = {term: index for index, term in enumerate(terms)}
    for term, index in place.items():
        if len(term) > 1:
            lower, factor = place[term[:-1]], features[:, term[-1]]
            product, error = two_product(columns[:, lower], factor)
            columns[:, index], lost[:, index] = two_sum(product, error + lost[:, lower] * factor)
    return columns, lost
