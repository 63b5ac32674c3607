"""Each solver against its paper's rule, written out here on the raw rows."""

from itertools import islice

import numpy as np
import pytest
from scipy.special import expit

from core.solvers import ENTRANTS, SOLVERS
from tests.core.making import fit_of

X = np.array([[1.0, 0.5, 2], [1, 1.5, -1], [1, -1, 0.5], [1, 2, 1], [1, 0, -2], [1, 1, 0]])
Y = np.array([1.0, 0, 0, 1, 1, 0])
START = np.array([0.31, -0.23, 0.17])
WEIGHTS = np.array([0.0, 1, 1])
RATE, STRENGTH, STEPS = 0.2, 0.1, 5


def problem_of(model="linear", **changes):
    return fit_of(X[:, 1:], Y, model=model, standardize=False, **changes).problem


def ours(solver, problem=None, start=START):
    return list(islice(solver.steps(problem or problem_of(), start), STEPS))


def check(steps, expected):
    expected = np.array(list(islice(expected, STEPS)))
    assert np.array([step.theta for step in steps]) == pytest.approx(expected, abs=1e-10)


def slope(theta, link=lambda z: z):
    return X.T @ (link(X @ theta) - Y) / len(Y)


def soft(theta, amount):
    return np.sign(theta) * np.maximum(np.abs(theta) - amount * WEIGHTS, 0)


def repeated(update, theta=START):
    for t in range(STEPS):
        theta = update(theta, t)
        yield theta


def test_gradient_descent_puts_the_rate_on_the_ridge_penalty_too():
    steps = ours(SOLVERS["gd"](RATE), problem_of("ridge", strength=STRENGTH))
    check(steps, repeated(lambda x, t: x - RATE * (slope(x) + 2 * STRENGTH * WEIGHTS * x)))


def test_logistic_descent_uses_probabilities():
    steps = ours(SOLVERS["gd"](RATE), problem_of("logistic"))
    check(steps, repeated(lambda x, t: x - RATE * slope(x, expit)))


def test_proximal_descent():
    steps = ours(SOLVERS["gd"](RATE), problem_of("lasso", strength=STRENGTH))
    check(steps, repeated(lambda x, t: soft(x - RATE * slope(x), RATE * STRENGTH)))


def test_decay():
    steps = ours(SOLVERS["gd"](RATE, decay=0.5))
    check(steps, repeated(lambda x, t: x - RATE / (1 + 0.5 * t) * slope(x)))


def test_line_search_takes_the_longest_halving_that_does_not_overshoot():
    steps = ours(SOLVERS["gd"](10.0).searching())
    for theta, step in zip([START, *(step.theta for step in steps)], steps, strict=False):
        g, rate = slope(theta), step.values["rate"]
        exact = g @ g / np.mean((X @ g) ** 2)
        assert step.theta == pytest.approx(theta - rate * g)
        assert rate <= exact
        assert step.passes == 1 or 2 * rate > exact
    assert steps[0].passes > 1


def test_stochastic_descent_deals_out_every_row_before_any_repeats():
    steps = ours(SOLVERS["sgd"](RATE, batch_size=2, seed=4))
    batches = [step.values["batch"] for step in steps]
    assert sorted(np.concatenate(batches[:3])) == list(range(6))
    assert steps[0].passes == pytest.approx(1 / 3)

    def update(theta, t):
        rows = batches[t]
        return theta - RATE * X[rows].T @ (X[rows] @ theta - Y[rows]) / 2

    check(steps, repeated(update))


def test_heavy_ball():
    path = [START, START]
    for _ in range(STEPS):
        path.append(path[-1] - RATE * slope(path[-1]) + 0.7 * (path[-1] - path[-2]))
    check(ours(SOLVERS["momentum"](RATE, beta=0.7)), path[2:])


def test_nesterov():
    path, y = [START], START
    for _ in range(STEPS):
        path.append(y - RATE * slope(y))
        y = path[-1] + 0.7 * (path[-1] - path[-2])
    check(ours(SOLVERS["nesterov"](RATE, beta=0.7)), path[1:])


