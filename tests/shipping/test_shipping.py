import json
import os
import subprocess
import sys
import sysconfig
import urllib.error
import urllib.request

import psutil
import pytest
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks import rig
from ui import server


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

    tracked = run(
        "git", "ls-files", "core", "data", "pages", "ui", ".streamlit", cwd=rig.ROOT
    ).split()
    assert [
        name for name in tracked if not (home / "descent_lab/application" / name).exists()
    ] == []
    with rig.serving(command=command, PYTHONPATH=path) as served:
        with urllib.request.urlopen(f"{served.url}/stage/any/stage.js") as response:
            assert b"export class Stage" in response.read()
        assert listening(served) == {"127.0.0.1"}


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
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: pytest.fail("An address was looked up."))
    server.stay_off_the_internet()
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"visit": "guess", "changes": {}, "dragging": null}']
)
def test_a_preview_needs_a_known_visit(plain_server, body):
    with pytest.raises(urllib.error.HTTPError, match="400"):
        urllib.request.urlopen(f"{plain_server.url}/stage/preview", body)
