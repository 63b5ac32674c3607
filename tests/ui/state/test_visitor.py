import gc
import weakref

import pytest

from core.errors import InputError
from core.settings import UPLOAD, Settings
from data import classroom
from tests.ui.making import arrive, bring, scene_of
from ui.compute.experiment import Prepared
from ui.panels.fit import drawn_rows
from ui.sidebar import data as sidebar
from ui.state import links
from ui.state.visitor import Visitor

TABLE = b"a,b,y\n2,1,3\n5,0,4\n3,1,9\n9,0,8\n"


def test_an_upload_is_standardized_and_its_choices_follow_from_page_to_page():
    visitor = arrive()
    bring(visitor, TABLE)
    visitor.change({"target": "a", "features": ["y"]})
    visitor.enter("ridge", Settings(model="ridge", sample="sparse", pair=(4, 5)), {}, "menu")
    assert visitor.settings.standardize
    assert (visitor.experiment().fit.design.names, visitor.notices) == (["intercept", "y"], [])


def test_a_corrected_copy_keeps_the_choices_and_another_table_does_not():
    visitor = arrive()
    bring(visitor, TABLE)
    visitor.change({"target": "a", "degree": 2})
    bring(visitor, TABLE + b"4,1,1\n")
    assert (
        visitor.settings.target,
        visitor.settings.degree,
        len(visitor.experiment().fit.dataset),
    ) == (
        "a",
        2,
        5,
    )
    bring(visitor, b"p,q\n3,2\n5,4\n9,9\n")
    assert (visitor.experiment().fit.dataset.target_name, visitor.settings.degree) == ("q", 1)


LETTER = (
    b"Dear Ann,\n\nThanks for the data, which came today.\nI will look, and write.\n\nYours,\nBo\n"
)
DRAWING = b'<!-- drawn, by hand -->\n<svg viewBox="0,0,9,9">\n<path d="M1,2 3,4"/>\n</svg>'
EITHER = b"x;y\n1,250;3\n2,500;5\n4,125;9\n5,750;12\n"


@pytest.mark.parametrize(
    "content", [b"", b"x,y\n", b"only\n1\n2\n", b"%PDF-1.4\x00\x01\x02", LETTER, DRAWING]
)
def test_a_failed_upload_changes_nothing(content):
    visitor = arrive()
    bring(visitor, TABLE)
    before = visitor.settings, visitor.upload
    bring(visitor, content)
    assert (visitor.settings, visitor.upload) == before
    assert "was not loaded" in visitor.notices[0]


@pytest.mark.parametrize(
    "wanted", [{"learning_rate": -1}, {"edits": [[500, []]]}, {"edits": [[0, [1, 2, 3]]]}, {"x": 1}]
)
def test_a_refused_change_changes_nothing(wanted):
    visitor = arrive()
    before = visitor.experiment().settings
    visitor.change({"steps": 5} | wanted)
    assert visitor.settings == before
    assert "Nothing was changed" in visitor.notices[0]


def test_a_link_to_a_file_asks_for_it_and_then_applies_its_settings():
    visitor = arrive(
        {"v": "1", "sample": UPLOAD, "target": "a", "features": '["b","gone"]', "degree": "2"}
    )
    with pytest.raises(InputError, match="Upload it"):
        visitor.experiment()
    bring(visitor, TABLE)
    assert visitor.experiment().fit.design.names == ["intercept", "b", "b²"]
    assert "'gone'" in visitor.notices[0]


def test_an_address_that_lags_behind_a_change_does_not_undo_it():
    visitor = arrive({"v": "1", "steps": "5"})
    visitor.change({"steps": 7})
    visitor.enter("linear", Settings(), {"v": "1", "steps": "5"}, "staying")
    assert visitor.settings.steps == 7


