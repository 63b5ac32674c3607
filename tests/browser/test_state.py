"""Nothing that the user set is lost, and nothing is set that they did not mean."""

import pytest
from playwright.sync_api import expect

LINE = "hours,score\n" + "".join(f"{x}.5,{3 + 2 * x}\n" for x in (1, 4, 2, 9, 7, 3))
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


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


def test_back_undoes_a_remedy_that_leads_to_another_page(app):
    app.open("?view=overfitting&sample=curve&size=30&degree=13&holdout=0.3&split_seed=4")
    app.page.get_by_role("button", name="Add a penalty").click()
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Ridge regression")
    exact(app, "λ").not_to_have_value("0")
    app.settle()
    app.page.go_back()
    expect(app.verdict).to_contain_text("Overfitting")


def test_a_tab_keeps_its_upload_over_a_reload_and_its_link_does_not(visitor):
    app, other = visitor(), visitor()
    app.open()
    app.upload("marks.csv", LINE)
    expect(app.results).to_contain_text("hours")
    app.settle()
    app.type("Exact α", "0.7")
    app.page.reload()
    expect(app.results).to_contain_text("hours")
    exact(app).to_have_value("0.7")
    other.page.goto(app.page.url)
    expect(other.page.get_by_role("alert")).to_contain_text("'marks.csv'")


def test_a_question_is_in_sight_and_can_be_dismissed(app):
    app.open()
    app.results.scroll_into_view_if_needed()
    app.upload("odd.csv", "about 9,5.5\n1.5,2\n3,4")
    expect(app.page.get_by_role("alert")).to_be_in_viewport()
    app.press("Cancel")
    expect(app.page.get_by_role("alert")).to_have_count(0)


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
    box = app.page.get_by_role("spinbutton", name="GNP")
    box.fill("40")
    box.press("Enter")
    expect(app.page.get_by_text("This is an extrapolation")).to_be_visible()
    app.tab("Results")
    expect(app.results).to_be_visible()
    app.tab("Predict")
    expect(box).to_have_value("40")


def test_a_decay_of_zero_can_be_raised_again(app):
    app.open("?schedule=decay&decay=0")
    app.page.get_by_text("Optimizer options").click()
    expect(app.page.get_by_role("spinbutton", name="Decay")).to_have_value("0")


def test_quick_edits_and_undos_all_count(app):
    app.open()
    app.press("Edit points")
    for place in [app.on_page("curve", x, 23) for x in (7, 9, 11, 13)]:
        app.page.mouse.click(*place)
    app.page.get_by_role("button", name="Undo", exact=True).dblclick()
    app.settle()
    assert app.read("stage.now.points.y.length") == 97 + 2


def test_a_double_click_withdraws_one_entrant(app):
    app.open("race")
    app.page.get_by_text("1. Gradient descent").click()
    app.page.get_by_role("button", name="Withdraw").first.hover()
    app.page.wait_for_function("() => !document.getAnimations().length")
    app.page.get_by_role("button", name="Withdraw").first.dblclick(delay=250)
    expect(app.page.get_by_text("1. Stochastic descent")).to_be_visible()
    app.settle()
    assert app.read("stage.scene.runs.length") == 3


def test_a_paste_too_long_for_the_socket_arrives_as_a_file(app):
    app.open()
    app.page.get_by_text("Paste cells").click()
    app.page.get_by_role("textbox", name="Cells copied").evaluate(
        """(box) => {
            const clipboardData = new DataTransfer();
            const rows = `2\\t5\\t${"a".repeat(1000)}\\n4\\t9\\t${"b".repeat(1000)}\\n`;
            clipboardData.setData("text", `far\\twide\\tnote\\n${rows.repeat(14000)}`);
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }"""
    )
    expect(app.page.get_by_test_id("stSidebar")).to_contain_text("28,000 rows fitted")


@pytest.fixture
def phone(visitor):
    app = visitor(**PHONE)
    app.open()
    return app


def swipe(app, start, shift):
    touch = app.page.context.new_cdp_session(app.page)
    for i in range(9):
        point = {"x": start[0] + shift[0] * i / 8, "y": start[1] + shift[1] * i / 8}
        kind = "touchMove" if i else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    app.settle()


def test_on_a_phone_a_scroll_sets_nothing_and_a_tool_holds_the_page_still(phone):
    phone.press("Fit by hand")
    phone.body("curve").scroll_into_view_if_needed()
    before = phone.theta
    swipe(phone, phone.on_page("curve", 14, 0), (0, -60))
    assert phone.theta[0] > before[0] + 3
    phone.press("Fit by hand")

    address = phone.page.url
    phone.body("contours").scroll_into_view_if_needed()
    top = phone.body("contours").bounding_box()["y"]
    swipe(phone, phone.on_page("contours", 0, 1), (4, -120))
    assert phone.body("contours").bounding_box()["y"] < top
    assert phone.page.url == address


def test_on_a_phone_the_menu_closes_after_a_choice(phone):
    phone.page.get_by_test_id("stExpandSidebarButton").tap()
    phone.go_to("Ridge", "Ridge regression")
    expect(phone.page.get_by_test_id("stExpandSidebarButton")).to_be_visible()
