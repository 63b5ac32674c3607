import csv
import io
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from core.objective.models import MODELS
from core.solvers import SOLVERS
from tests.ui.making import as_csv, experiment_of, scene_of
from ui.export import scripts, spreadsheets, standalone
from ui.export.csv_file import csv_of
from ui.views import compose_scene

LINEAR_MODELS = [name for name, model in MODELS.items() if model.is_linear]
NAMES = ['it\'s "a" \\ {name}', '"""); raise SystemExit #', "=cmd|</script>é"]
LABELS = np.array(["=low", "<b>mid</b>", "top'"])


def awkward_table(model, rows=60):
    random = np.random.default_rng(1)
    a, b, noise = random.normal(size=(3, rows))
    score = a - b / 2 + 1.5 * noise
    target = LABELS[np.digitize(score, [-0.7, 0.7])] if MODELS[model].classifies else score.round(3)
    if not (MODELS[model].classifies or (loss := MODELS[model].loss()).accepts(target).all()):
        target = loss.predict(score / 3).round(1)  # whatever a loss predicts, it accepts
    file = io.StringIO()
    cells = zip((5 + 3 * a).round(3), b.round(3), target, strict=True)
    csv.writer(file).writerows([NAMES, *cells])
    return file.getvalue()


def execute(code):
    variables = {}
    exec(code, variables)
    return variables


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def check_scripts(experiment):
    made = scripts.Scripts(experiment)
    retraced = execute(made.numpy())
    coefficients = experiment.descent.coefficients()
    assert retraced["coefficients"].ravel() == pytest.approx(coefficients, rel=1e-6, abs=1e-9)
    assert (scripts.SKLEARN in made.bodies()) == (experiment.model.name != "huber")
    if scripts.SKLEARN in made.bodies():
        optimum = execute(made.sklearn())["optimum"].ravel()
        assert optimum == pytest.approx(experiment.fit.reference.coefficients, rel=1e-4, abs=1e-6)
    return retraced


@pytest.mark.parametrize("model", LINEAR_MODELS)
@pytest.mark.parametrize(
    "setup",
    [
        {},
        {"standardize": False, "strength": 0.02},
        {"intercept": False, "degree": 2, "holdout": 0.2},
    ],
)
def test_the_scripts_reach_the_same_numbers(model, setup):
    variables = check_scripts(experiment_of(awkward_table(model), model=model, steps=60, **setup))
    assert [*variables["features"], variables["target"]] == NAMES


@pytest.mark.parametrize("model", ["with a penalty", "huber", "poisson", "logistic", "softmax"])
@pytest.mark.parametrize("solver", SOLVERS)
def test_the_numpy_script_retraces_every_solver(solver, model):
    if model == "with a penalty":
        model = "ridge" if solver in ("newton", "lbfgs", "gauss-newton", "lm") else "elastic-net"
    experiment = experiment_of(
        awkward_table(model), model=model, solver=solver, steps=9, random_start=True
    )
    variables = execute(scripts.Scripts(experiment).numpy())
    assert experiment.descent.solver.name == solver
    centred, end = experiment.fit.problem.centred, experiment.descent.trace.thetas[-1]
    assert centred(variables["theta"].ravel()) == pytest.approx(centred(end))
    assert variables["coefficients"].ravel() == pytest.approx(experiment.descent.coefficients())


