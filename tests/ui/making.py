import base64
import json

import numpy as np

from core.settings import UPLOAD, Settings
from core.surfaces.surface import Surface
from data.reading import read_table
from ui.compute.experiment import Experiment, Prepared
from ui.compute.tables import public_table
from ui.scene import wire
from ui.scene.gesture import Gesture
from ui.state import intake
from ui.state.visitor import Visitor
from ui.views import compose_scene


def experiment_of(content=None, **changes):
    """On a sample or, given the text of a file, on that."""
    settings = Settings(sample=UPLOAD if content else "teaching").changed(changes)
    return experiment_at(settings, read_table(content.encode()) if content else None)


def experiment_at(settings, table=None):
    """It shares no cached work with any other."""
    if settings.surface:
        return Experiment(Surface.of(settings), settings)
    return Experiment(Prepared.of(table or public_table(settings)[0], settings), settings)


def _revive(value):
    if "$array" in value:
        flat = np.frombuffer(base64.b64decode(value["bytes"]), value["$array"])
        return flat.reshape(-1, value["width"]) if value["width"] else flat
    return received(value["json"]) if set(value) == {"key", "json"} else value


def received(text):
    """As the browser decodes it."""
    return json.loads(text, object_hook=_revive)


def scene_of(experiment, view="descent"):
    return received(wire.dumps(compose_scene(experiment, Gesture(), [view])))


def as_csv(**columns):
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [columns, *rows])


def arrive(query=None, model="linear"):
    visitor = Visitor()
    visitor.enter(model, Settings(model=model, standardize=False), query or {})
    return visitor


def bring(visitor, content, name="mine.csv"):
    intake.receive(visitor, name, content)
    intake.read_queued(visitor)
