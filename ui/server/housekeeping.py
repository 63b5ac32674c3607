"""Gives visitors' memory back when they have left."""

import asyncio
import gc
import logging
import time

import streamlit as st
from streamlit.runtime import Runtime

from data.arrow import release_memory
from ui.compute.cache import CACHE
from ui.state import registry

_SECONDS_BETWEEN_ROUNDS = 5


def _release_the_departed() -> None:
    """Streamlit drops a lapsed session only when another visitor comes along."""
    grace, runtime = st.get_option("server.disconnectedSessionTTL"), Runtime.instance()
    for visitor, session_id, seen in list(registry.SEEN.values()):
        if runtime.is_active_session(session_id):
            registry.watch(session_id, visitor)
        elif time.monotonic() - seen > grace:
            del registry.SEEN[visitor.identity]
            visitor.release()
            runtime.close_session(session_id)
            runtime.media_file_mgr.clear_session_refs(session_id)
            runtime.dataframe_source_mgr.clear_all_for_session(session_id)
    # One call marks a download and the next removes it. Two at once would take a file that
    # another visitor's browser is just about to fetch.
    runtime.media_file_mgr.remove_orphaned_files()


async def do_rounds() -> None:
    # What start-up loaded is here to stay; leaving it out makes each collection quick.
    gc.collect()
    gc.freeze()
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_ROUNDS)
        try:
            _release_the_departed()
        except Exception:  # one bad round must not keep every later upload for ever
            logging.getLogger(__name__).exception("Housekeeping failed.")
        gc.collect()
        CACHE.drop_orphans()
        release_memory()  # Arrow would keep what a table held