def test_fista():
    path, y, t = [START], START, 1
    for _ in range(STEPS):
        path.append(soft(y - RATE * slope(y), RATE * STRENGTH))
        t_next = (1 + np.sqrt(1 + 4 * t**2)) / 2
        y, t = path[-1] + (t - 1) / t_next * (path[-1] - path[-2]), t_next
    check(ours(SOLVERS["nesterov"](RATE), problem_of("lasso", strength=STRENGTH)), path[1:])


def with_history(move):
    """An update that is given all the gradients so far, the newest first."""
    gradients = []

    def update(theta, t):
        gradients.insert(0, slope(theta))
        return theta - RATE * move(np.array(gradients))

    return repeated(update)


def fading_sum(values, memory):
    return (1 - memory) * memory ** np.arange(len(values)) @ values


def test_adagrad():
    expected = with_history(lambda g: g[0] / (np.linalg.norm(g, axis=0) + 1e-8))
    check(ours(SOLVERS["adagrad"](RATE)), expected)


def test_rmsprop():
    expected = with_history(lambda g: g[0] / (np.sqrt(fading_sum(g**2, 0.9)) + 1e-8))
    check(ours(SOLVERS["rmsprop"](RATE)), expected)


def test_adam():
    def move(g):
        mean = fading_sum(g, 0.9) / (1 - 0.9 ** len(g))
        return mean / (np.sqrt(fading_sum(g**2, 0.999) / (1 - 0.999 ** len(g))) + 1e-8)

    check(ours(SOLVERS["adam"](RATE)), with_history(move))


def test_newton_is_iteratively_reweighted_least_squares():
    def update(theta, t):
        p = expit(X @ theta)
        root = np.sqrt(p * (1 - p))
        return np.linalg.lstsq(X * root[:, None], root * (X @ theta) + (Y - p) / root)[0]

    check(ours(SOLVERS["newton"](), problem_of("logistic")), repeated(update))


def test_newton_is_damped_where_a_full_step_would_go_uphill():
    problem, far = problem_of("logistic"), np.array([6.0, 6, 6])
    steps = ours(SOLVERS["newton"](), problem, far)
    assert steps[0].values["share"] < 1
    assert (np.diff(problem.cost(np.array([far, *(step.theta for step in steps)]))) < 0).all()


def test_lbfgs_equals_the_bfgs_matrix_built_from_its_history():
    pairs, identity = [], np.eye(3)

    def update(theta, t):
        inverse = identity / np.linalg.eigvalsh(X.T @ X / 6)[-1]
        if pairs:
            s, y = pairs[-1]
            inverse = identity * (s @ y) / (y @ y)
        for s, y in pairs[-2:]:
            v = identity - np.outer(y, s) / (y @ s)
            inverse = v.T @ inverse @ v + np.outer(s, s) / (y @ s)
        s = -inverse @ slope(theta)
        while np.mean((X @ s) ** 2) / 2 > -(1 - 1e-4) * slope(theta) @ s:  # Armijo, on a quadratic
            s = s / 2
        pairs.append((s, slope(theta + s) - slope(theta)))
        return theta + s

    check(ours(SOLVERS["lbfgs"](1 / problem_of().steepest, history=2)), repeated(update))


def test_coordinate_descent_soft_thresholds_the_partial_residual():
    def update(theta, t):
        j, theta = t % 3, theta.copy()
        theta[j] = 0
        theta[j] = soft(X.T @ (Y - X @ theta) / 6, STRENGTH)[j] / np.mean(X[:, j] ** 2)
        return theta

    problem = problem_of("lasso", strength=STRENGTH)
    check(
        ours(SOLVERS["coordinate"](tuple(problem.steepest_along_axes)), problem), repeated(update)
    )


@pytest.mark.parametrize(
    ("name", "model", "update"),
    [
        ("bug-ridge", "ridge", lambda x, t: x - RATE * slope(x) - 2 * STRENGTH * WEIGHTS * x),
        ("bug-mean", "linear", lambda x, t: x - RATE * slope(x) / 6),
        ("bug-perceptron", "logistic", lambda x, t: x - RATE * slope(x, lambda z: z >= 0)),
    ],
)
def test_the_mistakes_are_the_ones_they_claim_to_be(name, model, update):
    check(ours(ENTRANTS[name](RATE), problem_of(model, strength=STRENGTH)), repeated(update))
    assert name not in SOLVERS
