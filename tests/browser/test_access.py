import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

OUR_MARKUP = {"include": [[".stage"], [".figures"], [".fine-print"], [".notice"]]}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(visitor, scheme):
    app = visitor(color_scheme=scheme)
    app.open("logistic?strength=0.01&learning_rate=900&steps=300&nonsense=1")
    for view in ("Descent", "This step", "Probability", "Penalty"):
        app.press(view)
        violations = Axe().run(app.page, context=OUR_MARKUP).response["violations"]
        serious = [
            (view, found["id"], found["nodes"][0]["html"])
            for found in violations
            if found["impact"] in ("serious", "critical")
        ]
        assert serious == []
    contrast = {"runOnly": {"type": "rule", "values": ["color-contrast"]}}
    faint = Axe().run(app.page, options=contrast).response["violations"]
    assert [node["html"] for found in faint for node in found["nodes"]] == []


def test_the_keyboard_moves_the_rate_and_the_start(app):
    app.open()
    expect(app.body("surface")).to_contain_text("needs WebGL")
    app.slider("Learning rate").press("End")
    expect(app.verdict).to_contain_text("Diverged")
    app.settle()
    contours = app.body("contours").get_by_role("application")
    for key in ("ArrowLeft", "Enter", "ArrowUp", "Enter"):
        contours.press(key)
    app.settle()
    assert app.read("stage.now.runners[0].trace.thetas[0][0]") < -3


def test_on_a_phone_the_views_stack_a_scroll_sets_nothing_and_the_menu_closes(visitor):
    phone = visitor(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    phone.open("lasso")
    boxes = [panel.bounding_box() for panel in phone.page.locator(".panel").all()]
    assert len({box["x"] for box in boxes}) == 1
    assert all(300 < box["width"] <= 390 for box in boxes)
    assert phone.read("stage.node.scrollWidth") <= 390

    # Before any swipe, since a tap during its glide would only stop that.
    phone.page.get_by_test_id("stExpandSidebarButton").tap()
    phone.go_to("Linear", "Linear regression")
    expect(phone.page.get_by_test_id("stExpandSidebarButton")).to_be_visible()
    phone.settle()

    phone.press("Fit by hand")
    phone.body("curve").scroll_into_view_if_needed()
    before = phone.theta
    phone.swipe(phone.on_page("curve", 14, 0), (0, -60))
    assert phone.theta[0] > before[0] + 3
    phone.press("Fit by hand")

    address = phone.page.url
    phone.body("contours").scroll_into_view_if_needed()
    top = phone.body("contours").bounding_box()["y"]
    phone.swipe(phone.on_page("contours", 0, 1), (4, -120))
    assert phone.body("contours").bounding_box()["y"] < top
    assert phone.page.url == address
