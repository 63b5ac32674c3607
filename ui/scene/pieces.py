"""The pieces of what the stage shows. ui/stage/web/types.d.ts describes the same from its side."""

from collections.abc import Callable
from typing import Any

from core.diagnosis.verdict import Remedy, Verdict
from core.settings import DECLARED
from ui.compute.experiment import Experiment
from ui.scene.gesture import Gesture
from ui.scene.wire import Json

Scene = Json
Composer = Callable[[Experiment, Gesture], Scene]


def panel(kind: str, title: str, figure: Json | None = None, **details: Any) -> Json:
    is_solid = figure is not None and '"layout":{"scene"' in figure["json"]
    return {"kind": kind, "title": title, "figure": figure, "solid": is_solid, **details}


def placeholder(title: str, **details: Any) -> Json:
    """It stands in for a chart that has nothing to show yet."""
    return panel("text", title, text="Working it out…", **details)


def key(mark: str, color: str, label: str) -> Json:
    """An entry of a legend; `mark` is line, dash, dot, ring, star or a class's shape."""
    return {"mark": mark, "color": color, "label": label}


def mark(at: float, color: str, label: str, side: str, depth: float = 0.0) -> Json:
    """An upright line on a chart, labelled on its left or right, `depth` of the way down."""
    return {"at": at, "color": color, "label": label, "side": side, "depth": depth}


def action(label: str, changes: Json, **details: Any) -> Json:
    return {"label": label, "changes": changes, **details}


def named_action(name: str, *arguments: object) -> Json:
    """Names a function of ui/state/actions.py, which works out the changes at the click."""
    return {"action": [name, *arguments]}


def topic_tabs(titles: dict[str, str], shown: str) -> list[Json]:
    return [action(title, {"topic": name}, pressed=name == shown) for name, title in titles.items()]


def menu(label: str, options: list[Json], chosen: int) -> Json:
    return {"label": label, "options": options, "chosen": chosen}


def toggle(setting: str, is_on: bool) -> Json:
    return action(DECLARED[setting].label, {setting: not is_on}, pressed=is_on)


def banner(kind: str, headline: str, reason: str, *remedies: Remedy | None) -> Json:
    actions = [
        action(remedy.label, named_action(*remedy.action) if remedy.action else remedy.changes)
        for remedy in remedies
        if remedy
    ]
    return {"kind": kind, "headline": headline, "reason": reason, "actions": actions}


def verdict_banner(verdict: Verdict, forecast: Verdict | None = None) -> Json:
    """The forecast is shown until the playhead reaches the end."""
    ahead = forecast and {"headline": forecast.headline, "reason": forecast.reason}
    actions = verdict.contrast, verdict.remedy, verdict.alternative
    return banner(verdict.kind, verdict.headline, verdict.reason, *actions) | {"forecast": ahead}
