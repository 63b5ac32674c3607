"""Workloads drawn at random: a model, a penalty, the shape of a table, and a way in."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.peers.script import Recipe
from core.objective.models import MODELS

# The ranges of the rows and of the columns of numbers.
_SIZES = {
    "tiny": ((20, 500), (1, 8)),
    "tall": ((50_000, 300_000), (5, 30)),
    "wide": ((60, 300), (300, 1500)),
    "categories": ((5_000, 100_000), (2, 8)),
    "text": ((10_000, 100_000), (2, 10)),
    "many classes": ((2_000, 20_000), (10, 40)),
}
_FREE_TEXT = ("comment", "reference")
_WORDS = "the parcel came late but très bien packed größe was right would order again"
_EXTRA_VIEWS = {
    "linear": ("overfitting",),
    "huber": ("penalty", "overfitting", "outliers"),
    "logistic": ("penalty", "overfitting", "probability", "convexity"),
}
EXPORTS = ("report", "page", "trace", "predictions", "notebook")
INTERFACES = ("command", "python", "upload", "view", "export", "check", "publish")


@dataclass(frozen=True)
class Workload:
    interface: str
    model: str
    shape: str
    rows: int
    width: int
    strength: float | str = 0.0  # λ, or "best"
    l1_ratio: float = 0.0
    part: str = ""  # which view or export
    seed: int = 0

    @property
    def title(self) -> str:
        penalty = f" L{1 if self.l1_ratio else 2}" if self.strength and self._mixes_freely else ""
        best = ", best λ" if self.strength == "best" else ""
        way = f"{self.interface} {self.part}".strip().capitalize()
        return f"{way}: {self.model}{penalty}{best}, {self.shape} {self.rows:,} × {self.width:,}"

    @property
    def _mixes_freely(self) -> bool:
        return MODELS[self.model].penalty == "optional"

    @property
    def options(self) -> dict[str, Any]:
        """As `descent_lab.fit` takes them."""
        options: dict[str, Any] = {"model": self.model, "target": "y"}
        if self.model == "curve":
            options["formula"] = "a*exp(-k*x) + c"
        if self.strength:
            options["strength"] = self.strength
        if self.strength and self._mixes_freely:
            options["l1_ratio"] = self.l1_ratio
        return options

    @property
    def recipe(self) -> Recipe:
        unused = _FREE_TEXT if self.shape == "text" else ()
        return Recipe(self.model, self.strength, self.l1_ratio, unused=unused)

    def table(self) -> pd.DataFrame:
        chance = np.random.default_rng(self.seed)
        if self.model == "curve":
            x = chance.uniform(0, 10, self.rows)
            y = 5 * np.exp(-0.6 * x) + 1 + 0.3 * chance.normal(size=self.rows)
            return pd.DataFrame({"x": x, "y": y}).round(4)
        numbers = chance.normal(size=(self.rows, self.width))
        numbers += 0.5 * chance.normal(size=(self.rows, 1))
        classes = 3 if self.shape != "many classes" else int(chance.integers(8, 27))
        used = min(self.width, 10)
        signals = numbers[:, :used] @ chance.normal(0, used**-0.5, (used, classes))
        scales = 10 ** chance.uniform(-0.5, 2, self.width)
        columns = {f"x{j + 1}": (numbers[:, j] * scales[j]).round(4) for j in range(self.width)}
        groups = {"categories": int(chance.integers(3, 8)), "text": 1}.get(self.shape, 0)
        for group in range(groups):
            shares = 1 / np.arange(1, chance.integers(4, 40))
            codes = chance.choice(len(shares), self.rows, p=shares / shares.sum())
            columns[f"group {chr(97 + group)}"] = _labels("kind", len(shares))[codes]
            signals += chance.normal(0, 0.3, (len(shares), classes))[codes]
        if self.shape == "text":
            columns |= _free_text(self.rows, chance)
        return pd.DataFrame(columns | {"y": self._target(signals, chance)})

    def saved(self, folder: Path) -> Path:
        file = folder / f"table-{self.seed}-{self.rows}.csv"
        cells = pa.Table.from_pandas(self.table(), preserve_index=False)
        # Arrow quotes every text or none, and pandas, which is far slower, only where it must.
        if self.shape == "text":
            cells.to_pandas().to_csv(file, index=False)
        else:
            csv.write_csv(cells, file, csv.WriteOptions(quoting_style="none"))
        return file

    def _target(self, signals: Any, chance: np.random.Generator) -> Any:
        if self.model == "poisson":
            return chance.poisson(np.exp(1 + 0.4 * signals[:, 0]))
        if self.model in ("logistic", "softmax") or self.shape == "many classes":
            signals = signals[:, :2] if self.model == "logistic" else signals
            chosen = (signals + chance.gumbel(size=signals.shape)).argmax(axis=1)
            return _labels("class", signals.shape[1])[chosen]
        return (signals[:, 0] + 0.5 * chance.normal(size=self.rows)).round(4)


def _labels(word: str, count: int) -> Any:
    return np.array([f"{word} {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(count)])


def _free_text(rows: int, chance: np.random.Generator) -> dict[str, Any]:
    words = chance.choice(_WORDS.split(), (rows, 12)).tolist()
    comments = [f"{' '.join(some)}, order {row}" for row, some in enumerate(words)]
    references = [f"{code:x}" for code in chance.integers(2**60, size=rows).tolist()]
    return dict(zip(_FREE_TEXT, (comments, references), strict=True))


def _shapes_for(model: str) -> list[str]:
    if model == "curve":
        return ["tiny", "tall"]
    shapes = ["tiny", "tall", "categories", "text"]
    if model in ("softmax", "network"):
        return [*shapes, "many classes", "many classes"]
    return [*shapes, "wide"]


def _views_of(model: str) -> tuple[str, ...]:
    if not MODELS[model].is_linear:
        return "descent", "step"
    return "descent", "step", "diagnostics", *_EXTRA_VIEWS.get(model, ("penalty", "overfitting"))


def _one(interface: str, chance: random.Random) -> Workload:
    model = chance.choice([m for m in MODELS.values() if m.is_linear or interface != "check"])
    shape = chance.choice(_shapes_for(model.name))
    if interface == "check":  # a student's loop is on numbers, and prints all its weights
        shape = chance.choice(["tiny", "tall"])
    rows, width = (round(low * (high / low) ** chance.random()) for low, high in _SIZES[shape])

    strengths: list[float | str] = [0.0]
    if model.penalty != "never" and not model.is_network:
        needs_one = model.penalty == "always" or shape == "wide"
        strengths = [0.02] if needs_one else [0.0, 0.002]
        # Only these have a peer that chooses λ.
        if interface in ("command", "python") and model.name not in ("huber", "poisson"):
            strengths.append("best")
    strength, l1_ratio = chance.choice(strengths), model.l1_ratio
    # The peers' L1 solver for many classes takes minutes, and Huber's loss has none.
    if strength and model.name in ("logistic", "poisson"):
        l1_ratio = chance.choice([0.0, 1.0])

    parts = {"view": _views_of(model.name), "export": EXPORTS}.get(interface, ("",))
    width = 1 if model.is_curve else width
    part, seed = chance.choice(parts), chance.randrange(2**32)
    return Workload(interface, model.name, shape, rows, width, strength, l1_ratio, part, seed)


def draw(seed: int, count: int = 30) -> list[Workload]:
    """Every interface has its turn."""
    chance = random.Random(seed)
    turns = ("command", "python", "view", "export", *INTERFACES[:-2], *INTERFACES[:3])
    interfaces = ["check", "publish", *(turns * count)][:count]
    return [_one(interface, chance) for interface in interfaces]
