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
_ALONG_THE_VALLEY = (-1.0, 0.4, 0.3)
_TURNED = "Turned to look along the valley. Drag to turn it further."
_AROUND_THE_PATH = (-5.5, 1.0, -0.5, 2.9)  # intercepts, and then slopes

# The home page's table. The bold run starts near the valley's floor, to have room to climb.
_USUAL = Settings(sample="teaching", standardize=False)
_GENTLE = replace(_USUAL, learning_rate=0.003)
_CLOSE_UP = replace(_GENTLE, zoom=(-5.5, 2.5, -0.15, 1.35))
_TOO_BOLD = replace(_USUAL, learning_rate=0.029, start=(-4.0, 0.78))
# The runs of a recording differ only in α.
RECORDINGS = ((_GENTLE, _USUAL), (_CLOSE_UP,), (_TOO_BOLD,))


def _card(title: str, text: str, lit: list[int], over: int, **playback: object) -> Json:
    """It lies `over` one chart while others are `lit`. It plays one `take` of one `recording`,
    again and again, `until` a step."""
    usual = {"recording": 0, "take": 0, "until": 5000, "speed": 1}
    return {"title": title, "text": text, "lit": lit, "over": over} | usual | playback


CARDS = [
    _card(
        "The line and its errors",
        "In this example, each dot is a city. The orange line predicts "
        "profit from population, and the thin upright bars are its errors. Step by step it moves "
        "towards the best line, in green. The pale lines are its earlier tries.",
        [_FIT],
        _SURFACE,
        speed=0.7,
    ),
    _card(
        "The cost",
        "The cost is not money, but a score of how wrong the line is: square each error, take the "
        "average, and halve it. This chart shows the cost after each step. It falls as the line "
        "improves.",
        [_COST],
        _CONTOURS,
    ),
    _card(
        "The surface",
        "A line is set by its intercept and its slope, together called θ (theta). Each spot in "
        "this valley is one possible line, and its height is that line's cost. The orange ball is "
        "our line; the star, at the bottom, is the best.",
        [_SURFACE, _FIT],
        _COST,
        speed=0.7,
    ),
    _card(
        "A step",
        "This is the valley from above: each ring is one height, and paler is lower. The "
        "steepness under the ball is called the gradient. The ball steps downhill: step length = "
        "steepness × the learning rate α, a number you choose. Repeating this is gradient descent.",
        [_CONTOURS],
        _COST,
        recording=1,
        until=8,
        speed=0.3,
    ),
    _card(
        "Too large a step",
        "Now we start near the bottom, with too large a learning rate. Each step jumps across the "
        "valley and lands higher. It is steeper there, so the next jump is longer still. The cost "
        "grows without end: the run diverges.",
        [_SURFACE, _FIT, _COST],
        _CONTOURS,
        recording=2,
        until=4,
        speed=0.5,
    ),
    _card(
        "Your turn",
        "Drag the learning rate. Too small, and the line crawls; in the red zone, it blows up. The "
        "message under the slider says why. Finish takes you back to where you were.",
        [_FIT, _CONTOURS, _COST],
        _SURFACE,
        take=1,
        until=Settings.steps,
    ),
]


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    """The surface is seen along its valley, where downhill is plain to see."""
    scene = compose_scene(experiment, gesture, ["descent"])
    cropped = experiment.but(zoom=_AROUND_THE_PATH)
    turned = Landscape.of(cropped, gesture, experiment.descent.trace)
    scene["panels"][_SURFACE] = turned.surface_panel(_ALONG_THE_VALLEY) | {"hint": _TURNED}
    return scene | {"panels": [panel | {"caption": ""} for panel in scene["panels"]]}
