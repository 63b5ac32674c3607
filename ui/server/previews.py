"""Scenes that change no setting, and so skip Streamlit, whose rerun costs more than they do."""

import asyncio
import json
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from core import progress
from core.errors import InputError
from ui.compute import priority
from ui.compute.scheduler import Pace
from ui.scene import wire
from ui.scene.pieces import Scene
from ui.state import registry
from ui.state.visitor import Visitor
from ui.views import prefetch

_SECONDS_FOR_A_PREVIEW = 0.6  # slower work is left to Streamlit, which can show its progress
_SECONDS_OF_REHEARSAL = 0.2
_LARGEST_REQUEST = 200_000


class _CalledOff(Exception):
    pass


@dataclass(frozen=True)
class _Asked:
    visitor: Visitor
    changes: dict[str, Any]
    dragging: str | None
    known: set[str]  # the keys of parts that need not be sent again
    stops: list[Any]

    def scene(self, changes: dict[str, Any], pace: Pace, is_shown: bool = True) -> Scene:
        experiment = self.visitor.experiment_after(changes, pace)
        scene = self.visitor.stage.scene(experiment, self.dragging, is_shown)
        if self.dragging:  # 3D is not redrawn under the hand
            self.known.update(panel["figure"]["key"] for panel in scene["panels"] if panel["solid"])
        lighter: Scene = wire.without_known(scene, self.known)
        return lighter


def _preview(asked: _Asked) -> str:
    """For a control that is still being dragged."""
    return wire.dumps(asked.scene(asked.changes, "first"))


def _more(asked: _Asked) -> str:
    """The same scene, with more of its work done."""
    if asked.visitor.inbox.unread or asked.visitor.settings != asked.visitor.stage.settings:
        raise _CalledOff  # another is on its way
    try:
        return wire.dumps(asked.scene(asked.changes, "more"))
    except InputError as refusal:
        return wire.dumps({"refusal": str(refusal)})


def _sweep(asked: _Asked) -> str:
    return prefetch.sweep(asked.visitor.experiment_after({}).runnable)


def _rehearsal(asked: _Asked) -> str:
    """The previews for as many of the first stops of λ as there is time for."""
    scenes, ends = [], time.monotonic() + _SECONDS_OF_REHEARSAL
    for strength in asked.stops:
        progress.update("Rehearsing", 0)
        scenes.append(asked.scene({"strength": strength}, "whole", is_shown=False))
        if time.monotonic() > ends:
            break
    return wire.dumps(scenes)


_KINDS = {"preview": _preview, "more": _more, "sweep": _sweep, "rehearsal": _rehearsal}


def _compute(kind: Callable[[_Asked], str], asked: _Asked, has_left: threading.Event) -> str:
    is_awaited, deadline = kind is _preview, time.monotonic() + _SECONDS_FOR_A_PREVIEW

    def listen(task: str, done: float) -> None:
        priority.give_way()
        if has_left.is_set() or (is_awaited and time.monotonic() > deadline):
            raise _CalledOff

    with progress.listening(listen), priority.urgently() if is_awaited else nullcontext():
        listen("", 0)
        return kind(asked)


async def answer(request: Request) -> Response:
    """Only the browser that was sent a visit's identity can name it."""
    if int(request.headers.get("content-length", _LARGEST_REQUEST)) >= _LARGEST_REQUEST:
        return Response(status_code=HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        body = json.loads(await request.body())
        kind, visitor = _KINDS[body["kind"]], registry.find(body["visit"])
        lists = set(body.get("known", ())), list(body.get("stops", ()))
        asked = _Asked(visitor, dict(body.get("changes", {})), body.get("dragging"), *lists)
    except (ValueError, LookupError, TypeError, RecursionError, ClientDisconnect):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    # After the body, the only message is that the browser has stopped waiting.
    has_left, leaving = threading.Event(), asyncio.ensure_future(request.receive())
    leaving.add_done_callback(lambda _: has_left.set())
    try:
        text = await run_in_threadpool(_compute, kind, asked, has_left)
    except (InputError, _CalledOff):
        return Response(status_code=HTTPStatus.NO_CONTENT)
    finally:
        leaving.cancel()
    # Naming an encoding keeps Streamlit from compressing numbers that hardly shrink.
    return Response(text, media_type="application/json", headers={"Content-Encoding": "identity"})
