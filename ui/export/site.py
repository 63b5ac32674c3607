"""The lessons as a static site."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from core.errors import InputError
from core.settings import UPLOAD, Settings
from core.wording import quote
from data import classroom
from data.lessons import Lesson, lesson_files, read_lesson, unreadable
from ui.compute.experiment import Experiment, Prepared
from ui.compute.tables import public_table
from ui.export import standalone
from ui.export.recording import differ_only_in_sliders, record
from ui.views.lesson import compose_lesson

_RUNTIME, _INDEX = "descent-lab.js", "index.html"
_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin)  # which writes HTML as text
_LESSON = """<div class="lesson"><article>
<nav><a href="index.html">All lessons</a></nav>
<h2>{title}</h2>
<h3>Predict</h3>{predict}
<h3>Try</h3>{instructions}
<p class="tries">{buttons}</p>
<details><summary>Why</summary>{explanation}</details>
<nav>{following}</nav>
<p class="fine">This page plays runs that were computed ahead. Any other control that the text
names is in the full app.</p>
</article>
{stage}</div>"""


def _file_names(lessons: list[str]) -> dict[str, str]:
    """Safe in any address and on any disk, where names may differ only by case."""
    names: dict[str, str] = {}
    for lesson in lessons:
        own = lesson.removeprefix(classroom.PREFIX)
        stem = re.sub(r"[^\w-]+", "-", own.rpartition(".")[0] or own).strip("-") or "lesson"
        while f"{stem}.html".casefold() in (_INDEX, *map(str.casefold, names.values())):
            stem = f"class-{stem}"
        names[lesson] = f"{stem}.html"
    return names


def _experiment(settings: Settings, earlier: list[Experiment]) -> Experiment:
    if settings.sample == UPLOAD:
        raise InputError("It asks for an upload, which needs a server. Use a class table.")
    alike = (
        each.prepared for each in earlier if each.settings.key("design") == settings.key("design")
    )
    prepared = next(alike, None) or Prepared.of(public_table(settings)[0], settings)
    return prepared.experiment(settings)


def _lesson_page(lesson: Lesson, following: str) -> str:
    groups: list[list[Experiment]] = []
    buttons = []
    for label, settings in [("Start over", lesson.opening), *lesson.tries.items()]:
        experiment = _experiment(settings, [group[0] for group in groups])
        alike = (group for group in groups if differ_only_in_sliders(group[0].settings, settings))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        take = f"{groups.index(group)} {len(group)}"
        buttons.append(f'<button type="button" data-take="{take}">{escape(label)}</button>')
        group.append(experiment)
    recordings = [
        record(
            group,
            partial(compose_lesson, lesson),
            len({each.settings.strength for each in group}) > 1
            or group[0].settings.view == "penalty",
        )
        for group in groups
    ]
    body = _LESSON.format(
        title=escape(lesson.title),
        predict=_MARKDOWN.render(lesson.predict),
        instructions=_MARKDOWN.render(lesson.instructions),
        buttons=" ".join([*buttons[1:], buttons[0]]),
        explanation=_MARKDOWN.render(lesson.explanation),
        following=following,
        stage=standalone.stage(recordings, _RUNTIME),
    )
    return standalone.document(lesson.title, body)


def _is_ours(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    with file.open(encoding="utf-8", errors="replace") as opened:
        top = opened.read(400)
    return standalone.MARK in top or top.startswith(standalone.SCRIPT_MARK)


def publish(folder: Path) -> Iterator[str]:
    """Yields each lesson's file name as it is made. Nothing is written unless all can be."""
    paths = lesson_files()
    lessons, names = (
        {name: read_lesson(path) for name, path in paths.items()},
        _file_names([*paths]),
    )
    for name in (_INDEX, _RUNTIME, *names.values()):
        if ((file := folder / name).exists() or file.is_symlink()) and not _is_ours(file):
            raise InputError(
                f"{quote(str(file))} was not written by Descent Lab. Choose another folder."
            )
    links = [
        f'<a href="{names[name]}">{escape(lesson.title)}</a>' for name, lesson in lessons.items()
    ]
    items = "".join(f"<li>{link}</li>" for link in links)
    index = standalone.document(
        "Lessons", f'<main class="index"><h1>Lessons</h1><ol>{items}</ol></main>'
    )
    files = {_INDEX: index, _RUNTIME: standalone.runtime()}
    for (name, lesson), link in zip(lessons.items(), [*links[1:], ""], strict=True):
        try:
            files[names[name]] = _lesson_page(lesson, link and f"Next: {link}")
        except InputError as fault:
            raise unreadable(paths[name], str(fault)) from None
        yield names[name]
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
