"""From a table and the user's choices to a dataset."""

import contextlib
from collections.abc import Sequence

import numpy as np

from core.arrays import Indices, Mask, Vector
from core.dataset import Dataset, Source
from core.errors import InputError
from core.models import MODELS, Model
from core.settings import Settings
from core.terms import check_size
from core.wording import count, listing, quoted
from data.columns import MAX_CLASSES, could_be_classes, default_features, default_target
from data.table import Column, Table

_AFFIRMATIVE = {"yes", "y", "true", "t"}


def chosen_columns(table: Table, settings: Settings) -> tuple[str, tuple[str, ...], list[str]]:
    """Target, features and notes, with defaults filled in."""
    target = settings.target
    if target is None:
        target = default_target(table, MODELS[settings.model], settings.features or ())
    table.column(target)
    if settings.features is None:
        return target, *default_features(table, target)
    return target, tuple(dict.fromkeys(settings.features)), []


def prepare(table: Table, settings: Settings) -> Dataset:
    model = MODELS[settings.model]
    target_name, feature_names, notes = chosen_columns(table, settings)
    if not feature_names:
        raise InputError("Choose at least one feature.")
    if target_name in feature_names:
        raise InputError(f"Column '{target_name}' is the target, so it cannot also be a feature.")
    for name in settings.categorical:
        table.column(name)
    target, features = table.column(target_name), [table.column(name) for name in feature_names]
    for column in (*features, target):
        if column.doubt:
            raise column.doubt

    complete, gap_notes = _complete_rows(table, [*features, target])
    rows = slice(None) if complete.all() else complete
    lines = table.lines[rows]
    if len(lines) < 2:
        why = f" {gap_notes[0]}" if gap_notes else ""
        raise InputError(f"A fit needs at least 2 complete rows, and there are {len(lines)}.{why}")

    classes: tuple[str, ...] = ()
    if model.classifies:
        outcome, classes = _classes(target, target.values[rows], model, settings.positive, notes)
    elif target.kind == "text":
        raise InputError(
            f"Column '{target.name}' holds text ({quoted(target.labels[:3])}), and {model.title} "
            "predicts a number. Choose another target, or a logistic or softmax model."
        )
    else:
        outcome = target.values[rows]

    sources, values = [], []
    for column in features:
        categories: tuple[str, ...] = ()
        cells: Vector | Indices = column.values[rows]
        if column.kind == "text" or column.name in settings.categorical:
            cells, categories = _levels(column, column.values[rows])
            if len(categories) == 1:
                notes.append(f"Left out as constant, with nothing to learn from: '{column.name}'.")
                continue
        elif column.kind == "date":
            notes.append(f"Dates in '{column.name}' count as days since 1970-01-01.")
        sources.append(Source(column.name, categories, column.kind == "date" and not categories))
        values.append(cells)
    if not sources:
        raise InputError(f"No feature varies: {quoted(feature_names)}. Choose another feature.")

    all_notes = (*table.notes, *gap_notes, *notes)
    matrix = _assemble(sources, values)
    dataset = Dataset(matrix, outcome, tuple(sources), target.name, lines, classes, all_notes)
    return dataset.edited(settings.edits)


def _complete_rows(table: Table, columns: Sequence[Column]) -> tuple[Mask, list[str]]:
    complete, notes = np.ones(len(table.lines), dtype=bool), []
    for column in columns:
        gaps = np.flatnonzero(np.isnan(column.values))
        if len(gaps) == len(complete):
            raise InputError(f"Column '{column.name}' has no values. Choose another column.")
        # A row with several gaps is counted under the first, so that the counts add up.
        new = gaps[complete[gaps]]
        complete[new] = False
        if len(new):
            lines = [
                f"{table.lines[row]}"
                + (f": '{cell}'" if (cell := column.unreadable.get(row)) else "")
                for row in new[:8]
            ]
            more = f" and {len(new) - 8:,} more" if len(new) > 8 else ""
            notes.append(
                f"{count(len(new), 'row')} left out: no "
                f"{'value' if column.kind == 'text' else column.kind} in column '{column.name}' "
                f"({'line' if len(new) == 1 else 'lines'} {listing(lines)}{more})"
            )
    return complete, notes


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
        cause = f"Column '{widest.name}' has {len(widest.categories):,} categories. "
        raise InputError(cause * bool(widest.categories) + str(refusal)) from None
    matrix = np.empty((rows, width), order="F")
    places = iter(range(width))
    for source, cells in zip(sources, values, strict=True):
        for code in range(1, len(source.feature_names) + 1):
            matrix[:, next(places)] = cells == code if source.categories else cells
    return matrix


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
            f"Column '{column.name}' has {len(np.unique(values)):,} different values, so it does "
            f"not hold classes. {model.title} needs 2 to {MAX_CLASSES} labels or whole numbers; "
            "choose another target, or a linear model."
        )
    codes, labels = _levels(column, values)
    if len(labels) == 1:
        raise InputError(
            f"Column '{column.name}' has only one value, {labels[0]}. {model.title} needs two "
            "classes; choose another target."
        )
    if not binary:
        return codes.astype(float), labels
    chosen = _positive_class(column, labels, positive)
    if len(labels) > 2:
        notes.append(f"'{labels[chosen]}' is fitted against the other {len(labels) - 1} labels.")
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
            f"Column '{column.name}' has no label '{wanted}'; it has {quoted(labels)}."
        )
    return folded.index(spelling)
