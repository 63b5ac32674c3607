"""The app behind a real nginx, on loopback."""

import shutil
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks import rig

SHIPPED = (rig.ROOT / "nginx.conf").read_text(encoding="utf-8")


@contextmanager
def nginx(folder, servers, edit=lambda text: text):
    if not (program := shutil.which("nginx")):
        pytest.skip("nginx is not installed.")
    port = rig.free_port()
    replicas = "".join(f"server 127.0.0.1:{server.port};" for server in servers)
    site = SHIPPED.replace("server lab:8501;", replicas).replace("8080", f"127.0.0.1:{port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {paths} {edit(site)} }}",
        encoding="utf-8",
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}", log="")
        finally:
            process.terminate()


def test_a_visitor_stays_with_one_replica_and_may_have_a_long_link(
    visitor, server, spare_server, tmp_path
):
    with nginx(tmp_path, [server, spare_server]) as proxy:
        app = visitor(server=proxy)
        app.open(f"?steps=500&utm_pad={'x' * 20_000}")
        for name in ("first", "second", "third"):
            app.upload("t.csv", f"{name},y\n1.5,4\n4,9\n2,5\n")
            expect(app.results).to_contain_text(name)
        with urllib.request.urlopen(f"{proxy.url}/linear?steps=5") as response:
            assert response.url == f"{proxy.url}/?steps=5"
        app.page.close()


def test_it_works_behind_a_proxy_that_strips_a_prefix(visitor, server, tmp_path):
    def under_a_prefix(site):
        return site.replace("location / ", "location /user/ann/ ").replace("//lab;", "//lab/;")

    with nginx(tmp_path, [server], under_a_prefix) as proxy:
        app = visitor(server=proxy)
        app.open("user/ann/ridge")
        with app.page.expect_response(lambda r: "/user/ann/stage/preview" in r.url and r.ok):
            app.hold_slider("Regularization", 0.8)
        app.let_go()
        app.go_to("Linear", "Linear regression")
        app.page.close()
