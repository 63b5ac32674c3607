"""The stage's own files and its libraries, all shipped with the app."""

import hashlib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

_FOLDER = Path(__file__).with_name("stage") / "web"
OWN = {
    path.relative_to(_FOLDER).as_posix(): path
    for path in sorted(_FOLDER.rglob("*"))
    if path.suffix in (".js", ".css")
}
LIBRARIES = {
    "plotly.js": Path(str(files("plotly") / "package_data" / "plotly.min.js")),
    # Streamlit's own copy, whose fonts and styles are already on the page.
    "katex.js": next(Path(str(files("streamlit") / "static" / "static" / "js")).glob("katex.*.js")),
}
FINGERPRINT = hashlib.sha256(
    b"".join(path.read_bytes() for path in OWN.values())
    + (version("plotly") + version("streamlit")).encode()
).hexdigest()[:12]
