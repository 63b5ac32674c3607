"""Long tables with categories, which are never written out as indicators."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from core.design import matrix
from core.design.dataset import Dataset, Source
from core.design.design import Design
from core.design.terms import expand
from core.fitting.descent import Descent
from core.fitting.notes import notes_on
from core.fitting.report import report
from core.settings import Settings
from tests.core.making import dataset_of, fit_on, with_categories


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("levels", [(30, 5, 2, 9), (200,), (3,) * 20])
def test_codes_multiply_like_the_indicators_they_stand_for(levels, intercept):
    dataset = with_categories("linear", rows=25_000, levels=levels)
    random = np.random.default_rng(0)
    design = Design.of(dataset, degree=2, intercept=intercept)
    assert design.columns.width < 12
    kept = np.delete(np.arange(len(design.terms)), [3, len(design.terms) - 2])
    center, scale = random.normal(size=len(kept)), random.uniform(1, 2, len(kept))
    rows = random.permutation(len(dataset))[:500]
    coded = design.columns.take(rows).rescaled(kept, center, scale, intercept)
    plain = ((expand(dataset.features, design.terms)[rows][:, kept] - center) / scale).T
    plain = np.vstack([np.ones((int(intercept), 500)), plain])
    thetas, values = random.normal(size=(2, 3, len(plain))), random.normal(size=(2, 3, 500))
    weights = -random.random(500)
    for ours, expected in [
        (coded.written_out(), plain),
        (coded.line(5), plain[5]),
        (thetas @ coded, thetas @ plain),
        (thetas[0, 0] @ coded, thetas[0, 0] @ plain),
        (coded.sums(values), values @ plain.T),
        (coded.gram(), plain @ plain.T),
        (coded.gram(weights), plain * weights @ plain.T),
    ]:
        np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-8)


def test_a_short_survey_of_many_questions_is_written_out():
    dataset = with_categories("linear", rows=2000, levels=(2,) * 150)
    assert Design.of(dataset, degree=1, intercept=True).columns.coded is None


def test_a_large_interaction_among_such_questions_is_kept_as_codes():
    dataset = with_categories("linear", rows=9000, levels=(20, 20) + (2,) * 20)
    assert Design.of(replace(dataset, interactions=((0, 2),)), 1, True).columns.coded


@pytest.mark.parametrize(("model", "peer"), [("linear", sm.OLS), ("logistic", sm.Logit)])
def test_coefficients_and_their_errors_match_statsmodels(model, peer):
    fit = fit_on(with_categories(model), Settings(model=model, holdout=0.1))
    assert fit.design.columns.coded
    theirs = peer(fit.dataset.target, sm.add_constant(fit.dataset.features)).fit(disp=False)
    assert fit.reference.coefficients == pytest.approx(theirs.params, rel=1e-8)
    assert [
        term["standard_error"] for term in report(fit)["terms"] if term["standard_error"]
    ] == pytest.approx(theirs.bse, rel=1e-7)


@pytest.mark.parametrize("solver", ["gd", "sgd", "newton"])
@pytest.mark.parametrize("model", ["huber", "softmax"])
def test_no_solver_can_tell_codes_from_indicators(model, solver, monkeypatch):
    dataset, settings = with_categories(model), Settings(model=model, solver=solver, steps=4)
    coded = Descent.of(fit_on(dataset, settings), settings)
    monkeypatch.setattr(matrix, "_WORTH_CODING", np.inf)
    plain = Descent.of(fit_on(dataset, settings), settings)
    assert plain.problem.design.columns.coded is None
    np.testing.assert_allclose(coded.trace.thetas, plain.trace.thetas, atol=1e-7)


def test_a_column_that_repeats_a_category_is_found_redundant_and_a_rare_baseline_is_not():
    dataset = with_categories("linear", rows=40_000)
    dataset.cells[:, 0] = np.maximum(dataset.cells[:, 0], 1)
    dataset.cells[17, 0] = 0
    cells = np.column_stack([dataset.cells, dataset.cells[:, 2] * 0.1 + 7, np.full(40_000, 0.3)])
    wider = replace(dataset, cells=cells, sources=(*dataset.sources, Source("n"), Source("same")))
    fit = fit_on(wider, Settings())
    assert ("'same'" in notes_on(fit)[0], "'n'." in notes_on(fit)[1]) == (True, True)
    theirs = sm.OLS(dataset.target, sm.add_constant(dataset.features)).fit(method="qr")
    assert fit.reference.coefficients == pytest.approx(theirs.params, rel=1e-8)
    assert [
        term["standard_error"] for term in report(fit)["terms"] if term["standard_error"]
    ] == pytest.approx(theirs.bse, rel=1e-9)


@pytest.mark.parametrize("degree", [4, 9])
def test_a_long_summary_keeps_the_weak_directions_as_qr_would(degree):
    x = np.random.default_rng(0).uniform(3, 9, 30_000)
    design = Design.of(dataset_of(x, np.sin(x)), degree)
    assert (design.summary.from_gram, len(design.independent)) == (True, degree)
    cells = np.column_stack([design.columns.written_out().T, np.sin(x)])
    cells = (cells - cells.mean(axis=0)) / cells.std(axis=0) / len(x) ** 0.5
    ours = np.linalg.svd(design.summary.root / design.summary.deviation, compute_uv=False)
    assert ours == pytest.approx(np.linalg.svd(cells, compute_uv=False), rel=1e-6, abs=1e-14)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("numbers", [0, 2])
def test_lengths_from_codes_are_those_of_the_lines_written_out(numbers, intercept):
    random = np.random.default_rng(0)
    counts = (90, 7, 40, 3)
    sources = [Source(f"c{n}", tuple(map(str, range(n)))) for n in counts]
    sources += [Source(f"x{j}") for j in range(numbers)]
    cells = np.column_stack(
        [random.integers(counts, size=(3000, 4)), random.normal(size=(3000, numbers))]
    )
    dataset = Dataset(
        cells, cells[:, 0], tuple(sources), "y", np.arange(3000), interactions=((1, 3),)
    )
    matrix = Design.of(dataset, intercept=intercept).basis(True, False).matrix
    root = random.normal(size=(matrix.size, matrix.size))
    assert matrix.coded
    assert matrix.lengths(root) == pytest.approx(
        np.linalg.norm(root @ matrix.written_out(), axis=0), rel=1e-10
    )
