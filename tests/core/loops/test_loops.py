"""Students' loops are run, and their real output is checked."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import descent_lab
from core.settings import Settings
from tests.core.loops.students import STYLES, Student, drawn, table
from tests.core.making import rows_for

X, Y = table("linear")
A = np.column_stack([np.ones(len(Y)), X])
WEIGHTS_SUMMED = np.array([[1, 0, 0], [0, 1, 1], [0, 1, 1]])


def checked(student, gives_rate=True, **shape):
    x, y = table(student.model, **shape)
    rate = student.alpha if gives_rate and student.method != "newton" else None
    return descent_lab.check(x, y, student.output(x, y), rate, student.model, student.lam or None)


def history(update, steps=25, start=(0.0, 0.0, 0.0)):
    thetas = [np.array(start)]
    for step in range(steps):
        thetas.append(update(thetas[-1], step))
    return thetas


def gradient(theta):
    return A.T @ (A @ theta - Y) / len(Y)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("every", [1, 100])
@pytest.mark.parametrize("bug", ["", "wrong-sign", "broadcast"])
def test_every_way_of_printing(bug, every, style):
    alpha = 0.0001 if bug == "wrong-sign" and every > 1 else 0.01
    student = Student(alpha=alpha, bug=bug, every=every, style=style, closes=True, has_half=False)
    found = checked(student)
    assert (found.name, found.findings["every"]) == (student.expected_name, every), found.message


def test_plain_print_at_a_tiny_rate_mixes_notations():
    student = Student("logistic", alpha=0.0001, rows=400)
    printed = student.output(*table("logistic"))
    assert ("e-" in printed[:50], "e-" in printed[-50:]) == (True, False)
    assert checked(student).name == "correct"


@pytest.mark.parametrize("gives_rate", [True, False])
@pytest.mark.parametrize("scaling", ["raw", "numpy"])
@pytest.mark.parametrize("model", ["linear", "logistic"])
@pytest.mark.parametrize(
    ("choices", "findings"),
    [
        ({"intercept_last": True, "random_start": True}, {"method": "gd", "intercept": "last"}),
        ({"method": "momentum"}, {"method": "momentum", "beta": 0.9, "learning_rate": 0.01}),
        ({"method": "averaged momentum"}, {"method": "momentum", "beta": 0.8}),
        ({"method": "nesterov", "every": 10}, {"method": "nesterov", "beta": 0.9, "every": 10}),
        ({"method": "adam", "random_start": True}, {"method": "adam", "learning_rate": 0.01}),
        ({"method": "rmsprop"}, {"method": "rmsprop"}),
        ({"method": "adagrad"}, {"method": "adagrad"}),
        ({"method": "newton", "prints_first": True}, {"method": "newton"}),
        ({"method": "decay"}, {"method": "gd"}),
        ({"batch": 1, "alpha": 0.003}, {"batch_size": 1, "learning_rate": 0.003}),
        ({"batch": 8}, {"batch_size": 8, "learning_rate": 0.01}),
        ({"batch": 8, "shuffles": True}, {"method": "shuffled"}),
    ],
    ids=str,
)
def test_what_is_free_is_found(choices, findings, model, scaling, gives_rate):
    found = checked(
        Student(model, **{"alpha": 0.01} | choices, scaling=scaling, style="named"), gives_rate
    )
    assert found.is_right, found.message
    features = "raw" if scaling == "raw" else "standardized"
    assert found.findings.items() >= (findings | {"features": features}).items(), found.message


@pytest.mark.parametrize("convention", ["lab", "course"])
@pytest.mark.parametrize("model", ["ridge", "lasso", "logistic"])
def test_lambda_may_be_in_any_convention_or_not_given(model, convention):
    student = Student(model, lam=0.5, convention=convention, scaling="numpy")
    x, y = table(model)
    strength = 0.5 if convention == "lab" else 0.5 / len(y) / (1 if model == "lasso" else 2)
    for given in (0.5, None):
        found = descent_lab.check(x, y, student.output(x, y), 0.02, model, given)
        assert found.is_right, found.message
        assert found.findings["strength"] == pytest.approx(strength, rel=0.02)


@pytest.mark.parametrize(
    "freedom",
    [
        {},
        {"scaling": "numpy", "alpha": 0.02},
        {"scaling": "pandas", "intercept_last": True, "has_half": False},
        {"every": 10, "style": "epochs", "random_start": True},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("bug", "model"),
    [
        *((bug, "linear") for bug in ("sum-not-mean", "divided-twice", "divided-by-features")),
        *((bug, "linear") for bug in ("wrong-sign", "one-slope-for-all", "not-reset")),
        *((bug, "linear") for bug in ("stale-gradient", "broadcast", "one-at-a-time")),
        *((bug, "linear") for bug in ("forgotten-x", "frozen-intercept")),
        *((bug, "logistic") for bug in ("no-sigmoid", "perceptron", "not-reset", "broadcast")),
        *((bug, "ridge") for bug in ("intercept-penalized", "penalty-without-rate")),
    ],
)
def test_a_mistake_is_named_under_any_freedom(bug, model, freedom):
    student = Student(model, **{"alpha": 0.002} | freedom, lam=0.1 * (model == "ridge"), bug=bug)
    student = replace(student, has_half=student.has_half or model == "logistic")
    found = checked(student, width=3)
    assert (found.name, found.is_right) == (student.expected_name, False), found.message


@pytest.mark.parametrize("method", ["momentum", "adam"])
@pytest.mark.parametrize("bug", ["wrong-sign", "broadcast", "frozen-intercept"])
def test_a_mistake_is_named_under_another_method(bug, method):
    student = Student(alpha=0.005, method=method, bug=bug, style="counted")
    found = checked(student)
    assert (found.name, found.findings["method"]) == (student.expected_name, method)


@pytest.mark.slow
def test_on_random_loops_no_right_one_is_accused_and_few_are_missed():
    outcomes = Counter()
    for seed in range(60):
        for is_right in (True, False):
            x, y, student = drawn(seed, is_right)
            rate = None if student.method == "newton" else student.alpha
            found = descent_lab.check(x, y, student.output(x, y), rate, student.model, student.lam)
            Settings().changed(found._finding.right_run)  # the page can play it
            if is_right:
                assert found.is_right or found.name == "unknown", (student, found.message)
            outcomes[is_right] += (
                found.is_right if is_right else found.name == student.expected_name
            )
    assert min(outcomes.values()) >= 50, outcomes


def test_the_one_wrong_parameter_is_said_with_its_cause():
    assert (
        "but the intercept, which never moves" in checked(Student(bug="frozen-intercept")).message
    )
    assert (
        "'x1', which follows the gradient of the intercept"
        in checked(Student(bug="forgotten-x")).message
    )
    wrong_index = history(lambda theta, _: theta - 0.01 * gradient(theta)[[0, 1, 1]])
    assert "An index is wrong" in descent_lab.check(X, Y, wrong_index).message


def test_a_parameter_that_is_wrong_in_an_unheard_of_way_is_still_singled_out():
    def update(theta, _):
        slopes = gradient(theta)
        slopes[2] = np.mean((A @ theta - Y) * np.sqrt(abs(X[:, 1])))
        return theta - 0.01 * slopes

    found = descent_lab.check(X, Y, history(update))
    assert found.name == "one-parameter"
    assert "but the weight of 'x2'" in found.message


def test_features_scaled_in_an_unheard_of_way_are_no_mistake():
    x, y = table("linear", width=1)
    a = np.column_stack([np.ones(len(y)), (x - x.mean()) / 1.7])
    thetas = history(lambda theta, _: theta - 0.05 * a.T @ (a @ theta - y) / len(y), start=(0.0, 0))
    found = descent_lab.check(x, y, thetas, 0.05)
    assert found.is_right or found.name == "unknown"


def test_a_loop_may_do_without_an_intercept_only_on_centred_data():
    def weights_on(x, y):
        return history(lambda w, _: w - 0.02 * x.T @ (x @ w - y) / len(y), start=(0.0, 0.0))

    assert descent_lab.check(X, Y, weights_on((X - X.mean(0)) / X.std(0), Y - Y.mean())).is_right
    assert "has no intercept" in descent_lab.check(X, Y, str(weights_on(X, Y))).message
    only_weights = np.array(history(lambda theta, _: theta - 0.02 * gradient(theta)))[:, 1:]
    with pytest.raises(ValueError, match="θ has 2 values, and this model has 3"):
        descent_lab.check(X, Y, only_weights)


def test_large_numbers_may_be_counted_in_thousands():
    thetas = history(lambda theta, _: theta - 0.02 * gradient(theta))
    assert descent_lab.check(X * [1000, 1], 1000 * Y, thetas, 0.02).is_right


@pytest.mark.parametrize(
    ("slopes", "name", "said"),
    [
        (lambda t: gradient(t) * [len(Y), 1, 1], "one-parameter", "moves 47 times as far"),
        (lambda t: gradient(t) * [7, 1, 1], "unknown", "a rate of its own"),
        (lambda t: gradient(t)[[0, 0, 0]], "one-slope-for-all", "the intercept's gradient"),
        (lambda t: gradient(t) @ WEIGHTS_SUMMED, "one-slope-for-all", "from every weight"),
        (lambda t: gradient(t) @ WEIGHTS_SUMMED / [1, 2, 2], "one-slope-for-all", "every weight"),
        (lambda t: gradient(t * [-1, 1, 1]), "unknown", "subtract the intercept"),
        (lambda t: gradient(t * [0, 1, 1]), "unknown", "leave out the intercept"),
        (lambda t: A[1:].T @ (A[1:] @ t - Y[1:]) / 47, "unknown", "leaves out the first row"),
        (lambda t: A[-1] * (A[-1] @ t - Y[-1]) / 47, "unknown", "Only the last row"),
    ],
)
def test_other_slips_are_described(slopes, name, said):
    found = descent_lab.check(X, Y, history(lambda theta, _: theta - 0.01 * slopes(theta)), 0.01)
    assert (found.name, said in found.message) == (name, True), found.message


@pytest.mark.parametrize("every", [10, 100])
@pytest.mark.parametrize("alpha", [0.08, 0.09])
def test_a_right_loop_that_blows_up_is_not_taken_for_one_that_climbs(alpha, every):
    student = Student(alpha=alpha, every=every, rows=4, prints_first=True, style="counted")
    found = checked(student, gives_rate=False)
    assert (found.name, found.findings["learning_rate"]) == ("correct", alpha)


@pytest.mark.parametrize("share", [0.3, 0.5, 1.5])
def test_no_momentum_is_invented_to_agree_with_the_rate_given(share):
    found = descent_lab.check(X, Y, history(lambda t, _: t - share * 0.01 * gradient(t)), 0.01)
    assert (found.findings["method"], found.findings["learning_rate"]) == ("gd", share / 100)
    assert found.message.startswith("Your loop is right, but not at the rate given.")


def test_an_update_that_leaves_out_the_rate_is_not_right():
    found = descent_lab.check(X, Y, history(lambda theta, _: theta - gradient(theta)), 0.01)
    assert (found.is_right, "left it out" in found.message) == (False, True)


def test_a_schedule_does_not_hide_a_wrong_scale():
    thetas = history(lambda t, step: t - 0.0005 * 0.5 ** (step // 10) * len(Y) * gradient(t))
    assert descent_lab.check(X, Y, thetas, 0.0005).name == "sum-not-mean"


@pytest.mark.parametrize("seed", range(4))
def test_a_shuffle_at_a_small_rate_is_not_taken_for_a_slight_mistake(seed):
    student = Student("logistic", 0.001, batch=1, shuffles=True, rows=50, style="epochs")
    found = checked(student, rows=60, seed=seed)
    assert found.is_right or found.name == "unknown", found.message


@pytest.mark.parametrize("printed", ["1 2\n3 4\n5 6\n7 8", "0 0\n0.1 0.2\n0.2 0.4\n0.3 0.6"])
def test_numbers_that_were_made_up_are_not_called_right(printed):
    assert descent_lab.check(*table("linear", width=1), printed, 0.01).name == "unknown"


def test_a_history_may_lie_either_way_even_if_it_is_as_wide_as_broadcasting_would_make_it():
    thetas = np.array(history(lambda theta, _: theta - 0.01 * gradient(theta), 3 * len(Y) - 1))
    for given in (thetas.T, "\n".join(map(str, thetas.T.tolist()))):
        assert descent_lab.check(X, Y, given).name == "correct"


def test_of_two_runs_the_first_is_checked():
    climbing, right = (history(lambda t, _, a=a: t - a * gradient(t)) for a in (-0.01, 0.01))
    counted = [f"step {i}: {theta}" for run in (climbing, right) for i, theta in enumerate(run)]
    for both in (climbing + right, counted):
        found = descent_lab.check(X, Y, both)
        assert (found.name, "only its first run" in found.message) == ("wrong-sign", True)
    assert "first run" not in descent_lab.check(X, Y, right).message


def test_a_start_at_zero_is_not_assumed_on_the_word_of_one_parameter():
    a = Student(scaling="numpy").features(X)

    def update(theta, _):  # b =- alpha * db
        return theta * [0, 1, 1] - 0.05 * a.T @ (a @ theta - Y) / len(Y)

    found = descent_lab.check(X, Y, history(update, 60, (0.0, 1, 1))[1::5], 0.05)
    assert (found.is_right, "from [0, 0, 0]" in found.message) == (False, False), found.message


def test_a_loop_that_is_far_from_all_is_compared_with_the_plainest():
    thetas = history(lambda theta, _: theta - 0.01 * A.T @ (A @ theta + Y) / len(Y))
    assert "moved −1 times as far" in descent_lab.check(X, Y, thetas, 0.01).message


def test_a_theta_that_only_its_rounding_keeps_whole_is_not_accused():
    x = np.arange(1.0, 21)
    settled = "".join(f"step {i}: w = 2.00, b = 1.00\n" for i in range(999, 9999, 1000))
    assert descent_lab.check(x, 2 * x + 1, settled).name != "never-moves"
    slow = "".join(f"w = 0.0, b = 0.0, cost = {9.5 - i / 64}\n" for i in range(20))
    assert descent_lab.check(x / 20, x / 20, slow, 0.01).name == "unknown"


def test_row_by_row_may_print_after_every_row():
    def update(theta, step):
        row = step % len(Y)
        return theta - 0.01 * (A[row] @ theta - Y[row]) * A[row]

    found = descent_lab.check(X, Y, history(update, 100)[1:])
    assert (found.is_right, found.findings["batch_size"]) == (True, 1)


def test_batches_may_have_momentum():
    found = checked(
        Student(alpha=0.005, scaling="numpy", method="momentum", batch=8, style="named")
    )
    assert (found.findings["method"], found.findings["batch_size"]) == ("momentum", 8)


@pytest.mark.parametrize("strength", [2.0, 4.0, 6.0, 8.0])
def test_a_weight_that_the_lasso_holds_at_zero_is_not_stuck(strength):
    x, y = table("linear", width=4)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    a = np.column_stack([np.ones(len(y)), z])

    def update(theta, _):
        moved = theta - 0.05 * a.T @ (a @ theta - y) / len(y)
        shrunk = np.sign(moved) * np.maximum(abs(moved) - 0.05 * strength, 0)
        return np.append(moved[0], shrunk[1:])

    thetas = np.array(history(update, start=np.zeros(5)))
    assert not thetas.any(axis=0).all()
    assert descent_lab.check(x, y, thetas, 0.05, "lasso", strength).is_right


def test_a_weight_that_the_lasso_is_too_weak_to_hold_at_zero_is_stuck():
    def update(theta, _):
        return theta - 0.01 * (gradient(theta) + 0.01 * np.sign(theta) * [0, 1, 1]) * [1, 0, 1]

    assert descent_lab.check(X, Y, history(update), 0.01, "lasso", 0.01).name == "one-parameter"


def test_row_by_row_is_right_where_there_is_less_to_learn_than_its_noise():
    x, y = table("linear", rows=100)
    y = np.random.default_rng(0).permutation(y)
    student = Student(alpha=0.05, scaling="numpy", batch=1, shuffles=True, rows=40)
    assert descent_lab.check(x, y, student.output(x, y), 0.05).is_right


def test_an_epoch_row_by_row_is_not_taken_for_a_sum():
    student = Student("logistic", 0.001, batch=1, every=5, rows=60, style="two decimals")
    found = checked(student, rows=20, width=1)
    assert found.is_right, found.message


def test_a_batch_that_is_summed_is_named():
    student = Student(alpha=0.001, batch=8, bug="sum-not-mean", style="counted")
    assert checked(student, rows=48).name == "sum-not-mean"


def test_a_mistake_with_a_memory_is_found_from_a_start_that_was_not_printed():
    student = Student(alpha=0.01, scaling="numpy", random_start=True, bug="not-reset", rows=100)
    lines = list(enumerate(student.thetas(X, Y).round(4), 1))[4::5]
    printed = [f"Epoch [{step}/100], w: {theta}" for step, theta in lines]
    assert descent_lab.check(X, Y, printed, 0.01).name == "not-reset"


def test_a_line_search_is_right():
    def update(theta, _):
        g = gradient(theta)
        return theta - (g @ g) / np.mean((A @ g) ** 2) * g

    assert "line search" in descent_lab.check(X, Y, history(update)).message


def test_coordinate_descent_on_the_lasso_is_right():
    def sweep(theta, _):
        theta = theta.copy()
        for j, size in enumerate((A**2).mean(axis=0)):
            pull = size * theta[j] - gradient(theta)[j]
            theta[j] = np.sign(pull) * max(abs(pull) - 0.3 * (j > 0), 0) / size
        return theta

    found = descent_lab.check(X, Y, history(sweep), model="lasso", strength=0.3)
    assert (found.is_right, found.findings["method"]) == (True, "coordinate")


def test_softmax_weights_may_lie_either_way():
    x, y = rows_for("softmax", rows=60, width=2)
    weights, biases, lines = np.zeros((2, 3)), np.zeros(3), []
    for step in range(15):
        shares = np.exp(x @ weights + biases)
        errors = shares / shares.sum(axis=1, keepdims=True) - np.eye(3)[y.astype(int)]
        weights, biases = weights - 0.1 * x.T @ errors / 60, biases - 0.1 * errors.mean(axis=0)
        lines.append(f"step {step}\nW = {weights}\nb = {biases}")
    assert descent_lab.check(x, y, "\n".join(lines), 0.1, "softmax").name == "correct"


def test_a_sum_is_right_only_if_the_cost_is_one_too():
    thetas = history(lambda theta, _: theta - 0.0002 * len(Y) * gradient(theta))
    for total, name in (np.sum, "correct"), (np.mean, "sum-not-mean"):
        printed = [f"{theta} cost {total((A @ theta - Y) ** 2) / 2}" for theta in thetas]
        assert descent_lab.check(X, Y, printed, 0.0002).name == name


def test_where_two_explanations_fit_both_are_said():
    student = Student(alpha=0.001, bug="divided-by-features", has_half=False)
    found = checked(student, width=1)  # 2 m / 2 = m
    assert found.name == "sum-not-mean"
    assert "'divided-by-features' on a cost with no ½ would look the same" in found.message


@pytest.mark.parametrize(
    "thetas",
    [
        [np.array([0.31234567891, 0.2, 0.1])] * 20,  # one array, kept again and again
        "[0 0 0]\n" * 20,
        "w = 0.0 0.0, b = 0.0\n" * 20,  # 1 / m is 0
        history(lambda theta, _: (theta - 0.04 * gradient(theta)).astype(int), start=(0, 0, 0)),
    ],
    ids=["one array", "integers", "integer division", "sticks"],
)
def test_a_theta_that_never_moves(thetas):
    assert descent_lab.check(X, Y, thetas, 0.04).name == "never-moves"


def test_a_theta_that_stands_still_for_a_good_reason_is_not_accused():
    assert checked(Student(alpha=1e-7, style="two decimals")).name == "unknown"
    assert checked(Student(method="newton", style="named")).is_right


def test_a_theta_that_broadcasting_has_widened():
    x, y = table("linear", rows=8, width=1)
    a, thetas = np.column_stack([np.ones(8), x]), [np.zeros((2, 1))]
    for _ in range(5):
        thetas.append(thetas[-1] - 0.01 * a.T @ (a @ thetas[-1] - y) / 8)
    for given in (thetas, "\n".join(map(str, thetas[1:]))):
        assert descent_lab.check(x, y, given).name == "broadcast"


def test_noise_alone_does_not_pass_for_shuffled_batches():
    noise = np.random.default_rng(0).normal(size=(200, 3))
    assert descent_lab.check(X, Y, noise).name == "unknown"
    found = checked(Student(scaling="numpy", batch=8, shuffles=True, bug="forgotten-x", rows=60))
    assert not found.is_right


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("keeps_pairs", [True, False])
def test_weights_that_learn_nothing_do_not_hide_behind_the_intercept(keeps_pairs, seed):
    x, y = table("linear", rows=96, width=3, seed=seed)
    a, y, random = Student(scaling="numpy").features(x), y + 200, np.random.default_rng(seed)

    def epoch(theta, _):
        order = random.permutation(96)
        targets = y[order] if keeps_pairs else y
        for rows, wanted in zip(np.split(a[order], 6), np.split(targets, 6), strict=True):
            theta = theta - 0.02 * rows.T @ (rows @ theta - wanted) / 16
        return theta

    found = descent_lab.check(x, y, history(epoch, 60, np.zeros(4)), 0.02)
    assert found.is_right == keeps_pairs, found.message


@pytest.mark.parametrize("scaling", ["raw", "numpy"])
def test_a_sigmoid_without_its_minus_is_said_to_be_that(scaling):
    x, y = table("logistic", width=1)
    a = Student(scaling=scaling).features(x)

    def update(theta, _):
        return theta - 0.05 * a.T @ (1 / (1 + np.exp(a @ theta)) - y) / len(y)

    found = descent_lab.check(x, y, history(update, start=(0.0, 0)), 0.05, "logistic")
    assert (found.name, "It needs a minus" in found.message) == ("wrong-sign", True), found.message


@pytest.mark.parametrize("counts", [(0, 10**8, 2 * 10**8), (0, 1, 9 * 10**8)])
def test_rows_too_far_apart_to_retrace_are_not_waited_for(counts):
    x, y = table("logistic")
    thetas = Student("logistic", prints_first=True).thetas(x, y)
    printed = "".join(f"step {i}: {theta}\n" for i, theta in zip(counts, thetas, strict=False))
    found = descent_lab.check(x, y, printed, 0.02, "logistic")
    assert found.name == "unknown"
    assert "not every loop could be tried" in found.message


@pytest.mark.parametrize("choices", [{"has_half": False}, {"scaling": "numpy"}, {"alpha": 1e-5}])
def test_a_right_loop_is_not_told_to_change(choices):
    message = checked(Student(**choices)).message
    assert message.startswith("Your loop is right.")
    assert not {"drop", "leave", "remove", "remedy:"} & set(message.lower().split())
