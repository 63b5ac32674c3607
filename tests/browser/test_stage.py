import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import STAGE, centre_of


def test_it_plays_at_once_and_can_be_paused_and_stepped(visitor):
    app = visitor(reduced_motion="no-preference")
    app.open("?learning_rate=0.01&steps=1500")
    app.page.get_by_role("combobox", name="Speed").select_option("0.25×")
    app.press("Restart")
    app.page.wait_for_function("document.querySelector('.stage').stage.now.runners[0].frame > 0")
    app.press("Play")
    expect(app.page.get_by_role("button", name="Play")).to_have_attribute("aria-pressed", "false")

    app.seek(0)
    app.press("Forward one")
    assert app.theta == pytest.approx([0.0583914, 0.6532885])
    expect(app.results).to_contain_text("Run at step 1")
    expect(app.results).to_contain_text("0.653288")
    app.press("Back one")
    assert app.theta == [0, 0]
    app.slider("Step").press("End")
    app.settle()
    assert app.theta == pytest.approx([-3.63029, 1.16636], abs=1e-5)


def test_the_moving_layer_and_a_dragged_start_line_up_with_the_axes(app):
    app.open()
    app.seek(100)
    contours = app.picture("contours")
    assert centre_of(contours, "current") == pytest.approx(
        app.place("contours", *app.theta), abs=1.5
    )
    optimum = app.place("contours", -3.89578, 1.19303)
    assert centre_of(contours, "optimum") == pytest.approx(optimum, abs=1.5)

    x, y = app.place("curve", 16, app.theta[0] + 16 * app.theta[1]).astype(int)
    assert centre_of(app.picture("curve")[y - 1 : y + 2, x : x + 1], "current") is not None

    app.hold(app.on_page("contours", 2, 2), app.on_page("contours", -10, 0.5))
    assert app.read("Array.from(stage.now.runners[0].trace.thetas[0])") == pytest.approx(
        [-10, 0.5], abs=0.05
    )
    app.let_go()
    app.seek(0)
    start = centre_of(app.picture("contours"), "current")
    assert start == pytest.approx(app.place("contours", -10, 0.5), abs=2)


def record_requests(app):
    """The list grows with each request for scenes."""
    asked = []
    app.page.on("request", lambda one: one.url.endswith("/preview") and asked.append(one))
    return asked


def test_opening_a_page_and_focusing_fetch_only_the_stops_near_the_thumb(app):
    def check(most_bytes):
        # A busy machine also polls for the rest of an unfinished scene, and may abort that.
        answers = [one.response() for one in asked if one.post_data_json.get("prefetch")]
        assert answers
        assert sum(len(answer.json()["scenes"]) for answer in answers) <= 13
        assert sum(len(answer.body()) for answer in answers) < most_bytes
        asked.clear()

    address = "ridge?sample=longley&strength=0.02"
    app.open(address)  # the run is then cached; an unfinished first scene would prefetch nothing
    asked = record_requests(app)
    app.open(address)
    check(230_000)
    app.slider("Regularization").focus()
    app.settle()
    check(650_000)


def test_a_pointer_that_rests_on_a_slider_has_every_stop_fetched(app):
    app.open("logistic")
    app.slider("Regularization").hover()
    app.page.wait_for_function(
        f"""() => {STAGE}.layout.sliders.get("strength").stops
            .every((strength) => {STAGE}.link.prefetcher.get({{ strength }}))"""
    )
    asked = record_requests(app)
    last = app.read("stage.layout.sliders.get('strength').stops.at(-1)")
    assert app.read(f"(stage.input.drag('strength', {last}), stage.scene.sliders[1].value)") == last
    assert not asked


