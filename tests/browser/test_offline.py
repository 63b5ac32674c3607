"""Published lessons and notebook output, from files and with the network off."""

import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import descent_lab
from data.lessons import lesson_files
from tests.core.loops.students import Student
from tests.core.making import rows_for
from tests.descent_lab.test_check import loop
from ui.export import site


def test_a_published_lesson_is_live_without_a_server(visitor, tmp_path, monkeypatch):
    monkeypatch.setattr(
        site, "lesson_files", lambda: {n: lesson_files()[n] for n in ("nan", "lasso")}
    )
    list(site.publish(tmp_path))
    app = visitor(offline=True)
    app.page.goto((tmp_path / "index.html").as_uri())
    app.page.get_by_role("link", name="Why is my cost NaN?").click()
    expect(app.verdict).to_contain_text("Predict first")
    expect(app.page.locator("article math").first).to_be_attached()
    app.press("α = 0.025")
    expect(app.verdict).to_contain_text("Diverged")
    app.hold_slider("Learning rate", 0.05)
    expect(app.verdict).to_contain_text("Crawling")
    app.let_go()
    offered = app.page.locator(".stage button:not(.icon), .stage summary").all_text_contents()
    assert offered == []

    app.page.get_by_role("link", name="Why does Lasso give zeros?").click()
    app.press("Show me")
    app.slider("Regularization").press("End")
    expect(app.verdict).to_contain_text("2 of the 2 weights are exactly zero")


def test_two_stages_on_one_page_are_independent(visitor, tmp_path):
    x, y = rows_for("linear", rows=30, width=1)
    watched = descent_lab.watch(x, y, model="ridge", steps=200)
    checked = descent_lab.check(x, y, loop("wrong-sign", "linear", x, y, 0.05, 0), 0.05)
    (file := tmp_path / "cells.html").write_text(
        f"<meta charset=utf-8>{watched._repr_html_()}{checked._repr_html_()}", encoding="utf-8"
    )
    app = visitor(offline=True)
    app.page.goto(file.as_uri())
    first, second = (app.page.frame_locator("iframe").nth(i).locator(".stage") for i in (0, 1))
    first.get_by_role("slider", name="Learning rate").press("End")
    expect(first.locator(".banner").first).to_contain_text("Diverged")
    expect(second).to_contain_text("your loop")
    expect(second.get_by_role("textbox", name="Exact α")).to_have_value("0.05")


def test_pasted_iterates_are_checked_and_drawn(app):
    app.open("?learning_rate=0.01")
    points = app.read("[stage.now.points.x.map(([x]) => x), Array.from(stage.now.points.y)]")
    thetas = loop("one-slope-for-all", "linear", *np.array(points), 0.01, 0, steps=6)
    app.tab("Your loop")
    app.page.get_by_role("textbox", name="Your θs").fill("\n".join(map(str, thetas.round(6))))
    app.page.get_by_role("button", name="Check my loop").click()
    expect(app.page.locator(".notice")).to_contain_text("Remove the np.sum")
    expect(app.page.locator(".stage .tabs")).to_contain_text("your loop")
    assert np.allclose(app.read("Array.from(stage.now.ghosts[0].theta)"), thetas[-1], atol=1e-6)


def test_a_loop_on_the_downloaded_table_is_right_with_the_stated_lambda_and_no_rate(app):
    app.open("ridge")
    app.tab("Your loop")
    expect(app.page.get_by_role("spinbutton", name="Your α")).to_have_value("")
    task = app.page.locator(".fine-print", has_text="Run your own loop").inner_text()
    strength = float(re.search(r"Use λ = ([\d.]+\d)", task)[1])
    table = pd.read_csv(io.BytesIO(app.download("The table as CSV"))).to_numpy()
    student = Student("ridge", 0.037, strength, scaling="numpy", method="momentum", style="epochs")
    box, notice = app.page.get_by_role("textbox", name="Your θs"), app.page.locator(".notice")

    box.fill("Epoch 1: loss 0.5\nEpoch 2: loss 0.4")
    app.page.get_by_role("button", name="Check my loop").click()
    expect(notice).to_contain_text("Print θ inside the loop")
    expect(notice).not_to_contain_text("thetas")

    box.fill(student.output(table[:, :-1], table[:, -1]))
    rate = app.page.get_by_role("spinbutton", name="Your α")
    rate.fill("0.011")
    app.press("Check my loop")
    expect(notice).to_contain_text("not at the rate given")
    rate.clear()
    app.page.get_by_role("button", name="Check my loop").click()
    expect(notice).to_contain_text("Your loop is right. It is momentum on standardized features")
    app.press("Play the correct run beside yours")
    expect(app.page.get_by_role("textbox", name="Exact α")).to_have_value("0.037")
    expect(app.page).to_have_url(re.compile("solver=momentum"))
    expect(app.slider("Step")).to_be_in_viewport()
