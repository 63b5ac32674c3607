"""Makes a GIF of the frames that the browser drew. They are too large for Streamlit's socket."""

import json
from http import HTTPStatus

from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ui.export import gif
from ui.state import registry

_LARGEST_REQUEST = 100 * 2**20


async def answer(request: Request) -> Response:
    try:
        registry.find(request.query_params["visit"])
        if int(request.headers["content-length"]) > _LARGEST_REQUEST:
            return Response(status_code=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        film = json.loads(await request.body())
        content = await run_in_threadpool(gif.assemble, film["background"], film["frames"])
    except (
        *(ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError),
        Image.DecompressionBombError,
    ):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    return Response(content, media_type="image/gif")