@pytest.mark.parametrize(
    ("address", "setting"),
    [
        ("", "learning_rate"),
        ("ridge", "strength"),
        ("lasso", "strength"),
        ("logistic", "learning_rate"),
    ],
)
def test_a_drag_finds_each_scene_prefetched_and_a_jump_is_previewed(app, address, setting):
    def drag_to(stop):
        """The slider's value in the scene that is on show straight after the move."""
        shown = app.read(
            f"(stage.input.drag('{setting}', {stop}), "
            f"stage.scene.sliders.find((one) => one.setting === '{setting}').value)"
        )
        app.settle()
        return shown

    app.open(address)
    slider = app.page.locator(f".slider[data-setting={setting}]").get_by_role("slider")
    slider.fill("40")
    app.settle()
    app.page.route(
        "**/preview",
        lambda one: (
            one.abort() if one.request.post_data_json.get("prefetch") == "far" else one.fallback()
        ),
    )
    slider.hover()
    app.settle()
    stops = app.read(f"stage.layout.sliders.get('{setting}').stops")
    thumb, asked = int(slider.input_value()), record_requests(app)
    for stop in stops[thumb - 2 : thumb - 30 : -4]:
        assert drag_to(stop) == stop
    assert all(request.post_data_json.get("prefetch") for request in asked)

    assert drag_to(stops[-1]) != stops[-1]
    assert stops[-1] in app.read("stage.scene.sliders.map((one) => one.value)")


def test_a_pasted_loop_is_in_the_scenes_of_the_next_drag(app):
    app.open("")
    app.page.get_by_role("tab", name="Your loop").click()
    app.page.get_by_label("Your θs").fill("[0. 0.]\n[0.058391 0.653288]\n[0.062892 0.77001]")
    app.page.get_by_role("button", name="Check my loop").click()
    app.page.wait_for_function(f"() => {STAGE}.scene.pins.length")
    slider = app.page.locator(".slider[data-setting=learning_rate]").get_by_role("slider")
    slider.hover()
    app.settle()
    stops = app.read("stage.layout.sliders.get('learning_rate').stops")
    stop = stops[int(slider.input_value()) - 2]
    assert app.read(f"(stage.input.drag('learning_rate', {stop}), stage.scene.pins.length)") == 1


def test_an_added_count_is_whole_and_a_dragged_one_stops_at_zero(app):
    app.open("poisson")
    app.press("Edit points")
    app.page.mouse.click(*app.on_page("curve", 1, 14.3))
    app.settle()
    assert app.read("stage.now.points.y.at(-1)") == 14
    app.hold(app.on_page("curve", 1, 14), app.on_page("curve", 1, -0.9))
    app.let_go()
    assert app.read("stage.now.points.y.at(-1)") == 0


def test_an_arrow_key_on_the_rate_shows_its_run_before_streamlit_answers(app):
    app.open()
    app.slider("Learning rate").focus()
    app.settle()
    app.page.evaluate("() => { WebSocket.prototype.send = () => {}; }")
    stops = app.read("stage.scene.sliders[0].stops")
    for _ in range(5):
        app.page.keyboard.press("ArrowLeft")
        stop = stops[int(app.slider("Learning rate").input_value())]
        assert app.read("stage.scene.sliders[0].value") == stop
        app.page.wait_for_function(
            f"() => {STAGE}.isCurrent && !{STAGE}.link.prefetcher.isFetching"
        )


def test_a_scene_needs_no_model_and_no_rows(app):
    app.open("surfaces")
    app.read(
        """stage.show((({ model, points, tabs, topics, pins, edits, threshold, aside, ...rest }) =>
            rest)(stage.scene))"""
    )
    assert app.read("[stage.now.model ?? null, stage.pace.duration > 0]") == [None, True]
    app.page.mouse.click(*app.on_page("contours", 1, 0.5))
    app.settle()
    assert app.read("Array.from(stage.now.start)") == pytest.approx([1, 0.5], abs=0.05)


