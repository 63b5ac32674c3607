import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import psutil
import pytest
from streamlit import net_util
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.web.server.server_util import is_url_from_allowed_origins
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks import rig
from ui.server import housekeeping
from ui.server import lifespan as server


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def plain_server():
    with rig.serving(command=rig.streamlit_run(rig.ROOT / "app.py")) as running:
        yield running


def test_a_wheel_serves_and_fits_outside_the_checkout(tmp_path):
    home = tmp_path / "installed"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", home, rig.ROOT)
    assert {path.name for path in home.iterdir() if "dist-info" not in path.name} == {
        "bin",
        "descent_lab",
    }

    # Without `site`, the development install of the checkout is out of sight.
    path = os.pathsep.join([str(home), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", str(home / "bin" / "descent-lab")]
    (tmp_path / "t.csv").write_text("x,y\n4,9\n2,5\n7,15\n")
    output = run(
        *command, "fit", "t.csv", "--json", cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}
    )
    assert [term["coefficient"] for term in json.loads(output)["terms"]] == pytest.approx([1, 2])

    # As in a notebook, beside the user's own modules of the same names.
    for name in ("core", "data", "ui"):
        (tmp_path / f"{name}.py").write_text("mine = True")
    beside = (
        "import sys, core, data, ui; before = list(sys.path);"
        "import descent_lab.fit_command, descent_lab.ui.views;"
        "assert sys.path == before and sys.modules['core'].mine and sys.modules['ui'].mine;"
        "descent_lab.fit('t.csv', 'y').save('report.html')"
    )
    run(sys.executable, "-S", "-c", beside, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert "Linear regression of y" in (tmp_path / "report.html").read_text("utf-8")

    tracked = run(
        "git", "ls-files", "core", "data", "pages", "ui", ".streamlit", cwd=rig.ROOT
    ).split()
    assert [name for name in tracked if not (home / "descent_lab" / name).exists()] == []
    with rig.serving(command=command, PYTHONPATH=path) as served:
        with urllib.request.urlopen(f"{served.url}/stage/any/stage.js") as response:
            assert b"export class Stage" in response.read()
        assert listening(served) == {"127.0.0.1"}


def test_make_names_an_unsuitable_python(tmp_path):
    (old := tmp_path / "python").write_text('#!/bin/sh\necho Python 3.9.2; [ "$1" != -c ]')
    old.chmod(0o755)
    for name in ("Makefile", "requirements.txt", "constraints.txt", "pyproject.toml"):
        shutil.copy(rig.ROOT / name, tmp_path)
    made = subprocess.run(["make", "run", f"PYTHON={old}"], cwd=tmp_path, capture_output=True)
    assert made.returncode
    assert b"Python 3.9.2" in made.stdout


def test_a_departure_does_not_remove_a_download_that_has_just_been_made(monkeypatch):
    files = MediaFileManager(storage := MemoryMediaFileStorage("/media"))
    runtime = Mock(media_file_mgr=files, is_active_session=lambda session_id: False)
    monkeypatch.setattr(housekeeping.Runtime, "instance", lambda: runtime)
    monkeypatch.setattr(housekeeping.registry, "SEEN", {"a": (Mock(identity="a"), "gone", -1e9)})
    files.execute_deferred(files.add_deferred(lambda: b"1,2", "text/csv", "place", "table.csv"))
    housekeeping._release_the_departed()
    assert (len(storage._files_by_id), housekeeping.registry.SEEN) == (1, {})
    housekeeping._release_the_departed()
    assert not storage._files_by_id


def test_housekeeping_outlives_a_bad_round(monkeypatch):
    outcomes = [RuntimeError(), asyncio.CancelledError()]
    monkeypatch.setattr(housekeeping, "_SECONDS_BETWEEN_ROUNDS", 0)
    monkeypatch.setattr(housekeeping, "gc", Mock())
    monkeypatch.setattr(housekeeping, "_release_the_departed", Mock(side_effect=outcomes))
    with ThreadPoolExecutor() as pool, pytest.raises(asyncio.CancelledError):
        pool.submit(asyncio.run, housekeeping.do_rounds()).result()


def listening(served):
    connections = psutil.Process(served.process.pid).net_connections()
    return {found.laddr.ip for found in connections if found.status == "LISTEN"}


def test_streamlit_run_listens_on_loopback_alone(plain_server):
    assert listening(plain_server) == {"127.0.0.1"}


def test_a_page_from_another_origin_cannot_connect(plain_server):
    address = f"ws://127.0.0.1:{plain_server.port}/_stcore/stream"
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, origin="http://elsewhere.invalid", proxy=None)


def test_judging_an_origin_asks_no_outside_service(monkeypatch):
    for name in ("get_external_ip", "get_internal_ip"):  # only so that they are put back
        monkeypatch.setattr(net_util, name, getattr(net_util, name))
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("An address was looked up."))
    server.stay_off_the_internet()
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b'{"visit": "guess", "changes": {}, "dragging": null}', b"[" * 100_000],
    ids=["cut short", "a list", "a guess", "nested"],
)
@pytest.mark.parametrize("route", ["preview", "film?visit=guess"])
def test_a_route_needs_a_known_visit(plain_server, route, body):
    with pytest.raises(urllib.error.HTTPError, match="400"):
        urllib.request.urlopen(f"{plain_server.url}/stage/{route}", body)
