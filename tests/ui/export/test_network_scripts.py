import numpy as np
import pytest

from core.fitting.predictions import Predictions
from tests.ui.making import as_csv, experiment_of
from ui.export.scripts import Scripts

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "size (m²)": RANDOM.lognormal(4, 0.4, 90).round(1),
    "it's\\": RANDOM.normal(size=90).round(3),
    "town": RANDOM.choice(["Bern", "Zürich", "Chur"], 90),
}
TARGETS = {
    "number": RANDOM.lognormal(9, 1, 90).round(),
    "two": RANDOM.choice(["no", "yes"], 90),
    "many": RANDOM.choice(["a", "b", "c"], 90),
}


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        ("number", {"log": ["y", "size (m²)"], "batch_size": 16, "seed": 4}),
        ("number", {"solver": "gd", "activation": "linear", "degree": 2, "schedule": "cosine"}),
        ("number", {"solver": "lbfgs", "activation": "sigmoid", "steps": 12}),
        ("two", {"solver": "sgd", "activation": "relu", "l1_ratio": 1.0, "strength": 0.01}),
        ("two", {"solver": "rmsprop", "standardize": False, "init": "small"}),
        ("many", {"solver": "nesterov", "batch_size": 7, "early_stopping": True}),
    ],
)
def test_they_retrace_the_run_and_predict_as_the_lab_does(target, changes):
    usual = {"model": "network", "target": "y", "solver": "adam", "hidden": [5, 3], "steps": 60}
    content = as_csv(**COLUMNS, y=TARGETS[target])
    experiment = experiment_of(content, **usual | {"early_stopping": False} | changes)
    scripts, theta, names = Scripts(experiment), experiment.descent.trace.thetas[-1], {}
    exec(scripts.numpy(), names)
    assert names["theta"] == pytest.approx(theta, rel=1e-6, abs=1e-9)

    assert "rows = " not in scripts.predictor()
    exec(scripts.predictor(), names := {})
    answer = names["predict"](COLUMNS)
    expected = Predictions.of(experiment.fit, theta, experiment.split.whole)
    if target == "number":
        assert answer["prediction"] == pytest.approx(expected.values)
    else:
        shares = np.array(list(answer["probabilities"].values()))
        assert shares == pytest.approx(expected.probabilities)
    unseen = names["predict"]({"size (m²)": [50], "it's\\": [0], "town": ["Rome"]})["prediction"][0]
    assert unseen is None or np.isnan(unseen)
