"""A teacher's own lesson reads the same, and is faulted the same, in the app and published."""

import base64
import re
from html import unescape

import pytest
from streamlit.testing.v1 import AppTest

from data import classroom
from data.lessons import read_lesson
from descent_lab.publish import main
from ui.export import site
from ui.lessons.text import article


@pytest.fixture
def write(tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    (folder / "dates.csv").write_text("day,y\n01/02/2024,1\n03/04/2024,2\n05/06/2024,4\n")
    (folder / "sizes.csv").write_text("x;y\n1,255;1\n100;2\n300;4\n2,150;9\n")
    monkeypatch.setenv("DESCENT_LAB_CLASS", str(folder))
    monkeypatch.setattr(site, "lesson_files", classroom.lessons)

    def written(head="", text="", encoding="utf-8"):
        whole = f'+++\ntitle = "A"\n{head}\n+++\n## Predict\n{text}\n## Try\n## Why\n'
        (folder / "mine.md").write_bytes(whole.replace("\n", "\r\n").encode(encoding))
        return folder / "mine.md"

    return written


def notices_in_the_app():
    page = AppTest.from_string("from ui.shell.lessons_page import lessons_page; lessons_page()")
    page.query_params["lesson"] = "class:mine.md"
    assert not page.run(timeout=60).exception
    return "".join(unescape(item.proto.body) for item in page.get("html"))


@pytest.mark.parametrize(
    ("head", "words", "status"),
    [
        ("[settings]\nstart = [1, 2, 3]", "[settings], 'start' has 3 values, and needs 2", 2),
        (
            "[settings]\nstart = [1, 2]\n[try.more]\ndegree = 2",
            """[try."more"], 'start' has 2""",
            2,
        ),
        ('[settings]\nsample = "class:sizes.csv"', "Add reading = {decimal = ", 2),
        ('[settings]\nsample = "class:dates.csv"', 'reading = {date_order = "day-first"}', 2),
        ("[settings]\nlearning_rate = -1", "[settings], 'learning_rate' must be", 2),
        ("[try.a]\nlearning-rate = 1", "'learning-rate' must be a known setting", 2),
        ("[settings]\nlearningrate = 1", "a known setting, such as 'learning_rate'.", 2),
        ('[settings]\nlearning_rate = "0.1"', "without quotation marks", 2),
        ('[settings]\nsurface = "typed"\nformula = "x +"', "'formula' is 'x +'", 2),
        (
            '[settings]\nmodel = "logistic"\nsample = "challenger"\n'
            'view = "probability"\nprobe = [1, 2]',
            "'probe' has 2 values, and needs 1",
            2,
        ),
        ("[settings]\npins = [{start = [1]}]", "'pins' has a start", 2),
        (
            '[settings]\nsurface = "basins"\nsteps = 9\nlog = ["profit"]',
            "'log' has no effect on a surface",
            0,
        ),
        ('[settings]\nmodel = "lasso"\nl1_ratio = 0', "'l1_ratio' has no effect", 0),
        ("[settings]\npair = [0, 5]", "'pair' needs two different numbers", 0),
        ("[settings]\nstrength = 2", "'strength' has no effect on the model 'linear'", 0),
        ("[try.a]\nbatch_size = 2", "'batch_size' has no effect on the solver 'gd'", 0),
        ("[settings]\nsize = 20", "'size' has no effect on 'teaching'", 0),
    ],
)
def test_a_fault_is_told_in_the_same_words_by_the_app_and_by_publish(
    write, tmp_path, capsys, head, words, status
):
    write(head)
    assert main([str(tmp_path / "site")]) == status
    (message,) = capsys.readouterr().err.splitlines()
    assert (words in message, "'mine.md'" in message) == (True, True)
    assert message in notices_in_the_app()


def test_a_setting_that_one_button_uses_is_no_fault(write):
    write('[settings]\nstrength = 2\n[try.a]\nmodel = "ridge"')
    assert "no effect" not in notices_in_the_app()


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("A seed costs $5 and a pot costs $12.", []),
        ("From $5-$10.", []),
        ("From 5$ to 12$.", []),
        ("From 5 $ to 12 $.", []),
        ("It costs $5 ($x$ each), in US$, or CA$.", ["x"]),
        ("Step 1\n$$\nJ = a_1 * b\n$$\n```\n$$c$$\n```", ["J = a_1 * b"]),
        ("It costs $5, and $x$ is $ y^2 $ times 10$^{-3}$.", ["x", "y^2", "^{-3}"]),
        ("So\n$$a = b$$\nand $$c$$ or \\$d\\$.", ["a = b", "c"]),
    ],
)
def test_prices_are_not_formulas(write, text, formulas):
    html = article(read_lesson(write(text=text)), is_live=True)
    found = re.findall(r'class="math \w+">\n?(.*?)\n?<', html)
    assert found == formulas
    assert ("math block" in html) == ("\n$$" in text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_lesson_is_read_as_windows_saves_it(write, encoding):
    text = "Un café coûte 3 € – à 20 °C, „schön“."
    assert read_lesson(write(text=text, encoding=encoding)).sections[0].text == text


def test_only_images_in_the_class_folder_are_shown(write, tmp_path):
    file = write(text="![a](<my plot.png>) ![b](../secret.png) ![c](sizes.csv)")
    (file.parent / "my plot.png").write_bytes(b"picture")
    (tmp_path / "secret.png").write_bytes(b"secret")
    assert main([str(tmp_path / "site")]) == 0
    sources = re.findall('<img src="(.*?)"', (tmp_path / "site" / "mine.html").read_text("utf-8"))
    assert sources == [f"data:image/png;base64,{base64.b64encode(b'picture').decode()}", "", ""]
    assert "shows '../secret.png', which is not an image" in notices_in_the_app()


@pytest.mark.parametrize("name", ["my leaf.png", "Screen Shot 2026-05-04 at 9.41.07 (2).png"])
def test_an_image_may_have_spaces_in_its_name(write, name):
    file = write(text=f"![A leaf]({name}) (see it), but `![b]({name})` is code.")
    (file.parent / name).write_bytes(b"picture")
    html = article(read_lesson(file), is_live=True)
    assert f'{base64.b64encode(b"picture").decode()}" alt="A leaf"> (see it)' in html
    assert f"<code>![b]({name})</code>" in html


def test_what_needs_the_app_is_left_out_of_a_published_page(write):
    file = write()
    file.write_text(file.read_text() + "## Try in the app\nEdit the points.")
    shown = ["Edit the points" in article(read_lesson(file), live) for live in (True, False)]
    assert shown == [True, False]


def test_a_comment_is_hidden_and_text_outside_the_sections_is_named(write):
    file = write(text="Guess. <!-- it is\n2 -->")
    assert read_lesson(file).sections[0].text == "Guess."
    file.write_text(file.read_text().replace("## Predict", "Read chapter 3.\n## Predict"))
    assert "has text above its first section" in notices_in_the_app()
