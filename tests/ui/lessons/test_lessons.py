"""Each lesson's claims, against the runs that it shows. A test is named after its lesson."""

import re
from html import unescape

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from streamlit.testing.v1 import AppTest

from core.diagnosis.on_surfaces import LOCAL, LOWEST, SADDLE
from core.errors import InputError
from core.fitting.metrics import measure
from core.fitting.rates import RateMap
from core.losses.log_loss import sigmoid
from core.progress import finish
from core.solvers import SOLVERS
from data import classroom
from data.lessons import lesson_files, read_lesson
from tests.ui.making import experiment_at, scene_of
from ui.lessons.faults import faults, warnings
from ui.lessons.stage import compose_lesson
from ui.scene.gesture import Gesture
from ui.views.convexity import worst_chord
from ui.views.map import outcomes
from ui.views.race import racers

LESSONS = {name: read_lesson(path) for name, path in lesson_files().items()}
TOOLS = {"edit": "Edit points", "hand": "Fit by hand"}


def text_of(lesson, *titles):
    return "\n".join(section.text for section in lesson.sections if section.title in titles)


def experiments(name, *says):
    lesson = LESSONS[name]
    assert [words for words in says if words not in text_of(lesson, "Predict", "Why")] == []
    return [experiment_at(settings) for settings in (lesson.opening, *lesson.tries.values())]


def verdict(experiment):
    return scene_of(experiment)["banner"]["kind"]


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_has_a_test_a_derivation_and_stages_that_draw(name):
    assert f"test_{name.replace('-', '_')}" in globals()
    assert "$$" in text_of(LESSONS[name], "Why")
    for experiment in experiments(name):
        view = "race" if experiment.settings.entrants else experiment.settings.view
        assert len(scene_of(experiment, view)["panels"]) >= 3
        concealed = compose_lesson(LESSONS[name], experiment, Gesture()).get("concealed")
        assert bool(concealed) == (experiment.settings == LESSONS[name].opening)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_asks_only_for_controls_that_are_there(name):
    """Controls are named in bold. A published page has the buttons, and sliders for α and λ."""
    lesson = LESSONS[name]
    scene = compose_lesson(lesson, experiments(name)[0], Gesture())
    sliders = {slider["label"] for slider in scene["sliders"]}
    tools = {TOOLS[tool] for panel in scene["panels"] for tool in panel.get("tools", ())}
    published = {*lesson.tries, *sliders & {"Learning rate", "Regularization", "Threshold"}}
    for text, controls in [
        (text_of(lesson, "Try"), published),
        (text_of(lesson, "Try in the app"), sliders | tools),
    ]:
        assert set(re.findall(r"\*\*(.+?)\*\*", text)) <= controls
    assert not re.search(
        "(?i)raise the degree|change the seed|drag a|move the", text_of(lesson, "Try")
    )
    assert [*faults(lesson), *warnings(lesson)] == []


def test_line():
    opening, guess = experiments("line", "**0.65**")
    assert opening.fit.reference.coefficients[1] == pytest.approx(0.65, abs=0.005)
    start = guess.fit.problem.to_user(guess.descent.trace.thetas[0])
    assert start == pytest.approx([0, 1], abs=0.06)


def test_ball():
    says = "**shorter**", "= 1.75", "**0.5**", "**1**"
    gentle, exact, overshooting, bold, dips = experiments("ball", *says)
    path = gentle.descent.trace.thetas[:20, 0]
    assert path[:2].tolist() == [2.5, 1.75]
    assert (np.diff(np.abs(np.diff(path))) < 0).all()
    assert exact.descent.trace.thetas[:, 0].tolist() == [2.5, 0]
    assert overshooting.descent.trace.thetas[1, 0] < 0
    assert (verdict(overshooting), verdict(bold), bold.descent.limit.rate) == (
        "converged",
        "diverged",
        1,
    )
    assert outcomes(dips)[0].ending == LOCAL


def test_gradient():
    opening, steep, *_ = experiments("gradient", "**−65.33**", "**−5.84**", "= 0.1307")
    x, y = opening.fit.dataset.features[:, 0], opening.fit.dataset.target
    assert [-y.mean(), -(y * x).mean()] == pytest.approx([-5.84, -65.33], abs=0.005)
    assert opening.descent.trace.thetas[1, 1] == pytest.approx(0.1307, abs=5e-5)
    assert steep.descent.trace.thetas[1, 1] < 2
    lesson = LESSONS["gradient"]
    assert [lesson.waits(settings) for settings in lesson.tries.values()] == [False, True, True]


def test_outliers():
    squared, robust, wilder = experiments("outliers", "**0.39**", "**0.80**", "Three of these 40")
    x, y = squared.fit.dataset.features[:, 0], squared.fit.dataset.target
    assert np.count_nonzero(y < 0) == 3
    assert squared.fit.reference.coefficients[1] == pytest.approx(np.polyfit(x, y, 1)[0])
    slopes = [each.fit.reference.coefficients[1] for each in (squared, robust)]
    assert slopes == pytest.approx([0.39, 0.80], abs=0.005)
    assert wilder.fit.reference.coefficients == pytest.approx(robust.fit.reference.coefficients)


