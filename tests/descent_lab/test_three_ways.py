"""The same table and options give the same numbers on the page, by the command and in Python."""

import contextlib
import io
import json
import re
import shlex
import tempfile
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import descent_lab
from core.objective.models import MODELS
from core.settings.spelling import FLAGS
from descent_lab.fit_command import main
from tests.ui.making import arrive, bring, scene_of
from ui.export.report import Document


def untidy_table(model, rows, seed):
    """With an identifier, gaps, amounts as text, dates, labels and one wild row."""
    random = np.random.default_rng(seed)
    size, noise = random.lognormal(3, 0.5, rows).round(2), random.normal(size=rows)
    fee, days = random.integers(900, 4000, rows), random.integers(0, 900, rows)
    town = random.choice(["Bern", "St. Gallen", "Zürich"], rows)
    score = np.log(size) - 3 + (town == "Bern") + fee / 4000 + noise
    target = {
        "logistic": np.where(score > 1, "yes", "no"),
        "softmax": np.array(["low", "mid", "top"])[np.digitize(score, [0.4, 1.4])],
        "poisson": random.poisson(np.exp(score.clip(max=3))),
    }.get(model, (20 + score * size / 20 + 15 * (np.arange(rows) == seed % 200)).round(3))
    return pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "size (m²)": np.where(random.random(rows) < 0.05, np.nan, size),
            "fee": [f"${amount:,}" for amount in fee],
            "sold on": (np.datetime64("2021-01-01") + days.astype("m8[D]")).astype(str),
            "town": np.where(random.random(rows) < 0.03, None, town),
            "floor": random.integers(0, 3, rows),
            "the outcome": target,
        }
    )


@st.composite
def options_for(draw, model):
    choices = {
        "holdout": st.sampled_from([0.1, 0.25]),
        "split_seed": st.integers(0, 9),
        "standardize": st.just(True) if MODELS[model].classifies else st.booleans(),
        "log": st.just(["size (m²)"]),
        "categorical": st.just(["floor"]),
        "baselines": st.just([["town", "St. Gallen"]]),
        "interactions": st.just([["size (m²)", "town"]]),
        "dropped_features": st.just(["sold on"]),
    }
    required = {}
    if MODELS[model].is_curve:
        choices = {name: choices[name] for name in ("holdout", "split_seed", "standardize")}
        choices |= {"loss": st.just("huber"), "start": st.just([20, 1, 1])}
        required = {"formula": st.just("a + b*size^c/'fee'")}
    if MODELS[model].penalty != "never":
        choices["strength"] = st.sampled_from([0.003, 0.2, "best", "one-se"])
    if MODELS[model].is_network:
        choices |= {"strength": st.just(0.01), "hidden": st.just([4, 3]), "init": st.just("small")}
        choices |= {"activation": st.just("relu"), "early_stopping": st.just(False)}
        required = {"solver": st.just("adam"), "steps": st.just(40)}
    if MODELS[model].mixes:
        choices["l1_ratio"] = st.sampled_from([0.0, 0.3])
    options = draw(st.fixed_dictionaries(required, optional=choices))
    if draw(st.integers(0, 3)) == 3:
        options |= {"solver": draw(st.sampled_from(["gd", "adam", "sgd"])), "steps": 12}
    return {"model": model, "target": "the outcome", **options}


def by_the_command(arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([*arguments, "--json"]) == 0
    return json.loads(printed.getvalue())


def on_the_page(file, options):
    visitor = arrive(model=options["model"])
    bring(visitor, file.read_bytes(), file.name)
    rule = options.get("strength") if isinstance(options.get("strength"), str) else None
    for name, value in {"standardize": True, **options}.items():
        if name != "solver" and value is not rule:
            visitor.change({name: value})
            assert visitor.notices == []
    if rule:
        best, simpler = scene_of(visitor.experiment(), "penalty")["banner"]["actions"]
        visitor.change((best if rule == "best" else simpler)["changes"])
    visitor.experiment()  # until the user chooses a solver, the page does
    visitor.change({"solver": options.get("solver", "gd")})
    return visitor.experiment()


def figures(result):
    """Notes name options, which each way spells for itself."""
    return {key: value for key, value in result.items() if key not in ("notes", "verdict")}


def alike(result):
    """pandas may read the last digit of a number otherwise."""

    def roughly(digits):
        return pytest.approx(float(digits), rel=1e-6, abs=1e-9)

    return json.loads(json.dumps(figures(result)), parse_float=roughly)


@pytest.mark.parametrize("model", MODELS)
@settings(derandomize=True, database=None, deadline=None, max_examples=5, phases=[Phase.generate])
@given(data=st.data(), rows=st.integers(60, 120), seed=st.integers(0, 10**6))
def test_all_three_give_the_same_numbers_and_the_report_repeats_them(model, data, rows, seed):
    options = data.draw(options_for(model))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        untidy_table(model, rows, seed).to_csv(file := Path("my table.csv"), index=False)
        printed = by_the_command([file.name, *shlex.split(FLAGS.of(options))])
        from_the_file = descent_lab.fit(file, **options)
        assert from_the_file.to_dict() == printed

        for frame in pd.read_csv(file), pd.read_csv(file, parse_dates=["sold on"]).convert_dtypes():
            from_a_frame = descent_lab.fit(frame, **options).to_dict()
            assert figures(from_a_frame) == alike(printed)
            assert from_a_frame["notes"][:-1] == printed["notes"]

        page = on_the_page(file, options)
        if not MODELS[model].is_network:
            assert figures(page.exact) == alike(from_the_file.exact)
            assert set(page.exact["notes"]) <= set(printed["notes"])
        if "solver" in options:
            assert figures(page.at_the_end) == alike(printed)
        if not page.fit.reference.exists:
            return

        html = Document.of_a_page(page, "http://localhost:8501", is_pasted=False).html()
        command, code = map(unescape, re.findall("<pre>(.*?)</pre>", html, re.DOTALL))
        assert figures(by_the_command(shlex.split(command)[2:])) == alike(page.exact)
        exec(code, variables := {})
        assert figures(variables["result"].to_dict()) == alike(page.exact)
