"""Polynomial terms. A term lists the features it multiplies: (0, 0, 1) is x₁²x₂."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Matrix, new_matrix
from core.numerics.error_free import two_product, two_sum

Term = tuple[int, ...]

MAX_TERMS = 1500
MAX_CELLS = 100_000_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def count_terms(numbers: int, indicators: int, degree: int) -> int:
    return comb(numbers + degree, degree) - 1 + indicators


def check_size(rows: int, terms: int) -> None:
    way_out = "Choose fewer features, fewer categories or a lower degree."
    if terms > MAX_TERMS:
        raise InputError(f"This model has {terms:,} terms; the limit is {MAX_TERMS:,}. {way_out}")
    if rows * terms > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows × {terms:,} terms is past the limit of {MAX_CELLS:,} cells. {way_out}"
        )


def list_terms(is_indicator: Sequence[bool], degree: int) -> list[Term]:
    """Every feature, then the products of the numeric ones: an indicator squared is itself."""
    numeric = [index for index, indicator in enumerate(is_indicator) if not indicator]
    terms: list[Term] = [(index,) for index in range(len(is_indicator))]
    for power in range(2, degree + 1):
        terms += combinations_with_replacement(numeric, power)
    return terms


def name_term(term: Term, feature_names: Sequence[str]) -> str:
    return "·".join(
        feature_names[feature] + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "")
        for feature, power in Counter(term).items()
    )


def expand(features: Matrix, terms: Sequence[Term]) -> Matrix:
    if len(terms) == features.shape[1]:
        return features
    columns = new_matrix(len(terms), len(features)).T
    place = {term: index for index, term in enumerate(terms)}
    with np.errstate(over="ignore", invalid="ignore"):
        for term, index in place.items():
            lower = columns[:, place[term[:-1]]] if len(term) > 1 else 1.0
            columns[:, index] = lower * features[:, term[-1]]
    return columns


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
