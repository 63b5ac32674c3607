"""The stage's files, served by the app itself so that nothing is fetched from elsewhere."""

import hashlib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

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


def prefix() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/stage" if base else "/stage"


def folder_url() -> str:
    return f"{prefix()}/{_FINGERPRINT}/"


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
