"""Shortens a first visit, when the browser has none of the scripts.

Streamlit sends its own uncompressed, since compressing them for each visitor would take too long.
Here each is compressed once. The page also names Plotly in a header, so that the browser fetches it
while Streamlit starts, and not after.
"""

import gzip
from functools import cache
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ui.server.routes import FOR_EVER, base_path, media_type
from ui.web_files import FINGERPRINT, LIBRARIES, OF_STREAMLIT

_FILES = {f"/static/{name}": path for name, path in OF_STREAMLIT.items()}
_FILES |= {f"/stage/{FINGERPRINT}/{name}": path for name, path in LIBRARIES.items()}
_PRELOAD = f"<stage/{FINGERPRINT}/plotly.js>; rel=preload; as=script; fetchpriority=low"


@cache
def _compressed(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), 6)


class FirstLoad:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_preload(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("Link", _PRELOAD)
            await send(message)

        if scope["type"] != "http" or scope["method"] != "GET":
            await self._app(scope, receive, send)
            return
        path = scope["path"].removeprefix(base_path())
        if path in _FILES and "gzip" in Headers(scope=scope).get("accept-encoding", ""):
            body = await run_in_threadpool(_compressed, _FILES[path])
            headers = FOR_EVER | {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
            await Response(body, 200, headers, media_type(_FILES[path]))(scope, receive, send)
        else:
            await self._app(scope, receive, send_with_preload)
