"""HTML that plays recordings with the stage's own modules and no server."""

import base64
import gzip
import json
import posixpath
import re
from collections.abc import Sequence
from functools import cache
from html import escape

from ui import web_files
from ui.compute.experiment import Experiment
from ui.export.recording import SLIDERS, record
from ui.scene import wire
from ui.scene.gesture import Gesture
from ui.scene.pieces import Composer, Scene
from ui.scene.wire import Json

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{mark}
<title>{title} · Descent Lab</title>
<style>{style}</style>
{body}
</html>
"""
MARK = '<meta name="generator" content="Descent Lab">'
SCRIPT_MARK = "// Written by Descent Lab.\n"


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _with_bare_imports(name: str, source: str) -> str:
    """A module loaded from a data URL has no folder to import from."""

    def bare(found: re.Match[str]) -> str:
        return f'from "{posixpath.normpath(posixpath.join(name, "..", found[1]))}"'

    return re.sub(r'from "(\.[^"]+)"', bare, source)


@cache
def runtime() -> str:
    """It is one plain script, since a page opened from a file may not load modules beside it."""
    files = {name: path.read_text("utf-8") for name, path in web_files.OWN.items()}
    modules = {n: _with_bare_imports(n, text) for n, text in files.items() if n.endswith(".js")}
    modules |= {name: path.read_text("utf-8") for name, path in web_files.LIBRARIES.items()}
    return f'{SCRIPT_MARK}{files["unpack.js"]}\nstartOffline("{_packed(json.dumps(modules))}");\n'


def document(title: str, body: str) -> str:
    names = "stage.css", "guidance.css", "offline.css"
    styles = (web_files.OWN[name].read_text("utf-8") for name in names)
    return _PAGE.format(mark=MARK, title=escape(title), style="".join(styles), body=body)


def stage(recordings: Sequence[Json], script: str | None = None) -> str:
    """It opens on the first take of the first. `script` names a file that holds the runtime."""
    data = f'<script type="text/plain" id="recordings">{_packed(wire.dumps(recordings))}</script>'
    code = f'<script src="{script}"></script>' if script else f"<script>{runtime()}</script>"
    return f"<main></main>\n{data}\n{code}"


def page(experiment: Experiment, compose: Composer, sliders: Sequence[str] = SLIDERS) -> str:
    """The view that `compose` gives."""
    recording = record([experiment.but(present=False)], compose, sliders)
    return document(recording["takes"][0]["scene"]["title"], stage([recording]))


def figure_page(experiment: Experiment, compose: Composer, number: int) -> str:
    """One chart of that view, counted from 1, with the sliders that move it and nothing else."""

    def compose_alone(experiment: Experiment, gesture: Gesture) -> Scene:
        scene = compose(experiment, gesture)
        chart = scene["panels"][min(number, len(scene["panels"])) - 1]
        sliders = [slider for slider in scene["sliders"] if slider["setting"] in chart["movedBy"]]
        return scene | {"panels": [chart], "sliders": sliders, "enlarged": 1}

    experiment = experiment.but(present=False, figure=number)
    (chart,) = compose_alone(experiment, Gesture())["panels"]
    # A chart that is drawn along a setting needs that slider most.
    sliders = sorted(SLIDERS, key=lambda name: name != chart.get("sets"))
    recording = record([experiment], compose_alone, sliders)
    return document(chart["title"], stage([recording | {"isFramed": True}]))
