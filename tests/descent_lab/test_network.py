"""`--model network`, and the same in Python."""

import json

import numpy as np
import pandas as pd
import pytest

import descent_lab
from descent_lab.fit_command import main


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    a, b = random.uniform(-1, 1, (2, 300))
    site = random.choice(["north", "south"], 300)
    return pd.DataFrame({"a": 500 * a, "b": b / 100, "site": site, "y": a * b + (site == "north")})


@pytest.fixture
def command(table, tmp_path, capsys):
    table.to_csv(file := tmp_path / "t.csv", index=False)

    def run(*options):
        code = main([str(file), "--model", "network", *map(str, options)])
        out, err = capsys.readouterr()
        return err if code else out

    run.file = file
    return run


def test_with_nothing_set_it_is_scored_beside_the_linear_model(command, table):
    result = json.loads(command("--json", "--predict", command.file))
    assert (result["hidden"], result["activation"], result["task"]) == ([32, 32], "tanh", "number")
    assert (result["rows_used"], result["held_out"]["rows_used"]) == (255, 45)
    linear = descent_lab.fit(table, holdout=0.15).exact["held_out"]
    assert result["linear_model"]["held_out"] == pytest.approx(linear)
    assert result["held_out"]["r_squared"] > 0.98 > 0.8 > linear["r_squared"]
    assert "network does clearly better" in result["linear_model"]["comparison"]
    predictions = [row["prediction"] for row in result["predictions"]]
    assert predictions == pytest.approx(table["y"], abs=0.15)
    in_python = descent_lab.fit(command.file, model="network").predict(table)
    assert in_python["prediction"].tolist() == pytest.approx(predictions)


def test_where_a_line_is_right_the_network_is_not_called_better(table):
    straight = table.assign(y=table["a"] + np.random.default_rng(1).normal(0, 100, 300))
    comparison = descent_lab.fit(straight, model="network").to_dict()["linear_model"]["comparison"]
    assert "network does clearly better" not in comparison


def test_it_prints_a_summary_in_place_of_the_weights(command):
    printed = command("--hidden", "8,4", "--activation", "relu", "--steps", 50)
    assert "hidden units 8, 4   activation relu   weights 73" in printed
    assert "linear regression, held out:" in printed
    assert len(printed.splitlines()) < 16


def test_no_hidden_layer_is_the_exact_linear_fit(command, table):
    terms = json.loads(command("--hidden", 0, "--json"))["terms"]
    linear = descent_lab.fit(command.file)
    assert terms == linear.exact["terms"]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--hidden", "65"], "1 to 64 units"),
        (["--hidden", "1,1,1,1,1,1,1"], "up to 6 layers"),
        (["--hidden", "8,x"], "such as 8,8"),
        (["--solver", "exact"], "no exact solution"),
        (["--solver", "newton"], "L-BFGS"),
        (["--lambda", "best"], "must be a number"),
        (["--no-intercept"], "bias"),
        (["--model", "ridge", "--hidden", "4"], "--hidden needs --model network"),
    ],
)
def test_refusals_name_the_way_out(command, options, says):
    assert says in command(*options)


@pytest.mark.parametrize(
    ("name", "values", "options", "task", "is_a_guess"),
    [
        ("kind", ["a", "b", "c"], {}, "many classes", False),
        ("passed", [0, 1], {}, "two classes", False),
        ("group", [1, 2, 3], {}, "many classes", True),
        ("label", [10, 20, 50], {}, "many classes", True),
        ("rating", [1, 2, 3, 4, 5], {}, "number", True),
        ("cylinders", [4, 6, 8], {}, "number", True),
        ("visits", [0] * 30 + [1] * 9 + [2, 3], {}, "number", True),
        ("size", [0.5, 1.5, 2.25], {}, "number", False),
        ("group", [1, 2, 3], {"task": "number"}, "number", False),
        ("cylinders", [4, 6, 8], {"task": "classes"}, "many classes", False),
        ("cylinders", [4, 6, 8], {"categorical": "cylinders"}, "many classes", False),
        ("kind", ["a", "b", "c"], {"positive": "b"}, "two classes", False),
    ],
)
def test_the_target_decides_the_task(table, name, values, options, task, is_a_guess):
    own = table[["a", "b"]].assign(**{name: np.resize(values, len(table))})
    result = descent_lab.fit(own, name, model="network", steps=1, hidden=2, **options).to_dict()
    assert result["task"] == task
    assert any("which is a guess" in note for note in result["notes"]) == is_a_guess


def test_four_rows_of_xor_are_all_fitted():
    x = [[0, 0], [0, 1], [1, 0], [1, 1]]
    run = descent_lab.watch(x, [False, True, True, False], model="network", steps=500)
    assert run.predict(x)["prediction"].tolist() == [False, True, True, False]


@pytest.mark.parametrize("seed", range(10))
def test_in_pure_noise_neither_model_is_called_better(seed):
    noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(150, 6)), columns=list("abcdey"))
    result = descent_lab.fit(noise, "y", model="network").to_dict()
    assert "neither" in result["linear_model"]["comparison"]


def test_a_linear_model_that_is_too_large_to_compare_with_is_mentioned():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 40))).assign(
        y=np.arange(120) % 40
    )
    result = descent_lab.fit(wide, "y", model="network", task="classes", steps=1).to_dict()
    assert "linear_model" not in result
    assert any("no linear model to compare with" in note for note in result["notes"])
