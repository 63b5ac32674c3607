"""What runs for as long as the server does."""

import asyncio
import logging
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util

from ui.server import housekeeping
from ui.server.budget import set_the_budget
from ui.server.health import FILE_VARIABLE, health_address
from ui.server.routes import base_path
from ui.shell import frame


def stay_off_the_internet() -> None:
    """To judge a connection from an unlisted origin, Streamlit would ask an outside service for
    this machine's address. No setting turns that off."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    net_util.get_internal_ip = lambda: None


def _keep_uploads_off_the_disk() -> None:
    """Starlette passes a large upload through the temporary folder, which may be read-only.
    Streamlit reads all of it into memory in any case, and limits its size."""
    MultiPartParser.spool_max_size = sys.maxsize


def send_without_delay() -> None:
    """asyncio turns Nagle's algorithm off only on a socket that was made with the name of its
    protocol, and Streamlit's is not. Each small answer would then wait 40 ms for the browser to
    acknowledge its header."""

    def set_no_delay(connection: socket.socket) -> None:
        with suppress(OSError):  # it is not TCP
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    asyncio.base_events._set_nodelay = set_no_delay  # type: ignore[attr-defined]


def _load_the_pages() -> None:
    """So that the first visitor need not wait for it, and collections can pass it over."""
    for name in ("model_page", "race_page", "lessons_page"):
        import_module(f"{frame.__package__}.{name}")


def _write_health_address() -> None:
    """For `descent-lab health`, which cannot know the options that the server was given."""
    if not (file := os.environ.get(FILE_VARIABLE)):
        return
    host, port = st.get_option("server.address"), st.get_option("server.port")
    address = health_address(bool(st.get_option("server.sslCertFile")), host, port, base_path())
    try:
        Path(file).write_text(address, encoding="utf-8")
    except OSError as fault:
        logging.getLogger(__name__).warning(
            "Cannot write %s: %s. `descent-lab health` will go by the environment alone.",
            file,
            fault.strerror,
        )


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    set_the_budget()
    stay_off_the_internet()
    _keep_uploads_off_the_disk()
    send_without_delay()
    _load_the_pages()
    _write_health_address()
    rounds = asyncio.create_task(housekeeping.do_rounds())
    try:
        yield
    finally:
        rounds.cancel()
