"""A click is applied to the latest settings, and pins are kept or their loss is told."""

from functools import partial

import numpy as np
import pytest

from core.settings import Settings
from tests.ui.making import arrive, as_csv, bring, scene_of
from ui.state import actions, links


def pinned(*runs):
    visitor = arrive()
    for changes in runs:
        visitor.change(changes)
        visitor.perform(actions.pin)
    return visitor


def ghosts(visitor):
    return {ghost["letter"]: ghost for ghost in scene_of(visitor.experiment())["pins"]}


def rates(visitor):
    return {letter: pin["learning_rate"] for letter, pin in visitor.settings.lettered_pins.items()}


def test_a_pin_keeps_its_letter_and_the_oldest_makes_way():
    visitor = pinned(*({"learning_rate": rate} for rate in (0.001, 0.002, 0.002, 0.003)))
    visitor.perform(partial(actions.unpin, letter="A"))
    assert rates(visitor) == {"B": 0.002, "C": 0.003}
    for rate in (0.004, 0.005):
        visitor.change({"learning_rate": rate})
        visitor.perform(actions.pin)
    assert rates(visitor) == {"C": 0.003, "A": 0.004, "B": 0.005}
    assert links.from_query(links.to_query(visitor.settings), Settings())[0] == visitor.settings


def test_a_pin_that_makes_way_is_named():
    runs = [{"learning_rate": rate} for rate in (0.001, 0.002, 0.003, 0.004)]
    assert pinned(*runs[:3]).notices == []
    (notice,) = pinned(*runs).notices
    assert notice.endswith("this run takes the place of A.")


def test_the_pins_of_a_stored_link_keep_their_letters_too():
    visitor = arrive({"v": "2", "pins": '[[["learning_rate",0.1]],[["learning_rate",0.2]]]'})
    visitor.perform(partial(actions.unpin, letter="A"))
    assert rates(visitor) == {"B": 0.2}


@pytest.mark.parametrize(
    "other",
    [{"batch_size": 1}, {"schedule": "constant"}, {"seed": 4}, {"steps": 30}, {"start": [1, 2]}],
)
def test_pins_that_differ_have_different_labels_and_colours(other):
    first, second = ghosts(
        pinned({"solver": "sgd", "learning_rate": 0.001, "steps": 20}, other)
    ).values()
    assert (first["label"] != second["label"], first["color"] != second["color"]) == (True, True)


def test_a_pin_is_the_same_run_after_standardizing():
    visitor = pinned({"learning_rate": 0.01, "steps": 50})
    run = visitor.experiment().descent
    visitor.change({"standardize": True})
    ghost, basis = ghosts(visitor)["A"], visitor.experiment().fit.problem.basis
    assert ghost["label"] == "α = 0.01, unscaled"
    assert basis.to_user(np.array(ghost["trace"]["thetas"])) == pytest.approx(run.trace.thetas)
    assert ghost["trace"]["costs"] == pytest.approx(run.trace.costs)


def test_a_pin_waits_at_its_own_degree():
    visitor = pinned({"start": [1, 2], "steps": 50})
    before = ghosts(visitor)["A"]
    visitor.change({"degree": 3})
    assert (ghosts(visitor)["A"]["label"], visitor.notices) == ("shown at degree 1", [])
    visitor.change({"degree": 1})
    assert ghosts(visitor)["A"]["trace"]["thetas"] == pytest.approx(before["trace"]["thetas"])


def test_pins_that_cannot_stay_are_named():
    visitor = pinned({"steps": 50})
    visitor.change({"intercept": False})
    assert visitor.settings.pins == ()
    assert "are off: the pinned runs" in visitor.notices[0]


def test_an_entrant_is_found_again_after_another_was_withdrawn():
    visitor = arrive({"entrants": '[{"solver":"gd"},{"solver":"adam"},{"solver":"sgd"}]'})
    shown = visitor.settings.entrants
    visitor.perform(partial(actions.withdraw, shown=shown, index=0))
    for index, rate in enumerate([0.1, 0.2]):
        visitor.change(actions.tune_entrant(visitor, shown, index, "learning_rate", rate))
    visitor.perform(actions.add_entrant)
    assert list(map(dict, visitor.settings.entrants)) == [
        {"solver": "adam", "learning_rate": 0.2},
        {"solver": "sgd"},
        {"solver": "gd"},
    ]


def test_both_axes_can_be_chosen_from_one_scene():
    visitor = arrive({"sample": "longley"})
    for side, place in [(0, 3), (1, 5)]:
        visitor.perform(
            actions.asked_by_the_stage({"action": ["choose_axis", side, place, [1, 2]]})
        )
    assert visitor.settings.pair == (3, 5)


def test_a_chosen_feature_returns_after_its_turn_as_the_target():
    visitor = arrive({"sample": "longley", "target": "employed", "features": '["GNP","year"]'})
    for target in ("GNP", "year", "employed"):
        visitor.perform(partial(actions.retarget, target=target))
    assert visitor.settings.features == ("GNP", "year")


def test_long_starts_that_differ_only_late_are_told_apart():
    visitor = pinned({"degree": 2, "start": [0, 0, 1], "steps": 5}, {"start": [0, 0, 2]})
    assert [ghost["label"][-7:] for ghost in ghosts(visitor).values()] == ["start 1", "start 2"]
    visitor.perform(actions.pin)
    assert visitor.notices == ["This run is already pinned, as B."]


def test_a_lessons_button_keeps_the_pins_while_the_columns_stay():
    visitor = pinned({"learning_rate": 0.01, "steps": 50})
    visitor.apply_lesson(Settings(learning_rate=0.5), keeps_pins=True)
    assert ghosts(visitor)["A"]["label"] == "α = 0.01, unscaled, up to 50 steps"
    visitor.apply_lesson(Settings(sample="galton"), keeps_pins=True)
    assert (visitor.settings.pins, len(visitor.notices)) == ((), 1)


def test_a_verdicts_logarithm_joins_one_that_was_chosen_since():
    random = np.random.default_rng(0)
    skewed, other = np.exp(2.5 * random.normal(size=200)), random.uniform(1, 2, 200)
    visitor = arrive()
    bring(visitor, as_csv(s=skewed, o=other, y=np.log(skewed) + other).encode())
    visitor.change({"target": "y", "solver": "gd", "standardize": False, "degree": 2})
    *_, offered = scene_of(visitor.experiment())["banner"]["actions"]
    visitor.change({"log": ["o"]})
    visitor.perform(actions.asked_by_the_stage(offered["changes"]))
    assert visitor.settings.log == ("o", "s")
