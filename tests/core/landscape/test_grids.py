import numpy as np
import pytest
from scipy.special import expit

from core.fitting.descent import Descent
from core.landscape import grids
from core.landscape.contour import contour_through
from core.landscape.grids import Plane, cost_grid, is_approximate, squared_error_grid
from core.landscape.window import Window
from core.numerics.grouping import group_means, group_rows
from core.settings import Settings
from tests.core.making import VARIANTS, fit_of, rows_for, sample_fit, variant_fit


def drawn_and_true(fit, plane):
    problem = fit.problem
    window = Window.around(problem, plane, fit.reference.theta)
    across, up = window.grid(8)
    up = up[1:]
    thetas = np.array([[plane.origin + np.array([a, b]) @ plane.axes for a in across] for b in up])
    return cost_grid(problem, plane, across, up), np.array([problem.cost(row) for row in thetas])


def planes_of(fit):
    theta = fit.reference.theta
    path = np.array([0 * theta, np.random.default_rng(0).normal(size=len(theta))])
    return Plane.of_pair(theta, 0, 1), Plane.of_pair(theta, 2, 1), Plane.holding(theta, path)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_surface_is_the_true_cost_on_a_plane_through_the_optimum(variant, standardize):
    fit = variant_fit(variant, standardize=standardize)
    assert not is_approximate(fit.problem)
    for plane in planes_of(fit):
        theta = fit.reference.theta
        assert plane.origin + plane.locate(theta) @ plane.axes == pytest.approx(theta)
        drawn, true = drawn_and_true(fit, plane)
        assert drawn == pytest.approx(true, rel=1e-10)


@pytest.mark.parametrize("kind", ["plain", "heavy tail", "rare", "sharp", "sampled"])
@pytest.mark.parametrize("model", ["logistic", "softmax"])
def test_an_approximate_surface_is_within_half_a_percent_of_its_range(model, kind, monkeypatch):
    features, target = rows_for(model, rows=6000, width=6)
    if kind == "heavy tail":
        features[:, 0] = np.exp(4 * features[:, 0])
    elif kind == "rare":
        features[:, 0] = np.arange(6000) % 300 == 0
    elif kind == "sharp":
        noisy = 4 * features[:, 0] + features[:, 1] + 0.1 * np.sin(np.arange(6000))
        target = np.digitize(noisy, [1] if model == "logistic" else [0, 2])
    elif kind == "sampled":
        monkeypatch.setattr(grids, "_MOST_SCORES", 4000)
    fit = fit_of(features, target, model=model)
    assert is_approximate(fit.problem)
    for plane in planes_of(fit):
        drawn, true = drawn_and_true(fit, plane)
        assert np.abs(drawn - true).max() < 0.005 * np.ptp(true)


@pytest.mark.parametrize("distinct", [1, 7])
def test_identical_rows_share_a_group(distinct):
    points = np.tile(np.random.default_rng(0).normal(size=(3, distinct)), 500)
    groups = group_rows(points, most=100)
    assert groups.max() + 1 == distinct
    assert group_means(points, groups)[:, groups] == pytest.approx(points)


def test_one_parameter_gives_a_trough():
    fit = fit_of(*rows_for("linear", width=1), intercept=False)
    drawn, true = drawn_and_true(fit, Plane.of_pair(fit.reference.theta, 0, 1))
    assert drawn == pytest.approx(np.tile(true[0], (7, 1)))


def test_the_best_plane_holds_a_flat_path_exactly():
    random = np.random.default_rng(0)
    theta = random.normal(size=5)
    path = theta + random.normal(size=(9, 2)) @ random.normal(size=(2, 5))
    plane = Plane.holding(theta, path)
    assert plane.origin + plane.locate(path) @ plane.axes == pytest.approx(path)


@pytest.mark.parametrize("standardize", [True, False])
def test_the_window_holds_a_stable_run_and_can_be_widened(standardize):
    settings = Settings(standardize=standardize)
    fit = sample_fit(settings)
    plane = Plane.of_pair(fit.reference.theta, 0, 1)
    window = Window.around(fit.problem, plane, fit.reference.theta)
    assert all(map(window.holds, Descent.of(fit, settings).trace.thetas))
    far = np.array([500.0, -500.0])
    assert (window.holds(far), window.including(far).holds(far)) == (False, True)
    low, high = window.for_equal_axes(2)
    assert high[0] - low[0] == pytest.approx(2 * (high[1] - low[1]))


def test_squared_error_through_the_sigmoid():
    features, target = rows_for("logistic", width=1)
    fit = fit_of(features, target, model="logistic", standardize=False)
    plane = Plane.of_pair(fit.reference.theta, 0, 1)
    grid = squared_error_grid(fit.problem, plane, np.array([0.0, 1]), np.array([-3.0]))
    expected = [np.mean((expit(a - 3 * features[:, 0]) - target) ** 2) / 2 for a in (0, 1)]
    assert grid[0] == pytest.approx(expected)


@pytest.mark.parametrize("is_sampled", [False, True])
def test_hubers_surface_is_within_half_a_percent_on_heavy_tails(is_sampled, monkeypatch):
    random = np.random.default_rng(0)
    x = np.column_stack([np.exp(3 * random.normal(size=30_000)), random.standard_t(1, 30_000)])
    fit = fit_of(x, x @ [1, 2] + random.standard_t(1, 30_000), model="huber")
    if is_sampled:
        monkeypatch.setattr(grids, "_MOST_SCORES", 9000)
    for plane in planes_of(fit):
        drawn, true = drawn_and_true(fit, plane)
        assert np.abs(drawn - true).max() < 0.005 * np.ptp(true)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("variant", ["ridge", "lasso", "huber-mixed", "logistic-l2", "softmax-l2"])
def test_the_contour_through_the_solution_is_level_and_closed(variant, standardize):
    fit = variant_fit(variant, standardize=standardize)
    problem, theta = fit.problem, fit.reference.theta
    plane = Plane.of_pair(theta, 1, 2)
    points = contour_through(problem, plane, theta)
    level, size = problem.mean_loss(theta), np.ptp(points, axis=0).max()
    depth = level - problem.mean_loss(plane.origin + points.mean(axis=0) @ plane.axes)
    losses = problem.mean_loss(plane.origin + points @ plane.axes)
    assert losses == pytest.approx(level, abs=0.01 * depth)
    assert points[[0, -1]] == pytest.approx(np.tile(theta[1:3], (2, 1)), abs=0.002 * size)