def test_the_script_is_right_on_the_oldest_scikit_learn_that_it_claims():
    oldest = Path(sys.prefix, "oldest")
    if not (oldest / "sklearn").exists():
        pytest.skip("`make test` installs scikit-learn 1.6, where it has a wheel.")
    setups = [{"model": model} for model in LINEAR_MODELS if model != "huber"] + [
        {"model": model, "strength": 0.02, "l1_ratio": ratio}
        for model in ("logistic", "softmax")
        for ratio in (0, 0.5, 1)
    ]
    experiments = [experiment_of(awkward_table(setup["model"]), **setup) for setup in setups]
    report = "print('@', version, *optimum.ravel())\n"
    code = "".join(
        f"exec({scripts.Scripts(experiment).sklearn() + report!r})\n" for experiment in experiments
    )
    environment = os.environ | {"PYTHONPATH": str(oldest), "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output([sys.executable, "-"], input=code.encode(), env=environment)
    for experiment, part in zip(experiments, output.decode().split("@ (1, 6)")[1:], strict=True):
        found = [float(value) for value in part.splitlines()[0].split()]
        assert found == pytest.approx(experiment.fit.reference.coefficients, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("strength", [0.0, 0.02])
def test_from_scikit_learn_1_10_the_script_gives_alpha_in_place_of_c(strength, monkeypatch):
    def as_in_1_10(alpha, **options):
        """That version needs Python 3.12. Its source says that alpha is 1 / C."""
        return LogisticRegression(C=1 / alpha if alpha else np.inf, **options)

    monkeypatch.setattr("sklearn.__version__", "1.10.0")
    monkeypatch.setattr("sklearn.linear_model.LogisticRegression", as_in_1_10)
    check_scripts(experiment_of(awkward_table("softmax"), model="softmax", strength=strength))


def test_without_an_optimum_none_is_claimed_and_downloads_follow_the_run(capsys):
    experiment = experiment_of(
        as_csv(年齢=[1.5, 2, 4, 5], y=[-1, -1, 1, 1]), model="logistic", steps=30
    )
    execute(scripts.Scripts(experiment).sklearn())
    assert capsys.readouterr().out.startswith("There is no optimum")
    execute(scripts.Scripts(experiment).numpy())
    assert "年齢" in capsys.readouterr().out
    header, *rows = rows_of(spreadsheets.coefficients(experiment))
    assert "no optimum" in header[1]
    intercept, slope = (float(row[1]) for row in rows)
    assert [intercept, slope] == pytest.approx(experiment.descent.coefficients())
    _, label, _, share = rows_of(spreadsheets.predictions(experiment))[1]
    assert (label, float(share)) == (
        "-1",
        pytest.approx(1 / (1 + np.exp(-intercept - 1.5 * slope))),
    )


def test_a_date_is_predicted_as_a_date():
    table = as_csv(x=[1.5, 2.5, 4.5], day=["2024-01-01", "2024-01-03", "2024-01-07"])
    experiment = experiment_of(table, target="day")
    assert rows_of(spreadsheets.predictions(experiment))[2][1:3] == ["2024-01-03"] * 2
    assert "2024-01" in str(
        scene_of(experiment)["panels"][0]["figure"]["layout"]["yaxis"]["ticktext"]
    )


@pytest.mark.parametrize(
    "setup",
    [
        {"model": "logistic", "strength": 0.02, "l1_ratio": 0.6, "schedule": "search"},
        {"model": "softmax", "strength": 0.02, "l1_ratio": 0.4, "schedule": "decay"},
    ],
)
def test_the_scripts_mix_penalties_on_two_classes(setup):
    assert check_scripts(experiment_of(sample="blobs", steps=20, **setup))["classes"] == ["A", "B"]


def test_a_large_table_is_read_from_its_own_file(tmp_path, monkeypatch):
    experiment = experiment_of(awkward_table("ridge", 11_000), model="ridge", steps=5)
    monkeypatch.chdir(tmp_path)
    (tmp_path / scripts.DATA_FILE).write_bytes(spreadsheets.fitted_rows(experiment))
    assert len(scripts.Scripts(experiment).numpy()) < 8000
    assert len(check_scripts(experiment)["rows"]) == 11_000


def test_the_notebook_runs_from_top_to_bottom():
    experiment = experiment_of(model="lasso")
    cells = json.loads(scripts.Scripts(experiment).notebook())["cells"]
    variables = execute("\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code"))
    assert variables["coefficients"] == pytest.approx(variables["optimum"])


def test_the_trace_has_every_step_in_the_users_units():
    header, *rows = rows_of(
        spreadsheets.trace(experiment_of(standardize=False, learning_rate=0.01, steps=1500))
    )
    assert header == ["step", "passes", "cost", "intercept", "population"]
    assert [int(row[0]) for row in rows] == list(range(1501))
    assert np.array(rows[-1][2:], float) == pytest.approx([4.48339, -3.63029, 1.16636], abs=1e-5)


def test_a_standardized_trace_ends_on_the_users_coefficients():
    last = rows_of(spreadsheets.trace(experiment_of()))[-1]
    assert np.array(last[3:], float) == pytest.approx([-3.89578, 1.19303], abs=1e-5)


def test_predictions_cover_every_row_and_run_no_formula():
    experiment = experiment_of(awkward_table("softmax"), model="softmax", holdout=0.2)
    header, *rows = rows_of(spreadsheets.predictions(experiment))
    assert header[:4] == ["line", "held out", f"'{NAMES[2]}", "predicted"]
    assert [int(row[0]) for row in rows] == list(range(2, 62))
    assert {row[2] for row in rows} == {"'=low", "<b>mid</b>", "top'"}
    assert np.array([row[4:] for row in rows], float).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("solver", ["gd", "sgd", "adam"])
@pytest.mark.parametrize("schedule", ["step", "cosine"])
def test_the_script_follows_a_schedule(solver, schedule):
    check_scripts(experiment_of(solver=solver, schedule=schedule, period=9, steps=25))


def test_a_name_cannot_end_the_exported_pages_script():
    experiment = experiment_of(awkward_table("logistic"), model="logistic")
    page = standalone.page(experiment, partial(compose_scene, views=["descent"]), ["learning_rate"])
    assert page.count("</script>") == 2


def test_predictions_are_the_fit():
    _, *rows = rows_of(spreadsheets.predictions(experiment_of(as_csv(x=[4, 2, 7], y=[9, 5, 15]))))
    assert np.array(rows, float) == pytest.approx(
        np.array([[2, 9, 9, 0], [3, 5, 5, 0], [4, 15, 15, 0]]), abs=1e-9
    )


@pytest.mark.parametrize("cell", ["\tx", "\r1", " =1", "-inf", "+nan", "@a", "-1+2"])
def test_whatever_could_begin_a_formula_is_guarded_even_among_numbers(cell):
    assert rows_of(csv_of([("a", ["-1.5", cell])])) == [["a"], ["-1.5"], [f"'{cell}"]]
