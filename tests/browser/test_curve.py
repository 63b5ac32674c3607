import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import centre_of

TIMES = np.arange(12.0)
CELLS = "time (s)\tsignal\n" + "".join(
    f"{t}\t{5 * np.exp(-0.4 * t) + 1 + 0.01 * (-1) ** t:.4f}\n" for t in TIMES
)


def test_the_start_decides_the_end_and_is_in_the_users_units(app):
    app.open("curve")
    expect(app.verdict).to_contain_text("Reached the best fit found")
    star = centre_of(app.picture("contours"), "optimum")
    assert star == pytest.approx(app.place("contours", 1.581, 2.005), abs=4)

    app.page.mouse.click(*app.on_page("contours", 0.5, 2.45))
    expect(app.verdict).to_contain_text("local minimum")
    app.unfold("Start")
    typed = app.page.get_by_role("textbox", name="Start of w").input_value()
    assert float(typed) == pytest.approx(2.45, abs=0.02)
    app.type("Start of w", "2.1")
    expect(app.verdict).to_contain_text("best fit found")
    app.press("Many starts")
    expect(app.verdict).to_contain_text("24 starts")


def test_a_scientist_pastes_two_columns_picks_a_curve_and_reads_the_errors(app):
    app.open("curve")
    app.unfold("Paste cells")
    app.page.get_by_role("textbox", name="Cells copied").fill(CELLS)
    app.press("Use these cells")
    app.choose("Curve", "Exponential decay")
    expect(app.results.locator("b")).to_contain_text(["5.00", "1.00", "0.40"])
    expect(app.results).to_contain_text("Std. error")

    app.type("Formula", "a*expo(-k*time)")
    expect(app.page.get_by_role("alert")).to_contain_text("'expo' is not a function")
    expect(app.page.get_by_role("textbox", name="Formula")).to_have_value("a*expo(-k*time)")
    expect(app.results.locator("b")).to_have_count(3)
    app.type("Formula", "a*b*exp(-k*time) + c")
    app.press("Fix b at 1")
    expect(app.page.get_by_role("textbox", name="Formula")).to_have_value("a*1*exp(-k*time) + c")