def test_local_minima():
    opening, left, many, newton = (
        outcomes(experiment)
        for experiment in experiments("local-minima", "**0.294**", "**−0.305**", "about half")
    )
    assert [runs[0].ending for runs in (opening, left, newton)] == [LOCAL, LOWEST, SADDLE]
    ends = [runs[0].run.trace.costs[-1] for runs in (opening, left)]
    assert ends == pytest.approx([0.294, -0.305], abs=5e-4)
    assert 0.4 < np.mean([one.ending == LOWEST for one in many]) < 0.6


def test_good_start():
    says = "**flat line**", "**local minimum**", "= **2.0**", "upside-down"
    ones, clever, closer, close, many = experiments("good-start", *says)
    (a, w), lowest = ones.descent.coefficients(), ones.fit.reference.coefficients
    assert (abs(a) < 0.1 * lowest[0], lowest[1]) == (True, pytest.approx(2, abs=0.01))
    x, y = ones.fit.dataset.features[:, 0], ones.fit.dataset.target
    assert a == pytest.approx(y @ np.sin(w * x) / (np.sin(w * x) ** 2).sum(), rel=0.01)
    assert clever.descent.coefficients() == pytest.approx([a, w], rel=0.03)
    headlines = [
        scene_of(each)["banner"]["headline"] for each in (ones, clever, closer, close, many)
    ]
    assert headlines == [
        *["Stuck in a local minimum"] * 3,
        "Reached the best fit found",
        "24 starts",
    ]
    assert closer.descent.coefficients()[0] < -1


def test_xor():
    none, one, four, straight = experiments("xor", "**half**", "**all four corners**")
    accuracies = [each.at_the_end["accuracy"] for each in (none, one, four, straight)]
    assert accuracies == pytest.approx([0.5, 0.72, 1, 0.5], abs=0.06)
    assert np.abs(none.fit.scores(none.reference.theta, none.fit.dataset.features)).max() < 0.2


def test_zero_start():
    zero, random, flat = experiments(
        "zero-start", "**stay alike**", "**the\nwhole wave**", "**flat**"
    )
    fits = [each.at_the_end["r_squared"] for each in (zero, random, flat)]
    assert (0.5 < fits[0] < 0.85, fits[1] > 0.94, abs(fits[2]) < 1e-3) == (True, True, True)
    assert "copies of each other" in scene_of(zero)["banner"]["headline"]
    assert np.count_nonzero(flat.descent.trace.thetas[-1]) == 1


def test_dead_units():
    says = "**most of the units**", "**saturated**", "**spiral is learnt**"
    scenes = [scene_of(each) for each in experiments("dead-units", *says)]
    headlines = [scene["banner"]["headline"] for scene in scenes]
    assert headlines == ["Dead units", "Saturated units", "Trained"]
    assert scenes[0]["panels"][0]["dead"][-1].mean() > 0.5


def test_nan():
    opening, tiny, near, over = experiments("nan", "**0.0243**")
    assert opening.descent.limit.rate == pytest.approx(0.0243, abs=5e-5)
    assert [verdict(experiment) for experiment in (opening, tiny, near, over)] == [
        "converged",
        "crawling",
        "converged",
        "diverged",
    ]
    assert near.descent.trace.length < opening.descent.trace.length


def test_scaling():
    raw, scaled = experiments("scaling", "**456**", "over 5,000 steps", "50 steps")
    assert (raw.fit.curvatures.condition, scaled.fit.curvatures.condition) == pytest.approx(
        (456, 1), rel=1e-3
    )
    assert raw.descent.trace.length > 5000
    assert scaled.descent.trace.length == pytest.approx(50, abs=2)
    assert scaled.but(learning_rate=1.0).descent.trace.length == 1
    assert raw.fit.reference.coefficients == pytest.approx(scaled.fit.reference.coefficients)
    _, fewest = finish(RateMap.growing(raw.fit, raw.settings)).best
    assert fewest <= experiments("nan")[2].descent.trace.length


def test_formula():
    linear, _, logistic = experiments("formula")
    descent, newton = racers(linear)
    assert newton.descent.trace.length == 1
    assert descent.descent.trace.thetas[-1] == pytest.approx(
        newton.descent.trace.thetas[-1], abs=1e-6
    )
    assert descent.arrival[1] < linear.fit.problem.size < newton.arrival[1]
    assert racers(logistic)[1].descent.trace.length > 3


