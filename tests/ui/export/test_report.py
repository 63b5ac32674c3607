import re
import shlex
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import descent_lab
from core.objective.models import MODELS
from core.settings.spelling import shell_word
from descent_lab.fit_command import main
from tests.houses import FEATURES, houses
from tests.ui.making import arrive, bring, experiment_of
from ui.export.report import Document
from ui.export.svg import svg
from ui.panels import result_charts
from ui.panels.axes import dots, line

HOSTILE = ["<script>alert(1)</script>", '"><img src=x>', "$(touch x) {title}", "a&amp;b `c`"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.open = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.open = tag

    def handle_endtag(self, tag):
        self.open = ""

    def handle_data(self, data):
        self.texts.append((self.open, data))

    def within(self, *tags):
        return [text for tag, text in self.texts if tag in tags and text.strip()]

    @property
    def text(self):
        return " ".join(text for tag, text in self.texts if tag != "style")


@pytest.fixture
def saved(tmp_path):
    def save(result):
        result.save(tmp_path / "report.html")
        return Page((tmp_path / "report.html").read_text("utf-8"))

    return save


def of_the_page(experiment):
    return Page(Document.of_a_page(experiment, "http://localhost:8501/?v=2", False).html())


def test_it_tells_what_was_fitted_to_which_rows_and_how_well(saved):
    frame = houses().assign(id=range(150))
    frame.loc[4, "area"] = np.nan
    result = descent_lab.fit(frame, "price", features=FEATURES, log="price", holdout=0.2)
    page, exact = saved(result), result.exact
    assert page.within("h1") == ["Linear regression of log(price)"]
    assert re.search(r"119 fitted; 30 held out at random \(lines .*; 1 left out", page.text)
    assert "no number in column 'area' (line 6)" in page.text
    assert "not in the fit: 'sold', 'grade', 'id'" in page.text
    cells, area = page.within("td"), exact["terms"][1]
    assert f"{exact['held_out']['r_squared']:.4g}" in cells
    assert f"{area['ci_lower']:.4g} to {area['ci_upper']:.4g}" in cells
    assert page.within("h3")[:3] == ["The weights, compared", "Residuals", "Q-Q plot"]
    assert page.tags.count("svg") == 3


def test_users_text_stays_text_and_is_not_offered_to_a_shell(tmp_path, saved):
    frame = houses()[["area", "age", "town", "price"]].replace({"Zug": "</text><b>"})
    frame.set_axis(HOSTILE, axis=1).to_csv(file := tmp_path / "<b>.csv", index=False)
    options = {"features": HOSTILE[:3], "holdout": 0.2}
    page = saved(result := descent_lab.fit(file, HOSTILE[3], **options))
    assert {"script", "img", "link", "a"}.isdisjoint(page.tags)
    assert page.tags.count("b") == len(result.exact["warnings"])
    assert set(HOSTILE[:2]) <= set(page.within("th")) & set(page.within("text"))
    (code,) = page.within("pre")
    exec(code.replace("'<b>.csv'", repr(str(file))), variables := {})
    assert variables["result"].exact == result.exact


@pytest.mark.parametrize(
    "text",
    [",", ".", "a b", "price ($)", "50%", "it's", "a&b|c", "$HOME", 'a"b', "`x`", "a\\", "", "é"],
)
def test_a_shell_gives_back_the_word_and_double_quotes_are_used_where_they_can_be(text):
    word = shell_word(text)
    assert subprocess.check_output(["sh", "-c", f"printf %s {word}"], text=True) == text
    assert word.startswith("'") == (text in ("$HOME", 'a"b', "`x`", "a\\"))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_has_one_from_the_page(model):
    own = {"formula": "a*sin(w*x)"} if model == "curve" else {}
    page = of_the_page(experiment_of(model=model, sample=MODELS[model].sample, holdout=0.2, **own))
    assert page.within("h1")[0].startswith(MODELS[model].title)
    heading, chart = {
        "curve": ("Held-out rows", "Fit and bands"),
        "network": ("Logistic regression", "Residuals"),
    }.get(model, ("Held-out rows", "The weights, compared"))
    assert (heading in page.within("th"), chart in page.within("h3")) == (True, True)
    assert page.within("a") == ["http://localhost:8501/?v=2"]
    assert not re.search(r"\b(nan|None|inf)\b", page.text)


def test_what_the_page_has_set_aside_is_not_in_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    houses().to_csv("h.tsv", index=False, sep="\t")
    visitor = arrive(model="ridge")
    bring(visitor, (tmp_path / "h.tsv").read_bytes(), "h.tsv")
    visitor.change(
        {"reading": {"separator": "\t", "missing": ["-1"], "header": True, "keep_totals": False}}
    )
    visitor.change({"target": "price", "features": ["area"], "intercept": False})
    visitor.change({"log": ["age"], "baselines": {"town": "Zug"}, "l1_ratio": 0.5, "beta": 0.1})
    command = of_the_page(visitor.experiment()).within("pre")[0]
    assert main(shlex.split(command)[2:]) == 0
    assert f"{visitor.experiment().exact['terms'][0]['coefficient']:.8g}" in capsys.readouterr().out


def test_a_run_is_reported_where_it_ended_and_watch_repeats_it(saved):
    X, y = houses()[["area"]], houses().price
    run = descent_lab.watch(X, y, solver="momentum", steps=2, learning_rate=0.05)
    page = saved(run)
    assert page.within("b") == ["Crawling:"]
    assert f"{run.coefficients[1]:.6g}" in page.within("td")
    assert "95% interval" not in page.within("th")
    exec(page.within("pre")[0], variables := {"X": X, "y": y})
    assert variables["result"].to_dict() == run.to_dict()


def test_beside_a_race_the_call_repeats_the_run_that_is_reported(saved):
    table = houses()[["area", "price"]]
    result = descent_lab.fit(table, "price", entrants=[{"solver": "adam"}], steps=2)
    exec(saved(result).within("pre")[0], variables := {"table": table})
    assert variables["result"].to_dict() == result.to_dict()


def test_without_an_answer_no_coefficient_is_given_as_one(saved):
    separable = {"x": [1.5, 2, 3, 4], "y": [0, 0, 1, 1]}
    assert "No fit is best" in saved(descent_lab.fit(separable, "y", model="logistic")).text
    blown = saved(descent_lab.fit(separable, "y", solver="gd", learning_rate=1e9))
    assert ("The run diverged" in blown.text, "svg" in blown.tags) == (True, False)
    text = pd.DataFrame(separable).to_csv(index=False)
    page = of_the_page(experiment_of(text, model="logistic", steps=20, file="t.csv"))
    assert "for 20 steps. It had not converged" in page.text
    assert page.within("b") == ["The classes are separable:"]


def test_an_unequal_spread_changes_the_intervals_and_takes_back_the_promise(saved):
    page = saved(descent_lab.fit(sm.datasets.engel.load_pandas().data, "foodexp"))
    assert page.within("b") == ["One row decides the fit:", "The spread is unequal:"]
    assert "0.3544 to 0.616" in page.within("td")
    assert "Lines are robust 95% intervals" in page.text
    assert "95% of new ones" not in page.text


def test_the_weights_are_drawn_for_a_standard_deviation_largest_first():
    frame = houses()
    terms = {"features": ["area", "lift"], "interactions": [["area", "lift"]]}
    experiment = experiment_of(frame.to_csv(index=False), target="price", **terms)
    chart = result_charts.coefficient_chart(experiment.fit, experiment.exact)
    deviation = frame.area.std(ddof=0)
    expected = experiment.fit.reference.coefficients[1:] * [deviation, 1, deviation]
    assert chart.figure["data"][-1]["x"] == pytest.approx(sorted(expected, key=abs)[::-1])


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.7e9, 1), (0, 1e-30), (-5e40, 1e40)])
def test_points_lie_where_the_ticks_say(offset, scale):
    x = offset + scale * np.array([0.0, 3, 10])
    axes = {f"{name}axis": {"title": {"text": name}} for name in "xy"}
    traces = [line(x, np.array([1, np.nan, 2]), "red"), dots(x, np.ones(3), "red", 4)]
    picture = svg({"data": traces, "layout": axes | {"title": {"text": ""}}}, 760, 300)
    ticks = re.findall(r'<text x="([\d.]+)" [^>]*>([^<]*)', picture)
    ticks = ticks[: picture.count("V")]  # one for each upright line of the grid
    values = [float(text.replace(",", "").replace("−", "-")) for _, text in ticks]
    slope, start = np.polyfit(
        (np.array(values) - offset) / scale, [float(at) for at, _ in ticks], 1
    )
    drawn = [float(at) for at in re.findall(r'<circle cx="([\d.]+)"', picture)]
    assert drawn == pytest.approx(start + slope * np.array([0, 3, 10]), abs=0.2)
    assert "nan" not in picture


