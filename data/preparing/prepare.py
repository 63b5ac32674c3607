"""From a table and the user's choices to a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.design.dataset import Dataset, Source
from core.design.terms import check_size
from core.errors import InputError, Mendable, UnsuitedTarget
from core.numerics.arrays import Indices, Mask, Vector, new_matrix
from core.objective.models import MODELS, Model
from core.settings import Settings
from core.wording import count, name_lines, quote, quoted
from data.preparing import curves
from data.preparing.columns import MAX_CLASSES, could_be_classes
from data.preparing.features import Choice, with_default_features
from data.preparing.gaps import complete_rows
from data.preparing.levels import find_label, levels_of, with_sorted_labels
from data.preparing.odd_values import (
    about_codes,
    about_far_values,
    with_code_like_ends,
    with_long_tails,
)
from data.preparing.suspects import Suspects, find_suspects
from data.preparing.targets import default_target
from data.preparing.tasks import about_the_task, model_for
from data.preparing.terms import Terms
from data.table import Ambiguous, Answer, Column, Table, measure_together

_FEW_CATEGORIES = 5
_AFFIRMATIVE = {"yes", "y", "true", "t"}


def chosen_target(table: Table, settings: Settings) -> Column:
    wanted = default_target(table, settings) if settings.target is None else settings.target
    return table.column(wanted)


def chosen_columns(table: Table, settings: Settings) -> Choice:
    measure_together(table.columns)
    target = chosen_target(table, settings)
    if MODELS[settings.model].is_curve:
        return Choice(target.name, curves.features_of(table, settings, target.name), [])
    if settings.features is None:
        return with_default_features(table, target, settings)
    names = (table.column(name).name for name in settings.features)
    return Choice(target.name, tuple(dict.fromkeys(names)), [])


def prepare(table: Table, settings: Settings) -> Dataset:
    model = MODELS[settings.model]
    target_name, feature_names, choice_notes, unused = chosen_columns(table, settings)
    formula = None
    if model.is_curve:
        formula, choice_notes = curves.formula_on(table, settings, target_name)
        settings = replace(settings, categorical=(), interactions=(), baselines=())
    if not feature_names:
        raise InputError("Choose at least one feature.")
    if target_name in feature_names:
        raise InputError(
            f"Column {quote(target_name)} is the target, so it cannot also be a feature."
        )
    categorical = {table.column(name).name for name in settings.categorical}
    target, *features = (with_sorted_labels(table.column(n)) for n in (target_name, *feature_names))
    raise_first_doubt(table, target, features, settings)
    model = model_for(target, table, settings)
    notes = _hidden_parts(table, [*features, target])

    labelled = {c.name for c in features if c.kind == "text" or c.name in categorical}
    terms = Terms(table, settings, target_name, feature_names, labelled)
    complete, gap_notes = complete_rows(table, [*features, target], labelled)
    rows = slice(None) if complete.all() else complete
    lines = table.lines[rows]
    if len(lines) < 2:
        why = f" {gap_notes[-1]}" if gap_notes else ""
        raise InputError(f"A fit needs at least 2 complete rows, and there are {len(lines)}.{why}")

    classes: tuple[str, ...] = ()
    if model.classifies:
        notes += _lost_classes(target, features, complete, settings)
        outcome, classes = _classes(target, target.values[rows], model, settings.positive, notes)
    elif target.kind == "text" and model.is_network:
        raise Mendable(
            f"Column {quote(target.name)} holds text ({quoted(target.labels[:3])}), so the task "
            "cannot be 'number'.",
            "Take it as classes",
            {"task": None},
        )
    elif target.kind == "text":
        raise UnsuitedTarget(
            f"Column {quote(target.name)} holds text ({quoted(target.labels[:3])}), and "
            f"{model.title} predicts a number. Choose another target, or a logistic or "
            "softmax model."
        )
    elif terms.logs(target):
        outcome = terms.logarithm(target, target.values[rows], lines)
    else:
        outcome = target.values[rows].copy()  # the user may go on to change their DataFrame

    sources, values = [], []
    for column in features:
        numbers = column.values[rows]
        cells: Vector | Indices = numbers
        if column.name in labelled:
            cells, categories = terms.rebased(column, *levels_of(column, numbers))
            if len(categories) == 1:
                notes.append(
                    f"Left out as constant, with nothing to learn from: {quote(column.name)}."
                )
                continue
            if 2 * len(categories) >= len(lines) and len(categories) > _FEW_CATEGORIES:
                is_chosen = column.name in (*categorical, *dict(table.understood.kinds))
                notes.append(_crowding(column.name, categories, len(lines), is_chosen))
            sources.append(Source(column.name, categories))
        elif column.kind == "date":
            notes.append(f"Dates in {quote(column.name)} count as days since 1970-01-01.")
            sources.append(Source(column.name, is_date=True))
        else:
            least = column.span[0] if len(numbers) == len(column.values) else numbers.min()
            is_logged, is_positive = terms.logs(column), bool(least > 0)
            cells = terms.logarithm(column, numbers, lines) if is_logged else numbers
            sources.append(Source(column.name, is_logged=is_logged, is_positive=is_positive))
        values.append(cells)
    if not sources:
        raise InputError(f"No feature varies: {quoted(feature_names)}. Choose another feature.")

    name = quote(target.name)
    if is_date := target.kind == "date" and not classes:
        notes.append(f"Dates in {name} count as days, so the coefficients are in days.")
    if terms.logs(target):
        figures = ", cost, R² and RMSE" if "r_squared" in model.loss.measure_names else " and cost"
        notes.append(f"Coefficients{figures} are of the logarithm of {name}.")
    suspects = Suspects()
    # A class that a feature gives away has no optimum, and the verdict names that feature.
    if settings.screens_features and not (model.classifies or formula):
        suspects = find_suspects(table, target, features)
    dataset = Dataset(
        _assemble(sources, values),
        outcome,
        tuple(sources),
        target.name,
        lines,
        classes,
        notes=(
            *terms.unheeded,
            *about_the_task(target, model, settings),
            *suspects.notes,
            *choice_notes,
            *gap_notes,
            *table.notes,
            *notes,
        ),
        unused=unused,
        suspects=suspects.names,
        target_is_date=is_date,
        target_is_logged=terms.logs(target),
        interactions=terms.interactions(sources),
        unheeded=tuple(terms.unheeded),
        formula=formula,
    )
    return dataset.edited(settings.edits)


def raise_first_doubt(
    table: Table, target: Column, features: Sequence[Column], settings: Settings
) -> None:
    """A question is asked only about what is used."""
    if settings.safeguards and table.hidden_lines and table.understood.hidden_rows is None:
        rows = f"{count(len(table.hidden_lines), 'hidden row')} ({name_lines(table.hidden_lines)})"
        choices = {
            "Leave them out": Answer("hidden_rows", False),
            "Fit them too": Answer("hidden_rows", True),
        }
        raise Ambiguous(f"The sheet has {rows}. Say whether hidden rows count.", choices)
    labelled = {table.column(name).name for name in settings.categorical}
    if model_for(target, table, settings).classifies:
        labelled.add(target.name)
    columns = [c for c in (*features, target) if c.kind != "text" or c.name not in labelled]
    may_have_codes = with_code_like_ends(columns)
    may_have_far_values = with_long_tails(
        [column for column in columns if settings.safeguards and column.name not in labelled]
    )
    for column in columns:
        doubt = column.doubt
        if not doubt and column in may_have_codes:
            doubt = about_codes(column, table)
        if not doubt and column in may_have_far_values:
            doubt = about_far_values(column, table)
        if doubt:
            raise doubt


def _hidden_parts(table: Table, columns: Sequence[Column]) -> list[str]:
    notes = []
    if table.hidden_lines:
        notes.append(f"Hidden rows are fitted too ({name_lines(table.hidden_lines)}).")
    if hidden := [column.name for column in columns if column.is_hidden]:
        notes.append(f"Used, though hidden in the workbook: {quoted(hidden)}.")
    return notes


def _crowding(name: str, categories: Sequence[str], rows: int, is_chosen: bool) -> str:
    """A note, or a question if the labels could be quantities that were not understood."""
    finding = f"Column {quote(name)} has {len(categories):,} categories in {rows:,} rows"
    with_digits = [label for label in categories if any(map(str.isdigit, label))]
    if not is_chosen and 2 * len(with_digits) > len(categories):
        raise Ambiguous(
            f"{finding}, and they hold digits ({quoted(with_digits[:3])}). "
            "Write them as numbers, or say that they are labels.",
            {"Read it as categories": Answer("kinds", (name, "text"))},
        )
    return f"{finding}. With a weight for each, the fit looks good whatever the data. Leave it out."


def _lost_classes(
    target: Column, features: Sequence[Column], complete: Mask, settings: Settings
) -> list[str]:
    if complete.all() or not could_be_classes(target):
        return []
    left = np.unique(target.values[complete])
    lost = ~np.isin(target.values, left) & ~np.isnan(target.values)
    if not lost.any():
        return []
    blamed = max(features, key=lambda column: np.count_nonzero(np.isnan(column.values[lost])))
    labels = levels_of(target, target.values[lost])[1]
    finding = (
        f"Gaps in column {quote(blamed.name)} leave no row where {quote(target.name)} is "
        f"{quoted(labels)}. Leave that feature out, or fill its gaps."
    )
    if len(left) < 2 or settings.positive in labels:
        others = settings.leaving_out(blamed.name, target.name, (c.name for c in features))
        raise Mendable(finding, f"Leave out {blamed.name}", others)
    return [finding]


def _assemble(sources: Sequence[Source], values: Sequence[Vector | Indices]) -> Vector:
    rows, width = len(values[0]), sum(len(source.feature_names) for source in sources)
    try:
        check_size(rows, width)
    except InputError as refusal:
        widest = max(sources, key=lambda source: len(source.categories))
        cause = f"Column {quote(widest.name)} has {len(widest.categories):,} categories."
        raise InputError(f"{cause} {refusal}" if widest.categories else str(refusal)) from None
    lines = new_matrix(len(values), rows)
    np.concatenate(values, out=lines.ravel())
    return lines.T


def class_labels(column: Column) -> tuple[str, ...]:
    if not could_be_classes(column):
        return ()
    return levels_of(column, column.values[~np.isnan(column.values)])[1]


def _classes(
    column: Column, values: Vector, model: Model, positive: str | None, notes: list[str]
) -> tuple[Vector, tuple[str, ...]]:
    binary = model.task == "two classes"
    if not could_be_classes(column) and not (binary and positive is not None):
        raise UnsuitedTarget(
            f"Column {quote(column.name)} has {len(np.unique(values)):,} different values, so it "
            f"does not hold classes. {model.title} needs 2 to {MAX_CLASSES} labels or whole "
            "numbers; choose another target, or a linear model."
        )
    codes, labels = levels_of(column, values)
    if len(labels) == 1:
        raise UnsuitedTarget(
            f"Column {quote(column.name)} has only one value, {labels[0][:60]}. {model.title} "
            "needs two classes; choose another target."
        )
    if not binary:
        return codes.astype(float), labels
    chosen = _positive_class(column, labels, positive)
    label = labels[chosen]
    if len(labels) > 2:
        notes.append(f"{quote(label)} is fitted against the other {len(labels) - 1} labels.")
    negative = labels[1 - chosen] if len(labels) == 2 else f"not {label}"
    return (codes == chosen).astype(float), (negative, label)


def _positive_class(column: Column, labels: tuple[str, ...], wanted: str | None) -> int:
    if wanted is not None:
        return find_label(column, labels, wanted)
    affirmative = [place for place, label in enumerate(labels) if label.casefold() in _AFFIRMATIVE]
    return affirmative[0] if len(affirmative) == 1 else len(labels) - 1
