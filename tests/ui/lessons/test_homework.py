"""A lesson may have any sections, and a class's own lessons come first."""

import re
from html import unescape

import pytest
from streamlit.testing.v1 import AppTest

from data.lessons import lesson_files, read_lesson
from descent_lab.publish import main
from tests.ui.making import experiment_at
from ui.export import site
from ui.lessons.faults import warnings
from ui.lessons.stage import compose_lesson
from ui.lessons.text import article
from ui.scene.gesture import Gesture

BUTTON = "[try.Faster]\nlearning_rate = 0.5"


@pytest.fixture
def write(tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    monkeypatch.setenv("DESCENT_LAB_CLASS", str(folder))

    def written(body, head="", name="mine.md", title="Homework 1"):
        whole = f'+++\ntitle = "{title}"\n{head}\n+++\n{body}'
        (folder / name).write_bytes(whole.replace("\n", "\r\n").encode())
        return folder / name

    return written


def outline(file, is_live=True):
    """The article on one line: [a heading], {a fold}, (a button), `code`."""
    html = article(read_lesson(file), is_live)
    for tag, marks in {"h3": "[]", "details": "{}", "button": "()", "pre": "``"}.items():
        html = re.sub(f"<{tag}.*?>", f" {marks[0]}", html).replace(f"</{tag}>", f"{marks[1]} ")
    html = re.sub(r"</?(p|code)\b.*?>|<summary>", "", html).replace("</summary>", ": ")
    return " ".join(html.split()).replace(" }", "}")


def page_at(**query):
    page = AppTest.from_string("from ui.shell.lessons_page import lessons_page; lessons_page()")
    page.query_params.update(query)
    assert not page.run(timeout=60).exception
    return page


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("", ""),
        ("Fit the line.", "Fit the line."),
        ("# homework 1\nDue Friday.\n## Question 1\na", "Due Friday. [Question 1] a"),
        ("# Week 2\n## Q ##\na\n### Part a\nb\n##Q\nc", "[Week 2] [Q] a <h4>Part a</h4> b [Q] c"),
        ("## Q1\na\n## Why?\nb\n## Q2\nc\n## 2. why\nd", "[Q1] a {Why?: b} [Q2] c {2. why: d}"),
        ("## Why does it diverge?\na", "[Why does it diverge?] a"),
        ("## Q\na\n## Why\n<!-- after Friday -->", "[Q] a"),
        ("## Predict\na\n## Try\nb", "[Predict] a [Try] b (Start over)"),
        ("## Q\n```python\n## Why\n```\n~~~\n## b\n~~~", "[Q] `## Why ` `## b `"),
        ("## Q\n````\n```\n## Why\n```\n````", "[Q] ```` ## Why ``` `"),
        ("## *Is* <b>it</b> `C#`?", "[<em>Is</em> &lt;b&gt;it&lt;/b&gt; C#?]"),
        ("## On $x_1$", '[On <span class="math inline">x_1</span>]'),
    ],
)
def test_any_sections_are_shown_as_written(write, body, shown):
    file = write(body)
    assert outline(file) == outline(file, is_live=False) == shown
    assert list(warnings(read_lesson(file))) == []


@pytest.mark.parametrize(
    ("body", "in_the_app", "published"),
    [
        ("", "@", "@"),
        ("## Q1\n## Q2", "[Q1] [Q2] @", "[Q1] [Q2] @"),
        ("## Q\n## Why\na", "[Q] @ {Why: a}", "[Q] @ {Why: a}"),
        ("## try\n## Try in the app\na\n## Try", "[try] a @ [Try]", "[try] @ [Try]"),
        ("## Try in the app\na\n## Q", "[Try in the app] a [Q] @", "[Q] @"),
    ],
)
def test_the_buttons_have_one_place(write, body, in_the_app, published):
    file = write(body, BUTTON)
    shown = [outline(file, live).replace("(Faster) (Start over)", "@") for live in (True, False)]
    assert shown == [in_the_app, published]


def test_a_lesson_with_predict_try_and_why_keeps_its_order_and_its_secrets(write):
    file = write(
        "# Homework 1\n## Marking\nAccept 2.\n## Why\nw\n## More\nm\n"
        "## Try in the app\na\n## Extra\ne\n## Try\nt\n## Predict\np\n### Part a"
    )
    assert outline(file) == (
        "[Predict] p [Part a] [Try] t a <h2>Extra</h2> e (Start over) {Why: w <h2>More</h2> m}"
    )
    assert "Extra" not in outline(file, is_live=False)


@pytest.mark.parametrize("later", ["", "```\nb\n```", "```python\nb\n```"])
def test_a_code_block_left_open_does_not_give_the_answer_away(write, later):
    shown = outline(write(f"Notes.\n## Predict\n```\na\n## Try\n## Why\nAnswer.\n{later}"))
    assert shown.startswith("[Predict] `a` [Try] (Start over) {Why: Answer.")


def test_publish_names_a_repeat_that_the_standard_layout_drops(
    write, tmp_path, monkeypatch, capsys
):
    file = write("## Predict\nold\n## Predict\nnew\n## Try\n## Why", "[settings]\nsteps = 5")
    assert outline(file) == "[Predict] new [Try] (Start over)"
    monkeypatch.setattr(site, "lesson_files", lambda: {"class:mine.md": file})
    assert main([str(tmp_path / "site")]) == 0
    assert "'## Predict' more than once" in capsys.readouterr().err


def test_a_lesson_with_no_solution_can_be_concealed(write):
    lesson = read_lesson(write("## Question 1\nGuess.", "concealed = true"))
    assert compose_lesson(lesson, experiment_at(lesson.opening), Gesture())["concealed"]["waits"]


def test_the_class_has_the_first_menu_and_opens_the_page(write):
    write("", name="b.md").with_name("a-notes.md").write_text("Not a lesson.")
    page = page_at()
    ours, built_in = page.selectbox
    assert (ours.label, built_in.label) == ("**Your class**", "**Built-in lessons**")
    assert ours.options == ["1. a-notes.md", "2. Homework 1"]
    assert built_in.options[0] == "1. A line through the heights"
    assert (ours.value, built_in.value) == ("class:b.md", None)
    built_in.set_value("nan").run(timeout=60)
    assert [menu.value for menu in page.selectbox] == [None, "nan"]
    assert [menu.value for menu in page_at(lesson="ridge").selectbox] == [None, "ridge"]


def test_without_class_lessons_there_is_one_menu(write):
    assert [(menu.label, menu.value) for menu in page_at().selectbox] == [("Lesson", "line")]


def test_the_class_leads_the_index_and_takes_no_built_in_file_name(write, tmp_path, monkeypatch):
    write("## Question 1\nGuess.", "[settings]\nsteps = 5", name="line.md")
    files = {name: path for name, path in lesson_files().items() if "line" in name}
    monkeypatch.setattr(site, "lesson_files", lambda: files)
    out = tmp_path / "site"
    assert main([str(out)]) == 0
    assert (
        '<h2>Your class</h2><ol><li><a href="class-line.html">Homework 1</a></li></ol>'
        '<h2>Built-in lessons</h2><ol><li><a href="line.html">A line through'
    ) in (out / "index.html").read_text("utf-8")
    page = unescape((out / "class-line.html").read_text("utf-8"))
    assert ("<h3>Question 1</h3>" in page, "<details>" in page) == (True, False)
