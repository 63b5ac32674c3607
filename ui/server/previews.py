"""Scenes for a control that is still being dragged.

They change no setting and skip Streamlit, whose rerun and redraw cost more than the scene.
"""

import json
import time
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from core import progress
from core.errors import InputError
from ui.panels import cost, wire
from ui.state import registry
from ui.state.visitor import Visitor

# Slower work is left to Streamlit, which can show its progress and call it off.
_SECONDS_FOR_A_SCENE = 0.6
_SECONDS_FOR_A_SWEEP = 5.0
_LARGEST_REQUEST = 200_000


def _compute(visitor: Visitor, asked: dict[str, Any]) -> str:
    is_sweep = asked["dragging"] is None
    deadline = time.monotonic() + (_SECONDS_FOR_A_SWEEP if is_sweep else _SECONDS_FOR_A_SCENE)

    def give_up_in_time(task: str, done: float) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    with progress.listening(give_up_in_time):
        experiment = visitor.experiment_after(asked["changes"])
        if is_sweep:
            return cost.sweep(experiment.runnable)
        return wire.dumps(
            visitor.compose(experiment, replace(visitor.gesture, dragging=asked["dragging"]))
        )


async def answer(request: Request) -> Response:
    """Only the browser that was sent a visit's identity can name it."""
    if int(request.headers.get("content-length", _LARGEST_REQUEST)) >= _LARGEST_REQUEST:
        return Response(status_code=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        asked = json.loads(await request.body())
        visitor = registry.find(asked["visit"])
        asked = {"changes": dict(asked["changes"]), "dragging": asked["dragging"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    try:
        body = await run_in_threadpool(_compute, visitor, asked)
    except (InputError, TimeoutError):
        return Response(status_code=HTTPStatus.NO_CONTENT)
    # Naming an encoding keeps Streamlit from compressing numbers that hardly shrink.
    return Response(body, media_type="application/json", headers={"Content-Encoding": "identity"})
