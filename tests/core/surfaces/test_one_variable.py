"""Formulas in one variable, stability limits on surfaces, and noisy gradients."""

import numpy as np
import pytest
from scipy.optimize import brentq

from core.diagnosis import on_surfaces as endings
from core.diagnosis.judge import outcome_of
from core.fitting.descent import Descent
from core.progress import finish
from core.settings import Settings
from core.surfaces.graph import Graph
from core.surfaces.surface import Surface


def typed(formula, **changes):
    return Settings(surface="typed", formula=formula, steps=2000).changed(changes)


def outcome(settings):
    return outcome_of(Descent.of(Surface.of(settings), settings))


@pytest.mark.parametrize("name", "xy")
def test_many_starts_find_each_dip_of_a_curve_once(name):
    settings = typed("x^4 - 3x^2 + x".replace("x", name), many_starts=True)
    ends = [
        outcome_of(run) for run in finish(Descent.from_every_start(Surface.of(settings), settings))
    ]
    roots = sorted(np.roots([4, 0, -6, 1]))
    found = [group[0].end["xy".index(name)] for group in endings.destinations(ends)]
    assert found == pytest.approx([roots[0], roots[2]], abs=1e-6)
    assert "in 2 places" in endings.of_many(ends)
    assert len(ends[0].surface.bottoms) == 1
    assert ends[0].place().count("=") == 1
    assert ends[0].place().startswith(f"{name} = ")


def test_one_value_starts_a_curve_as_a_stored_pair_does():
    one, pair = (outcome(typed("x cos(3x)", start=start)).run.trace for start in ([1.5], [1.5, 40]))
    assert one.length > 5
    assert one.costs.tolist() == pair.costs.tolist()


def test_a_level_ledge_is_not_called_a_saddle():
    assert outcome(typed("x^3", start=[0])).ending == endings.LEDGE


@pytest.mark.parametrize("solver", ["gd", "momentum", "nesterov"])
@pytest.mark.parametrize("formula", ["x^2", "3(y - 1)^2 + 5", "0.1x^2 + 2y^2", "x^2 + xy + y^2"])
def test_the_limit_of_a_quadratic_is_where_runs_stop_settling(formula, solver):
    limit = outcome(typed(formula, solver=solver)).run.limit
    below, above = (
        outcome(typed(formula, solver=solver, learning_rate=share * limit.rate, start=[0.1, 0.9]))
        for share in (0.97, 1.03)
    )
    assert (limit.is_exact, below.ending, above.ending.kind) == (True, endings.LOWEST, "diverged")


@pytest.mark.parametrize("formula", ["x^4", "|x| + x^2", "x^2 - y^2", "x + y", "sqrt(x)", "-x^2"])
def test_no_other_shape_claims_an_exact_limit(formula):
    assert Surface.of(typed(formula)).limit is None


@pytest.mark.parametrize(("start", "bracket"), [(1.8, (1, 1.3)), (-1.5, (-2.3, -2))])
def test_a_valley_has_the_curvature_of_its_own_bottom(start, bracket):
    bottom = brentq(lambda x: np.cos(3 * x) - 3 * x * np.sin(3 * x), *bracket)
    curvature = -6 * np.sin(3 * bottom) - 9 * bottom * np.cos(3 * bottom)
    graph = Graph(Surface.of(typed("x cos(3x)")))
    assert graph.valley_curvature(np.array([start, 0])) == pytest.approx(curvature, rel=1e-5)


@pytest.mark.parametrize("formula", ["x^4", "|x| + x^2", "|x - 0.3|", "exp(x)", "log(x^2)"])
def test_a_flat_or_sharp_bottom_or_none_has_no_curvature_to_give(formula):
    assert Graph(Surface.of(typed(formula))).valley_curvature(np.array([1.0, 0])) is None


@pytest.mark.parametrize("start", [None, [0, 0]])
def test_noise_takes_descent_off_the_saddle_where_it_stops(start):
    settings = Settings(surface="saddle", steps=2000).changed({"start": start})
    plain = outcome(settings)
    assert plain.ending == endings.SADDLE
    noisy = outcome(settings.changed(plain.verdicts(settings)[0].alternative.changes))
    assert noisy.ending == endings.NEAR_LOWEST
    assert np.abs(noisy.end) == pytest.approx([0, 2**0.5], abs=0.1)


def test_the_noise_has_the_size_that_was_set_and_none_is_plain_descent():
    settings = typed("x^2 + y^2", solver="sgd", learning_rate=0.1, gradient_noise=0.5)
    thetas = Descent.of(Surface.of(settings), settings, every_step=True).trace.thetas
    noise = -np.diff(thetas, axis=0) / 0.1 - 2 * thetas[:-1]
    assert (noise.mean(), noise.std()) == pytest.approx((0, 0.5), abs=0.03)
    quiet, plain = (outcome(settings.changed(c)) for c in ({"gradient_noise": 0}, {"solver": "gd"}))
    assert quiet.run.trace.thetas.tolist() == plain.run.trace.thetas.tolist()


def test_a_noisy_run_in_the_higher_basin_is_not_said_to_be_at_the_bottom():
    assert outcome(Settings(surface="basins", solver="sgd")).ending == endings.NEAR_LOCAL


@pytest.mark.parametrize(
    "changes",
    [
        {"solver": "momentum", "beta": 0.9, "learning_rate": 1.8},
        {"schedule": "cosine", "steps": 50, "learning_rate": 1.3},
    ],
)
def test_a_run_that_swings_off_a_bowl_and_comes_back_is_not_said_to_diverge(changes):
    ended = outcome(typed("x^2", **changes))
    assert np.abs(ended.run.trace.thetas[:, 0]).max() > 6
    assert ended.ending == endings.LOWEST


def test_elsewhere_a_run_that_is_stopped_off_the_map_is_said_to_be_just_that():
    settings = typed("x cos(pi x)", reach=12, start=[10], learning_rate=2)
    assert outcome(settings).verdicts(settings)[0].headline == "Thrown off the map"


def test_newton_says_when_it_shortened_a_step():
    assert "1 of them shortened" in outcome(typed("sqrt(1 + x^2)", solver="newton")).reason()


def test_a_run_that_ends_high_up_off_a_bowl_is_told_so_and_offered_a_lower_rate():
    settings = typed("x^2", solver="adam", learning_rate=100, steps=3)
    verdict = outcome(settings).verdicts(settings)[0]
    assert (verdict.kind, verdict.remedy.changes) == ("diverged", {"learning_rate": 50})
