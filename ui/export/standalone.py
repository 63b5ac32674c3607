"""One HTML file that plays a run with the stage's own modules and no server."""

import base64
import json
import posixpath
import re
from html import escape

from ui import web_files
from ui.compute.experiment import Experiment
from ui.panels import wire
from ui.panels.scene import Gesture
from ui.views import compose_scene

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Descent Lab</title>
<style>
body {{ margin: 0.5rem 1.5rem; font-family: system-ui, sans-serif; }}
body {{ color: #1f2633; background: #fff; }}
@media (prefers-color-scheme: dark) {{ body {{ color: #e8ebf2; background: #10141c; }} }}
{style}
.stage .formula {{ font-size: 1.05em; }}
</style>
<script type="importmap">{imports}</script>
<script src="{plotly}"></script>
<main></main>
<script type="module">
import katex from "katex.js";
import {{ parse }} from "decode.js";
import {{ libraries }} from "libraries.js";
import {{ Stage }} from "stage.js";

Object.assign(libraries, {{ plotly: window.Plotly, katex, mathOutput: "mathml" }});
new Stage(document.querySelector("main"), parse({scene}), null);
</script>
</html>
"""


def _script_url(source: bytes) -> str:
    return "data:text/javascript;charset=utf-8;base64," + base64.b64encode(source).decode()


def _with_bare_imports(name: str, source: str) -> bytes:
    """A module loaded from a data URL has no folder to import from."""

    def bare(found: re.Match[str]) -> str:
        return f'from "{posixpath.normpath(posixpath.join(name, "..", found[1]))}"'

    return re.sub(r'from "(\.[^"]+)"', bare, source).encode()


def page(experiment: Experiment, view: str) -> str:
    scene = compose_scene(experiment.but(present=False), Gesture(), [view])
    imports = {
        name: _script_url(_with_bare_imports(name, path.read_text(encoding="utf-8")))
        for name, path in web_files.OWN.items()
        if name.endswith(".js")
    }
    imports["katex.js"] = _script_url(web_files.LIBRARIES["katex.js"].read_bytes())
    return _PAGE.format(
        title=escape(scene["title"]),
        style=web_files.OWN["stage.css"].read_text(encoding="utf-8"),
        imports=json.dumps({"imports": imports}),
        plotly=_script_url(web_files.LIBRARIES["plotly.js"].read_bytes()),
        scene=json.dumps(wire.dumps(scene)).replace("<", r"\u003c"),
    )
