"""The target and the solver that the lab chooses on an own table."""

import numpy as np
import pytest

from core.diagnosis.exact import Diagnosis
from core.settings import UPLOAD, Settings
from tests.ui.making import arrive, as_csv, bring
from ui.state import actions, links
from ui.state.visitor import Visitor

RANDOM = np.random.default_rng(5)
A, B, NOISE = RANDOM.normal(10, 2, (3, 120)).round(3)
PRICE = (3 * A - B + NOISE).round(2)
SICK = np.where(A + RANDOM.normal(0, 3, 120) > 10, "yes", "no")
HOMES = as_csv(price=PRICE, a=A, sick=SICK, b=B).encode()


def with_twins(spread):
    """The smaller the spread between two features, the narrower the valley."""
    return as_csv(a=A, twin=A + spread * B, sick=SICK, y=PRICE).encode()


def after_upload(content, model="linear", query=None):
    visitor = arrive(query, model)
    bring(visitor, content)
    visitor.experiment()
    return visitor


def verdict_of(visitor):
    experiment = visitor.experiment()
    return Diagnosis(experiment.fit, experiment.settings)(experiment.descent)


def test_a_guess_is_named_in_the_link_and_stays_a_question_until_it_is_answered():
    visitor = after_upload(HOMES)
    assert (links.to_query(visitor.settings)["target"], visitor.settings.target_is_guessed) == (
        "price",
        True,
    )
    visitor.change({"degree": 2})
    assert visitor.experiment().settings.target_is_guessed
    visitor.change({"target": "a"})
    assert not visitor.experiment().settings.target_is_guessed


def test_each_page_makes_its_own_guess_and_loses_nothing_by_it():
    visitor = after_upload(HOMES)
    visitor.change({"learning_rate": 0.02})
    visitor.enter("logistic", Settings(model="logistic"), {}, "menu")
    assert visitor.experiment().settings.target == "sick"
    visitor.change({"categorical": []})
    visitor.enter("linear", Settings(), {}, "menu")
    settings = visitor.experiment().settings
    assert (settings.target, settings.learning_rate) == ("price", 0.02)


@pytest.mark.parametrize("version", ["1", "2"])
def test_a_stored_link_keeps_its_target_its_features_and_its_solver(version):
    content = as_csv(price=PRICE, a=A, twin=A + 1e-3 * B, cents=100 * B, b=B).encode()
    visitor = after_upload(content, query={"v": version, "sample": UPLOAD})
    dataset = visitor.experiment().fit.dataset
    assert (dataset.target_name, len(dataset.sources), visitor.settings.solver) == ("b", 4, "gd")


@pytest.mark.parametrize(("spread", "solver"), [(1, "gd"), (0.03, "momentum"), (1e-4, "newton")])
def test_the_simplest_solver_that_arrives_is_chosen_explained_and_linked(spread, solver):
    visitor = after_upload(with_twins(spread))
    run, verdict = visitor.experiment().descent, verdict_of(visitor)
    assert (run.solver.name, run.trace.status) == (solver, "converged")
    assert (run.solver.title in verdict.reason, bool(verdict.contrast)) == (solver != "gd",) * 2
    again = after_upload(with_twins(spread), query=links.to_query(visitor.settings))
    assert again.experiment().descent.trace.thetas.tolist() == run.trace.thetas.tolist()


@pytest.mark.parametrize("spread", [1, 0.1, 0.01, 1e-3])
@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "huber", "logistic", "softmax"])
def test_the_default_run_of_every_model_arrives(model, spread):
    assert after_upload(with_twins(spread), model).experiment().descent.trace.status == "converged"


def test_one_click_shows_plain_descent_and_its_link_does_too():
    visitor = after_upload(with_twins(0.005))
    visitor.change(verdict_of(visitor).contrast.changes)
    again = after_upload(with_twins(0.005), query=links.to_query(visitor.settings))
    assert (verdict_of(visitor).kind, verdict_of(again).kind) == ("crawling", "crawling")


