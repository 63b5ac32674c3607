"""Typed curves with no start, beside SciPy's `curve_fit`.

The group `nist` needs NIST_STRD to name a folder with the .dat files of NIST's nonlinear problems.
"""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit

import descent_lab
from benchmarks.measure import Row, check_agreement, one_thread, timed
from core.formulas.curve import Typed
from core.formulas.program import Program
from core.numerics.arrays import EPSILON, Matrix, Vector

_ROWS = 200_000
_FIRST_ROW = 60  # of the data in each of NIST's files
# A formula, and the true parameters in alphabetical order.
_LARGE = {
    "decay": ("a*exp(-k*x) + c", (5.0, 1.0, 0.6)),
    "peak": ("a*exp(-(x - mu)^2/(2*s^2)) + c", (3.0, 1.0, 6.2, 0.1)),
    "damped sine": ("a*exp(-k*x)*sin(w*x + p) + c", (2.0, 1.0, 0.2, 0.7, 9.0)),
}


def _function(formula: str, parameters: list[str], inputs: list[str]) -> Callable[..., Vector]:
    """For SciPy. It takes as long as the same formula written in numpy."""
    program = Program([*parameters, *inputs])
    evaluate = program.evaluator([program.add(Typed.of(formula, inputs.__contains__).tree)])
    return lambda columns, *values: evaluate([*values, *columns])[0]


def _curve_fit(function: Any, columns: Matrix, y: Vector, start: Vector) -> Vector:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return np.asarray(curve_fit(function, columns, y, start)[0])
        except RuntimeError:  # "Optimal parameters not found"
            return start * np.nan


def _on_many_rows(title: str, formula: str, true: tuple[float, ...]) -> Row:
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, _ROWS)
    names = sorted(set(re.findall(r"[a-z]+", formula)) - {"x", "exp", "sin"})
    function = _function(formula, names, ["x"])
    y = function([x], *true) + 0.3 * random.normal(size=_ROWS)
    table = pd.DataFrame({"x": x, "y": y})
    ours = timed(lambda: descent_lab.fit(table, "y", model="curve", formula=formula).exact, 3)
    theirs = timed(lambda: _curve_fit(function, x[None], y, 1.01 * np.array(true)), 3)
    found = [term["coefficient"] for term in ours.answer["terms"]]
    check_agreement(title, found, theirs.answer, 1e-5)
    peer = "curve_fit from a good start, + 1 s"
    return Row(f"A {title} on 200k rows, no start", peer, ours.seconds, theirs.seconds + 1, 1, True)


def large() -> Iterator[Row]:
    with one_thread():
        for title, (formula, true) in _LARGE.items():
            yield _on_many_rows(title, formula, true)


class Certified(NamedTuple):
    formula: str
    table: pd.DataFrame
    figures: Matrix  # for each parameter: two starts, its value and its standard error
    cost: float

    @classmethod
    def read(cls, path: Path) -> "Certified":
        text = path.read_text()
        model = re.search(r"^\s*(y|log\[y\])\s*=(.*?)\+\s*e\s*$", text, re.S | re.M)
        squares = re.search(r"Sum of Squares:\s*(\S+)", text)
        assert model
        assert squares
        y, *inputs = np.loadtxt(text.splitlines()[_FIRST_ROW:]).T
        names = ["x"] if len(inputs) == 1 else ["x1", "x2"]
        table = pd.DataFrame(dict(zip(names, inputs, strict=True)))
        table["y"] = y if model[1] == "y" else np.log(y)
        figures = np.loadtxt(re.findall(r"^\s*b\d+\s*=(.*)$", text, re.M))
        return cls(" ".join(model[2].split()), table, figures, float(squares[1]) / (2 * len(y)))

    def is_reached_by(self, cost: float) -> bool:
        """To five digits, or to the rounding of the targets, which limits Lanczos1."""
        rounding = EPSILON * float(self.table["y"].abs().max()) * (2 * self.cost) ** 0.5
        return bool(abs(cost - self.cost) <= 1e-5 * self.cost + rounding)

    def ours(self, **options: Any) -> dict[str, Any]:
        return descent_lab.fit(
            self.table, "y", model="curve", formula=self.formula, **options
        ).exact

    def scipys_cost(self, start: Vector) -> float:
        *inputs, _ = self.table.columns
        names = [f"b{place + 1}" for place in range(len(start))]
        function = _function(self.formula, names, inputs)
        columns, y = self.table[inputs].to_numpy().T, self.table["y"].to_numpy()
        with np.errstate(all="ignore"):
            fitted = function(columns, *_curve_fit(function, columns, y, start))
            return float(np.mean((fitted - y) ** 2) / 2)

    def digits_from_the_second_start(self, key: str, column: int) -> float:
        found = np.array([term[key] for term in self.ours(start=self.figures[:, 1])["terms"]])
        return float(-np.log10(np.abs(found / self.figures[:, column] - 1).max() + 1e-11))


def nist() -> Iterator[Row]:
    if not (folder := os.environ.get("NIST_STRD")):
        print("The group nist is left out, since NIST_STRD names no folder.", file=sys.stderr)
        return
    problems = [Certified.read(path) for path in sorted(Path(folder).glob("*.dat"))]
    with one_thread():
        ours = [timed(one.ours, 1) for one in problems]
        solved = sum(
            one.is_reached_by(run.answer["cost"]) for one, run in zip(problems, ours, strict=True)
        )
        for start, column in ("its default start", None), ("NIST's first start", 0):
            theirs = []
            for one in problems:
                values = np.ones(len(one.figures)) if column is None else one.figures[:, column]
                theirs.append(timed(partial(one.scipys_cost, values), 1))
            reached = sum(
                p.is_reached_by(run.answer) for p, run in zip(problems, theirs, strict=True)
            )
            work, peer = f"NIST's {len(problems)} problems solved, no start", f"curve_fit, {start}"
            yield Row(work, peer, solved, reached, 1, unit="", is_rate=True)
    seconds = [[run.seconds for run in runs] for runs in (ours, theirs)]
    yield Row("… the median time", peer, median(seconds[0]), median(seconds[1]), 2)
    yield Row("… the longest time", "the limit", max(seconds[0]), 2, 1, True)
    for name, key, column in ("parameters", "coefficient", 2), ("errors", "standard_error", 3):
        # The certified errors of an exact fit measure only rounding.
        noisy = [one for one in problems if column == 2 or one.cost > 1e-20]
        digits = min(one.digits_from_the_second_start(key, column) for one in noisy)
        work = f"Fewest digits in the {name}, second start"
        yield Row(work, "the aim", digits, 5, 1, unit="digits", is_rate=True)
