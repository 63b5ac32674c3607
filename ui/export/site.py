"""The lessons as a static site."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import InputError
from core.settings import UPLOAD
from core.settings.fields import SOLVER_SETTINGS
from core.wording import quote
from data import classroom
from data.lessons import Lesson, by_heading, lesson_files, read_lesson, unreadable
from ui.compute.experiment import Experiment, public_experiment
from ui.export import standalone
from ui.export.recording import differ_only_in_sliders, record
from ui.lessons.faults import check_names, faults, repeats, warnings
from ui.lessons.stage import compose_lesson
from ui.lessons.text import article

_RUNTIME, _INDEX = "descent-lab.js", "index.html"
_LESSON = """<div class="lesson"><article class="prose" data-takes="{takes}">
<nav><a href="index.html">All lessons</a></nav>
<h2>{title}</h2>
{text}
<nav>{following}</nav>
<p class="fine">This page plays runs that were computed ahead. The full app has more controls.</p>
</article>
{stage}</div>"""


def _file_names(lessons: list[str]) -> dict[str, str]:
    """They are safe in any address, and differ even on a disk that ignores case."""
    names: dict[str, str] = {}
    # The built-in lessons choose first, so that no class lesson takes the name of one.
    for lesson in sorted(lessons, key=lambda name: name.startswith(classroom.PREFIX)):
        own = lesson.removeprefix(classroom.PREFIX)
        stem = re.sub(r"[^\w-]+", "-", own.rpartition(".")[0] or own).strip("-") or "lesson"
        while f"{stem}.html".casefold() in (_INDEX, *map(str.casefold, names.values())):
            stem = f"class-{stem}"
        names[lesson] = f"{stem}.html"
    return names


def lesson_page(lesson: Lesson, following: str) -> str:
    groups: list[list[Experiment]] = []
    takes = []  # for each button, its recording and its place there
    for settings in (lesson.opening, *lesson.tries.values()):
        if settings.sample == UPLOAD:
            raise InputError("It asks for an upload, which needs a server. Use a class table.")
        alike = (group for group in groups if differ_only_in_sliders(group[0].settings, settings))
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        takes.append([groups.index(group), len(group)])
        group.append(public_experiment(settings))
    recordings = []
    for group in groups:
        strengths = {each.settings.strength for each in group}
        varies_strength = len(strengths) > 1 or group[0].settings.view == "penalty"
        second = ["strength"] if varies_strength else ["degree", *SOLVER_SETTINGS]
        live = ["learning_rate", *second]
        recordings.append(record(group, partial(compose_lesson, lesson), live))
    body = _LESSON.format(
        title=escape(lesson.title),
        takes=takes,
        text=article(lesson, is_live=False),
        following=following,
        stage=standalone.stage(recordings, _RUNTIME),
    )
    return standalone.document(lesson.title, body)


def _index(links: dict[str, str]) -> str:
    groups, lists = by_heading(links), []
    for heading, names in groups.items():
        items = "".join(f"<li>{links[name]}</li>" for name in names)
        lists.append(
            f"<h2>{heading}</h2><ol>{items}</ol>" if len(groups) > 1 else f"<ol>{items}</ol>"
        )
    body = f'<main class="index"><h1>Lessons</h1>{"".join(lists)}</main>'
    return standalone.document("Lessons", body)


def _is_ours(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    with file.open(encoding="utf-8", errors="replace") as opened:
        top = opened.read(400)
    return standalone.MARK in top or top.startswith(standalone.SCRIPT_MARK)


def _write(folder: Path, files: dict[str, str]) -> None:
    """All are written aside and then renamed, so that a failure leaves the old site whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".descent-lab-", dir=folder) as aside:
        for name, text in files.items():
            Path(aside, name).write_text(text, encoding="utf-8")
        for name in files:
            Path(aside, name).replace(folder / name)


def publish(folder: Path, warn: Callable[[str], object] = print) -> Iterator[str]:
    """Yields each lesson's file name as it is made. Nothing is written unless all can be."""
    paths = lesson_files()
    lessons = {name: read_lesson(path) for name, path in paths.items()}
    names = _file_names([*paths])
    for lesson in lessons.values():
        check_names(lesson)
        if found := faults(lesson):
            raise InputError(found[0])
        for warning in (*warnings(lesson), *repeats(lesson)):
            warn(warning)
    for name in (_INDEX, _RUNTIME, *names.values()):
        if ((file := folder / name).exists() or file.is_symlink()) and not _is_ours(file):
            raise InputError(
                f"{quote(str(file))} was not written by Descent Lab. Choose another folder."
            )
    links = {
        name: f'<a href="{names[name]}">{escape(lesson.title)}</a>'
        for name, lesson in lessons.items()
    }
    files = {_INDEX: _index(links), _RUNTIME: standalone.runtime()}
    following = [*list(links.values())[1:], ""]
    for (name, lesson), link in zip(lessons.items(), following, strict=True):
        try:
            files[names[name]] = lesson_page(lesson, link and f"Next: {link}")
        except InputError as fault:
            raise unreadable(paths[name], str(fault)) from None
        yield names[name]
    _write(folder, files)
