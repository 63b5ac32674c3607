"""A function that predicts new rows as the app does, from the rows that the script holds."""

import numpy as np

from core.design.codes import joint_levels
from core.design.dataset import Dataset, Source
from core.design.logarithms import relogged
from core.fitting.fit import Fit
from core.fitting.inference import Uncertainty
from core.fitting.predictions import has_interval
from core.numerics.arrays import Vector
from data.table import spell_date

_SCRIPT = '''\
# The exact optimum, for each of `names`.
best = np.array({coefficients!r})


def predict(table):
    """For a DataFrame, or a dict of lists. A gap or an unseen label gives NaN."""
{helpers}
    x = np.column_stack([
{features}    ])
{pairs}    new = np.column_stack([{ones}*(x[:, term].prod(axis=1) for term in {terms!r})])
    new[np.isnan(x).any(axis=1)] = np.nan
    z = new @ best
{answer}

print(predict({example!r}))
'''
_NUMBER = """
    def number(name):
        return np.asarray(table[name], dtype=float)
"""
_LOGARITHM = """
    def logarithm(name):
        return np.log(np.where(number(name) > 0, number(name), np.nan))
"""
_DAYS = """
    def days(name):
        moments = np.asarray(table[name], dtype="datetime64[s]")
        return (moments - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
"""
_INDICATORS = """
    def indicators(name, labels):
        # The baseline comes first. None stands for a label that no fitted row has.
        cells = [str(c) if isinstance(c, str) else str(c).removesuffix(".0") for c in table[name]]
        match = np.array([[cell == label for label in labels] for cell in cells])
        return np.where(match.any(axis=1)[:, None], match[:, 1:], np.nan)
"""
_PAIRS = """\
    # Two labels that no fitted row has together.
    a, b = (x[:, side] @ np.arange(1, len(side) + 1) for side in {sides!r})
    x[np.isin(a * {count} + b, {unseen!r})] = np.nan
"""
_INTERVAL = """\
    fitted = {fitted}
    scale = np.linalg.norm(fitted, axis=0)
    triangle = np.linalg.qr(fitted / scale, mode="r")
    leverage = (((new / scale) @ np.linalg.inv(triangle)) ** 2).sum(axis=1)
    variance = ((y - fitted @ best) ** 2).sum() / (len(y) - len(best))
    margin = {reach!r} * np.sqrt(variance * (1 + leverage))  # Student's t, for 95%
"""
_CLASSES = """\
{scores}    odds = np.exp(z - z.max(axis=1, keepdims=True))
    shares = odds / odds.sum(axis=1, keepdims=True)
    called = np.where(np.isnan(shares[:, 0]), None, np.array(classes, dtype=object)[{choice}])
    return {{"prediction": called, "probabilities": dict(zip(classes, shares.T))}}
"""


def _call(source: Source, cells: Vector) -> tuple[str, list[str]]:
    """The code for a column's features, and the helpers that it calls."""
    if source.categories:
        seen = set(np.unique(cells).tolist())
        labels = [label if place in seen else None for place, label in enumerate(source.categories)]
        return f"indicators({source.name!r}, {labels!r})", [_INDICATORS]
    if source.is_logged:
        return f"logarithm({source.name!r})", [_NUMBER, _LOGARITHM]
    return (
        (f"days({source.name!r})", [_DAYS])
        if source.is_date
        else (f"number({source.name!r})", [_NUMBER])
    )


def _unseen_pairs(dataset: Dataset) -> str:
    code = ""
    for pair in dataset.interactions:
        shape = tuple(len(dataset.sources[place].categories) for place in pair)
        seen = joint_levels(dataset.cells.T, pair, shape)
        if unseen := np.setdiff1d(np.arange(shape[0] * shape[1]), seen).tolist():
            sides = [[j for j, f in enumerate(dataset.factors) if f.source == own] for own in pair]
            code += _PAIRS.format(sides=sides, count=shape[1], unseen=unseen)
    return code


def _answer(fit: Fit, threshold: float) -> str:
    if fit.problem.loss.outputs > 1:
        return _CLASSES.format(scores="", choice="shares.argmax(axis=1)")
    if fit.model.classifies:
        choice = f"1 * (shares[:, 1] >= {threshold!r})"
        return _CLASSES.format(scores="    z = np.column_stack([0 * z, z])\n", choice=choice)
    figures, interval = {"prediction": "z"}, ""
    if has_interval(fit) and (uncertainty := Uncertainty.of(fit)):
        fitted = (
            "np.column_stack([np.ones(len(y)), columns])" if fit.design.intercept else "columns"
        )
        interval = _INTERVAL.format(fitted=fitted, reach=uncertainty.reach)
        figures |= {"lower": "z - margin", "upper": "z + margin"}
    form, remark = "{}", "    # In days since 1970-01-01.\n" * fit.dataset.target_is_date
    if fit.dataset.target_is_logged:
        form, remark = "np.exp({})", "    # Back in the target's own units: a median, not a mean.\n"
    listed = ", ".join(f'"{name}": {form.format(code)}' for name, code in figures.items())
    return f"{interval}{remark}    return {{{listed}}}\n"


def predict_body(fit: Fit, threshold: float) -> str | None:
    """None if no fit is best."""
    if not fit.optimum.exists:
        return None
    dataset, outputs = fit.dataset, fit.problem.loss.outputs
    calls = [_call(*both) for both in zip(dataset.sources, dataset.cells.T, strict=True)]
    helpers = dict.fromkeys(helper for _, needed in calls for helper in needed)
    coefficients = fit.optimum.coefficients
    first = zip(dataset.sources, relogged(dataset.take(slice(1))).cells[0].tolist(), strict=True)
    return _SCRIPT.format(
        coefficients=(
            coefficients.reshape(outputs, -1).T if outputs > 1 else coefficients
        ).tolist(),
        helpers="".join(helpers),
        features="".join(f"        {code},\n" for code, _ in calls),
        pairs="" if fit.problem.penalty.strength else _unseen_pairs(dataset),
        ones="np.ones(len(x)), " * fit.design.intercept,
        terms=[list(fit.design.terms[index]) for index in fit.problem.basis.kept],
        answer=_answer(fit, threshold),
        example={source.name: [_as_written(source, value)] for source, value in first},
    )


def _as_written(source: Source, value: float) -> str | float:
    if source.categories:
        return source.categories[int(value)]
    return spell_date(value) if source.is_date else value