def test_the_command_writes_it_and_refuses_a_path_that_could_do_harm(tmp_path, capsys):
    houses().to_csv(table := tmp_path / "h.csv", index=False)
    before = table.read_bytes()
    for path, cause in (table, "must end in .html"), (tmp_path / "no" / "r.html", "no folder"):
        assert main([str(table), "--report", str(path)]) == 2
        out, err = capsys.readouterr()
        assert (out, cause in err, table.read_bytes()) == ("", True, before)
    assert main([str(table), "--target", "price", "--report", str(tmp_path / "r.html")]) == 0
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert page.within("pre")[0] == "descent-lab fit h.csv --target price"
    assert str(tmp_path) not in page.text


@pytest.mark.parametrize("rare", ["a", "z"])
def test_a_label_that_only_held_out_rows_have_is_named_and_is_no_baseline(rare, saved):
    table = {"g": [rare, *"bc" * 10], "y": [50, *(10 + i % 3 + 10 * (i % 2) for i in range(20))]}
    page = saved(descent_lab.fit(table, "y", holdout=0.3, split_seed=1))
    assert f"No fitted row has 'g = {rare}'" in page.text
    assert ("labels, compared with" in page.text, "constant" in page.text) == (rare == "z", False)


def test_overdispersion_stands_at_the_top_and_lassos_zeros_take_one_line(saved):
    page = saved(descent_lab.fit(houses(), "price", features="area", model="poisson"))
    assert page.text.index("overdispersion") < page.text.index("What was fitted")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30))).add_prefix("v")
    frame["y"] = 5 * frame.v3 + frame.v4**2
    page = saved(descent_lab.fit(frame, "y", model="lasso", strength=2))
    assert page.within("th")[-2:] == ["intercept", "v3"]
    assert "29 terms are exactly zero: 'v0'" in page.text
