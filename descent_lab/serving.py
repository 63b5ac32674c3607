"""`descent-lab` with no command: serve the app. Options that are not ours go to Streamlit."""

import argparse
import errno
import ipaddress
import socket
from pathlib import Path
from urllib.parse import urlsplit

from ui.server.health import port_in_the_environment

_EVERY_INTERFACE = ("0.0.0.0", "::")


def _is_an_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _answer_to(host: str) -> None:
    """Streamlit answers only to listed names, since a stranger's name can be pointed at this
    machine. A numeric address cannot be, and Streamlit has no setting that allows them all."""
    from streamlit.web.server.starlette import starlette_websocket

    is_listed = starlette_websocket.is_host_allowed

    def is_allowed(header: str | None) -> bool:
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        return is_listed(header) or name == host.lower() or _is_an_address(name)

    starlette_websocket.is_host_allowed = is_allowed  # type: ignore[assignment]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("descent-lab", add_help=False, allow_abbrev=False)
    parser.add_argument("--host")
    parser.add_argument("--port", "--server.port")
    own, options = parser.parse_known_args(arguments)
    port = own.port or port_in_the_environment()
    if port and not (port.isdecimal() and int(port) < 2**16):
        parser.error(f"{'--port' if own.port else 'PORT'} must be a number up to 65535.")

    from streamlit.web.cli import main as streamlit

    if port:
        options = [f"--server.port={port}", *options]
    if own.host:
        _answer_to(own.host)
        shown = "localhost" if own.host in _EVERY_INTERFACE else own.host
        options = [f"--server.address={own.host}", f"--browser.serverAddress={shown}", *options]
    # A wheel has the app inside this package, and a checkout alongside.
    script = next(filter(Path.is_file, (folder / "app.py" for folder in Path(__file__).parents)))
    try:
        streamlit(["run", str(script), *options], prog_name="streamlit")
    except OSError as error:
        if not (isinstance(error, socket.gaierror) or error.errno == errno.EADDRNOTAVAIL):
            raise
        parser.error(f"Cannot listen on that address: {error.strerror}.")
    return 0
