"""The tables that come with the lab. SOURCES.md credits the real ones."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.losses.base import Loss
from core.objective.models import MODELS, Model
from core.settings import Settings
from data.reading import read_table
from data.samples import generators
from data.table import Column, Table


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    credit: str
    has_classes: bool = False
    generator: generators.Generator | None = None
    # (target, features) where the usual defaults would not show the sample at its best
    for_numbers: tuple[str, tuple[str, ...]] | None = None
    for_classes: tuple[str, tuple[str, ...]] | None = None
    formula: str | None = None  # if it is a sample for curves alone

    def suits(self, model: Model) -> bool:
        if self.formula:
            return model.is_curve
        if model.is_network:
            return True
        if model.classifies:
            return self.has_classes
        if model.loss.targets != Loss.targets:  # not every number will do
            return self.name == model.sample
        return not self.has_classes or bool(self.for_numbers)

    def table(self, settings: Settings) -> Table:
        if self.generator is None:
            return read_table(Path(__file__).with_name(f"{self.name}.csv").read_bytes())
        random = np.random.default_rng(settings.sample_seed)
        made = self.generator(random, settings.size, settings.noise)
        columns = tuple(
            Column(name, "text", values.astype(float), ("A", "B", "C")[: int(values.max()) + 1])
            if name == "class"
            else Column(name, "number", values.astype(float).round(4))
            for name, values in made.items()
        )
        return Table(columns, np.arange(settings.size) + 1)


def _generated(name: str, title: str, has_classes: bool = False) -> Sample:
    return Sample(name, title, "Made-up data.", has_classes, getattr(generators, name))


SAMPLES = {
    sample.name: sample
    for sample in (
        Sample("teaching", "Profit by city size", "From Andrew Ng's Machine Learning course."),
        Sample("galton", "Galton's heights", "Galton (1886). Public domain."),
        Sample(
            "longley", "Longley's economy", "Longley (1967): six collinear series. Public domain."
        ),
        Sample(
            "challenger",
            "Challenger O-rings",
            "Dalal, Fowlkes and Hoadley (1989), from NASA's public record of 23 flights.",
            has_classes=True,
        ),
        Sample(
            "penguins",
            "Palmer penguins",
            "Gorman, Williams and Fraser (2014), Palmer Station LTER. CC0.",
            has_classes=True,
            for_numbers=("body mass (g)", ("flipper length (mm)",)),
            for_classes=("species", ("bill length (mm)", "bill depth (mm)")),
        ),
        Sample("sixteen", "Sixteen noisy points", "Made-up data: a wave with noise."),
        _generated("line", "Line"),
        _generated("short", "Short line"),
        _generated("wild", "Line with wild points"),
        _generated("curve", "Curve"),
        _generated("correlated", "Correlated features"),
        _generated("sparse", "Sparse weights"),
        _generated("triplets", "Look-alike features"),
        _generated("counts", "Counts"),
        replace(_generated("wave", "Wave"), formula="a*sin(w*x)"),
        Sample(
            "puromycin",
            "An enzyme's rate",
            "Treloar (1974), in Bates and Watts (1988): cells treated with puromycin.",
            formula="Vmax*x/(K + x)",
        ),
        _generated("blobs", "Blobs", has_classes=True),
        _generated("moons", "Moons", has_classes=True),
        _generated("circles", "Circles", has_classes=True),
        _generated("xor", "XOR", has_classes=True),
        _generated("spiral", "Spiral", has_classes=True),
    )
}


def with_sample_columns(settings: Settings) -> Settings:
    """A sample's own choice of target and features, where the user has made none."""
    sample = SAMPLES.get(settings.sample)
    if sample and settings.target is None and settings.features is None:
        model = MODELS[settings.model]
        choice = sample.for_classes if model.classifies or model.is_network else sample.for_numbers
        if choice:
            return replace(settings, target=choice[0], features=choice[1])
    return settings
