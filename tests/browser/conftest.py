import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import rig
from tests.browser.driver import TIMEOUT, App

expect.set_options(timeout=TIMEOUT)

FLAGS = ("--process-per-site",)
LESSON = """+++
title = "Our plants"
[settings]
sample = "class:plants.csv"
+++
## Predict
Will they grow?
## Try
1. Watch.
## Why
Light.
"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / "plants.csv").write_text("light,height\n2,5\n3,8\n5,11\n8,18\n")
    (folder / "plants.md").write_text(LESSON)
    with rig.serving(DESCENT_LAB_CLASS=str(folder)) as running:
        yield running


@pytest.fixture(scope="session")
def spare_server():
    """One that may be restarted, and forgets its visitors at once."""
    with rig.serving("--server.disconnectedSessionTTL=1") as running:
        yield running


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    with rig.launch(playwright, (*FLAGS, *rig.SOFTWARE_GRAPHICS)) as launched:
        yield launched


@pytest.fixture(scope="session")
def flat_browser(playwright):
    """3D in software doubles a test's time, so tests that are not about it go without."""
    with rig.launch(playwright, (*FLAGS, "--disable-gpu", "--disable-3d-apis")) as launched:
        yield launched


@pytest.fixture
def visitor(flat_browser, server):
    """Opens visitors, and fails the test on a script error or a request to another host."""
    opened = []

    def arrive(browser=flat_browser, server=server, **options):
        opened.append(App(browser, server, **options))
        return opened[-1]

    yield arrive
    for app in opened:
        app.page.close()
    for app in opened:
        assert app.faults == []
        log = app.server.log[app.log_start :]
        assert "Traceback" not in log, log


@pytest.fixture
def app(visitor):
    return visitor()


@pytest.fixture
def app_in_3d(visitor, browser):
    return visitor(browser=browser)
