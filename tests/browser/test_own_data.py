import csv
import io
import re
import time

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from playwright.sync_api import expect

from tests.houses import houses

LINE = "hours;score\n" + "".join(f"{x},5;{3 + 2 * x}\n" for x in (1, 4, 2, 9, 7, 3))
HOSTILE = ['<img src=x onerror="alert(1)">', "**a** $x^2$ www.example.org", "=1+1", "@ink"]


def test_an_upload_is_fitted_follows_the_user_and_can_blow_up(app):
    app.open()
    app.upload("marks.csv", LINE + "about 5;13\n")
    expect(app.results.locator("b")).to_have_text(["2", "2"])
    expect(app.page.get_by_test_id("stSidebar")).to_contain_text("1 row left out")
    app.settle()
    app.hold_slider("Learning rate", 0.95)
    expect(app.verdict).to_contain_text("limit of 2")
    app.let_go()

    app.choose("Target", "hours")
    expect(app.results).to_contain_text("score")
    app.go_to("Ridge", "Ridge regression")
    expect(app.results.locator("tbody th")).to_have_text(["intercept", "score"])
    sidebar = app.page.get_by_test_id("stSidebar")
    expect(app.page.get_by_role("combobox", name="Target")).to_have_value("hours")
    expect(sidebar.get_by_label("Standardize features", exact=True)).to_be_checked()
    app.go_to("Logistic", "Logistic regression")
    expect(app.page.get_by_role("alert")).to_contain_text("does not hold classes")