@pytest.mark.parametrize(
    ("name", "content", "is_kept"),
    [
        ("mine.csv", EITHER.replace(b";3", b";4"), True),
        ("mine (2).csv", EITHER + b"6,125;13\n", True),
        ("theirs.csv", b"x;y\n7,100;30\n8,200;50\n9,300;90\n", False),
        ("mine.csv", EITHER.replace(b",", b".").replace(b"1.250", b"1.25"), False),
    ],
)
def test_corrections_go_to_a_new_version_of_the_file_alone(name, content, is_kept):
    visitor = arrive()
    bring(visitor, EITHER)
    visitor.change({"reading": {"decimal": ","}})
    bring(visitor, content, name)
    assert bool(visitor.settings.reading and not visitor.inbox.question) == is_kept


@pytest.mark.parametrize(("name", "is_kept"), [("mine.csv", True), ("theirs.csv", False)])
def test_a_links_corrections_go_to_the_file_that_it_names(name, is_kept):
    visitor = arrive({"v": "2", "sample": UPLOAD, "file": "mine.csv", "reading": '{"decimal":","}'})
    with pytest.raises(InputError, match=r"'mine\.csv'"):
        visitor.experiment()
    bring(visitor, EITHER, name)
    assert (bool(visitor.settings.reading), bool(visitor.notices)) == (is_kept, not is_kept)


def test_a_look_at_a_sample_loses_nothing_chosen_for_the_own_table():
    visitor = arrive()
    bring(visitor, TABLE)
    visitor.change({"target": "a", "features": ["y"], "degree": 2, "learning_rate": 0.3})
    chosen = visitor.settings
    visitor.change({"sample": "galton"})
    visitor.change({"sample": UPLOAD})
    assert visitor.settings == chosen


@pytest.mark.parametrize(("sample", "positive"), [("blobs", "A"), ("penguins", "Adelie")])
def test_edited_points_keep_their_class_when_another_is_positive(sample, positive):
    visitor = arrive({"sample": sample}, "logistic")
    visitor.change(
        {"edits": [[1, []], [0, [3, 4, 0]], [len(visitor.experiment().split.whole) - 1, [5, 6, 1]]]}
    )
    visitor.change({"positive": positive})
    edited = visitor.experiment().split.whole
    assert edited.features[[0, -1]].tolist() == [[3, 4], [5, 6]]
    assert edited.target[[0, -1]].tolist() == [1, 0]


def test_removing_a_point_moves_no_other_in_or_out():
    visitor = arrive({"sample": "line", "size": "3000", "holdout": "0.3"})

    def lines():
        split = (experiment := visitor.experiment()).split
        return [set(split.whole.lines[rows]) for rows in (split.held_rows, drawn_rows(experiment))]

    before = lines()
    visitor.change({"edits": [[4, []]]})
    assert lines() == [rows - {5} for rows in before]


@pytest.mark.parametrize("wanted", [{"holdout": 0.3}, {"l1_ratio": 0.4}])
def test_a_typed_c_stays_as_typed(wanted):
    visitor = arrive(
        {"sample": "moons", "convention": "scikit-learn", "strength": "0.01"}, "logistic"
    )
    visitor.change(wanted)
    assert "C=0.5" in scene_of(visitor.experiment())["aside"]["reason"].replace(")", ",").split(
        "("
    )[-1].split(",")


def test_back_does_not_bring_the_corrections_of_an_earlier_file():
    visitor = arrive()
    bring(visitor, EITHER)
    visitor.change({"reading": {"decimal": ","}})
    visitor.page.remember()
    earlier = links.to_query(visitor.settings)
    bring(visitor, b"area,price\n2,2.100\n3,3.150\n5,5.250\n")
    visitor.enter("linear", Settings(), earlier)
    assert visitor.experiment().fit.reference.coefficients[1] == pytest.approx(1.05)


