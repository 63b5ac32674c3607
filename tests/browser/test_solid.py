"""Whatever needs WebGL. It stands together, so that only one worker starts that browser."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks import rig
from tests.browser.driver import RUN, centre_of


def test_a_deep_link_to_a_cold_server_opens_four_views_that_move(visitor, browser):
    with rig.serving() as cold:
        app = visitor(browser, cold)
        app.open("ridge?sample=correlated")
        expect(app.verdict).to_contain_text("Converged")
        at_end = {kind: app.moving_layer(kind) for kind in ("plane", "surface", "contours", "cost")}
        app.seek(1)
        assert [kind for kind in at_end if app.moving_layer(kind) == at_end[kind]] == []


def test_the_path_stays_on_the_surface_as_it_is_turned(app_in_3d):
    app = app_in_3d
    app.open()
    app.seek(1)
    box = app.body("surface").bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    before = centre_of(app.picture("surface"), "current")
    app.hold(middle, (middle[0] + 70, middle[1] + 25))
    app.let_go()
    # The camera glides to rest.
    app.page.wait_for_function(
        """() => {
            const now = document.querySelector("[data-kind=surface] .body > canvas").toDataURL();
            window.still = now === window.last ? window.still + 1 : 0;
            window.last = now;
            return window.still > 3;
        }""",
        polling=100,
    )
    ours = centre_of(app.picture("surface"), "current")
    assert np.linalg.norm(ours - before) > 8

    app.type("Exact α", "0.018")  # any redraw must keep the camera
    app.press("Gap to the least cost")
    assert centre_of(app.picture("surface"), "current") == pytest.approx(ours, abs=1)

    # Have Plotly itself mark the same point, and compare.
    app.read(
        """(async () => {
            const { plot, canvas } = stage.panels[1];
            const { theta, runners } = stage.now;
            const point = { x: [theta[0]], y: [theta[1]], z: [runners[0].trace.costs[1]] };
            canvas.style.display = "none";
            plot.data[0].opacity = 0;
            plot.layout.scene.camera = plot._fullLayout.scene._scene.getCamera();
            const marker = { size: 4, color: "rgb(255,0,255)" };
            await window.Plotly.addTraces(plot, { type: "scatter3d", marker, ...point });
        })()"""
    )
    assert centre_of(app.picture("surface"), (255, 0, 255), 40) == pytest.approx(ours, abs=2)


def test_a_double_click_turns_the_surface_back(app_in_3d):
    app = app_in_3d
    app.open()
    bearing = """() => {
        const { plot } = document.querySelector(".stage").stage.panels[1];
        const { eye, center } = plot._fullLayout.scene._scene.getCamera();
        return Math.atan2(eye.y - center.y, eye.x - center.x);
    }"""
    is_turned = f"first => Math.abs(({bearing})() - first) > 0.05"
    first, box = app.page.evaluate(bearing), app.body("surface").bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    app.hold(middle, (middle[0] + 120, middle[1]))
    app.let_go()
    app.page.wait_for_function(is_turned, arg=first)
    app.page.mouse.dblclick(*middle)
    app.page.wait_for_function(f"first => !({is_turned})(first)", arg=first)


def test_dragging_the_rate_blows_up_at_once_and_one_click_fixes_it(app_in_3d):
    app = app_in_3d
    app.open()
    app.seek(3)
    calm = app.moving_layer("contours")
    address = app.page.url
    app.hold_slider("Learning rate", 0.86)
    expect(app.verdict).to_contain_text("above this data's limit of 0.0243")
    assert app.page.url == address  # nothing is set until the slider is let go
    assert app.moving_layer("contours") != calm
    assert app.read("stage.playhead.position") == 3
    app.let_go()

    app.slider("Step").press("End")
    app.settle()
    for kind in ("curve", "surface", "contours", "cost"):
        assert centre_of(app.picture(kind), "current") is not None  # an arrow after the run
    assert not re.search("NaN|Infinity|undefined", app.page.inner_text("body"))

    app.page.locator(".banner .actions button").first.click()
    expect(app.verdict).to_contain_text("Converged")


def test_pictures_show_the_run_and_the_exported_page_plays_it_offline(visitor, browser, tmp_path):
    app = visitor(browser, viewport={"width": 1100, "height": 700})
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
