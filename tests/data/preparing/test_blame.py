"""When one column spoils a fit, that column is named."""

import numpy as np
import pytest

from core.diagnosis.exact import Diagnosis
from core.errors import InputError, Mendable
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Split
from core.fitting.notes import notes_on
from core.settings import Settings
from data.preparing.prepare import prepare
from data.table import Ambiguous
from tests.data.preparing.tables import table_of

X, Y = np.random.default_rng(0).normal(size=(2, 24))
LOGISTIC = Settings(model="logistic", target="won", steps=50)


def test_a_category_for_nearly_every_row_is_named():
    table = table_of(town=[*"abcdefghijklmnopqrstuvaa"], y=Y)
    [note] = prepare(table, Settings(features=("town",))).notes
    assert "'town' has 22 categories in 24 rows" in note


def test_such_categories_are_asked_about_if_they_hold_digits():
    table = table_of(size=[f"x{row}y" for row in range(24)], y=Y)
    with pytest.raises(Ambiguous, match="'size'"):
        prepare(table, Settings(features=("size",)))
    assert len(prepare(table, Settings(features=("size",), categorical=("size",)))) == 24


def test_gaps_that_empty_a_class_are_blamed_on_their_feature():
    table = table_of(x=X, prize=[*Y[:16], *[None] * 8], won=[1] * 16 + [0] * 8)
    with pytest.raises(Mendable, match=r"'prize'.*'won' is '0'") as refusal:
        prepare(table, LOGISTIC)
    assert refusal.value.changes["features"] == ("x",)


def test_with_classes_to_spare_that_is_a_note():
    table = table_of(x=X, prize=[*Y[:16], *[None] * 8], won=[*"ab"] * 8 + ["c"] * 8)
    assert "'prize' leave no row" in " ".join(prepare(table, Settings(model="softmax")).notes)


@pytest.mark.parametrize("model", ["logistic", "softmax"])
@pytest.mark.parametrize("copy", [[*"nyny"] * 6, [*"apbq"] * 6, [1.5, 7, 2, 9] * 6])
def test_the_first_remedy_for_a_giveaway_is_to_leave_it_out(model, copy):
    table, settings = table_of(x=X, copy=copy, won=[0, 1] * 12), LOGISTIC.changed({"model": model})

    def fit_of(settings):
        return Fit.of(Split.of(prepare(table, settings), settings).design, settings)

    fit = fit_of(settings)
    verdict = Diagnosis(fit, settings)(Descent.of(fit, settings))
    assert "Leave out 'copy'" in notes_on(fit)[-1]
    assert verdict.remedy.label == "Leave out 'copy'"
    assert fit_of(settings.changed(verdict.remedy.changes)).reference.exists
    assert fit_of(settings.changed(verdict.alternative.changes)).reference.exists


def test_a_huge_cell_is_not_echoed_whole():
    with pytest.raises(InputError) as refusal:
        prepare(table_of(x=X, y=["a" * 50_000, "b"] * 12), Settings(target="y"))
    assert len(str(refusal.value)) < 300
