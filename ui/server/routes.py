"""The addresses that the app serves beside Streamlit's."""

from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

from ui.server import film, previews, tour
from ui.web_files import LIBRARIES, OWN

FOR_EVER = {"Cache-Control": "public, max-age=31536000, immutable"}


def media_type(path: Path) -> str:
    return "text/css" if path.suffix == ".css" else "text/javascript"


def base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


async def _serve(request: Request) -> Response:
    path = (OWN | LIBRARIES).get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    return FileResponse(path, headers=FOR_EVER, media_type=media_type(path))


def _to_first_page(request: Request) -> RedirectResponse:
    """Streamlit serves that at the root alone."""
    return RedirectResponse(f"./?{request.url.query}".removesuffix("?"))


def routes() -> list[Route]:
    base = base_path()
    return [
        Route(f"{base}/linear", _to_first_page),
        Route(f"{base}/stage/preview", previews.answer, methods=["POST"]),
        Route(f"{base}/stage/film", film.answer, methods=["POST"]),
        Route(f"{base}/stage/tour", tour.answer),
        Route(f"{base}/stage/{{fingerprint}}/{{name:path}}", _serve),
    ]
