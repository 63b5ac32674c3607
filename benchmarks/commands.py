"""The whole command beside a pandas and scikit-learn script, in CPU seconds on one thread.

The two are known to fit the same models from `workloads.python`, which compares their predictions.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.drawing import Workload
from benchmarks.measure import Row, Spent, one_thread, quickest
from benchmarks.peers import script

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_LAB = str(Path(sys.executable).with_name("descent-lab"))
_PEER = "a pandas and scikit-learn script"
# A process inherits its parent's peak of memory, so a small one stands in between.
_MEASURING = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def _spent(line: list[str]) -> Spent:
    """With compiled modules kept, as an installed package has them."""
    environment = os.environ | ONE_THREAD | {"PYTHONDONTWRITEBYTECODE": ""}
    runs: list[Spent] = []
    while len(runs) < 3 and sum(run.seconds for run in runs) < 2:
        printed = subprocess.check_output(
            [sys.executable, "-c", _MEASURING, *line], env=environment
        )
        runs.append(Spent(*map(float, printed.split())))
    return min(runs)


def fastest_recipe(table: pd.DataFrame, recipe: script.Recipe) -> tuple[script.Recipe, float]:
    recipes = [recipe._replace(solver=solver) for solver in recipe.solvers]
    times = {own: quickest(partial(script.fit, table, own)).seconds for own in recipes}
    return min(times.items(), key=lambda item: item[1])


def _both(work: Workload, file: Path, features: Sequence[str] = ()) -> tuple[Spent, Spent]:
    recipe = work.recipe._replace(solver=work.recipe.solvers[0])
    if features:
        others = (f"x{n}" for n in range(1, work.width + 1))
        recipe = recipe._replace(unused=tuple(name for name in others if name not in features))
    if len(recipe.solvers) > 1:
        recipe, _ = fastest_recipe(work.table(), recipe)
    options = [
        f"--{'lambda' if name == 'strength' else name.replace('_', '-')}={value}"
        for name, value in work.options.items()
    ]
    options += [f"--feature={name}" for name in features]
    peer = [sys.executable, script.__file__, str(file), json.dumps(recipe)]
    return _spent([_LAB, "fit", str(file), *options]), _spent(peer)


def command(work: Workload, folder: Path) -> Row:
    ours, theirs = _both(work, work.saved(folder))
    return Row(work.title, _PEER, ours.seconds, theirs.seconds, 2)


def commands() -> Iterator[Row]:
    of_a = partial(Workload, "command")
    with tempfile.TemporaryDirectory() as name, one_thread():
        folder = Path(name)
        for work in (
            of_a("linear", "tiny", 100, 3),
            of_a("logistic", "tall", 285_000, 29),
            of_a("logistic", "categories", 300_000, 6),
            of_a("ridge", "wide", 200, 1000, "best"),
            of_a("lasso", "wide", 200, 1000, "best", 1.0),
            of_a("logistic", "wide", 200, 1000, 0.02, 1.0),
        ):
            yield command(work, folder)

        work = of_a("linear", "text", 400_000, 6)
        ours, theirs = _both(work, file := work.saved(folder))
        title = f"Command: {file.stat().st_size / 1e6:.0f} MB with free text"
        yield Row(title, _PEER, ours.seconds, theirs.seconds, 1)
        yield Row("… its peak memory", _PEER, ours.megabytes, theirs.megabytes, 1.5, True, "MB")

        work = of_a("linear", "tall", 250_000, 100)
        ours, theirs = _both(work, work.saved(folder), ("x1", "x50", "x70"))
        yield Row("Command: 3 features of 250,000 × 100", _PEER, ours.seconds, theirs.seconds, 1)

        work, file = of_a("linear", "tall", 50_000, 10), folder / "table.xlsx"
        work.table().to_excel(file, index=False)
        ours, theirs = _both(work, file)
        yield Row("Command: xlsx, 50,000 × 11", _PEER, ours.seconds, theirs.seconds, 1)
