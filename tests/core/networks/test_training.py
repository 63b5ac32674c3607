"""With nothing set, a network predicts new rows as well as scikit-learn's does."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import progress
from core.errors import InputError
from core.fitting.descent import Descent, choose_solver
from core.solvers import SOLVERS
from tests.core.networks.making import dataset_of, fit_of, noise, trained

FIRST_ORDER = [name for name, solver in SOLVERS.items() if not solver.uses_hessian]


def score_on_new_rows(x, y, classes):
    x, new_x, y, new_y = train_test_split(x, y, random_state=1)
    fit, run = trained(dataset_of(x, y, classes))
    scores = fit.scores(run.trace.thetas[-1], new_x)
    return (
        np.mean(fit.problem.loss.classes(scores) == new_y) if classes else r2_score(new_y, scores)
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_bundled_tables(name):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    classes = 0 if name == "diabetes" else len(np.unique(y))
    peer = MLPClassifier(random_state=0)
    if not classes:
        peer = TransformedTargetRegressor(
            MLPRegressor(random_state=0), transformer=StandardScaler()
        )
    old_x, new_x, old_y, new_y = train_test_split(x, y, random_state=1)
    theirs = make_pipeline(StandardScaler(), peer).fit(old_x, old_y).score(new_x, new_y)
    one_row_or_so = max(0.015, 1.01 / len(new_y))
    assert score_on_new_rows(x, y, classes) >= theirs - one_row_or_so


@pytest.mark.parametrize(
    ("pattern", "classes"),
    [
        (lambda a, b: np.digitize(np.hypot(a, b), [0.5, 0.9]), 3),
        (lambda a, b: a * b > 0, 2),
        (lambda a, b: 4e7 * a * b + 1e9, 0),
        (lambda a, b: 1e-6 * (np.sin(9 * a) + b), 0),
    ],
)
def test_rings_products_and_sines_in_odd_units(pattern, classes):
    x = np.random.default_rng(5).uniform(-1, 1, (1600, 3))
    y = pattern(x[:, 0], x[:, 1])
    assert score_on_new_rows(x * [3e4, 1e-5, 2] + [1e6, 0, -70], y, classes) > 0.95


@pytest.mark.parametrize("solver", FIRST_ORDER)
def test_every_first_order_solver_learns_at_its_defaults(solver):
    x = np.random.default_rng(0).uniform(-1, 1, (700, 2))
    dataset = dataset_of(x, x[:, 0] * x[:, 1] > 0, 2)
    steps = 6000 if solver == "coordinate" else 800
    _, run = trained(dataset, solver=solver, hidden=[6], steps=steps, early_stopping=False)
    assert run.trace.costs[-1] < 0.4 * run.trace.costs[0]
    assert run.solver.batch_size == {"gd": 0, "lbfgs": 0, "coordinate": 0, "sgd": 8}.get(
        solver, 256
    )


@pytest.mark.parametrize("solver", sorted(set(SOLVERS) - set(FIRST_ORDER)))
def test_a_solver_that_needs_the_hessian_says_so(solver):
    with pytest.raises(InputError, match="L-BFGS"):
        choose_solver(*fit_of(noise(), solver=solver))


def test_momentum_on_batches_with_no_momentum_is_stochastic_descent():
    shared = {"batch_size": 5, "learning_rate": 0.1, "steps": 40, "seed": 3, "holdout": 0.0}
    _, plain = trained(noise(), solver="sgd", **shared)
    _, wrapped = trained(noise(), solver="momentum", beta=0.0, **shared)
    assert wrapped.trace.thetas == pytest.approx(plain.trace.thetas)
    assert wrapped.trace.passes[-1] == pytest.approx(40 * 5 / 40)


def noisy_wave():
    random = np.random.default_rng(2)
    x = random.normal(size=(120, 4))
    return dataset_of(x, np.sin(2 * x[:, 0]) + 0.5 * random.normal(size=120))


def test_early_stopping_ends_at_the_best_step_of_the_very_same_run():
    fit, run = trained(noisy_wave())
    _, whole = trained(noisy_wave(), early_stopping=False, steps=run.trace.tried)
    held = fit.network.held_out.mean_loss(whole.trace.thetas)
    assert 0 < run.trace.length < run.trace.tried < 2000
    assert np.array_equal(run.trace.thetas, whole.trace.thetas[: held.argmin() + 1])


def test_pausing_changes_nothing():
    fit, settings = fit_of(noisy_wave(), batch_size=16)
    work, pauses, is_whole = Descent.growing(fit, settings), 0, False
    while not is_whole:
        (run, is_whole), pauses = progress.advance(work, 0), pauses + 1
    assert pauses > 10
    assert np.array_equal(run.trace.thetas, Descent.of(fit, settings).trace.thetas)


def test_held_out_rows_reach_neither_the_scaling_nor_the_steps():
    dataset = noisy_wave()
    held = dataset.held_out_rows(0.15, 0)
    x, y = dataset.cells.copy(), dataset.target.copy()
    x[held], y[held] = 1e3, -1e3
    runs = [trained(own, early_stopping=False, steps=30)[1] for own in (dataset, dataset_of(x, y))]
    assert np.array_equal(*(run.trace.thetas for run in runs))


def test_a_large_network_keeps_few_iterates():
    _, run = trained(noise(rows=20), hidden=[64] * 6, steps=1500)
    assert (len(run.trace.steps) < 90, run.trace.moves) == (True, {})