def test_a_target_follows_only_to_models_that_it_suits():
    visitor = arrive()
    bring(visitor, b"a,b,won\n2,1.5,yes\n5,0.5,no\n3,1,no\n9,4,yes\n")
    visitor.change({"target": "a"})
    visitor.enter("logistic", Settings(model="logistic"), {}, "menu")
    visitor.change({"target": "won"})
    visitor.enter("linear", Settings(), {}, "menu")
    assert visitor.settings.target == "a"


def test_a_question_comes_before_a_good_table_is_replaced():
    visitor = arrive()
    bring(visitor, TABLE)
    bring(visitor, EITHER, "new.csv")
    assert (visitor.upload.name, visitor.inbox.question[0].name) == ("mine.csv", "new.csv")


def test_two_uploads_of_one_name_never_meet():
    first, second = arrive(), arrive()
    bring(first, TABLE)
    bring(second, TABLE.replace(b"9", b"7"))
    assert first.experiment().fit.reference.cost != second.experiment().fit.reference.cost


def test_an_upload_is_freed_on_release():
    visitor = arrive()
    bring(visitor, TABLE)
    held = [
        weakref.ref(thing)
        for thing in (visitor.table(), visitor.experiment().descent.problem.design.dataset)
    ]
    visitor.release()
    gc.collect()
    assert [thing() for thing in held] == [None, None]


def test_the_column_controls_do_not_hold_the_table(monkeypatch):
    """Streamlit keeps their callbacks after the visitor has gone."""
    visitor, kept = arrive(), []
    monkeypatch.setattr(sidebar, "control", lambda *given, **named: kept.append((given, named)))
    bring(visitor, TABLE)
    held = weakref.ref(visitor.table())
    sidebar.ColumnChoice.of(visitor, visitor.table(), None).features_control()
    sidebar.ColumnChoice.of(visitor, visitor.table(), None).target_control()
    visitor.release()
    gc.collect()
    assert (len(kept), held()) == (2, None)


def test_a_preview_changes_no_setting():
    visitor = arrive()
    assert visitor.experiment_after({"learning_rate": 0.5}).descent.rate == 0.5
    assert visitor.settings.learning_rate is None


def test_links_name_class_tables_and_nothing_outside_the_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    (folder / "ours.csv").write_bytes(TABLE)
    (tmp_path / "secret.csv").write_bytes(TABLE)
    (folder / "alias.csv").symlink_to(tmp_path / "secret.csv")
    monkeypatch.setenv("DESCENT_LAB_CLASS", str(folder))
    assert list(classroom.tables()) == ["class:ours.csv"]
    assert len(arrive({"sample": "class:ours.csv"}).experiment().fit.dataset) == 4
    for name in ("../secret.csv", "alias.csv", str(tmp_path / "secret.csv")):
        visitor = arrive({"sample": f"class:{name}"})
        assert (visitor.settings.sample, len(visitor.notices)) == ("teaching", 1)


def test_a_surface_needs_no_table_and_drops_a_start_that_does_not_fit(monkeypatch):
    monkeypatch.setattr(Prepared, "of", None)
    visitor = arrive({"surface": "saddle", "start": "[1,2,3]"})
    assert visitor.experiment().descent.trace.thetas[0].tolist() == [-1.8, 0]
    assert "'start' setting does not fit" in visitor.notices[0]


def test_a_link_to_a_surface_keeps_no_setting_of_a_table():
    visitor = arrive({"surface": "basins", "model": "elastic-net", "min_change": "0.1"})
    settings = visitor.experiment().settings
    assert (settings.surface, settings.model, settings.min_change) == ("basins", "linear", None)


def test_the_race_gives_up_its_opening_rates_for_a_loss_of_unbounded_curvature():
    visitor = Visitor()
    opening = Settings().changed({"entrants": [{"solver": "gd", "learning_rate": 0.54}]})
    visitor.enter("race", opening, {"model": "poisson", "sample": "counts"})
    assert visitor.experiment().settings.entrants == ((("solver", "gd"),),)
