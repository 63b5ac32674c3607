"""One chart on a slide: in a frame around the app, and as a file."""

import re

import pytest
from playwright.sync_api import expect

FRAME = {"width": 800, "height": 450}


def check_that_it_fills_the_frame_and_lambda_moves_it(slide):
    box = slide.body("geometry").bounding_box()
    assert box["width"] * box["height"] >= 0.55 * 800 * 450
    expect(slide.page.locator(".panel:visible")).to_be_in_viewport(ratio=1)
    expect(slide.page.get_by_role("slider")).to_have_count(1)
    before = slide.moving_layer("geometry")
    slide.hold_slider("Regularization", 0.4)
    slide.let_go()
    slide.page.keyboard.press("Escape")
    assert slide.moving_layer("geometry") != before
    expect(slide.page.locator(".panel:visible")).to_have_count(1)
    expect(slide.page.get_by_role("heading", level=1)).to_have_count(0)


def test_an_enlarged_chart_is_in_the_link_and_can_be_taken_away_both_ways(visitor, tmp_path):
    app = visitor()
    app.open("lasso?view=penalty")
    app.press("Enlarge: Geometry")
    assert "figure=1" in app.page.url
    app.press("Embed this chart")
    dialog = app.page.get_by_role("dialog")
    address = re.search(r'src="([^"]+)"', dialog.locator("code").inner_text())
    # The dialog takes the focus once more half a second after it opens, which could hide its loss.
    app.page.wait_for_timeout(600)
    (file := tmp_path / "figure.html").write_bytes(app.download("HTML file of this chart"))
    app.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    assert "figure=1" in app.page.url
    app.press("Back to all charts")
    assert "figure" not in app.page.url

    for options, source in [({}, address[1]), ({"offline": True}, file.as_uri())]:
        slide = visitor(viewport=FRAME, **options)
        slide.open(source)
        check_that_it_fills_the_frame_and_lambda_moves_it(slide)


def test_the_link_and_the_code_of_a_frame_can_be_copied(visitor):
    app = visitor(permissions=["clipboard-read", "clipboard-write"])
    app.open("lasso?view=penalty&figure=1")
    app.tab("Export")
    app.press("Copy the link")
    expect(app.page.get_by_text("Copied.")).to_have_count(1)
    link = app.page.evaluate("navigator.clipboard.readText()")
    assert re.fullmatch(r"http://\S+/lasso\?\S*figure=1\S*", link)
    app.page.locator(".stage").get_by_role("button", name="Embed this chart").click()
    dialog = app.page.get_by_role("dialog")
    dialog.get_by_role("button", name="Copy the code").click()
    expect(dialog.get_by_text("Copied.")).to_be_visible()
    code = app.page.evaluate("navigator.clipboard.readText()")
    assert code == dialog.locator("code").inner_text()


@pytest.mark.parametrize("address", ["lasso?embed=true", "elastic-net?solver=momentum"])
def test_no_chart_shrinks_away_in_a_small_window(visitor, address):
    app = visitor(viewport={"width": 900, "height": 540})
    app.open(address)
    assert min(app.read("stage.panels.map(({ body }) => body.clientHeight)")) > 120


def test_a_frame_names_the_racers_and_ignores_what_its_tab_did_before(visitor):
    app = visitor(viewport=FRAME)
    app.open("?v=2&sample=galton")
    app.open("race?figure=3&embed=true")
    expect(app.page.locator(".key", has_text="Momentum")).to_be_in_viewport()
    assert "'y'" in app.read("stage.scene.story")
