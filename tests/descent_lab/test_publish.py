import errno
import signal
import sys
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from data import classroom
from descent_lab.publish import main
from ui.export import site

LESSON = """+++
title = "<i>Ours</i>"
[settings]
sample = "{sample}"
steps = 20
+++
## Predict
<script>alert(1)</script> [x](javascript:alert(1)) $a_1 < b_1$
## Try
## Why
"""


@pytest.fixture
def lessons(tmp_path, monkeypatch):
    """A class folder, whose lessons stand in for all."""
    (folder := tmp_path / "class").mkdir()
    (folder / "plants.csv").write_text("light,height\n2,5\n3,8\n5,11\n8,18\n")
    for name in ("index", "week 1"):
        (folder / f"{name}.md").write_text(LESSON.format(sample="class:plants.csv"))
    monkeypatch.setenv("DESCENT_LAB_CLASS", str(folder))
    monkeypatch.setattr(site, "lesson_files", classroom.lessons)
    return folder


def test_it_writes_text_as_text_and_replaces_only_its_own_files(lessons, tmp_path, capsys):
    out = tmp_path / "new" / "site"
    assert main([str(out)]) == 0
    names = {"index.html", "descent-lab.js", "class-index.html", "week-1.html"}
    assert {file.name for file in out.iterdir()} == names
    page = (out / "week-1.html").read_text(encoding="utf-8")
    assert [bad for bad in ("<i>", "<script>alert", 'href="javascript') if bad in page] == []
    assert '<span class="math inline">a_1 &lt; b_1</span>' in page

    (out / "notes.html").write_text("mine")
    assert main([str(out)]) == 0
    (out / "week-1.html").write_text("mine too")
    assert main([str(out)]) == 2
    assert "was not written by Descent Lab" in capsys.readouterr().err
    assert [(out / name).read_text() for name in ("notes.html", "week-1.html")] == [
        "mine",
        "mine too",
    ]


@pytest.mark.parametrize("sample", ["upload", "class:gone.csv"])
def test_a_lesson_that_cannot_be_published_is_named_and_nothing_is_written(
    lessons, tmp_path, capsys, sample
):
    (lessons / "week 1.md").write_text(LESSON.format(sample=sample))
    assert main([str(tmp_path / "site")]) == 2
    assert "'week 1.md'" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_a_failure_to_write_leaves_the_old_site_whole(lessons, tmp_path, monkeypatch, capsys):
    out = tmp_path / "site"
    assert main([str(out)]) == 0
    before = {file.name: file.read_bytes() for file in out.iterdir()}

    def fill_the_disk(path, text, **_):
        path.write_bytes(text[:100].encode())
        if path.suffix == ".js":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    assert main([str(out)]) == 2
    assert "No space left" in capsys.readouterr().err
    assert {file.name: file.read_bytes() for file in out.iterdir()} == before


def test_ctrl_c_ends_it_with_one_line(tmp_path):
    command = [str(Path(sys.executable).with_name("descent-lab")), "publish", str(tmp_path / "a")]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=listen) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("Interrupted.\n", 130)
    assert list(tmp_path.iterdir()) == []
