"""Answers one request of the stage: the scenes for these changes, within this time.

The changes are not made, so the request can skip Streamlit, whose rerun costs more than a scene.
"""

import asyncio
import json
import math
import threading
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from core import progress
from core.errors import InputError
from ui.compute import priority
from ui.compute.scheduler import Pace
from ui.scene import wire
from ui.scene.pieces import Scene
from ui.scene.wire import Json
from ui.state import registry
from ui.state.visitor import Visitor
from ui.views import prefetch

_LARGEST_REQUEST = 200_000
_MOST_SCENES = 32  # in one answer
_ONE_FAR_PREFETCH = asyncio.Lock()  # so a whole class takes no more of the server than one visitor


class _Cancelled(Exception):
    pass


@dataclass(frozen=True)
class SceneRequest:
    visitor: Visitor
    changes: list[Json]  # one set for each scene
    dragging: str | None
    seconds: float  # the time limit, which is infinite to carry on with an unfinished scene
    known: set[str]  # the keys of the parts that the browser has
    # Set if the scenes may never be shown: for a "drag" that has begun, a "hover", or "far" stops.
    prefetch: str | None = None

    @classmethod
    def parse(cls, body: Json) -> "SceneRequest":
        """Only the browser that was sent a visit's identity can name it."""
        if not isinstance(body["dragging"], str | None):
            raise TypeError("`dragging` must name a setting.")
        return cls(
            registry.find(body["visit"]),
            [{**changes} for changes in body["changes"][:_MOST_SCENES]],
            body["dragging"],
            float(body.get("seconds", math.inf)),
            set(body.get("known", ())),
            body.get("prefetch"),
        )

    @property
    def pace(self) -> Pace:
        if self.prefetch:
            return "whole"
        return "first" if self.seconds < math.inf else "more"


def _scene(request: SceneRequest, changes: Json) -> Scene:
    experiment = request.visitor.experiment_after(changes, request.pace)
    if request.prefetch:
        prefetch.lighten(experiment, request.dragging)
    elif request.pace == "first" and request.dragging == "strength":
        experiment.put_off_the_optimum()
    scene = request.visitor.stage.scene(experiment, request.dragging, not request.prefetch)
    if request.dragging:  # 3D is not redrawn during a drag, so its figures need not be sent
        request.known.update(panel["figure"]["key"] for panel in scene["panels"] if panel["solid"])
    lighter: Scene = wire.without_known(scene, request.known)
    return lighter


def compute(request: SceneRequest, has_left: threading.Event) -> str:
    """The scenes that were ready in time, in order, and the refusal that stopped them, if any."""
    visitor, deadline = request.visitor, time.monotonic() + request.seconds
    is_urgent = request.pace == "first"
    if not is_urgent and (visitor.inbox.unread or visitor.settings != visitor.stage.settings):
        return wire.dumps({"scenes": []})  # Streamlit is about to send a newer scene

    def check(task: str = "", done: float = 0) -> None:
        priority.give_way()
        # A prefetch has nothing to fall back on, so it finishes the scene that it has begun.
        if has_left.is_set() or (is_urgent and time.monotonic() > deadline):
            raise _Cancelled

    # If the near stops gave way to a drag's own previews, they would never catch up with it.
    goes_first = is_urgent or request.prefetch == "drag"
    scenes, urgency = [], priority.urgently() if goes_first else nullcontext()
    try:
        with progress.listening(check), urgency, suppress(_Cancelled):
            for changes in request.changes:
                check()
                scenes.append(_scene(request, changes))
                if time.monotonic() > deadline:
                    break
    except InputError as refusal:
        return wire.dumps({"scenes": scenes, "refusal": str(refusal)})
    return wire.dumps({"scenes": scenes})


async def answer(http: Request) -> Response:
    if int(http.headers.get("content-length", _LARGEST_REQUEST)) >= _LARGEST_REQUEST:
        return Response(status_code=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        request = SceneRequest.parse(json.loads(await http.body()))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, ClientDisconnect):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    # After the body, the only message is that the browser has stopped waiting.
    has_left, leaving = threading.Event(), asyncio.ensure_future(http.receive())
    leaving.add_done_callback(lambda _: has_left.set())
    try:
        async with _ONE_FAR_PREFETCH if request.prefetch == "far" else nullcontext():
            text = await run_in_threadpool(compute, request, has_left)
    finally:
        leaving.cancel()
    # Naming an encoding keeps Streamlit from compressing numbers that hardly shrink.
    return Response(text, media_type="application/json", headers={"Content-Encoding": "identity"})
