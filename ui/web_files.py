"""The stage's own files and its libraries, all shipped with the app."""

import hashlib
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path


def _folder_of(package: str) -> Path:
    """Without importing it, which a notebook should not have to wait for."""
    spec = find_spec(package)
    return Path(str(spec and spec.origin)).parent


_FOLDER = Path(__file__).with_name("stage") / "web"
OWN = {
    path.relative_to(_FOLDER).as_posix(): path
    for path in sorted(_FOLDER.rglob("*"))
    if path.suffix in (".js", ".css")
}
_STREAMLIT = _folder_of("streamlit") / "static" / "static"
OF_STREAMLIT = {
    path.relative_to(_STREAMLIT).as_posix(): path
    for path in (*_STREAMLIT.glob("js/*.js"), *_STREAMLIT.glob("css/*.css"))
}
LIBRARIES = {
    "plotly.js": _folder_of("plotly") / "package_data" / "plotly.min.js",
    # Streamlit's own copy, whose fonts and styles are already on the page.
    "katex.js": next(_STREAMLIT.glob("js/katex.*.js")),
}
FINGERPRINT = hashlib.sha256(
    b"".join(path.read_bytes() for path in OWN.values())
    + (version("plotly") + version("streamlit")).encode()
).hexdigest()[:12]
