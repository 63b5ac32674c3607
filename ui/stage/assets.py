"""The stage's files, served by the app itself so that nothing is fetched from elsewhere."""

import hashlib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ui import server

OWN = {
    path.name: path
    for path in sorted(Path(__file__).with_name("web").iterdir())
    if path.suffix in (".js", ".css")
}
LIBRARIES = {
    "plotly.js": Path(str(files("plotly") / "package_data" / "plotly.min.js")),
    # Streamlit's own copy, whose fonts and styles are already on the page.
    "katex.js": next(Path(str(files("streamlit") / "static" / "static" / "js")).glob("katex.*.js")),
}
_FINGERPRINT = hashlib.sha256(
    b"".join(path.read_bytes() for path in OWN.values())
    + (version("plotly") + version("streamlit")).encode()
).hexdigest()[:12]
# Relative to the page as it was loaded, since a proxy may serve it under a prefix unknown here.
_LOADER = """
export default async (component) => {
  const folder = new URL("{folder}", performance.getEntriesByType("navigation")[0].name).href;
  const { default: mount } = await import(folder + "{module}");
  return mount({ ...component, data: { ...component.data, folder } });
};
"""


def prefix() -> str:
    return f"{server.base_path()}/stage"


def mount(name: str, module: str, data: dict[str, Any], **callbacks: Any) -> None:
    """A component whose code is one of the stage's modules."""
    script = _LOADER.replace("{folder}", f"stage/{_FINGERPRINT}/").replace("{module}", module)
    component = st.components.v2.component(f"descent_{name}", js=script, isolate_styles=False)
    component(key=name, data=data, **callbacks)


async def _serve(request: Request) -> Response:
    path = (OWN | LIBRARIES).get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    return FileResponse(
        path,
        media_type="text/css" if path.suffix == ".css" else "text/javascript",
        headers={"Cache-Control": "public, max-age=31536000, immutable"},
    )


def route() -> Route:
    return Route(f"{prefix()}/{{fingerprint}}/{{name}}", _serve)