def test_ridge():
    ours, theirs, strong = experiments("ridge", "1.1914", "1.1930", "**1.94**")
    data = ours.fit.dataset
    for experiment, alpha, slope in [(ours, 1.94, 1.1914), (theirs, 0.01, 1.1930)]:
        assert experiment.fit.reference.coefficients[1] == pytest.approx(slope, abs=5e-5)
        assert experiment.fit.reference.coefficients[1:] == pytest.approx(
            Ridge(alpha).fit(data.features, data.target).coef_
        )
    assert 0 < strong.fit.reference.coefficients[1] < 0.6


def test_lasso():
    zeros = [
        int((experiment.fit.reference.theta == 0).sum()) for experiment in experiments("lasso")
    ]
    assert zeros == [0, 1, 0]


def test_sigmoid():
    warm, cool, launch, _ = experiments("sigmoid", "**10**", "above 0.999", "23 shuttle")
    z = [
        experiment.fit.scores(
            experiment.fit.reference.theta, np.array([experiment.settings.probe])
        )[0]
        for experiment in (warm, cool, launch)
    ]
    assert np.exp([z[0], z[1] - z[0]]) == pytest.approx([1 / 3, 10], rel=0.12)
    assert sigmoid(z[2]) > 0.999


def test_log_loss():
    opening, _, far = experiments("log-loss")
    log_loss, squared = (
        panel["figure"]["data"][0]["y"] for panel in scene_of(opening, "convexity")["panels"][2:]
    )
    assert worst_chord(log_loss)[2] <= 0 < worst_chord(squared)[2]
    assert verdict(far) == "converged"


def test_growing_weights():
    straight, curved, penalized = experiments("growing-weights")
    assert measure(straight.fit, straight.fit.reference.theta)["accuracy"] < 0.7
    assert (verdict(curved), verdict(penalized)) == ("no optimum", "converged")
    assert (np.diff(np.linalg.norm(curved.descent.trace.thetas, axis=1)) > 0).all()


def test_three_optimizers():
    opening, reseeded, small_change, short = (
        racers(experiment) for experiment in experiments("three-optimizers")
    )
    for race in (opening, reseeded):
        steps, passes = np.transpose([racer.arrival for racer in race])
        assert (steps.argmin(), passes.argmin()) == (2, 1)
    first, second = (race[0].descent.trace.thetas for race in (opening, reseeded))
    assert first[0] != pytest.approx(second[0])
    assert first[-1] == pytest.approx(second[-1], abs=1e-5)
    assert [race[0].descent.trace.status for race in (small_change, short)] == ["stopped"] * 2


def test_spot_the_bug():
    opening, *races = experiments("spot-the-bug", "ten times", "97 times")
    (_, ridge), (_, twice), (right, perceptron) = (
        [r.descent.trace for r in racers(experiment)] for experiment in races
    )
    assert ridge.thetas[-1] == pytest.approx(
        opening.but(strength=0.5).fit.reference.theta, rel=1e-5
    )
    assert racers(races[0].but(strength=1.1))[1].descent.trace.status == "diverged"
    slow = opening.but(learning_rate=0.1 / 97).descent.trace
    assert twice.thetas[-1] == pytest.approx(slow.thetas[-1])
    assert right.status == "converged"
    assert perceptron.costs[-20:].min() > 1.1 * right.costs[-1]
    assert np.ptp(perceptron.costs[-20:]) > 0.01
    assert not any(name.startswith("bug") for name in SOLVERS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## Predict", r"\+\+\+"),
        ("+++\ntitle = \n+++", "line 2"),
        ('+++\ntitle = "A"\n[settings]\ndegree = 99\n+++\n## Predict\n## Try\n## Why', "degree"),
    ],
)
def test_a_teachers_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "mine.md").write_text(text)
    with pytest.raises(InputError, match=f"'mine.md'.*{cause}"):
        read_lesson(tmp_path / "mine.md")


@pytest.mark.parametrize(
    ("head", "key"),
    [
        ('[setting]\nsample = "galton"', "'setting'"),
        ('[settings]\nsample = "class:plnts.csv"', "'sample'"),
        ('[try.more]\nfeatures = ["populaton"]', "'features'"),
        ('[settings]\nview = "probability"', "'view'"),
        ('[settings]\nview = "diagnostic"', "'view'"),
    ],
)
def test_the_page_tells_a_teacher_the_file_and_the_key(tmp_path, monkeypatch, head, key):
    (tmp_path / "mine.md").write_text(f'+++\ntitle = "A"\n{head}\n+++\n## Predict\n## Try\n## Why')
    (tmp_path / "README.md").write_text("Our class.")
    monkeypatch.setenv("DESCENT_LAB_CLASS", str(tmp_path))
    page = AppTest.from_string("from ui.shell.lessons_page import lessons_page; lessons_page()")
    page.query_params["lesson"] = "class:mine.md"
    shown = "".join(unescape(item.proto.body) for item in page.run(timeout=60).get("html"))
    assert ("'mine.md'" in shown, key in shown) == (True, True)
    assert list(classroom.lessons()) == ["class:mine.md"]
