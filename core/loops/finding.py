"""What is found of a loop, with its path and the right run to play beside it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from core.design.design import Design
from core.diagnosis.judge import verdicts
from core.fitting.descent import Descent
from core.fitting.fit import Fit, Formulation
from core.loops.explanation import Explanation
from core.loops.frames import RAW, STANDARDIZED, Frame
from core.loops.loop import Loop
from core.loops.methods import PLAIN
from core.numerics.arrays import Indices, Matrix, Vector
from core.settings import DECLARED, Settings

RIGHT_NAMES = ("correct", "no-half", "standardized")
_OF_THE_MODEL = ("model", "delta", "intercept", "degree", "strength", "l1_ratio")
_OF_A_RUN = ("solver", "standardize", "learning_rate", "schedule", "beta", "batch_size", "start")
_MOST_WORK_FOR_A_VERDICT = 2e8


@dataclass(frozen=True, eq=False)
class Finding:
    name: str
    paragraphs: list[str]  # the first can stand alone
    path: Matrix  # the student's iterates, in the table's units
    steps: Indices  # how many updates had been made at each
    settings: Settings  # of the right run
    freedoms: dict[str, Any] = field(default_factory=dict)  # those that the steps settle

    @property
    def is_right(self) -> bool:
        return self.name in RIGHT_NAMES

    @property
    def message(self) -> str:
        return " ".join(self.paragraphs)

    @property
    def right_run(self) -> dict[str, Any]:
        """The changes that turn any settings for this table and model into the right run's."""
        return {name: getattr(self.settings, name) for name in (*_OF_A_RUN, "strength")}


def right_name(frame: Frame, doubles: bool = False) -> str:
    if frame.scaling != RAW:
        return "standardized"
    return "no-half" if doubles else "correct"


def finding(
    name: str,
    paragraphs: list[str],
    loop: Loop,
    asked: Settings,
    start: Vector | None = None,
    **run: Any,
) -> Finding:
    """`start` is where the loop began, in its own units, if that is known. `run` has any settings
    of the right run that were found, in place of those `asked`."""
    frame, steps = loop.frame, loop.steps() * loop.updates_in_a_step
    own = frame.own(loop.printout.thetas)
    if steps[0] and start is not None:
        own, steps = np.vstack([start, own]), np.append(0, steps)
    path = frame.in_table_units(own)
    right = {key: getattr(asked, key) for key in (*_OF_THE_MODEL, "learning_rate")}
    right |= {"solver": loop.method.name, "standardize": frame.scaling != RAW}
    if loop.batches.size and loop.method is PLAIN:
        right["solver"], run["batch_size"] = "sgd", loop.batches.size
    for key, value in run.items():
        low, high = DECLARED[key].bounds
        right[key] = type(value)(min(max(value, low), high))
    if frame.scaling not in (RAW, STANDARDIZED) or not loop.method.has_rate:
        right["learning_rate"] = None  # its own would mean nothing here
    formulation = Formulation.of(frame.problem.design, Settings(**right))
    first = formulation.problem.from_user(path[0][formulation.places])
    first = np.nan_to_num(formulation.spread_out(first, 0.0)).round(12)
    settings = Settings(**right, start=tuple(first.tolist()))
    return Finding(name, list(filter(None, paragraphs)), path, steps - steps[0], settings)


def with_freedoms(found: Finding, loop: Loop, **others: Any) -> Finding:
    freedoms = {"method": loop.method.name, "features": loop.frame.scaling}
    if loop.frame.problem.design.intercept:
        freedoms["intercept"] = "last" if loop.frame.has_intercept_last else "first"
    return replace(found, freedoms=freedoms | others)


def numbers_of(best: Explanation, given_rate: float | None) -> dict[str, Any]:
    """The freedoms that are numbers, as far as the steps settle them."""
    retraced, loop = best.retraced, best.retraced.loop
    found: dict[str, Any] = {}
    if loop.method.has_rate and (best.factor or retraced.settles("rate")):
        found["learning_rate"] = given_rate if best.factor else retraced.value("rate")
    if best.factor and best.shows_factor and loop.frame.problem.loss.is_quadratic:
        found["factor_two"] = best.factor.doubles
    if {"l1", "l2"} & set(retraced.numbers):
        found["strength"] = best.strength
    if len(gaps := np.diff(loop.steps())):
        found["every"] = int(np.median(gaps))
    if "beta" in retraced.numbers and retraced.settles("beta"):
        found["beta"] = retraced.value("beta")
    if loop.batches.size:
        found["batch_size"] = loop.batches.size
    return found


def right_numbers(best: Explanation) -> dict[str, Any]:
    """The settings with which the lab takes the steps that this loop takes, or was meant to."""
    retraced, factor = best.retraced, best.factor
    run: dict[str, Any] = {}
    if factor or retraced.settles("rate"):
        is_too_long = factor and factor.mistake and not best.sums_cost
        excess = factor.value / (1 + factor.doubles) if factor and is_too_long else 1
        run["learning_rate"] = float(f"{retraced.value('rate') / excess:.6g}")
    if best.is_right or (best.strength > 0 and best.name != "penalty-without-rate"):
        run["strength"] = best.strength
    if "beta" in retraced.numbers:
        run["beta"] = retraced.value("beta")
    return run


def forecast(design: Design, settings: Settings) -> str:
    fit = Fit.of(design, settings)
    steps = int(np.clip(_MOST_WORK_FOR_A_VERDICT // fit.problem.work, 100, Settings.steps))
    settings = replace(settings, steps=steps)
    return verdicts(fit, settings, Descent.of(fit, settings), None)[1].sentence
