import numpy as np
import pytest
from playwright.sync_api import expect

from tests.ui.making import as_csv


def test_the_diagram_moves_with_the_playhead_and_is_edited_in_place(app):
    app.open("network")
    expect(app.verdict).to_contain_text("Trained")
    assert 8 < app.read("stage.pace.duration") < 13
    at_the_end = app.moving_layer("diagram")
    app.seek(0)
    assert app.moving_layer("diagram") != at_the_end

    app.press("Pin this run")
    app.press("− Layer")
    for _ in range(6):
        app.press("Fewer units in layer 1")
    expect(app.verdict).to_contain_text("Too small for the data")
    assert "hidden=%5B2%5D" in app.page.url
    app.press("This step")
    expect(app.body("forward")).to_contain_text("h1.2")
    expect(app.body("backward")).to_contain_text("value − target")
    app.press("Descent")
    app.press("− Layer")
    expect(app.verdict).to_contain_text("Converged")


def test_a_unit_that_is_pointed_at_shows_its_own_weights(app):
    app.open("network?hidden=[3]")
    plain, body = app.moving_layer("diagram"), app.body("diagram")
    body.locator("> canvas").evaluate(
        """canvas => {
            const context = canvas.getContext("2d");
            window.words = new Set();
            context.fillText = (text) => words.add(text.replace("−", "-"));
        }"""
    )
    body.hover()  # over the second of the three hidden units
    app.page.wait_for_function("words.has('The inputs are standardized.')")
    words = app.page.evaluate("[...words]")
    title = next(word for word in words if word.startswith("h1.2, bias "))
    weights = [float(word) for word in words if word[-1].isdecimal() and word != title]
    theta = np.array(app.theta)
    assert [float(title.split()[-1]), *weights] == pytest.approx(theta[[3, 4, 5, 11]], rel=0.05)

    body.locator("> canvas").evaluate("canvas => delete canvas.getContext('2d').fillText")
    app.page.mouse.move(0, 0)
    app.settle()
    assert app.moving_layer("diagram") == plain


def test_an_own_table_is_compared_with_a_line_and_predicted(app):
    x = np.linspace(0, 6, 150)
    app.open("network")
    app.upload("wave.csv", as_csv(**{"<b>t": x.round(3), "y": (100 * np.sin(2 * x)).round(2)}))
    expect(app.page.locator(".finding")).to_contain_text("clearly better than linear regression")
    app.settle()
    expect(app.verdict).to_contain_text("Trained")
    app.press("Edit points")
    app.page.mouse.click(*app.on_page("curve", 2.3, 60))
    expect(app.page.get_by_text("edited by hand").first).to_be_visible()
    app.tab("Predict")
    expect(app.page.get_by_text("From the network at step")).to_be_visible()


def test_a_race_of_networks_does_not_point_to_contours_that_it_lacks(app):
    app.open("race")
    hint = app.page.get_by_text("Click the contours")
    expect(hint).to_be_visible()
    app.choose("Model", "Neural network")
    expect(app.body("diagram")).to_be_visible()
    expect(hint).to_be_hidden()
