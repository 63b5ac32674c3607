"""What the browser evaluates for itself agrees with Python."""

import json
import subprocess

import numpy as np
import pytest

from core.formulas.tree import FUNCTIONS
from core.objective.passes import ACTIVATIONS
from core.wording import figure
from tests.ui.making import experiment_of, scene_of
from ui.scene.tracing import tree_of
from ui.web_files import OWN

EVERY_FUNCTION = " - ".join(f"{name}(0.5 + x₂/20)" for name in FUNCTIONS) + " + -pi*e^x₂"


def in_javascript(module, expression, **values):
    given = json.dumps(values, default=np.ndarray.tolist)
    script = (
        f"const js = await import({json.dumps(OWN[module].as_uri())});"
        f"const {{ {', '.join(values)} }} = {given}; console.log(JSON.stringify({expression}));"
    )
    return json.loads(
        subprocess.check_output(["node", "--input-type=module"], input=script.encode())
    )


@pytest.mark.parametrize(
    "setup",
    [
        {"sample": "correlated", "degree": 3},
        {"sample": "longley", "standardize": False, "intercept": False},
        {"sample": "counts", "model": "poisson", "degree": 2},
        {"sample": "moons", "model": "logistic", "degree": 2},
        {"sample": "penguins", "model": "softmax", "strength": 0.01},
        {"sample": "puromycin", "model": "curve", "formula": "V*x^n/(K + x^n)"},
        {"sample": "correlated", "model": "curve", "formula": f"a*x₁ + b*({EVERY_FUNCTION})"},
    ],
)
def test_predictions_and_coefficients(setup):
    experiment = experiment_of(steps=5, **setup)
    fit, rows = experiment.fit, experiment.fit.dataset.features[::9]
    predict = "js.probabilities" if fit.model.classifies else "js.predict"
    predictions, coefficients = in_javascript(
        "model.js",
        f"[rows.map((row) => {predict}(model, js.expand(model, row), theta)),"
        " js.spreadOut(model, js.inUserUnits(model, theta))]",
        model=scene_of(experiment)["model"],
        rows=rows,
        theta=fit.reference.theta,
    )
    expected = np.atleast_2d(fit.problem.loss.predict(fit.scores(fit.reference.theta, rows)))
    assert np.atleast_2d(np.transpose(predictions))[-len(expected) :] == pytest.approx(expected)
    assert coefficients == pytest.approx(fit.spread_out(fit.reference.coefficients, 0.0))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(
    "setup",
    [
        {"sample": "spiral", "degree": 2},
        {"sample": "penguins", "standardize": False, "init": "small"},
        {"sample": "penguins", "target": "body mass (g)", "init": "large"},
    ],
)
def test_a_networks_forward_pass(activation, setup):
    experiment = experiment_of(
        model="network", hidden=[5, 3, 4], activation=activation, steps=3, **setup
    )
    fit, rows = experiment.fit, experiment.fit.dataset.features[::9]
    theta = experiment.descent.trace.thetas[0]
    scores, weights = in_javascript(
        "model.js",
        "[rows.map((row) => Array.from(js.scoresOf(model, js.expand(model, row), theta))),"
        " js.inUserUnits(model, theta)]",
        model=scene_of(experiment)["model"],
        rows=rows,
        theta=theta,
    )
    assert np.transpose(scores) == pytest.approx(np.atleast_2d(fit.scores(theta, rows)), rel=1e-9)
    assert weights == pytest.approx(fit.problem.to_user(theta))


@pytest.mark.parametrize(
    "link",
    [
        lambda z: 1 - np.exp(-np.exp(z)),
        lambda z: np.logaddexp(0, z) / np.sqrt(1 + z**2),
        lambda z: 2 * np.arctan(z) + np.abs(z) ** 1.5 - np.minimum(np.square(z), np.tanh(z)),
    ],
)
def test_any_link_is_evaluated_as_numpy_does(link):
    scores = np.linspace(-3, 3, 7)
    call = "scores.map((z) => js.predict({ link }, [z], [1]))"
    found = in_javascript("model.js", call, link=tree_of(link), scores=scores)
    assert found == pytest.approx(link(scores))


def test_figures_are_written_alike():
    random = np.random.default_rng(0)
    values = [0.0, 1e7, 1e-4, *(random.normal(size=200) * 10.0 ** random.integers(-12, 12, 200))]
    written = in_javascript("dom.js", "values.map((v) => js.figure(v, 6))", values=values)
    assert written == [figure(value, 6) for value in values]
