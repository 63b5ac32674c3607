"""A function that predicts new rows as the app does, from the rows that the script holds."""

import textwrap

from core.design.dataset import Source
from core.design.logarithms import relogged
from core.design.relations import left_out
from core.fitting.descent import Descent
from core.fitting.fit import Fit
from core.fitting.predictions import has_interval
from data.predicting.matching import in_any_spelling
from data.table import spell_date
from ui.export import network_scripts
from ui.export.loss_code import loss_code

_SCRIPT = '''\
{parameters}


def predict(table):
    """For a DataFrame, or a dict of lists. {unanswered} gives NaN.

    Give numbers without their unit (10 for 10%), and dates as 2024-01-31 or 20240131.
    """
{helpers}
{scores}
{answer}

print(predict({example!r}))
'''
_SCORES = """\
    x = np.column_stack([
{features}    ])
    new = np.column_stack([{ones}*(x[:, term].prod(axis=1) for term in {terms!r})])
    new[np.isnan(x).any(axis=1)] = np.nan
{fitted}{unknown}    z = new @ best"""
_SCORES_OF_A_CURVE = """\
    new = np.array([
{features}    ]){only}
    z = curve(new, *best)"""
_INTERVAL_OF_A_CURVE = """\
    fitted = slopes(x, *best)
    scale = np.abs(fitted).max(axis=0) + 1e-300
    root = np.linalg.pinv(np.linalg.qr(fitted / scale, mode="r"), 1e-12)
    leverage = (((slopes(new, *best) / scale) @ root) ** 2).sum(axis=1)
    margin = {margin!r} * np.sqrt(1 + leverage)  # Student's t for 95%, times a row's scatter
"""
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
        import re

        moments = []
        for cell in table[name]:
            text = re.sub(r"^(\\d{4})(\\d\\d)(\\d\\d)(\\.0)?$", r"\\1-\\2-\\3", str(cell).strip())
            if text in ("", "None", "nan", "NaT", "<NA>"):
                text = "NaT"
            elif not re.fullmatch(r"\\d{4}-\\d\\d(-\\d\\d([ T][\\d:.]+(Z|\\+00:00)?)?)?", text):
                raise ValueError(f"Write {cell!r} in column {name!r} as a date like 2024-01-31.")
            moments.append(np.datetime64(re.sub(r"Z|\\+00:00", "", text), "us"))
        return (np.array(moments) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
"""
_INDICATORS = """
    def folded(label):
        import unicodedata

        letters = unicodedata.normalize("NFKD", label)
        return "".join(c for c in letters if not 0x300 <= ord(c) < 0x370).casefold().rstrip(".")

    def indicators(name, labels, in_any_spelling=()):
        # The baseline comes first. None stands for a label that no fitted row has.
        cells = [str(c) if isinstance(c, str) else str(c).removesuffix(".0") for c in table[name]]
        usual = {folded(label): label for label in in_any_spelling}
        cells = [cell if cell in labels else usual.get(folded(cell), cell) for cell in cells]
        match = np.array([[cell == label for label in labels] for cell in cells])
        return np.where(match.any(axis=1)[:, None], match[:, 1:], np.nan)
"""
_FITTED = """\
    fitted = {}
    scale = np.linalg.norm(fitted, axis=0)
"""
_UNKNOWN = """\
    # Interactions that the fitted rows cannot tell from other terms.
    for term in {terms!r}:
        own = rows[:, term].prod(axis=1)
        recipe = np.linalg.lstsq(fitted / scale, own, rcond=None)[0] / scale
        missed = x[:, term].prod(axis=1) - new @ recipe
        new[np.abs(missed) > 1e-6 * np.abs(own).max()] = np.nan
"""
_INTERVAL = """\
    triangle = np.linalg.qr(fitted / scale, mode="r")
    leverage = (((new / scale) @ np.linalg.inv(triangle)) ** 2).sum(axis=1)
    variance = ((y - fitted @ best) ** 2).sum() / (len(y) - len(best))
    margin = {reach!r} * np.sqrt(variance * (1 + leverage))  # Student's t, for 95%
"""
_CLASSES = """\
    shares = {shares}
    called = np.where(np.isnan(shares[:, 0]), None, np.array(classes, dtype=object)[{choice}])
    return {{"prediction": called, "probabilities": dict(zip(classes, shares.T))}}
"""


def _call(source: Source, seen: list[int]) -> tuple[str, list[str]]:
    """The code for a column's features, and the helpers that it calls."""
    if source.categories:
        labels = [label if place in seen else None for place, label in enumerate(source.categories)]
        given = [source.name, labels, in_any_spelling(source)]
        return f"indicators({', '.join(map(repr, given))})", [_INDICATORS]
    if source.is_logged:
        return f"logarithm({source.name!r})", [_NUMBER, _LOGARITHM]
    if source.is_date:
        return f"days({source.name!r})", [_DAYS]
    return f"number({source.name!r})", [_NUMBER]


def _answer(fit: Fit, threshold: float) -> str:
    if fit.problem.loss.outputs > 1:
        return _CLASSES.format(shares="expected(z.T).T", choice="shares.argmax(axis=1)")
    if fit.model.classifies:
        choice = f"1 * (shares[:, 1] >= {threshold!r})"
        return _CLASSES.format(shares="np.column_stack([expected(-z), expected(z)])", choice=choice)
    figures, interval = {"prediction": "expected(z)" if fit.problem.loss.has_link else "z"}, ""
    if has_interval(fit) and (uncertainty := fit.uncertainty):
        interval = _INTERVAL.format(reach=uncertainty.reach)
        if fit.curve:
            interval = _INTERVAL_OF_A_CURVE.format(
                margin=uncertainty.reach * (uncertainty.noise or 0)
            )
        figures |= {"lower": "z - margin", "upper": "z + margin"}
    form, remark = "{}", "    # In days since 1970-01-01.\n" if fit.dataset.target_is_date else ""
    if fit.dataset.target_is_logged:
        form, remark = "np.exp({})", "    # Back in the target's own units: a median, not a mean.\n"
    listed = ", ".join(f'"{name}": {form.format(code)}' for name, code in figures.items())
    return f"{interval}{remark}    return {{{listed}}}\n"


def _scores(fit: Fit, calls: list[str]) -> str:
    """`calls` holds the code that reads each feature."""
    features = "".join(f"        {code},\n" for code in calls)
    if fit.network:
        return network_scripts.scores(fit.network, features)
    if fit.curve:
        return _SCORES_OF_A_CURVE.format(features=features, only="" if len(calls) > 1 else "[0]")
    terms, basis = fit.design.terms, fit.linear.basis
    unknown = [] if fit.problem.penalty.strength else left_out(basis)[0]
    fitted = "np.column_stack([np.ones(len(y)), columns])" if fit.design.intercept else "columns"
    return _SCORES.format(
        features=features,
        fitted=_FITTED.format(fitted) if unknown or has_interval(fit) else "",
        unknown=_UNKNOWN.format(terms=[list(terms[j]) for j in unknown]) if unknown else "",
        ones="np.ones(len(x)), " if fit.design.intercept else "",
        terms=[list(terms[index]) for index in basis.kept],
    )


def _parameters(fit: Fit, run: Descent | None) -> str:
    if fit.network and run:
        return network_scripts.fitted_layers(fit.network, run)
    what = "The best fit that was found" if fit.curve else "The exact optimum"
    best, outputs = fit.reference.coefficients, fit.problem.loss.outputs
    best = best.reshape(outputs, -1).T if outputs > 1 else best
    return f"# {what}, for each of `names`.\nbest = np.array({best.tolist()!r})"


def predict_body(fit: Fit, threshold: float, run: Descent | None = None) -> str | None:
    """From the best fit, or else the end of a network's `run`. There is none without either."""
    if not (fit.reference.exists or (run and run.trace.status != "diverged")):
        return None
    dataset = fit.dataset
    calls = [_call(*both) for both in zip(dataset.sources, dataset.levels_seen, strict=True)]
    helpers = dict.fromkeys(helper for _, needed in calls for helper in needed)
    if fit.problem.loss.has_link:
        link = loss_code(fit.problem.loss, "predict").replace("def predict(", "def expected(")
        helpers[f"\n{textwrap.indent(link, '    ')}\n"] = None
    first = zip(dataset.sources, relogged(dataset.take(slice(1))).cells[0].tolist(), strict=True)
    return _SCRIPT.format(
        parameters=_parameters(fit, run),
        unanswered="A gap" if fit.curve else "A gap or an unseen label",
        helpers="".join(helpers),
        scores=_scores(fit, [code for code, _ in calls]),
        answer=_answer(fit, threshold),
        example={source.name: [_as_written(source, value)] for source, value in first},
    )


def _as_written(source: Source, value: float) -> str | float:
    if source.categories:
        return source.categories[int(value)]
    return spell_date(value) if source.is_date else value