def test_the_choice_follows_the_columns_but_not_a_rate_or_a_solver_that_was_set():
    visitor = after_upload(with_twins(0.03))
    visitor.change({"learning_rate": 0.01})
    assert (visitor.experiment().settings.solver, verdict_of(visitor).contrast) == (
        "momentum",
        None,
    )
    visitor.change({"features": ["a"]})
    assert visitor.experiment().settings.solver == "gd"
    visitor.change({"solver": "adam"})
    visitor.change({"features": None})
    assert visitor.experiment().settings.solver == "adam"


def test_a_sample_does_not_inherit_the_chosen_solver():
    visitor = after_upload(with_twins(1e-4))
    visitor.change({"sample": "longley"})
    assert visitor.experiment().settings.solver == "gd"
    visitor.change({"sample": UPLOAD})
    assert visitor.experiment().settings.solver == "newton"


@pytest.mark.parametrize(("name", "target"), [("week 1 (2).csv", "b"), ("other.csv", "price")])
def test_a_stored_links_guess_is_for_its_own_file(name, target):
    visitor = arrive({"v": "2", "sample": UPLOAD, "file": "week 1.csv"})
    bring(visitor, HOMES, name)
    assert visitor.experiment().settings.target == target


def test_a_guess_on_another_page_does_not_reopen_the_question():
    visitor = after_upload(HOMES)
    visitor.change({"target": "a"})
    visitor.enter("logistic", Settings(model="logistic"), {}, "menu")
    visitor.experiment()
    visitor.change({"categorical": []})
    visitor.enter("linear", Settings(), {}, "menu")
    settings = visitor.experiment().settings
    assert (settings.target, settings.target_is_guessed) == ("a", False)


def test_the_race_drops_its_opening_rates_for_a_new_table_but_not_for_a_stored_link():
    opening = Settings().changed({"entrants": [{"solver": "gd", "learning_rate": 5.0}]})
    stored = links.to_query(opening) | {"sample": UPLOAD}
    for query, entrants in ({}, ((("solver", "gd"),),)), (stored, opening.entrants):
        visitor = Visitor()
        visitor.enter("race", opening, query)
        bring(visitor, HOMES)
        assert visitor.experiment().settings.entrants == entrants


def test_marks_that_were_predicted_do_not_become_the_classes_of_the_next_page():
    visitor = after_upload(as_csv(a=A, mark=(2 * B).round(), sick=SICK).encode())
    visitor.change({"target": "mark", "target_is_guessed": False})
    visitor.enter("logistic", Settings(model="logistic"), {}, "menu")
    assert visitor.experiment().settings.target == "sick"


def test_leaving_one_feature_out_changes_no_other_and_can_be_undone():
    visitor = after_upload(as_csv(n=range(120), a=A, b=B, dear=PRICE > 22, price=PRICE).encode())
    dataset = visitor.experiment().split.whole
    assert dataset.suspects == ("dear",)
    visitor.change(visitor.settings.leaving_out("dear", "price", dataset.column_names))
    for target in "a", "price":
        visitor.change(actions.retarget(visitor, target))
        dataset = visitor.experiment().split.whole
    assert (dataset.column_names, dataset.unused) == (("a", "b"), ("n", "dear"))
    visitor.change(visitor.settings.bringing_back("dear"))
    assert visitor.experiment().split.whole.column_names == ("a", "b", "dear")


def test_the_verdicts_way_to_leave_a_feature_out_keeps_the_default_features_too():
    content = as_csv(n=range(120), a=A, price=PRICE, dear=PRICE > 20).encode()
    visitor = after_upload(content, "logistic")
    visitor.change(verdict_of(visitor).remedy.changes)
    dataset = visitor.experiment().split.whole
    assert (dataset.column_names, dataset.unused) == (("a",), ("n", "price"))
