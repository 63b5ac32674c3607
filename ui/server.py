"""What runs for as long as the server does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamlit import net_util

from ui import housekeeping


def stay_off_the_internet() -> None:
    """To judge a connection from an unlisted origin, Streamlit would ask an outside service for
    this machine's address. No setting turns that off."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    net_util.get_internal_ip = lambda: None


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    stay_off_the_internet()
    rounds = asyncio.create_task(housekeeping.do_rounds())
    try:
        yield
    finally:
        rounds.cancel()
