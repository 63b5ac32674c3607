"""Sends the tour, which is the same for everyone and so is computed once."""

from functools import cache

from starlette.requests import Request
from starlette.responses import Response

from ui.compute.experiment import public_experiment
from ui.export.recording import record
from ui.lessons import tour
from ui.scene import wire


@cache
def _script() -> str:
    recordings = [
        record([*map(public_experiment, runs)], tour.compose, ["learning_rate"])
        for runs in tour.RECORDINGS
    ]
    return wire.dumps({"cards": tour.CARDS, "recordings": recordings})


def answer(request: Request) -> Response:
    return Response(_script(), media_type="application/json")