def test_lambda_moves_every_view_while_dragged(app):
    app.open("lasso")
    star = app.moving_layer("contours")
    app.hold_slider("Regularization", 0.2)
    assert app.read("stage.scene.optimum.theta[2]") < -0.5
    assert app.moving_layer("contours") != star
    dragged = app.theta
    app.let_go()
    assert app.theta == dragged

    app.press("Penalty")
    before = app.moving_layer("geometry"), app.moving_layer("chart")
    app.hold_slider("Regularization", 0.82)
    assert app.moving_layer("geometry") != before[0]
    assert app.moving_layer("chart") != before[1]
    first, second = app.read("Array.from(stage.scene.panels[0].solution)")
    assert second == 0
    app.let_go()
    corner = app.place("geometry", first, 0)
    assert centre_of(app.picture("geometry"), "optimum", 4) == pytest.approx(corner, abs=2)

    app.press("Use the best λ")
    marked = app.read("stage.scene.panels[2].marks[0].at")
    expect(app.page.get_by_role("textbox", name="Exact λ")).to_have_value(str(marked))


def test_typing_alpha_reproduces_scikit_learn(app):
    app.open("ridge?sample=teaching")
    app.page.get_by_role("combobox", name="Convention").select_option("alpha (scikit-learn)")
    app.type("Exact alpha", "0.01")
    expect(app.page.locator(".banner").last).to_contain_text("StandardScaler(), Ridge(alpha=0.01)")
    app.press("Switch standardizing off")
    expect(app.results).to_contain_text("−3.89571")


def test_the_threshold_moves_the_boundary_the_matrix_and_the_roc_point(app):
    app.open("logistic?sample=challenger&view=probability")
    counts = app.page.locator(".confusion b")
    expect(counts).to_have_text(["16", "0", "3", "4"])
    before = app.moving_layer("curve"), app.moving_layer("roc")
    app.hold_slider("Threshold", 0.05)
    expect(counts.nth(2)).to_have_text("0")
    assert app.moving_layer("curve") != before[0]
    assert app.moving_layer("roc") != before[1]
    app.let_go()
    app.page.mouse.click(*app.on_page("curve", 55, 0.5))
    expect(app.verdict).to_contain_text("probability is 0.9")


def test_edited_points_move_the_fit_and_can_be_undone_however_quickly(app):
    app.open()
    app.press("Edit points")
    surface = app.read("stage.scene.panels[1].figure.key")
    app.hold(app.on_page("curve", 22.203, 24.147), app.on_page("curve", 22, 0))
    assert app.read("stage.scene.optimum.theta[1]") < 1
    app.let_go()
    assert app.read("stage.scene.panels[1].figure.key") != surface
    expect(app.page.get_by_role("tabpanel").first).to_contain_text("edited")

    for rows, place in [(98, (17, -2)), (97, (6.1101, 17.592))]:  # add one, remove another
        app.page.mouse.click(*app.on_page("curve", *place))
        app.settle()
        assert app.read("stage.now.points.y.length") == rows
    for _ in range(3):
        app.press("Undo")
    expect(app.results).to_contain_text("1.19303")

    for place in [app.on_page("curve", x, 23) for x in (7, 9, 11, 13)]:
        app.page.mouse.click(*place)
    app.page.get_by_role("button", name="Undo", exact=True).dblclick()
    app.settle()
    assert app.read("stage.now.points.y.length") == 97 + 2


def test_fitting_by_hand_hides_the_optimum_until_asked(app):
    app.open()
    app.press("Fit by hand")
    expect(app.verdict).to_contain_text("Your line costs 32.07")
    app.hold(app.on_page("curve", 13.5, 0), app.on_page("curve", 13.5, 6))
    app.let_go()
    assert app.theta == pytest.approx([6, 0], abs=0.2)
    assert centre_of(app.picture("contours"), "optimum") is None
    app.press("Reveal the optimum")
    assert centre_of(app.picture("contours"), "optimum") is not None


def test_clicking_the_rate_map_sets_the_rate(app):
    app.open("?view=diagnostics")
    box = app.body("chart").bounding_box()
    app.page.mouse.click(box["x"] + 0.95 * box["width"], box["y"] + 60)
    expect(app.verdict).to_contain_text("Diverged")


