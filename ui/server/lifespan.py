"""What runs for as long as the server does."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from streamlit import net_util

from core.memory import BUDGET, MEGABYTE
from ui.compute.cache import CACHE
from ui.server import housekeeping
from ui.server.routes import base_path

_MEGABYTES, _FEWEST_MEGABYTES = 4096, 64


def stay_off_the_internet() -> None:
    """To judge a connection from an unlisted origin, Streamlit would ask an outside service for
    this machine's address. No setting turns that off."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    net_util.get_internal_ip = lambda: None


def _set_the_budget() -> None:
    megabytes = os.environ.get("DESCENT_LAB_MEMORY") or str(_MEGABYTES)
    if not megabytes.isdecimal() or int(megabytes) < _FEWEST_MEGABYTES:
        raise SystemExit(
            f"DESCENT_LAB_MEMORY must be a whole number of megabytes, {_FEWEST_MEGABYTES} or more."
        )
    BUDGET.limit = int(megabytes) * MEGABYTE
    CACHE.capacity = min(CACHE.capacity, BUDGET.limit // 8)


def _write_health_address() -> None:
    """For `descent-lab health`, which cannot know the options that the server was given."""
    if file := os.environ.get("DESCENT_LAB_HEALTH_FILE"):
        port = st.get_option("server.port")
        Path(file).write_text(
            f"http://127.0.0.1:{port}{base_path()}/_stcore/health", encoding="utf-8"
        )


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    _set_the_budget()
    stay_off_the_internet()
    _write_health_address()
    rounds = asyncio.create_task(housekeeping.do_rounds())
    try:
        yield
    finally:
        rounds.cancel()
