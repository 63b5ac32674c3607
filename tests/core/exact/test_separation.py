"""A term that leaves no optimum by itself is named, and settles what Newton's method could not."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from core.design.dataset import Source
from core.exact.separation import separating_terms
from core.fitting.notes import doubts_about
from core.settings import Settings
from tests.core.making import dataset_of, fit_of, fit_on

TOWN = Source("town", ("Aarau", "Bern", "Chur"))


def is_separable(features, target, intercept):
    """Whether some direction raises a row's own score against another's, and lowers none."""
    rows = np.column_stack([np.ones(len(target)) * intercept, features])
    classes = np.eye(target.max() + 1)
    margins = np.array(
        [
            np.kron(classes[own] - other, row)
            for row, own in zip(rows, target, strict=True)
            for other in classes
        ]
    )
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6


def by_town(towns, target, classes, **options):
    dataset = replace(dataset_of(towns, target, classes), sources=(TOWN,))
    return fit_on(dataset, Settings(**options))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_a_long_tailed_amount_that_one_class_never_has_leaves_no_optimum(seed, intercept):
    random = np.random.default_rng(seed)
    target = random.integers(3, size=200)
    refund = (random.random(200) < 0.2) * (target != 2) * np.exp(3 * random.normal(size=200))
    features = np.column_stack([random.normal(size=200), refund])
    fit = fit_of(features, target, model="softmax", intercept=intercept)
    assert fit.reference.status == "separable"
    (doubt,) = doubts_about(fit)
    assert doubt.startswith("Some classes are separable")
    assert doubt.endswith("'x2'.")


def test_tiny_amounts_beside_large_ones_do_not_pass_for_an_optimum():
    target = np.repeat([0, 1, 2], [7, 11, 2])
    amounts = np.zeros(20)
    amounts[7:11] = 0.0093, 0.0034, 1.909, 1.429
    assert fit_of(amounts, target, model="softmax").reference.status == "separable"


@pytest.mark.parametrize(("intercept", "shift"), [(True, 0), (False, 0), (False, -1), (False, 1)])
@pytest.mark.parametrize("seed", range(30))
def test_the_terms_named_are_those_that_a_linear_program_finds(seed, intercept, shift):
    random = np.random.default_rng(seed)
    target = np.arange(16) % (2 + seed % 3)
    features = random.poisson([0.2, 0.5, 2], (16, 3)) + np.outer(target % 2, [0, 0, seed % 5])
    features += shift
    fit = fit_of(features, target, model="softmax", intercept=intercept)
    expected = [f"x{j + 1}" for j in range(3) if is_separable(features[:, j], target, intercept)]
    assert separating_terms(fit.linear) == expected


@pytest.mark.parametrize("town", range(3))
def test_a_label_without_some_class_is_named_even_if_it_is_the_baseline(town):
    towns, target = np.random.default_rng(0).integers(3, size=(2, 120))
    target[(towns == town) & (target == 2)] = 0
    fit = by_town(towns, target, 3, model="softmax")
    assert fit.reference.status == "separable"
    assert separating_terms(fit.linear) == [f"town = {TOWN.categories[town]}"]


def test_a_baseline_that_no_row_has_is_not_named():
    towns, target = np.random.default_rng(0).integers(1, 3, size=(2, 120))
    assert separating_terms(by_town(towns, target - 1, 2, model="logistic").linear) == []


@pytest.mark.parametrize("intercept", [True, False])
def test_a_baseline_of_zero_counts_leaves_no_optimum_only_with_an_intercept(intercept):
    towns = np.arange(30) % 3
    fit = by_town(towns, 2 * towns, 0, model="poisson", intercept=intercept)
    assert fit.reference.exists != intercept
    assert separating_terms(fit.linear) == (["town = Aarau"] if intercept else [])


@pytest.mark.parametrize("seed", range(12))
def test_a_long_tailed_amount_found_only_beside_zero_counts_leaves_no_optimum(seed):
    random = np.random.default_rng(seed)
    counts, intercept = random.poisson(1, 100), seed % 3 > 0
    amounts = (random.random(100) < 0.4) * (counts == 0) * np.exp(3 * random.normal(size=100))
    features = np.column_stack([random.normal(size=100), (-1) ** seed * amounts + intercept])
    fit = fit_of(features, counts, model="poisson", intercept=intercept)
    assert fit.reference.status == "separable"
    assert separating_terms(fit.linear) == ["x2"]


@pytest.mark.parametrize(
    ("amounts", "intercept"), [([-1, 2, 0, 0], True), ([1, 2, 0, 3], True), ([2, 3, 1, 1], False)]
)
def test_an_amount_that_other_rows_pull_against_leaves_an_optimum(amounts, intercept):
    fit = fit_of(amounts, [0, 0, 3, 1], model="poisson", intercept=intercept)
    assert fit.reference.status == "converged"
    assert separating_terms(fit.linear) == []
