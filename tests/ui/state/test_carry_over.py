"""A new file loses nothing."""

import pytest

from core.settings import Settings
from tests.houses import houses
from tests.ui.making import arrive, bring
from ui.sidebar.data import earlier_titles
from ui.state import links

FRAME = houses()[["area", "age", "town", "price"]]
CHOICES = {
    "target": "price",
    "log": ("area", "price"),
    "interactions": (("age", "town"),),
    "baselines": (("town", "Zug"),),
}
OTHER = b"p,q\n3,2\n5,4\n9,9\n"


def saved(frame, **options):
    return frame.to_csv(index=False, **options).encode()


@pytest.fixture
def visitor():
    visitor = arrive()
    bring(visitor, saved(FRAME), "houses.csv")
    visitor.change(CHOICES)
    visitor.change({"reading": {"missing": ["age=3"]}})
    visitor.experiment()
    return visitor


def choices_of(visitor):
    return {name: getattr(visitor.experiment().settings, name) for name in CHOICES}


@pytest.mark.parametrize(
    "frame", [FRAME.assign(floor=FRAME.index % 4), FRAME.iloc[:, ::-1], houses(seed=4)[[*FRAME]]]
)
def test_choices_and_answers_follow_the_names(visitor, frame):
    bring(visitor, saved(frame), "next.csv")
    assert (choices_of(visitor), visitor.notices) == (CHOICES, [])
    assert visitor.settings.reading == (("missing", ("age=3",)),)


def test_what_named_a_renamed_column_is_said_to_go_and_the_rest_stays(visitor):
    bring(visitor, saved(FRAME.rename(columns={"town": "city"})), "next.csv")
    assert choices_of(visitor) == CHOICES | {"interactions": (), "baselines": ()}
    (notice,) = visitor.notices
    assert "'town' (interaction, baseline)" in notice
    assert "'houses.csv' stays in the Data list" in notice


def test_choices_follow_while_a_sample_is_on_show(visitor):
    visitor.enter("ridge", Settings(model="ridge"), {}, "menu")
    visitor.change({"sample": "galton"})
    bring(visitor, saved(FRAME.iloc[:, ::-1]), "next.csv")
    assert choices_of(visitor) == CHOICES


@pytest.mark.parametrize("content", [saved(FRAME, header=False), OTHER])
def test_the_previous_table_comes_back_with_its_settings(visitor, content):
    visitor.change({"degree": 2, "learning_rate": 0.003})
    before = visitor.experiment().settings
    bring(visitor, content, "next.csv")
    assert visitor.experiment().settings.degree == 1
    ((key, title),) = earlier_titles(visitor).items()
    visitor.change({"sample": key})
    assert (title, visitor.experiment().settings) == ("Earlier: houses.csv", before)
    assert list(earlier_titles(visitor).values()) == ["Earlier: next.csv"]


def test_one_row_replaces_nothing(visitor):
    bring(visitor, saved(FRAME[:1]), "next.csv")
    assert (visitor.upload.name, "only one row" in visitor.notices[0]) == ("houses.csv", True)


def test_five_earlier_tables_are_kept_over_a_reload_and_none_after_the_visit(visitor):
    for number in range(7):
        bring(visitor, OTHER + b"1,%d\n" % number, f"{number}.csv")
    reloaded = arrive()
    reloaded.take_over(visitor)
    visitor.release()
    assert list(earlier_titles(reloaded).values()) == [f"Earlier: {n}.csv" for n in (5, 4, 3, 2, 1)]
    assert earlier_titles(visitor) == {}


def test_an_earlier_table_brings_its_choices_to_a_page_that_never_saw_it(visitor):
    bring(visitor, OTHER, "next.csv")
    visitor.enter("ridge", Settings(model="ridge"), {}, "menu")
    visitor.change({"sample": next(iter(earlier_titles(visitor)))})
    assert choices_of(visitor) == CHOICES
    visitor.enter("linear", Settings(), {}, "menu")
    assert choices_of(visitor) == CHOICES


def test_an_earlier_table_comes_back_although_a_link_named_a_target_that_it_lacks(visitor):
    visitor.enter("linear", Settings(), {"sample": "upload", "file": "houses.csv", "target": "z"})
    visitor.experiment()
    bring(visitor, OTHER, "next.csv")
    visitor.enter("ridge", Settings(model="ridge"), {}, "menu")
    visitor.change({"sample": next(iter(earlier_titles(visitor)))})
    assert visitor.experiment().settings.target == "price"
    assert "no column 'z'" in visitor.notices[0]


def test_a_reload_leaves_a_guess_a_guess_on_the_next_page(visitor):
    bring(visitor, OTHER, "next.csv")
    address = links.to_query(visitor.experiment().settings)
    visitor.page.remember()
    reloaded = arrive(address)
    reloaded.take_over(visitor)
    reloaded.enter("ridge", Settings(model="ridge"), {}, "menu")
    settings = reloaded.experiment().settings
    assert (settings.file, settings.target_is_guessed) == ("next.csv", True)


def test_an_earlier_table_comes_back_by_back_or_by_being_uploaded_again(visitor):
    addresses = [links.to_query(visitor.settings)]
    bring(visitor, OTHER, "next.csv")
    addresses.append(links.to_query(visitor.experiment().settings))
    visitor.enter("linear", Settings(), addresses[0])
    assert (visitor.upload.name, choices_of(visitor)) == ("houses.csv", CHOICES)
    visitor.enter("linear", Settings(), addresses[1])
    assert (visitor.upload.name, visitor.settings.target_is_guessed) == ("next.csv", True)
    bring(visitor, saved(FRAME), "again.csv")
    assert (choices_of(visitor), len(earlier_titles(visitor))) == (CHOICES, 1)
