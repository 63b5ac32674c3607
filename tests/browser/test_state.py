"""Nothing that the user set is lost, and nothing is set that they did not mean."""

from playwright.sync_api import expect


def exact(app, symbol="α"):
    return expect(app.page.get_by_role("textbox", name=f"Exact {symbol}"))


def test_back_and_forward_retrace_every_change_and_page(app):
    app.open()
    opening = app.page.get_by_role("textbox", name="Exact α").input_value()
    app.type("Exact α", "0.01")
    app.go_to("Ridge", "Ridge regression")
    app.settle()
    app.type("Exact α", "0.2")
    app.go_to("Linear", "Linear regression")
    exact(app).to_have_value("0.01")
    app.page.wait_for_url("**/?*learning_rate=0.01*")
    app.page.go_back()
    exact(app).to_have_value("0.2")
    assert "/ridge?" in app.page.url
    app.page.go_back()
    exact(app).not_to_have_value("0.2")
    app.page.go_back()
    exact(app).to_have_value("0.01")
    app.page.go_back()
    exact(app).to_have_value(opening)
    app.page.go_forward()
    exact(app).to_have_value("0.01")


def test_typed_values_mean_what_was_typed_and_stay(app):
    app.open("linear?sample=galton")
    app.go_to("Ridge", "Ridge regression")
    app.settle()
    app.type("Exact λ", "1,000")
    exact(app, "λ").to_have_value("1000")
    app.page.get_by_role("combobox", name="Convention").select_option("alpha (scikit-learn)")
    app.type("Exact alpha", "1234.5678")
    exact(app, "alpha").to_have_value("1234.5678")

    app.tab("Predict")
    box = app.page.get_by_role("spinbutton", name="x", exact=True)
    box.fill("40")
    box.press("Enter")
    expect(app.page.get_by_text("This is an extrapolation")).to_be_visible()
    app.tab("Results")
    expect(app.results).to_be_visible()
    app.tab("Predict")
    expect(box).to_have_value("40")


def test_a_decay_of_zero_can_be_raised_again(app):
    app.open("?schedule=decay&decay=0")
    app.unfold("Optimizer options")
    expect(app.page.get_by_role("spinbutton", name="Decay")).to_have_value("0")


def test_a_paste_too_long_for_the_socket_arrives_as_a_file(app):
    app.open()
    app.unfold("Paste cells")
    app.page.get_by_role("textbox", name="Cells copied").evaluate(
        """(box) => {
            const clipboardData = new DataTransfer();
            const rows = `2\\t5\\t${"a".repeat(1000)}\\n4\\t9\\t${"b".repeat(1000)}\\n`;
            clipboardData.setData("text", `far\\twide\\tnote\\n${rows.repeat(14000)}`);
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }"""
    )
    expect(app.page.get_by_test_id("stSidebar")).to_contain_text("28,000 rows fitted")
