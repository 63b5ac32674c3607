import asyncio
import json
import threading
from functools import partial

import pytest
from starlette.requests import Request

from tests.ui.making import arrive, received
from ui.scene import wire
from ui.server import previews
from ui.state import registry
from ui.views import compose_scene


@pytest.fixture
def visitor(monkeypatch):
    visitor = arrive({"standardize": "true"}, model="ridge")
    visitor.stage.compose = partial(compose_scene, views=["descent"])
    visitor.stage.scene(visitor.experiment(), None)
    visitor.stage.settings = visitor.settings
    monkeypatch.setattr(registry, "find", {"known": visitor}.__getitem__)
    return visitor


def ask(*strengths, **details):
    changes = [{"strength": strength} for strength in strengths] or [{}]
    body = {"visit": "known", "changes": changes, "dragging": "strength", **details}
    return previews.compute(previews.SceneRequest.parse(body), threading.Event())


def strengths_in(answer):
    return [scene["sliders"][1]["value"] for scene in received(answer)["scenes"]]


@pytest.mark.parametrize("details", [{}, {"seconds": 60}, {"seconds": 60, "prefetch": "hover"}])
def test_each_set_of_changes_gets_its_scene_and_none_is_made(visitor, details):
    before = visitor.settings
    assert strengths_in(ask(0.5, 0.1, **details)) == [0.5, 0.1]
    assert visitor.settings == before


def test_the_scenes_that_were_ready_in_time_are_sent(visitor, monkeypatch):
    clock, scene = [previews.time.monotonic()], visitor.stage.scene

    def slow_scene(*given):
        made = scene(*given)
        clock[0] += 10
        return made

    monkeypatch.setattr(previews, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    monkeypatch.setattr(visitor.stage, "scene", slow_scene)
    assert strengths_in(ask(0.1, 0.2, 0.3, seconds=15, prefetch="hover")) == [0.1, 0.2]
    assert strengths_in(ask(0.1, 0.2, seconds=-1, prefetch="hover")) == [0.1]
    assert strengths_in(ask(0.1, seconds=-1)) == []


def test_an_answer_has_a_bounded_number_of_scenes(visitor):
    assert len(strengths_in(ask(*[0.5] * 1000))) == 32


def test_a_refusal_follows_the_scenes_before_it(visitor):
    answer = ask(0.1, -1, 0.2, seconds=60)
    assert strengths_in(answer) == [0.1]
    assert received(answer)["refusal"]


def test_known_parts_and_3d_figures_are_sent_as_keys(visitor):
    known = set()
    wire.without_known(visitor.stage.scene(visitor.experiment(), None), known)
    [scene] = json.loads(ask(0.5, seconds=60, known=list(known)))["scenes"]
    _, surface, contours, _ = (panel["figure"] for panel in scene["panels"])
    assert ["json" in part for part in (scene["points"], surface, contours)] == [False, False, True]


def test_only_a_preview_is_answered_while_streamlit_has_a_newer_scene_to_send(visitor):
    visitor.change({"steps": 50})
    assert strengths_in(ask()) == strengths_in(ask(0.5, seconds=60, prefetch="hover")) == []
    assert strengths_in(ask(0.5, seconds=60)) == [0.5]


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"visit": "unknown", "dragging": None, "changes": [{}]},
        {"visit": "known", "dragging": None},
        {"visit": "known", "dragging": None, "changes": {"strength": 1}},
        {"visit": "known", "dragging": None, "changes": [{}], "seconds": "soon"},
        {"visit": "known", "changes": [{}], "dragging": []},
        {"visit": "known", "dragging": None, "changes": [[[1, 2]]]},
    ],
)
def test_a_malformed_request_is_refused(visitor, body):
    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode()}

    request = Request({"type": "http", "headers": [(b"content-length", b"100")]}, receive)
    assert asyncio.run(previews.answer(request)).status_code == 400
