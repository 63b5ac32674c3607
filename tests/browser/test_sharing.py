from playwright.sync_api import expect

from benchmarks import rig
from tests.browser.driver import RUN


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


def test_it_works_under_a_base_path(visitor):
    with rig.serving("--server.baseUrlPath=maths/lab") as server:
        app = visitor(server=server)
        app.open("maths/lab/lasso")
        expect(app.verdict).to_contain_text("Converged")