def test_a_race_ranks_up_to_six_entrants_and_a_double_click_withdraws_one(app):
    app.open("race")
    rows = app.page.get_by_role("region", name="Finishing table").locator("tbody th")
    expect(rows).to_have_text(
        ["Exact solution", "Newton", "Gradient descent", "Momentum", "Stochastic descent"]
    )
    for entrants in (5, 6):
        app.page.get_by_role("button", name="Add an entrant").click()
        expect(rows).to_have_count(1 + entrants)
    app.page.wait_for_function(f"{STAGE}.now.runners.length === 6")
    assert (
        app.read("stage.now.runners.map(({ trace }) => Array.from(trace.thetas[0]))")
        == [[-2, 0]] * 6
    )

    app.unfold("1. Gradient descent")
    app.page.get_by_role("button", name="Withdraw").first.dblclick(delay=250)
    expect(app.page.get_by_text("1. Stochastic descent")).to_be_visible()
    app.settle()
    app.page.wait_for_function(f"{STAGE}.scene.runs.length < 6")
    assert app.read("stage.scene.runs.length") == 5
    app.choose("Model", "Lasso")
    expect(app.page.get_by_role("tabpanel").first).to_contain_text("Newton did not start")


def test_overfitting_leads_to_its_cure_on_another_page_and_back_undoes_that(app):
    app.open("?view=overfitting")
    app.press("Show an example")
    expect(app.verdict).to_contain_text("Overfitting")
    app.page.get_by_role("button", name="Add a penalty: Ridge").click()
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Ridge regression")
    expect(app.verdict).to_contain_text("Degree 13")

    expect(app.page.get_by_role("textbox", name="Exact λ")).not_to_have_value("0")
    app.settle()
    app.page.go_back()
    expect(app.verdict).to_contain_text("Overfitting")


def test_a_lesson_plays_what_it_asks_you_to_try(app):
    app.open("lessons?lesson=nan")
    app.page.get_by_role("button", name="α = 0.025").click()
    expect(app.verdict).to_contain_text("Diverged")
    app.page.get_by_role("button", name="Next lesson").click()
    app.press("Show me")
    expect(app.page.get_by_role("heading", name="Unscaled: condition number 456")).to_be_visible()

    app.open("lessons?lesson=class:plants.md")
    expect(app.page.get_by_text("Will they grow?")).to_be_visible()
    item, prose = (app.page.locator(part).bounding_box() for part in (".prose li", ".prose"))
    assert item["x"] > prose["x"] + 15  # room for its number
    assert app.read("Array.from(stage.now.points.y)") == [5, 8, 11, 18]


def test_a_prefetch_is_called_off_once_the_drag_has_left_it_behind(app):
    app.open()
    was_called_off = app.read(
        """(() => {
            const signals = [];
            const prefetcher = new stage.link.prefetcher.constructor((...request) => {
                signals.push(request.at(-1));
                return new Promise(() => {});
            });
            const sliders = [{ setting: "rate", stops: [...Array(90).keys()] }];
            prefetcher.update({ sliders, prefetch: { rate: "key" } });
            return [40, 42, 50].map((stop) => {
                prefetcher.moveTo("rate", stop, "held");
                return signals[0].aborted;
            });
        })()"""
    )
    assert was_called_off == [False, False, True]


def test_a_point_dragged_far_pulls_least_squares_and_hardly_the_robust_line(app):
    app.open("robust")
    expect(app.verdict).to_contain_text("Converged")
    lines = "[stage.scene.optimum.theta, stage.scene.panels[0].rival].map((t) => Array.from(t))"
    before = np.array(app.read(lines))
    x, y = app.read("[stage.now.points.x.map(([x]) => x), Array.from(stage.now.points.y)]")
    top = int(np.argmax(y))
    app.hold(app.on_page("curve", x[top], y[top]), app.on_page("curve", x[top], min(y)))
    app.let_go()
    robust, squares = np.abs(np.array(app.read(lines)) - before).sum(axis=1)
    assert 0 < 3 * robust < squares
    app.hold_slider("Wild beyond", 0.99)
    assert np.allclose(*app.read(lines), rtol=1e-6)
    app.let_go()
