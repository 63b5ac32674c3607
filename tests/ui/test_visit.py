import gc
import weakref

import numpy as np
import pytest

from core.errors import InputError
from core.settings import UPLOAD, Settings
from data import classroom
from ui.cache import Cache
from ui.tables import Upload
from ui.visit import Visit

TABLE = b"a,b,y\n2,1,3\n5,0,4\n3,1,9\n9,0,8\n"


def arrive(query=None, model="linear"):
    visit = Visit()
    visit.enter(model, Settings(model=model, standardize=False), query or {}, follow=True)
    return visit


def bring(visit, content):
    visit.offer(Upload("mine.csv", content))
    visit.take_in()


def test_an_upload_is_standardized_and_its_choices_follow_from_page_to_page():
    visit = arrive()
    bring(visit, TABLE)
    visit.change({"target": "a", "features": ["y"]})
    visit.enter("ridge", Settings(model="ridge", sample="sparse", pair=(4, 5)), {}, follow=True)
    assert visit.settings.standardize
    assert (visit.lab().fit.design.names, visit.notices) == (["intercept", "y"], [])


def test_a_corrected_copy_keeps_the_choices_and_another_table_does_not():
    visit = arrive()
    bring(visit, TABLE)
    visit.change({"target": "a", "degree": 2})
    bring(visit, TABLE + b"4,1,1\n")
    assert (visit.settings.target, visit.settings.degree, len(visit.lab().fit.dataset)) == (
        "a",
        2,
        5,
    )
    bring(visit, b"p,q\n3,2\n5,4\n9,9\n")
    assert (visit.lab().fit.dataset.target_name, visit.settings.degree) == ("q", 1)


@pytest.mark.parametrize("content", [b"", b"x,y\n", b"only\n1\n2\n", b"%PDF-1.4\x00\x01\x02"])
def test_a_failed_upload_changes_nothing(content):
    visit = arrive()
    bring(visit, TABLE)
    before = visit.settings, visit.upload
    bring(visit, content)
    assert (visit.settings, visit.upload) == before
    assert "was not loaded" in visit.notices[0]


@pytest.mark.parametrize(
    "wanted", [{"learning_rate": -1}, {"edits": [[500, []]]}, {"edits": [[0, [1, 2, 3]]]}, {"x": 1}]
)
def test_a_refused_change_changes_nothing(wanted):
    visit = arrive()
    before = visit.lab().settings
    visit.change({"steps": 5} | wanted)
    assert visit.settings == before
    assert "Nothing was changed" in visit.notices[0]


def test_a_link_to_a_file_asks_for_it_and_then_applies_its_settings():
    visit = arrive(
        {"v": "1", "sample": UPLOAD, "target": "a", "features": '["b","gone"]', "degree": "2"}
    )
    with pytest.raises(InputError, match="Upload it"):
        visit.lab()
    bring(visit, TABLE)
    assert visit.lab().fit.design.names == ["intercept", "b", "b²"]
    assert "'gone'" in visit.notices[0]


def test_a_classifier_on_a_large_table_starts_with_fewer_steps_until_told_otherwise():
    visit = arrive(model="logistic")
    bring(visit, b"a,y\n" + b"2,1\n5,0\n3,0\n9,1\n" * 50_000)
    assert visit.lab().settings.steps == 600
    assert "limited to 600 steps" in visit.notices[0]
    visit.change({"steps": 10_000})
    assert (visit.lab().settings.steps, visit.notices) == (10_000, [])


def test_an_address_that_lags_behind_a_change_does_not_undo_it():
    visit = arrive({"v": "1", "steps": "5"})
    visit.place.query, visit.place.addressed = {"v": "1", "steps": "6"}, visit.settings
    visit.change({"steps": 7})
    visit.enter("linear", Settings(), {"v": "1", "steps": "5"}, follow=True)
    assert visit.settings.steps == 7


def test_two_uploads_of_one_name_never_meet():
    first, second = arrive(), arrive()
    bring(first, TABLE)
    bring(second, TABLE.replace(b"9", b"7"))
    assert first.lab().fit.optimum.cost != second.lab().fit.optimum.cost


def test_an_upload_is_freed_on_release():
    visit = arrive()
    bring(visit, TABLE)
    held = [weakref.ref(thing) for thing in (visit.table(), visit.lab().descent.fit.dataset)]
    visit.release()
    gc.collect()
    assert [thing() for thing in held] == [None, None]


def test_a_preview_changes_no_setting():
    visit = arrive()
    assert visit.lab_after({"learning_rate": 0.5}).descent.rate == 0.5
    assert visit.settings.learning_rate is None


def test_links_name_class_tables_and_nothing_outside_the_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    (folder / "ours.csv").write_bytes(TABLE)
    (tmp_path / "secret.csv").write_bytes(TABLE)
    (folder / "alias.csv").symlink_to(tmp_path / "secret.csv")
    monkeypatch.setenv("DESCENT_LAB_CLASS", str(folder))
    assert list(classroom.tables()) == ["class:ours.csv"]
    assert len(arrive({"sample": "class:ours.csv"}).lab().fit.dataset) == 4
    for name in ("../secret.csv", "alias.csv", str(tmp_path / "secret.csv")):
        visit = arrive({"sample": f"class:{name}"})
        assert (visit.settings.sample, len(visit.notices)) == ("teaching", 1)


def test_the_cache_is_bounded_by_bytes_and_keeps_what_is_in_use():
    cache, built = Cache(30_000), []
    for key in "abcadab":
        cache.get(key, lambda key=key: built.append(key) or {"rows": [np.zeros(1000)]})
    assert "".join(built) == "abcdb"
    assert 24_000 < cache.size <= 30_000
