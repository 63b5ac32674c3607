"""The logarithms, interactions and baselines that the user chose, checked against the columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from core.design.dataset import Source
from core.errors import InputError, Mendable
from core.numerics.arrays import Indices, Vector
from core.objective.models import MODELS
from core.settings import Settings
from core.wording import count, figure, quote
from data.preparing.levels import find_label
from data.preparing.tasks import model_for
from data.table import Column, Table


@dataclass(eq=False)
class Terms:
    """A choice that does not apply to the columns in use is set aside, with the reason. The page
    keeps it for when it applies again; the command refuses it."""

    table: Table
    settings: Settings
    target: str
    features: Collection[str]
    labelled: Collection[str]  # the features that are categories
    unheeded: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        def known(name: str) -> str:
            return self.table.column(name).name

        chosen = self.settings
        self._logged = [name for name in map(known, chosen.log) if self._takes_logarithm(name)]
        baselines = {known(name): label for name, label in chosen.baselines}
        self._baselines = {n: label for n, label in baselines.items() if self._takes_baseline(n)}
        pairs: dict[frozenset[str], tuple[str, str]] = {}  # A × B equals B × A, so keep the first.
        for a, b in (map(known, pair) for pair in chosen.interactions):
            pairs.setdefault(frozenset((a, b)), (a, b))
        self._pairs = [pair for pair in pairs.values() if self._takes_interaction(*pair)]

    def _allows(self, subject: str, objections: dict[str, bool]) -> bool:
        if why := next((why for why, applies in objections.items() if applies), None):
            self.unheeded.append(f"There can be no {subject}: {why}.")
        return not why

    def _takes_logarithm(self, name: str) -> bool:
        is_target = name == self.target
        is_classes = (
            is_target and model_for(self.table.column(name), self.table, self.settings).classifies
        )
        objections = {
            "it is neither a feature nor the target": not (is_target or name in self.features),
            "write it in the formula": MODELS[self.settings.model].is_curve and not is_target,
            "it holds labels, not quantities": is_classes or name in self.labelled,
            "it holds dates, which have no true zero": self.table.column(name).kind == "date",
        }
        return self._allows(f"logarithm of {quote(name)}", objections)

    def _takes_baseline(self, name: str) -> bool:
        objections = {
            "it is the target": name == self.target,
            "it is not a feature": name not in self.features,
            "it holds numbers, unless it is treated as categories": name not in self.labelled,
        }
        return self._allows(f"baseline for {quote(name)}", objections)

    def _takes_interaction(self, a: str, b: str) -> bool:
        objections = {
            f"{quote(self.target)} is the target": self.target in (a, b),
            **{f"{quote(name)} is not a feature": name not in self.features for name in (a, b)},
            "a category times itself is itself": a == b and a in self.labelled,
        }
        return self._allows(f"interaction of {quote(a)} and {quote(b)}", objections)

    def logs(self, column: Column) -> bool:
        return column.name in self._logged

    def logarithm(self, column: Column, values: Vector, lines: Indices) -> Vector:
        if len(faulty := np.flatnonzero(values <= 0)):
            more = len(faulty) - 1
            others = f", and {count(more, 'more row')} would fail" if more else ""
            kept = [name for name in self.settings.log if self.table.column(name) is not column]
            raise Mendable(
                f"Column {quote(column.name)} has {figure(values[faulty[0]], 6)} on line "
                f"{lines[faulty[0]]}, and a logarithm needs values above zero{others}. "
                "Fit the column as it is, or correct those rows.",
                f"Fit {column.name} as it is",
                {"log": kept},
            )
        return np.log(values)

    def rebased(
        self, column: Column, codes: Indices, labels: tuple[str, ...]
    ) -> tuple[Indices, tuple[str, ...]]:
        """Move the chosen baseline to the front of the labels, and renumber the codes to match."""
        if column.name not in self._baselines:
            return codes, labels
        try:
            base = find_label(column, labels, self._baselines[column.name])
        except InputError as refusal:
            kept = [b for b in self.settings.baselines if self.table.column(b[0]) is not column]
            raise Mendable(str(refusal), "Use the first label", {"baselines": kept}) from None
        order = [base, *range(base), *range(base + 1, len(labels))]
        return np.argsort(order)[codes], tuple(labels[place] for place in order)

    def interactions(self, sources: Sequence[Source]) -> tuple[tuple[int, int], ...]:
        """The pairs as indices into `sources`, skipping columns left out as constant."""
        place = {source.name: index for index, source in enumerate(sources)}
        return tuple((place[a], place[b]) for a, b in self._pairs if a in place and b in place)
