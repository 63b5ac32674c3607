"""One thing done right after another loses neither, however late the server answers."""

import pytest
from playwright.sync_api import expect

DELAY = """(() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (data) {
        setTimeout(() => send.call(this, data), window.delay ?? 0);
    };
})()"""


@pytest.fixture(params=[0, 900])
def opened(app, request):
    def open_at(address):
        app.page.add_init_script(DELAY)
        app.open(address)
        app.page.evaluate(f"window.delay = {request.param}")
        return app

    return open_at


def click(app, name):
    app.page.get_by_role("button", name=name, exact=True).click()


def test_a_pin_is_of_the_rate_that_was_just_typed(opened):
    app = opened("")
    for rate in ("0.004", "0.007", "0.009"):
        app.page.get_by_role("textbox", name="Exact α").fill(rate)
        click(app, "Pin this run")
    pins = app.page.locator(".stage .tabs .key")
    expect(pins).to_have_text(["A: α = 0.004", "B: α = 0.007", "C: α = 0.009"])
    for letter in "CA":
        click(app, f"Unpin {letter}")
    expect(pins).to_have_text(["B: α = 0.007"])


def test_an_entrants_rate_outlasts_adding_another(opened):
    app = opened("race")
    app.unfold("1. Gradient descent")
    app.page.get_by_role("spinbutton", name="Learning rate").first.fill("0.123")
    click(app, "Add an entrant")
    expect(app.page.get_by_text("5. Nesterov")).to_be_visible()
    app.page.wait_for_url("**/race?*0.123*nesterov*")


def test_back_returns_to_what_was_typed_just_before_leaving(opened):
    app = opened("ridge?sample=line")
    rate, size = (
        app.page.get_by_role("textbox", name="Exact α"),
        app.page.get_by_role("spinbutton", name="Rows"),
    )
    rate.fill("0.123")
    app.go_to("Lasso", "Lasso")
    app.settle()
    app.page.go_back()
    expect(rate).to_have_value("0.123")

    app.settle()
    app.unfold("Data options")
    size.fill("37")
    app.go_to("Lasso", "Lasso")
    app.settle()
    app.page.go_back()
    expect(app.page.get_by_test_id("stSidebar")).to_contain_text("37 rows fitted")
    expect(rate).to_have_value("0.123")
