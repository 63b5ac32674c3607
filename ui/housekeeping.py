"""Keeps track of visitors, and gives their memory back when they have left."""

import asyncio
import gc
import time

import streamlit as st
from streamlit.runtime import Runtime

from ui.visit import Visit

_SECONDS_BETWEEN_ROUNDS = 5
_visits: dict[str, tuple[Visit, str, float]] = {}  # by identity: its session, and when last seen


def watch(session_id: str, visit: Visit) -> None:
    _visits[visit.identity] = visit, session_id, time.monotonic()


def find(identity: str) -> Visit:
    return _visits[identity][0]


def _release_the_departed() -> None:
    """Streamlit drops a lapsed session only when another visitor comes along."""
    grace = st.get_option("server.disconnectedSessionTTL")
    for visit, session_id, seen in list(_visits.values()):
        if Runtime.instance().is_active_session(session_id):
            watch(session_id, visit)
        elif time.monotonic() - seen > grace:
            visit.release()
            del _visits[visit.identity]


async def do_rounds() -> None:
    # What start-up loaded is here to stay; leaving it out makes each collection quick.
    gc.collect()
    gc.freeze()
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_ROUNDS)
        _release_the_departed()
        gc.collect()
