"""Work that goes on after the first picture, and stops when nobody is waiting."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.driver import STAGE
from tests.core.making import rows_for
from tests.ui.making import as_csv


def test_a_long_run_plays_while_it_is_computed_and_gives_way_to_a_change(visitor):
    app = visitor(reduced_motion="no-preference")
    features, target = rows_for("logistic", rows=8000, width=2)
    app.page.goto(f"{app.server.url}/logistic?sample=upload&steps=1000000&learning_rate=1e-6")
    app.upload("long.csv", as_csv(a=features[:, 0].round(3), b=features[:, 1].round(3), y=target))
    expect(app.verdict).to_contain_text("Still running")
    expect(app.results).to_contain_text("intercept")
    reached = app.read("stage.now.runners[0].trace.steps.at(-1)")
    app.page.wait_for_function(
        f"(reached) => {STAGE}.now.runners[0].trace.steps.at(-1) > reached && {STAGE}.now.theta[1]",
        arg=reached,
    )
    app.type("Exact α", "0.01")
    expect(app.verdict).to_contain_text("Converged")
    expect(app.page.get_by_role("region", name="Quality of fit")).not_to_contain_text("…")
    assert np.allclose(
        app.read("Array.from(stage.now.runners[0].trace.thetas.at(-1))"),
        app.read("Array.from(stage.scene.optimum.theta)"),
        atol=1e-5,
    )


def test_a_scene_that_overtakes_another_leaves_the_stage_and_its_focus(app):
    held = []
    app.page.route("**/mount.js", lambda route: held.append(route))
    app.page.goto(app.server.url)
    app.page.get_by_text("Standardize features").click()
    app.page.wait_for_function(
        "() => location.search && document.querySelector('[data-test-script-state=notRunning]')"
    )
    held[0].continue_()
    app.settle()
    app.slider("Learning rate").focus()
    for _ in range(3):
        app.page.keyboard.press("ArrowLeft")
    app.settle()
    expect(app.slider("Learning rate")).to_be_focused()
