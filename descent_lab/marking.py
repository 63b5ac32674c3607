"""`descent-lab check`: a line on each student's loop, from the text that it printed."""

import glob
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from core.design.design import Design
from core.errors import InputError
from core.loops.examine import examine, refuse_unless_linear
from core.settings import Settings
from core.wording import count, quote, quoted
from data.printouts import read_printout
from data.reading.encoding import to_utf8
from descent_lab import loading
from descent_lab.options import parse_check, request_in
from descent_lab.printing import one_line
from descent_lab.running import run

_UNREADABLE = "unreadable"


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.is_file())
    return [f for f in found if not any(part[0] == "." for part in f.relative_to(path).parts)]


def _hand_ins(typed: str) -> list[Path]:
    """Windows leaves a pattern such as *.txt for the program to expand."""
    paths = glob.glob(glob.escape(typed)) or glob.glob(typed, recursive=True)  # noqa: PTH207
    if not (files := [file for path in paths for file in _files_in(Path(path))]):
        raise InputError(f"There is no file {'in' if paths else 'named'} {quote(typed)}.")
    return sorted(files)


def _text_of(file: Path) -> str:
    if file.suffix == ".ipynb":
        raise InputError("It is a notebook. Hand in what the loop printed, as a text file.")
    content = loading.content_of(file)
    try:
        return to_utf8(content, None)[0].decode()
    except InputError:
        raise InputError("It is not a text file. Hand in what the loop printed.") from None


def _result(file: Path, design: Design, settings: Settings, width: int) -> dict[str, Any]:
    """One file that cannot be read must not stop the marking of the rest."""
    try:
        found = examine(design, settings, read_printout(_text_of(file), width, design.summary.rows))
    except InputError as refusal:
        return {"name": _UNREADABLE, "is_right": False, "message": str(refusal), "findings": {}}
    return {
        "name": found.name,
        "is_right": found.is_right,
        "message": found.message,
        "findings": found.freedoms,
    }


def _check(given: dict[str, Any]) -> Iterator[str]:
    refuse_unless_linear(given.get("model"))
    request = request_in(given)
    experiment, guess = loading.prepare(loading.read(given["path"], request), request)
    settings, dataset = experiment.settings, experiment.split.whole
    listed = (file for typed in given["outputs"] for file in _hand_ins(typed))
    files = [file for file in dict.fromkeys(listed) if file.resolve() != given["path"].resolve()]
    if not files:
        raise InputError("The only output given is the table itself.")
    design, formulation = experiment.split.design, experiment.formulation

    target, rows = quote(dataset.target_label), count(len(dataset), "row")
    heading = f"{formulation.model.title} of {target}, on {rows}. θ: {quoted(design.names)}."
    for line in (heading, *(f"Note: {note}" for note in (*guess, *dataset.notes))):
        print(one_line(line), file=sys.stderr)
    width = len(formulation.coefficient_names)
    results = ({"file": str(file)} | _result(file, design, settings, width) for file in files)
    if given["json"]:
        yield json.dumps(list(results), allow_nan=False, indent=1) + "\n"
        return
    longest = max(len(str(file)) for file in files)
    for result in results:
        is_undecided = result["name"] in ("unknown", _UNREADABLE)
        mark = "right" if result["is_right"] else "?" if is_undecided else "wrong"
        line = f"{result['file']:{longest}}  {mark:5}  {result['name']:20}  {result['message']}"
        yield one_line(line) + "\n"


def main(arguments: list[str]) -> int:
    return run(lambda: _check(parse_check(arguments)))
