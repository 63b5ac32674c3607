import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from benchmarks import rig
from tests.browser.driver import centre_of

RUN = "stage.now.runners[0].trace.thetas.map((theta) => Array.from(theta))"


def test_a_pasted_link_shows_the_same_run_to_the_digit(visitor):
    app = visitor()
    app.open("logistic")
    app.choose("Data", "Moons")
    expect(app.body("regions")).to_be_visible()
    app.choose("Optimizer", "Stochastic descent")
    expect(app.verdict).to_contain_text("Noisy")
    app.settle()
    app.type("Exact λ", "0.0123")
    app.press("Edit points")
    app.page.mouse.click(*app.on_page("regions", -1, -1))
    app.settle()
    app.page.mouse.click(*app.on_page("contours", 1, -1))
    app.settle()

    other = visitor()
    other.open(app.page.evaluate("location.href"))
    assert other.read("stage.now.points.y.length") == 101
    assert other.read(RUN) == app.read(RUN)


def test_a_damaged_link_falls_back_with_a_notice(app):
    app.open("?v=1&learning_rate=-3&start=[1,2,3]&sample=class:../../etc/passwd&steps=70")
    expect(app.page.get_by_role("alert")).to_have_count(2)
    expect(app.verdict).to_contain_text("Converged")


def test_the_exported_page_plays_with_the_network_off(visitor, browser, tmp_path):
    app = visitor()
    app.open()
    app.tab("Export")
    expect(app.page.get_by_text("It contains the plotted data")).to_be_visible()
    (tmp_path / "run.html").write_bytes(app.download("HTML file"))

    offline = visitor(browser, offline=True)
    offline.open((tmp_path / "run.html").as_uri())
    assert offline.read(RUN) == app.read(RUN)
    offline.seek(0)
    start = centre_of(offline.picture("contours"), "current")
    assert np.allclose(start, offline.place("contours", 0, 0), atol=2)
    offline.press("Play")
    offline.page.wait_for_function("document.querySelector('.stage').stage.now.theta[1] > 0")


def test_pictures_show_the_run(app_in_3d):
    app = app_in_3d
    app.open()
    app.seek(50)
    app.tab("Export")
    for title in ("Fit", "Cost surface", "Contours", "Cost"):
        picture = np.asarray(Image.open(io.BytesIO(app.download(f"PNG: {title}"))))
        assert centre_of(picture, "current") is not None
        assert len(np.unique(picture[..., 2])) > 50
    film = Image.open(io.BytesIO(app.download("GIF of the run")))
    assert film.n_frames > 30
    assert centre_of(np.asarray(film.convert("RGB")), "current", 25) is not None


def test_presentation_leaves_only_the_stage_in_larger_type(app):
    app.open()
    size = app.read("stage.font.size")
    app.press("Present")
    expect(app.page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(app.results).to_be_hidden()
    assert app.read("stage.font.size") > 1.2 * size
    app.press("Leave presentation")
    expect(app.results).to_be_visible()


def test_it_works_under_a_base_path(visitor):
    with rig.serving("--server.baseUrlPath=maths/lab") as server:
        app = visitor(server=server)
        app.open("maths/lab/lasso")
        expect(app.verdict).to_contain_text("Converged")
