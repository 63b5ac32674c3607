import asyncio
import gzip
import socket

import pytest
from starlette.responses import HTMLResponse

from ui.server.first_load import FirstLoad
from ui.server.lifespan import send_without_delay
from ui.web_files import FINGERPRINT, LIBRARIES, OF_STREAMLIT


def get(path, encodings=b"gzip, br"):
    scope = {"type": "http", "method": "GET", "path": path}
    scope["headers"], sent = [(b"accept-encoding", encodings)], []

    async def send(message):
        sent.append(message)

    asyncio.run(FirstLoad(HTMLResponse("the page"))(scope, None, send))
    return dict(sent[0]["headers"]), sent[1]["body"]


SCRIPT = next(name for name in OF_STREAMLIT if name.startswith("js/index."))


@pytest.mark.parametrize(
    ("path", "file"),
    [
        (f"/static/{SCRIPT}", OF_STREAMLIT[SCRIPT]),
        (f"/stage/{FINGERPRINT}/katex.js", LIBRARIES["katex.js"]),
    ],
)
def test_scripts_are_compressed_for_a_browser_that_takes_that(path, file):
    headers, body = get(path)
    assert (headers[b"content-encoding"], gzip.decompress(body)) == (b"gzip", file.read_bytes())
    assert get(path, b"identity")[1] == b"the page"


def test_the_page_names_plotly_ahead():
    headers, body = get("/static/../ridge")
    assert body == b"the page"
    assert headers[b"link"].startswith(f"<stage/{FINGERPRINT}/plotly.js>; rel=preload".encode())


def test_a_connection_to_a_socket_like_streamlits_does_not_wait_to_send(monkeypatch):
    monkeypatch.setattr(asyncio.base_events, "_set_nodelay", asyncio.base_events._set_nodelay)
    send_without_delay()

    async def option():
        found = asyncio.get_running_loop().create_future()

        def accept(_, writer):
            own = writer.get_extra_info("socket")
            found.set_result(own.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
            writer.close()

        listening = socket.create_server(("127.0.0.1", 0))
        async with await asyncio.start_server(accept, sock=listening):
            with socket.create_connection(listening.getsockname()):
                return await found

    assert asyncio.run(option())
