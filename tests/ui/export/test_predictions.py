"""Terms in the exported scripts, and a second table handed back."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from data.predicting.answers import Answers
from data.predicting.matching import NewRows
from data.predicting.original import Original
from data.predicting.reading import read_like
from data.reading import read_table
from data.table import Ambiguous
from tests.data.reading.helpers import workbook
from tests.houses import FEATURES, MODELS, houses
from tests.ui.export.test_exports import check_scripts, execute, rows_of
from tests.ui.making import experiment_of
from ui.export import answered, scripts, spreadsheets

FRAME = houses()
TEXT = FRAME.to_csv(index=False)


def answered_for(experiment, content, fitted=TEXT):
    fit = experiment.fit
    table = read_like(content, read_table(fitted.encode()), [s.name for s in fit.dataset.sources])
    rows = NewRows.of(table, fit)
    return table, rows, Answers.of(fit, rows)


def handed_back(table, rows, answers):
    return answered.as_csv(Original.of(table), table.understood, rows, answers)


@pytest.mark.parametrize(
    "setup",
    [
        *(terms | {"target": "price", "holdout": 0.2} for terms, _ in MODELS),
        MODELS[0][0] | {"target": "price", "model": "huber", "intercept": False},
        MODELS[2][0] | {"target": "sold", "model": "logistic", "strength": 0.01},
        MODELS[3][0] | {"target": "grade", "model": "softmax", "strength": 0.01},
    ],
)
def test_the_scripts_make_the_same_terms_and_predictions(setup):
    fitted = FRAME[(FRAME.town != "Chur") | (FRAME.lift != "no")].to_csv(index=False)
    experiment = experiment_of(fitted, features=FEATURES, steps=20, **setup)
    check_scripts(experiment)
    new = houses(30, seed=2)
    new.loc[0, "town"], new.loc[1, "area"], new.loc[2, "area"] = "Rome", np.nan, -1
    *_, answers = answered_for(experiment, new.to_csv(index=False).encode(), fitted)
    found = execute(scripts.Scripts(experiment).predictor())["predict"](new)
    found |= found.pop("probabilities", {})
    for name, ours in (answers.figures | answers.probabilities).items():
        theirs = [None if pd.isna(value) else value for value in found.pop(name)]
        assert theirs == pytest.approx(ours.to_pylist())
    assert found == {}


def test_the_scripts_hold_the_values_as_they_were_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for frame in FRAME, houses(11_000):
        experiment = experiment_of(
            frame.to_csv(index=False),
            target="price",
            features=["area", "age"],
            log=["area", "price"],
            steps=5,
        )
        (tmp_path / scripts.DATA_FILE).write_bytes(spreadsheets.fitted_rows(experiment))
        assert check_scripts(experiment)["target"] == "price"
        assert f"{frame.area[0]},{frame.age[0]}" in (
            scripts.Scripts(experiment).numpy() + (tmp_path / scripts.DATA_FILE).read_text()
        )


def test_the_prediction_script_reads_dates_as_the_fit_did_or_refuses():
    experiment = experiment_of("day,y\n20240101,1\n20240103,3\n20240109,9")
    predict = execute(scripts.Scripts(experiment).predictor())["predict"]
    days = ["2024-02-01", 20240201, 20240201.0, "20240201", pd.Timestamp(2024, 2, 1), None]
    assert predict({"day": days})["prediction"] == pytest.approx([32] * 5 + [np.nan], nan_ok=True)
    for day in "01/02/2024", 45323, 2024, 20241301:
        with pytest.raises(ValueError, match=r"2024|45323"):
            predict({"day": [day]})


def test_the_tables_own_predictions_are_in_its_own_units():
    experiment = experiment_of("x,y\n1,10\n2,100\n4,10000", log=["y"], features=["x"])
    _, *rows = rows_of(spreadsheets.predictions(experiment))
    assert [row[1] for row in rows] == ["10", "100", "10000"]
    assert [float(row[2]) for row in rows] == pytest.approx([10, 100, 10000])


def test_a_label_that_only_held_out_rows_have_is_unseen():
    held = experiment_of(TEXT, target="price", features=["town"], holdout=0.2).split.held_rows
    fitted = FRAME.assign(town=FRAME.town.mask(FRAME.index == held[0], "Rome")).to_csv(index=False)
    experiment = experiment_of(fitted, target="price", features=["town"], holdout=0.2)
    *_, answers = answered_for(experiment, b"town\nRome\nZug", fitted)
    assert answers.figures["prediction"].is_valid().to_pylist() == [False, True]


def test_a_file_comes_back_as_it_was_written_and_runs_no_formula():
    fitted = "x,y\n1,2\n2,4\n5,10"
    content = 'id;x;prediction\n007;-1,25;"a;b"\n;;\n=cmd();n/a;-2+3\n'.encode("cp1252")
    made = handed_back(
        *answered_for(
            experiment_of(fitted, model="ridge", strength=0, features=["x"]), content, fitted
        )
    )
    frame = pd.read_csv(io.BytesIO(made), sep=";", dtype=str, keep_default_na=False)
    assert list(frame) == ["id", "x", "prediction", "prediction (2)", "lower", "upper", "note"]
    assert frame.iloc[:, :3].to_numpy().tolist() == [
        ["007", "-1,25", "a;b"],
        ["", "", ""],
        ["'=cmd()", "n/a", "'-2+3"],
    ]
    assert float(frame["prediction (2)"][0].replace(",", ".")) == pytest.approx(-2.5)
    assert "." not in frame["prediction (2)"][0]
    assert (frame.note != "").tolist() == [False, True, True]


def test_a_workbook_comes_back_with_plain_numbers_and_its_empty_row():
    file = io.BytesIO()
    pd.DataFrame({"area": [90.5, None, 120], "code": [7, None, 12]}).to_excel(file, index=False)
    experiment = experiment_of(TEXT, target="price", features=["area"])
    rows = rows_of(handed_back(*answered_for(experiment, file.getvalue())))
    assert [row[:2] for row in rows[1:]] == [["90.5", "7"], ["", ""], ["120", "12"]]


def test_the_prediction_script_takes_what_pandas_makes_of_true_and_false():
    text = "flag,y\nTRUE,1\nFALSE,4\nTRUE,3"
    predict = execute(scripts.Scripts(experiment_of(text)).predictor())["predict"]
    assert predict(pd.read_csv(io.StringIO(text)))["prediction"] == pytest.approx([2, 4, 2])


@pytest.mark.parametrize(
    "text",
    [
        "area,,note,note,\n90,,a,b,c\n120,,d,e,\n",
        'For May\n\narea,who\n 90 ,"Ann\nand Bo"\n70,Cy,stray\n-5 ,  Di\nSource: our own\n',
        "area,who,,when\n90,Ann,,early\n70,Bo,,\n60,Cy,,\n50,Di,,\n80,Ed,,\n",
    ],
)
def test_every_cell_comes_back(text):
    experiment = experiment_of(TEXT, target="price", features=["area"])
    given = list(csv.reader(io.StringIO(text)))
    back = rows_of(handed_back(*answered_for(experiment, text.encode())))
    width = max(map(len, given))
    assert [row[:width] for row in back] == [row + [""] * (width - len(row)) for row in given]
    names = next(row for row in back if row[0] == "area")
    first = next(row for row in back if row[0].strip() == "90")
    expected = experiment.fit.reference.coefficients @ [1, 90]
    assert float(first[names.index("prediction")]) == pytest.approx(expected)


def test_names_that_r_left_one_short_come_back_above_their_columns():
    experiment = experiment_of(TEXT, target="price", features=["area"])
    back = rows_of(handed_back(*answered_for(experiment, b"area,age\na,90,3\nb,70,5\nc,60,9\n")))
    assert [row[:3] for row in back[:2]] == [["", "area", "age"], ["a", "90", "3"]]


@pytest.mark.parametrize(
    ("value", "code", "seen"),
    [
        (3011, "00000", "03011"),
        (12345678, "000-00-0000", "012-34-5678"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, "#,##0.00 [$€-407];[Red](#,##0.00)", "(1,234.50)"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0.0#", "2.5"),
        (0.5, ".00", "0.50"),
        (0.75, "# ?/?", "0.75"),
        (45323, "dd.mm.yyyy", "01.02.2024"),
        (45323.5625, "d-mmm-yy h:mm AM/PM", "1-Feb-24 1:30 PM"),
        (45323, "mm-dd-yy", "2024-02-01"),  # the built-in date, which each country shows its way
        (1.5, "[h]:mm", "36:00:00"),
    ],
)
def test_a_workbooks_numbers_come_back_as_they_were_shown(value, code, seen):
    def set_format(sheet):
        sheet["B2"].number_format = sheet["B3"].number_format = code

    content = workbook(set_format, Data=[["area", "other"], [90, value], [70, value]])
    experiment = experiment_of(TEXT, target="price", features=["area"])
    assert rows_of(handed_back(*answered_for(experiment, content)))[1][:2] == ["90", seen]


def test_a_rare_spelling_in_new_rows_is_the_fitted_label():
    experiment = experiment_of(TEXT, target="price", features=["town"])
    *_, answers = answered_for(experiment, b"town\nBern\nBERN\nBern.\n")
    assert len(set(answers.figures["prediction"].to_pylist())) == 1


def test_fractions_for_a_column_fitted_in_percent_are_asked_about():
    fitted = read_table(b"off,y\n10%,1\n20%,3\n35%,4\n")
    assert read_like(b"off\n15\n25\n", fitted, ["off"]).column("off").values.tolist() == [15, 25]
    with pytest.raises(Ambiguous, match="fractions"):
        read_like(b"off\n0.15\n0.25\n", fitted, ["off"])


def test_a_unit_that_ends_the_columns_name_is_asked_nothing():
    fitted = read_table(b"Present %,y\n80,1\n95,3\n60,4\n")
    new = read_like(b"Present %\n90%\n70\n", fitted, ["Present %"])
    assert new.column("Present %").values.tolist() == [90, 70]
