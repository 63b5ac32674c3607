"""Scenes as JSON. Arrays travel as base64, which is compact and can hold NaN and infinity."""

import base64
import hashlib
import json
from typing import Any

import numpy as np

Json = dict[str, Any]


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    kind = "f4" if value.dtype == np.float32 else "f8"
    text = base64.b64encode(np.ascontiguousarray(value, dtype=f"<{kind}").data).decode()
    return {"$array": kind, "bytes": text, "width": value.shape[1] if value.ndim == 2 else 0}


def dumps(value: Any) -> str:
    return json.dumps(value, default=_encode, separators=(",", ":"), allow_nan=False)


def digest(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()[:16]


def part(value: Any) -> Json:
    """Encoded once, and named by its content so that the browser can skip what it has drawn."""
    text = dumps(value)
    return {"key": digest(text), "json": text}


def without_known(value: Any, known: set[str]) -> Any:
    """Parts that the browser has are left as bare keys. The others are added to `known`."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [without_known(item, known) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != {"key", "json"}:
        return {name: without_known(item, known) for name, item in value.items()}
    is_known = value["key"] in known
    known.add(value["key"])
    return {"key": value["key"]} if is_known else value