def test_an_upload_outlasts_a_failed_one_and_a_reload_and_others_see_nothing(visitor):
    app = visitor()
    app.open()
    app.upload("marks.csv", LINE)
    expect(app.results).to_contain_text("hours")
    expect(app.page.locator(".story")).not_to_contain_text("profit")  # the stage may come later
    app.settle()
    app.type("Exact α", "0.7")
    app.upload("picture.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    expect(app.page.get_by_role("alert")).to_contain_text("'picture.png' was not loaded")
    expect(app.results).to_contain_text("hours")
    app.page.reload()
    expect(app.results).to_contain_text("hours")
    expect(app.page.get_by_role("textbox", name="Exact α")).to_have_value("0.7")

    other = visitor()
    other.page.goto(app.page.url)
    expect(other.page.get_by_role("alert")).to_contain_text(re.compile("'marks.csv'.*Upload it"))
    assert "hours" not in other.page.inner_text("body")
    other.upload("mine.csv", LINE)
    expect(other.page.get_by_role("textbox", name="Exact α")).to_have_value("0.7")


def test_a_question_is_in_sight_and_can_be_dismissed_or_answered(app):
    app.open()
    app.results.scroll_into_view_if_needed()
    app.upload("odd.csv", "about 9,5.5\n1.5,2\n3,4")
    expect(app.page.get_by_role("alert")).to_be_in_viewport()
    app.press("Cancel")
    expect(app.page.get_by_role("alert")).to_have_count(0)

    app.upload("days.csv", "day,sold\n01/02/2024,1\n02/02/2024,3\n04/02/2024,7\n")
    expect(app.page.get_by_role("alert")).to_contain_text("01/02/2024")
    app.page.get_by_role("button", name="Day first").first.click()
    expect(app.results.locator("b").last).to_have_text("2")


def test_a_code_is_asked_about_and_the_guess_can_be_changed_in_place(app):
    rows = [f"{x},{x * x % 5},{-999 if x % 2 else 1 + 2 * x}" for x in range(2, 32)]
    app.open()
    app.upload("wells.csv", "\n".join(["depth,silt,flow", *rows]))
    app.press("-999 means missing")
    app.press("2 columns")
    app.page.get_by_role("button", name="Remove silt").click()
    expect(app.results.locator("b")).to_have_text(["1", "2"])
    app.page.keyboard.press("Escape")
    app.tab("Data")
    app.unfold("Left out: 15 lines")
    listing = app.page.get_by_role("region", name="The lines that were left out")
    expect(listing.locator("table")).to_have_attribute("aria-rowcount", "16")


def test_a_workbook_offers_its_sheets_and_cells_can_be_pasted(app):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet, slope in ((book.active, 2), (book.create_sheet("Later"), 5)):
        for row in [("x", "y"), *((x, 1 + slope * x) for x in (3, 1, 8, 6))]:
            sheet.append(row)
    book.save(file)
    app.open()
    app.upload("book.xlsx", file.getvalue())
    expect(app.results.locator("b")).to_have_text(["1", "2"])
    app.tab("Data")
    app.choose("Sheet", "Later")
    app.page.wait_for_function("document.querySelector('.stage').stage.now.points.y[0] === 16")

    app.unfold("Paste cells")
    app.page.get_by_role("textbox", name="Cells copied").fill("a\tb\n2\t4\n5\t7\n9\t11")
    app.page.get_by_role("button", name="Use these cells").click()
    app.tab("Predict")
    box = app.page.get_by_role("spinbutton", name="a", exact=True)
    box.fill("40")
    box.press("Enter")
    expect(app.page.get_by_role("region", name="Prediction")).to_contain_text("42")


def test_hostile_names_stay_text_everywhere(app):
    file = io.StringIO()
    rows = [[x % 5, x * x % 7, x % 3, ("<b>up</b>", "=down")[x % 4 == 1]] for x in range(3, 43)]
    csv.writer(file).writerows([HOSTILE, *rows])
    app.open("logistic")
    app.upload("<i>.csv", file.getvalue())
    expect(app.results.locator("tbody th")).to_have_text(["intercept", *HOSTILE[:3]])
    app.settle()
    expect(app.body("weights").locator(".ytick")).to_have_count(3)
    expect(app.body("weights").locator(".ytick").first).to_have_text(HOSTILE[0])
    app.press("Predictions")
    expect(app.body("odds").locator(".ytitle")).to_have_text("P(@ink = =down)")
    titles = app.page.locator(
        ".panel[data-kind=contours] :is(.xtitle, .ytitle)"
    ).all_text_contents()
    assert {title[4:].replace(" ", "") for title in titles} < {n.replace(" ", "") for n in HOSTILE}

    saved = list(csv.reader(io.StringIO(app.download("Download coefficients").decode("utf-8-sig"))))
    assert [row[0] for row in saved[2:]] == [HOSTILE[0], HOSTILE[1], "'=1+1"]
    for tab, sign in [("Predict", "Probability of =down"), ("Data", "40 rows"), ("Export", "Link")]:
        app.tab(tab)
        expect(app.page.get_by_role("tabpanel", name=tab)).to_contain_text(sign)
        assert (
            app.page.locator(
                "img[src=x], a[href*=example], .stage b:not(.katex *), .stage i:not(.key i)"
            ).count()
            == 0
        )


def test_a_download_does_not_outlive_the_visit(visitor, spare_server):
    app = visitor(server=spare_server)
    app.open()
    with app.page.expect_download() as started:
        app.page.get_by_role("button", name="Download predictions").click()
    address, requests = started.value.url, app.page.context.request
    assert requests.get(address).ok
    app.page.close()
    deadline = time.monotonic() + 60
    while requests.get(address).ok:
        assert time.monotonic() < deadline
        time.sleep(0.5)


def test_the_page_recovers_from_a_restart(visitor, spare_server):
    app = visitor(server=spare_server)
    app.open("ridge")
    app.type("Exact λ", "0.7")
    before = app.theta
    spare_server.stop()
    spare_server.start()
    first_visit = app.read("stage.link.visit")
    app.page.wait_for_function(
        "visit => document.querySelector('.stage').stage.link.visit !== visit", arg=first_visit
    )
    app.settle()
    assert app.theta == before
    app.type("Exact λ", "0.1")
    assert app.theta != before


def test_an_analyst_adds_terms_and_gets_a_second_table_back(app):
    frame, new = houses(), houses(4, seed=1)[["town", "area"]]
    app.open()
    app.upload("houses.csv", frame[["area", "town", "price"]].to_csv(index=False))
    expect(app.results).to_contain_text("town = Zug")
    app.unfold("Model options")
    app.choose("Add an interaction of", "area")
    app.choose("Multiplied by", "town")
    expect(app.results).to_contain_text("area·(town = Zug)")
    app.choose("Its baseline", "Zug")
    expect(app.results).to_contain_text("area·(town = Bern)")
    app.choose("Take the logarithm of", "price")
    expect(app.page.get_by_text("Predicting the logarithm of")).to_be_visible()
    app.page.keyboard.press("Escape")
    app.unfold("Charts:")
    expect(app.page.locator(".st-key-below .gtitle")).to_have_text(["Residuals", "Q-Q plot"])

    def bring(table):
        content = table.to_csv(index=False).encode()
        file = {"name": "new.csv", "mimeType": "text/csv", "buffer": content}
        app.page.locator(".st-key-below input[type=file]").set_input_files(file)

    app.tab("Predict")
    bring(new[["town"]])
    expect(app.page.get_by_role("alert")).to_contain_text("no column 'area'")
    bring(new.assign(town=["Rome", *new.town[1:]]))
    expect(app.page.get_by_text("3 of 4 rows predicted")).to_be_visible()
    back = pd.read_csv(io.BytesIO(app.download("Download with predictions")))
    expected = np.exp(smf.ols("np.log(price) ~ area * town", frame).fit().predict(new))
    assert back.prediction.tolist() == pytest.approx([np.nan, *expected[1:]], nan_ok=True)
    assert back.area.tolist() == new.area.tolist()

    bring(new.assign(phone="+41 (0)31 555"))
    expect(app.page.get_by_text("an apostrophe before 4 cells")).to_be_visible()
    app.choose("Table to predict from", "new.csv (2)")
    expect(app.page.get_by_text("3 of 4 rows predicted")).to_be_visible()


def cells_with_twins():
    a, b, noise = np.random.default_rng(1).normal(10, 2, (3, 90)).round(3)
    columns = {"state": np.where(a + noise > 20, "ill", "well"), "a_*b*": a, "twin": a + b / 200}
    mass = (a + noise).round(2)
    return pd.DataFrame(columns | {"grams": 1000 * mass, "mass": mass}).to_csv(index=False)


def test_an_upload_asks_for_its_target_arrives_and_leads_on_in_one_click(app):
    question = app.page.get_by_text("What do you want to predict?")
    app.open()
    app.upload("cells.csv", cells_with_twins())
    expect(question).to_be_in_viewport()
    expect(app.verdict).to_contain_text(re.compile("Converged.*Newton was chosen for you"))
    expect(app.page).to_have_url(re.compile("target=mass.*solver=newton"))
    app.press("Show plain gradient descent")
    expect(app.verdict).to_contain_text("Crawling")
    app.press("Use grams")
    expect(app.results).to_contain_text("grams")
    app.page.reload()
    app.press("a_*b*")
    expect(app.page.get_by_role("combobox", name="Target")).to_have_value("a_*b*")
    expect(question).to_have_count(0)

    app.choose("Target", "state")
    expect(app.page.get_by_role("button", name="Use a target that suits")).to_be_visible()
    app.page.get_by_role("button", name="Classify state").click()
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Logistic regression")
    expect(app.page.get_by_role("combobox", name="Target")).to_have_value("state")


def test_a_feature_that_may_give_the_target_away_is_named_until_it_is_left_out(app):
    hours, quiz, exam = np.random.default_rng(2).uniform(20, 90, (3, 30)).round()
    marks = {"hours": hours, "quiz": quiz, "overall": 0.3 * quiz + 0.7 * exam, "exam": exam}
    sidebar = app.page.get_by_test_id("stSidebar")
    app.open()
    app.upload("marks.csv", pd.DataFrame(marks).to_csv(index=False))
    expect(sidebar).to_contain_text("'exam' can be calculated from 'quiz', 'overall'")
    app.press("Leave out overall")
    expect(app.results).not_to_contain_text("overall")
    expect(app.results).to_contain_text("quiz")
    expect(sidebar).not_to_contain_text("can be calculated from")
    app.press("Use overall")
    expect(app.results).to_contain_text("overall")


def test_a_new_file_a_refused_paste_and_a_cut_off_upload_lose_nothing(app):
    app.open()
    app.upload("marks.csv", LINE)
    app.press("Confirm")
    app.type("Exact α", "0.7")
    app.upload("other.csv", "p,q\n1,2\n3,5\n7,4\n")
    expect(app.page.get_by_role("alert")).to_contain_text("'marks.csv' stays in the Data list")
    app.choose("Data", "Earlier: marks.csv")
    expect(app.page.get_by_role("textbox", name="Exact α")).to_have_value("0.7")

    app.unfold("Paste cells")
    box = app.page.get_by_role("textbox", name="Cells copied")
    box.fill("only\n1\n2")
    app.press("Use these cells")
    expect(app.page.get_by_role("alert")).to_contain_text("only one column")
    expect(box).to_have_value("only\n1\n2")

    cut_off = app.page.get_by_text("The upload of 'lost.csv' was cut off")
    app.page.route("**/upload_file/**", lambda route: route.abort())
    app.upload("lost.csv", LINE)
    expect(cut_off).to_be_visible()
    expect(app.page.get_by_test_id("stSidebar")).not_to_contain_text("lost.csv")
    app.page.route("**/upload_file/**", lambda route: None)  # it never answers
    with app.page.expect_request("**/upload_file/**"):
        app.upload("lost.csv", LINE)
    expect(cut_off).to_have_count(0)
    app.page.reload()
    expect(cut_off).to_be_visible()
    expect(app.results).to_contain_text("hours")


def test_a_refusal_that_is_not_about_the_target_offers_no_other(app):
    app.open()
    app.upload("odd.csv", "p,q,r\n1,2,5\n3,5,1\n4,4,2\n2,9,7\n")
    app.press("p")
    app.press("2 columns")
    app.page.get_by_role("button", name="Clear all").click()
    expect(app.page.get_by_role("alert")).to_contain_text("at least one feature")
    expect(app.page.get_by_role("button", name="Show a sample instead")).to_be_attached()
    expect(app.page.get_by_text("Use a target that suits")).to_have_count(0)
