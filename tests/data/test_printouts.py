import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from data.printouts import MOST_CHARACTERS, read_printout

THETAS = np.array([[0.25, -1.5], [0.5, -2.75], [0.625, -3.125], [0.875, -3.375]])
COUNTS = [1, 100, 200, 1000]


def read(text, width=2):
    return read_printout(text, width, rows=30)


def each(line):
    rows = zip(COUNTS, THETAS, strict=True)
    return "".join(line.format(i=i, a=theta[0], b=theta[1], t=theta) for i, theta in rows)


@pytest.mark.parametrize(
    "printed",
    [
        each("{t}\n"),
        each("{t!r}\r\n"),
        each("[np.float64({a}), np.float64({b})]\n"),
        each("[[{a}]\n [{b}]]\n"),
        each("tensor([{a}], requires_grad=True) tensor([{b}], dtype=torch.float32)\n"),
        each("theta[0]={a} theta[1]={b}\n"),
        each("θ0 = {a}, θ1 = {b}\n").replace("-", "−"),
        each("theta =\n\n   {a}\n  {b}\n\nJ = 3.5\n"),
        each("[1] {a} {b}\n"),
        each("y = {a}x {b}\n").replace("x -", "x - "),
        each("{a}\t{b}\n\n"),
        each("cost 3.5 gradient [0.1 0.2] theta {t}\n"),
        each("\x1b[32mw: {a}\x1b[0m b: {b}\n"),
        each("[Parameter containing:\ntensor([{a}]), Parameter containing:\ntensor([{b}])]\n"),
        each("a = {a}; b = {b}\n").replace(".", ","),
        f"w: {THETAS[:, 0].tolist()}\nb: {THETAS[:, 1].tolist()}\ncost: [4.5, 3.5, 2.5, 1.5]",
        each("theta after update: {t}\n"),
        each("t = {t}\n"),
        each("k={a} b={b}\n"),
        each("\r 3%|██▎  | 1/30 [00:00<00:01, 92.34it/s]\n{t}\n"),
        each("\r 3%|██▎  | 1/30 [00:00<00:01, 92.34it/s]{t}\n"),
        each("\r 3%|██▎  | 1/30 [00:04<02:01,  4.34s/it, w={a}, b={b}]"),
        each("intercept: {a} -> 9.5\nslope: {b} -> 8.5\n"),
        each("old w = {a}, new w = 9.5, old b = {b}, new b = 8.5\n"),
        each("true w = 2.5, w = {a}, true b = 5.5, b = {b}\n"),
        each("w = {a} (+0.125), b = {b} (-0.25)\n"),
        each("alpha={a} beta={b}\n"),
        each("{t}\n") + "...\n" + each("{t}\n"),
        str(THETAS),
        f"history: {THETAS.tolist()}",
        str(list(THETAS)),
        str([tuple(theta) for theta in THETAS.tolist()]),
        repr(THETAS[..., None]),
        "Loaded 97 rows, 2 columns...\n" + each("{t}\n") + "Final theta: [0.9 -3.4]\ntook 0.2 s",
    ],
)
def test_theta_is_found_however_it_is_printed(printed):
    assert read(printed)[0].thetas.tolist() == THETAS.tolist()


@pytest.mark.parametrize(
    "printed",
    [
        each("Epoch [{i}/1500], Loss: 4.4800, w = {a}, b = {b}\n"),
        each("Iteration {i:,}: Cost 1.2e+03  dj_dw: -6.5e+02, dj_db: -4e+02  w: {a}, b:{b}\n"),
        each("{i} {t}\n"),
        each("--- step {i} ---\n  slope: {a}\n  intercept: {b}\n  mse: 2.5\n"),
        each("2027-01-02 10:15:07,123 INFO epoch {i} of 1000 lr=0.01 theta={t}\n"),
        each("{{'epoch': {i}, 'w': {a}, 'b': {b}, 'loss': 0.5}}\n"),
        each("Schritt {i}: Achse = {a}, Steigung = {b}\n"),
        "iter,cost,a,b\n" + each("{i},7.5,{a},{b}\n"),
        "w = 0.0, b = 0.0\n" + each("Epoch {i}\nw = {a}, b = {b}\n") + "Done:\nw = 9.5, b = 9.5",
        each("run A step {i} theta {t}\n") * 2,
        str(pd.DataFrame({"epoch": COUNTS, "w": THETAS[:, 0], "b": THETAS[:, 1], "loss": 0.5})),
    ],
)
def test_counters_say_how_far_apart_the_rows_are(printed):
    found = read(printed)[0]
    assert (found.thetas.tolist(), found.counters.tolist()) == (THETAS.tolist(), COUNTS)


def test_columns_with_no_labels_are_read_in_each_way():
    readings = [one.thetas.tolist() for one in read(each("{i} 7.5 {a} {b}\n"))]
    assert len(readings) == 2
    assert THETAS.tolist() in readings


def test_thousands_may_be_grouped():
    printed = "w = 1,234.50, b = -12,345,678.25\nw = 2,234.50, b = 999.00"
    assert read(printed)[0].thetas.tolist() == [[1234.5, -12345678.25], [2234.5, 999]]


def test_a_few_steps_by_hand_need_not_look_alike():
    assert read("start: 0, 0\nafter one step: 0.5, 1.25")[0].thetas.tolist() == [
        [0, 0],
        [0.5, 1.25],
    ]


def test_precision_is_taken_number_by_number():
    printed = (
        "[0. 0.]\n[5.83913505e-04 6.53288497e-01]\n[0.00116202 0.5       ]\n[0.25000001 0.12345678]"
    )
    rounding = read(printed)[0].rounding
    assert rounding[1:] == pytest.approx(np.array([[5e-13, 5e-10], [5e-9, 5e-9], [5e-9, 5e-9]]))
    assert read("w=0.1234 b=0.00\nw=0.2000 b=0.00")[0].rounding[1] == pytest.approx([5e-5, 5e-3])


def test_zeros_that_pad_a_rounded_number_are_no_precision():
    printed = "[7.0765 0.0099]\n[7.224e+00 5.300e-03]\n[7.3031e+00 2.8000e-03]"
    assert read(printed)[0].rounding == pytest.approx(np.full((3, 2), 5e-5))


def test_a_history_that_numpy_shortened_is_read_up_to_the_gap():
    history = np.linspace([0.5, 1.5], [2.5, 9.5], 2001)
    assert read(str(history))[0].thetas == pytest.approx(history[:3])


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("[0.1 ... 0.3 0.4]\n[0.2 ... 0.3 0.4]\n", "left out"),
        ("Epoch 1 loss 0.5\nEpoch 2 loss 0.4", "Print θ inside the loop"),
        ("hello", "no numbers"),
        ("1" * (MOST_CHARACTERS + 1), "the limit is 500,000"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_says_why(printed, cause):
    with pytest.raises(InputError, match=cause):
        read(printed)
