import base64
import json

import numpy as np

from core.settings import UPLOAD, Settings
from data.reading import read_table
from ui import scenes
from ui.lab import Bench, Lab
from ui.scenes.scene import Gesture
from ui.stage import wire
from ui.tables import public_table


def lab_of(content=None, **changes):
    """On a sample or, given the text of a file, on that."""
    settings = Settings(sample=UPLOAD if content else "teaching").changed(changes)
    return lab_at(settings, read_table(content.encode()) if content else None)


def lab_at(settings, table=None):
    return Lab(Bench.of(table or public_table(settings)[0], settings), settings)


def _revive(value):
    if "$array" in value:
        flat = np.frombuffer(base64.b64decode(value["bytes"]), value["$array"])
        return flat.reshape(-1, value["width"]) if value["width"] else flat
    return received(value["json"]) if set(value) == {"key", "json"} else value


def received(text):
    """As the browser decodes it."""
    return json.loads(text, object_hook=_revive)


def scene_of(lab, view="descent"):
    return received(wire.dumps(scenes.compose(lab, Gesture(), [view])))


def as_csv(**columns):
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [columns, *rows])
