"""Gives memory back: the data of visitors who have left, and garbage that holds large arrays."""

import asyncio
import gc
import time

import streamlit as st
from streamlit.runtime import Runtime

from ui.visit import Visit

_SECONDS_BETWEEN_ROUNDS = 5
_last_seen: dict[str, tuple[Visit, float]] = {}


def watch(session_id: str, visit: Visit) -> None:
    _last_seen[session_id] = visit, time.monotonic()


def _release_the_departed() -> None:
    """Streamlit drops a lapsed session only when another visitor comes along."""
    grace = st.get_option("server.disconnectedSessionTTL")
    for session_id, (visit, seen) in list(_last_seen.items()):
        if Runtime.instance().is_active_session(session_id):
            watch(session_id, visit)
        elif time.monotonic() - seen > grace:
            visit.release()
            del _last_seen[session_id]


async def do_rounds() -> None:
    # What start-up loaded is here to stay; leaving it out makes each collection quick.
    gc.collect()
    gc.freeze()
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_ROUNDS)
        _release_the_departed()
        gc.collect()
