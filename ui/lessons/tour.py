"""The tour for newcomers: its runs, and a card for each thing to see."""

from dataclasses import replace

from core.settings import Settings
from ui.compute.experiment import Experiment
from ui.panels.landscape import Landscape
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene
from ui.scene.wire import Json
from ui.views import compose_scene

_FIT, _SURFACE, _CONTOURS, _COST = range(4)
_ALONG_THE_VALLEY = (0.05, -1.0, 0.22)

# The home page's table. The bold run starts near the valley's floor, to have room to climb.
_USUAL = Settings(sample="teaching", standardize=False)
_GENTLE = replace(_USUAL, learning_rate=0.003)
_TOO_BOLD = replace(_USUAL, learning_rate=0.029, start=(-4.0, 0.95), pair=(1, 0))
# The runs of a recording differ only in α.
RECORDINGS = ((_GENTLE, _USUAL), (_TOO_BOLD,))


def _card(title: str, text: str, lit: list[int], over: int, **playback: object) -> Json:
    """It lies `over` one chart while others are `lit`. It plays one `take` of one `recording`,
    again and again, `until` a step."""
    usual = {"recording": 0, "take": 0, "until": 5000, "speed": 1}
    return {"title": title, "text": text, "lit": lit, "over": over} | usual | playback


CARDS = [
    _card(
        "The line and its errors",
        "In this example each dot is a city. The orange line predicts profit from population, and "
        "the thin upright bars are its errors: how far it misses each dot. It starts flat, and "
        "moves step by step towards the best line, in green.",
        [_FIT],
        _SURFACE,
    ),
    _card(
        "The cost",
        "The cost turns all those errors into one number: half the average of their squares. "
        "This chart shows it after each step. It falls as the line improves, towards the cost of "
        "the best line, in green.",
        [_COST],
        _CONTOURS,
    ),
    _card(
        "The surface",
        "A line is just two numbers, called θ: its intercept and its slope. So each spot on this "
        "landscape is one possible line, and the height there is that line's cost. The orange "
        "ball is our line. The star, at the very bottom, is the best one.",
        [_SURFACE],
        _FIT,
    ),
    _card(
        "A step",
        "Here is the same landscape from above, like a hiking map: paler is lower. The ball "
        "feels only the steepness under it, the gradient, and steps downhill. A step is the "
        "steepness times the learning rate α, so it hurries down the wall and then creeps along "
        "the flat valley floor.",
        [_CONTOURS],
        _COST,
        speed=0.5,
    ),
    _card(
        "Too large a step",
        "Now α is too large, and we look along the valley. Each step jumps over the bottom and "
        "lands higher on the other side. It is steeper there, so the next jump is longer still. "
        "The cost grows without end: the run diverges.",
        [_SURFACE],
        _FIT,
        recording=1,
        until=5,
        speed=0.5,
    ),
    _card(
        "Your turn",
        "Drag the learning rate, above. Too small, and the line crawls; in the red zone, it blows "
        "up. The coloured bar tells you what happens. Finish takes you back to your page, and "
        "Lessons, at the top, goes on from here.",
        [_FIT, _CONTOURS, _COST],
        _SURFACE,
        take=1,
        until=Settings.steps + 1,
    ),
]


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    scene = compose_scene(experiment, gesture, ["descent"])
    if experiment.settings.start == _TOO_BOLD.start:
        landscape = Landscape.of(experiment, gesture, experiment.descent.trace)
        scene["panels"][_SURFACE] = landscape.surface_panel(_ALONG_THE_VALLEY)
    return scene
