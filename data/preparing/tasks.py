"""Whether a network's target is a number or classes. Every other model knows which it wants."""

import numpy as np

from core.objective.models import MODELS, Model
from core.settings import Settings
from core.wording import quote
from data.preparing import naming
from data.preparing.columns import could_be_classes, present
from data.preparing.targets import MOST_CODES, classifier_for
from data.table import Column, Table

_COUNTS = "count counts number num n total rating score stars age years days"


def could_be_either(target: Column) -> bool:
    """A few whole numbers may be codes for classes, or may be counts or marks."""
    if target.kind != "number" or not could_be_classes(target):
        return False
    return len(np.unique(present(target))) > 2


def _looks_like_codes(target: Column, table: Table) -> bool:
    levels, rows = np.unique(present(target), return_counts=True)
    if naming.names_a_quantity(target) or naming.mentions(target, _COUNTS):
        return False
    is_numbering = levels[0] in (0, 1) and levels[-1] - levels[0] == len(levels) - 1
    if target.name.lower() != "y" and naming.names_classes(target, table):
        return len(levels) <= MOST_CODES or (is_numbering and rows.min() > 1)
    # Counts thin out towards the large ones, and classes seldom do.
    return bool(is_numbering and len(levels) <= MOST_CODES and 10 * rows.min() > rows.max())


def _has_classes(target: Column, table: Table, settings: Settings) -> bool:
    if settings.task:
        return settings.task == "classes"
    if settings.positive is not None or target.name in settings.categorical:
        return True
    if could_be_either(target):
        return _looks_like_codes(target, table) and target.name not in settings.log
    return target.kind == "text" or (
        target.kind == "number" and classifier_for(target) == "logistic"
    )


def model_for(target: Column, table: Table, settings: Settings) -> Model:
    model = MODELS[settings.model]
    if not (model.is_network and _has_classes(target, table, settings)):
        return model
    count = 2 if settings.positive is not None else len(np.unique(present(target)))
    return model.with_classes(max(count, 2))


def about_the_task(target: Column, model: Model, settings: Settings) -> list[str]:
    """A note, if the task is a guess."""
    is_chosen = settings.task or settings.positive or target.name in settings.categorical
    if not model.is_network or is_chosen or not could_be_either(target):
        return []
    taken, other = ("classes", "number") if model.classifies else ("amounts", "classes")
    return [
        f"The whole numbers in {quote(target.name)} are taken as {taken}, which is a guess. "
        f"If it is wrong, set the task to '{other}'."
    ]
