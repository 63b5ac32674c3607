import numpy as np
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
