"""From a table and the user's choices to a dataset."""

import contextlib
from collections.abc import Sequence

import numpy as np

from core.design.dataset import Dataset, Source
from core.design.terms import check_size
from core.errors import InputError
from core.numerics.arrays import Indices, Mask, Vector, new_matrix
from core.objective.models import MODELS, Model
from core.settings import Settings
from core.wording import quote, quoted
from data.preparing.columns import MAX_CLASSES, could_be_classes, default_features, default_target
from data.preparing.gaps import complete_rows
from data.table import Ambiguous, Answer, Column, Table

_FEW_CATEGORIES = 5
_AFFIRMATIVE = {"yes", "y", "true", "t"}


class BadFeature(InputError):
    """A refusal that leaving out one feature would lift."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


def chosen_columns(table: Table, settings: Settings) -> tuple[str, tuple[str, ...], list[str]]:
    """Target, features and notes, with defaults filled in."""
    wanted = default_target(table, settings) if settings.target is None else settings.target
    target = table.column(wanted).name
    if settings.features is None:
        return target, *default_features(table, target)
    features = (table.column(name).name for name in settings.features)
    return target, tuple(dict.fromkeys(features)), []


def prepare(table: Table, settings: Settings) -> Dataset:
    model = MODELS[settings.model]
    target_name, feature_names, notes = chosen_columns(table, settings)
    if not feature_names:
        raise InputError("Choose at least one feature.")
    if target_name in feature_names:
        raise InputError(
            f"Column {quote(target_name)} is the target, so it cannot also be a feature."
        )
    categorical = {table.column(name).name for name in settings.categorical}
    target, features = table.column(target_name), [table.column(name) for name in feature_names]
    for column in (*features, target):
        is_labels = column.name in categorical or (column is target and model.classifies)
        if column.doubt and not (column.kind == "text" and is_labels):
            raise column.doubt

    complete, gap_notes = complete_rows(table, [*features, target])
    rows = slice(None) if complete.all() else complete
    lines = table.lines[rows]
    if len(lines) < 2:
        why = f" {gap_notes[0]}" if gap_notes else ""
        raise InputError(f"A fit needs at least 2 complete rows, and there are {len(lines)}.{why}")

    classes: tuple[str, ...] = ()
    if model.classifies:
        notes += _lost_classes(target, features, complete, settings.positive)
        outcome, classes = _classes(target, target.values[rows], model, settings.positive, notes)
    elif target.kind == "text":
        raise InputError(
            f"Column {quote(target.name)} holds text ({quoted(target.labels[:3])}), and "
            f"{model.title} predicts a number. Choose another target, or a logistic or "
            "softmax model."
        )
    else:
        outcome = target.values[rows]

    sources, values = [], []
    for column in features:
        categories: tuple[str, ...] = ()
        cells: Vector | Indices = column.values[rows]
        if column.kind == "text" or column.name in categorical:
            cells, categories = _levels(column, column.values[rows])
            if len(categories) == 1:
                notes.append(
                    f"Left out as constant, with nothing to learn from: {quote(column.name)}."
                )
                continue
            if 2 * len(categories) >= len(lines) and len(categories) > _FEW_CATEGORIES:
                is_chosen = column.name in (*categorical, *dict(table.understood.kinds))
                notes.append(_crowding(column.name, categories, len(lines), is_chosen))
        elif column.kind == "date":
            notes.append(f"Dates in {quote(column.name)} count as days since 1970-01-01.")
        sources.append(Source(column.name, categories, column.kind == "date" and not categories))
        values.append(cells)
    if not sources:
        raise InputError(f"No feature varies: {quoted(feature_names)}. Choose another feature.")

    if is_date := target.kind == "date" and not classes:
        notes.append(
            f"Dates in {quote(target.name)} count as days, so the coefficients are in days."
        )
    all_notes = (*table.notes, *gap_notes, *notes)
    matrix = _assemble(sources, values)
    dataset = Dataset(
        matrix, outcome, tuple(sources), target.name, lines, classes, all_notes, is_date
    )
    return dataset.edited(settings.edits)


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
    target: Column, features: Sequence[Column], complete: Mask, positive: str | None
) -> list[str]:
    if complete.all() or not could_be_classes(target):
        return []
    left = np.unique(target.values[complete])
    lost = ~np.isin(target.values, left) & ~np.isnan(target.values)
    if not lost.any():
        return []
    blamed = max(features, key=lambda column: np.count_nonzero(np.isnan(column.values[lost])))
    labels = _levels(target, target.values[lost])[1]
    finding = (
        f"Gaps in column {quote(blamed.name)} leave no row where {quote(target.name)} is "
        f"{quoted(labels)}. Leave that feature out, or fill its gaps."
    )
    if len(left) < 2 or positive in labels:
        raise BadFeature(finding, blamed.name)
    return [finding]


def _levels(column: Column, values: Vector) -> tuple[Indices, tuple[str, ...]]:
    """Each row's place among the sorted labels that occur in the rows used."""
    levels, codes = np.unique(values, return_inverse=True)
    return codes, tuple(column.spell(level) for level in levels.tolist())


def _assemble(sources: Sequence[Source], values: Sequence[Vector | Indices]) -> Vector:
    rows, width = len(values[0]), sum(len(source.feature_names) for source in sources)
    try:
        check_size(rows, width)
    except InputError as refusal:
        widest = max(sources, key=lambda source: len(source.categories))
        cause = f"Column {quote(widest.name)} has {len(widest.categories):,} categories. "
        raise InputError(cause * bool(widest.categories) + str(refusal)) from None
    return np.stack(values, out=new_matrix(len(values), rows)).T


def class_labels(column: Column) -> tuple[str, ...]:
    if not could_be_classes(column):
        return ()
    return _levels(column, column.values[~np.isnan(column.values)])[1]


def _classes(
    column: Column, values: Vector, model: Model, positive: str | None, notes: list[str]
) -> tuple[Vector, tuple[str, ...]]:
    binary = model.task == "two classes"
    if not could_be_classes(column) and not (binary and positive is not None):
        raise InputError(
            f"Column {quote(column.name)} has {len(np.unique(values)):,} different values, so it "
            f"does not hold classes. {model.title} needs 2 to {MAX_CLASSES} labels or whole "
            "numbers; choose another target, or a linear model."
        )
    codes, labels = _levels(column, values)
    if len(labels) == 1:
        raise InputError(
            f"Column {quote(column.name)} has only one value, {labels[0][:60]}. {model.title} "
            "needs two classes; choose another target."
        )
    if not binary:
        return codes.astype(float), labels
    chosen = _positive_class(column, labels, positive)
    if len(labels) > 2:
        notes.append(
            f"{quote(labels[chosen])} is fitted against the other {len(labels) - 1} labels."
        )
    negative = labels[1 - chosen] if len(labels) == 2 else f"not {labels[chosen]}"
    return (codes == chosen).astype(float), (negative, labels[chosen])


def _positive_class(column: Column, labels: tuple[str, ...], wanted: str | None) -> int:
    folded = [label.casefold() for label in labels]
    if wanted is None:
        affirmative = [place for place, label in enumerate(folded) if label in _AFFIRMATIVE]
        return affirmative[0] if len(affirmative) == 1 else len(labels) - 1
    if wanted in labels:
        return labels.index(wanted)
    spelling = wanted.strip().casefold()
    if column.kind == "number":
        with contextlib.suppress(ValueError):
            spelling = column.spell(float(wanted))
    if spelling not in folded:
        raise InputError(
            f"Column {quote(column.name)} has no label {quote(wanted)}; it has {quoted(labels)}."
        )
    return folded.index(spelling)
