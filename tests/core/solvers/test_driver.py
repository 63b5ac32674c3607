import numpy as np
import pytest

from core import progress
from core.errors import InputError
from core.fitting.descent import Descent, best_rate, choose_solver
from core.fitting.rates import RateMap, can_sweep, rate_stops
from core.progress import finish
from core.settings import Settings
from core.solvers.driver import TOLERANCE
from tests.core.making import VARIANTS, fit_of, sample_fit, variant_fit


def run(every_step=False, **changes):
    settings = Settings(**{"standardize": False} | changes)
    return Descent.of(sample_fit(settings), settings, every_step)


@pytest.mark.parametrize("rate", [0.023, 0.0245])
def test_a_thinned_trace_holds_real_iterates_and_ends_on_the_very_same_step(rate):
    thin, whole = run(learning_rate=rate).trace, run(True, learning_rate=rate).trace
    assert len(thin.steps) < len(whole.steps) == thin.length + 1
    assert np.array_equal(thin.thetas, whole.thetas[thin.steps])
    assert thin.passes == pytest.approx(thin.steps)


def test_thinning_shows_both_sides_of_a_zigzag():
    assert (np.diff(run().trace.steps[:-1]) % 2 == 1).all()


def test_a_run_converges_on_the_first_step_that_passes_the_test():
    descent = run(True, standardize=True)
    before, last = descent.problem.remoteness(descent.trace.thetas[-2:])
    assert last <= TOLERANCE < before


def test_moves_lead_from_each_recorded_iterate():
    trace = run(learning_rate=0.01, steps=500).trace
    for step, theta in zip(trace.steps[:-1], trace.thetas, strict=False):
        before, move = trace.moves[step]
        assert np.array_equal(before.theta, theta)
        assert move.theta == pytest.approx(theta - 0.01 * move.values["gradient"])


def test_a_small_change_in_cost_is_not_convergence():
    trace = run(True, learning_rate=1e-4, min_change=1e-3).trace
    changes = np.abs(np.diff(trace.costs))
    assert (trace.status, trace.ending) == ("stopped", "small change")
    assert changes[-1] < 1e-3 <= changes[:-1].min()


@pytest.mark.parametrize("rate", [0.03, 1e10, 1e150])
def test_a_diverged_run_ends_early_on_finite_numbers(rate):
    trace = run(learning_rate=rate).trace
    assert (trace.status, trace.length < 30) == ("diverged", True)
    assert np.isfinite([*trace.costs, *trace.thetas.ravel()]).all()


def test_a_slow_rise_past_an_exact_limit_is_divergence():
    assert run(learning_rate=0.0244, steps=50).trace.status == "diverged"


def test_a_start_at_the_optimum_takes_no_step():
    start = tuple(run(steps=1).reference.theta.tolist())
    trace = run(start=start).trace
    assert (trace.status, trace.length) == ("converged", 0)


def test_a_start_names_every_coefficient_even_those_left_out():
    fit = fit_of([[1, 7, 2], [2, 7, 1], [4, 7, 5], [5, 7, 3]], [1, 2, 2, 4])
    assert fit.starts(Settings(start=(1, 2, 3, 4)))[0].tolist() == [1, 2, 4]
    with pytest.raises(InputError, match="3 values, but the model has 4"):
        fit.starts(Settings(start=(1, 2, 3)))


@pytest.mark.parametrize("chance", [{"random_start": True}, {"solver": "sgd"}])
def test_chance_is_seeded(chance):
    ends = [run(steps=5, seed=seed, **chance).trace.thetas[-1].tolist() for seed in (1, 1, 2)]
    assert ends[0] == ends[1] != ends[2]


@pytest.mark.parametrize("solver", ["gd", "sgd"])
@pytest.mark.parametrize(
    ("schedule", "decay", "used"), [("constant", 0.5, 0), ("decay", 0.5, 0.5), ("decay", 0.0, 0)]
)
def test_the_schedule_decides_the_decay(solver, schedule, decay, used):
    settings = Settings(solver=solver, schedule=schedule, decay=decay)
    assert choose_solver(variant_fit("linear"), settings).decay == used


@pytest.mark.parametrize("variant", ["linear", "lasso", "logistic", "softmax-mixed"])
def test_line_search_converges_downhill_with_no_rate_to_choose(variant):
    descent = Descent.of(variant_fit(variant), Settings(schedule="search", learning_rate=1e6))
    assert (descent.trace.status, descent.rate, descent.limit) == ("converged", None, None)
    assert np.diff(descent.trace.costs).max() < 1e-14


def test_a_listener_can_call_a_run_off():
    def impatient(task, done):
        if done > 0.01:
            raise TimeoutError(task)

    run(steps=1)
    with progress.listening(impatient), pytest.raises(TimeoutError, match="optimizer"):
        run()
    assert run().trace.status == "converged"


def test_the_rate_map_agrees_with_single_runs_and_with_theory():
    fit, settings = variant_fit("linear"), Settings(steps=400)
    rate_map, limit = finish(RateMap.growing(fit, settings)), 2 / fit.problem.steepest
    assert can_sweep(fit, settings)
    assert rate_map.rates == rate_stops(fit, settings)
    assert rate_map.diverged == [rate > limit for rate in rate_map.rates]
    assert rate_map.steps[0] is None
    rate, steps = rate_map.best
    assert rate == pytest.approx(best_rate(fit, settings), rel=0.1)
    assert Descent.of(fit, settings.changed({"learning_rate": rate})).trace.length == steps


def test_a_noisy_method_arrives_when_it_stays_within_one_percent():
    fit, settings = variant_fit("logistic"), Settings(solver="sgd", steps=400)
    rate_map = finish(RateMap.growing(fit, settings))
    rate, steps = rate_map.best
    trace = Descent.of(fit, settings.changed({"learning_rate": rate})).trace
    assert rate_map.within_one_percent
    assert not can_sweep(fit, settings)
    assert trace.costs[trace.steps >= steps].max() <= 1.01 * fit.reference.cost
    assert trace.costs[trace.steps < steps][-1] > 1.01 * fit.reference.cost


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("standardize", [True, False])
def test_the_cost_rules_out_most_points_and_none_that_has_converged(name, standardize):
    fit = variant_fit(name, standardize=standardize)
    problem, best = fit.problem, fit.reference
    moves = np.random.default_rng(0).normal(size=(200, problem.size))
    distances = np.geomspace(1e-13, 1, len(moves))
    thetas = best.theta + distances[:, None] * moves
    bounds = problem.least_remoteness(thetas, problem.cost(thetas), best.theta, best.cost)
    assert (bounds <= problem.remoteness(thetas)).all()
    assert (bounds[distances > 1e-2] > TOLERANCE).all()


@pytest.mark.parametrize("rows", range(4, 13))
@pytest.mark.parametrize("standardize", [True, False])
def test_a_run_that_lands_on_a_perfect_fit_has_converged(rows, standardize):
    x, options = np.arange(1.0, rows + 1), {"model": "huber", "standardize": standardize}
    fit = fit_of(x[:, None], 5 + 3 * x, **options)
    trace = Descent.of(fit, Settings(solver="newton", steps=200, **options)).trace
    assert trace.status == "converged"
