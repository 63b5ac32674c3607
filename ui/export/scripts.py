"""Code that reproduces a run. Users' text enters it only through repr()."""

import json
import textwrap
from dataclasses import dataclass

from core.design.dataset import Dataset
from core.design.logarithms import relogged
from ui.compute.experiment import Experiment
from ui.export import curve_scripts, network_scripts
from ui.export.numpy_script import is_plain, numpy_body
from ui.export.predict_script import predict_body
from ui.export.sklearn_script import sklearn_body
from ui.scene.wire import Json

DATA_FILE = "descent-lab-data.csv"
SKLEARN, PREDICT = "Reach the optimum with scikit-learn", "Predict new rows"
SCIPY = "Check the best fit with SciPy"
_MOST_INLINE_CELLS = 20_000

_READ_FILE = f"""\
with open("{DATA_FILE}", newline="", encoding="utf-8-sig") as file:
    rows = np.array(list(csv.reader(file))[1:], dtype=float)"""
_NARROW_CONSOLE = """\
if hasattr(sys.stdout, "reconfigure"):  # a narrow console must not end the script
    sys.stdout.reconfigure(errors="backslashreplace")
"""

_SETUP = """\
{imports}import numpy as np

{console}target, features = {target!r}, {features!r}
{rows}
{columns}, y = rows[:, :-1], rows[:, -1]
{logarithms}names = {names!r}
{products}"""
_PRODUCTS = """\
terms = {terms!r}
columns = np.column_stack([x[:, term].prod(axis=1) for term in terms])
"""


def _logarithms(dataset: Dataset, columns: str) -> str:
    logged = [j for j, f in enumerate(dataset.factors) if dataset.sources[f.source].is_logged]
    code = f"{columns}[:, {logged}] = np.log({columns}[:, {logged}])\n" if logged else ""
    return f"{code}y = np.log(y)\n" if dataset.target_is_logged else code


@dataclass(frozen=True)
class Scripts:
    experiment: Experiment

    @property
    def reads_file(self) -> bool:
        dataset = self.experiment.fit.dataset
        return len(dataset) * dataset.width > _MOST_INLINE_CELLS

    def setup(self) -> str:
        fit, rows = self.experiment.fit, _READ_FILE
        # The script takes the logarithms itself. Of a long table only the names are needed.
        dataset = relogged(fit.dataset.take(slice(0 if self.reads_file else None)))
        if not self.reads_file:
            cells = zip(dataset.features.tolist(), dataset.target.tolist(), strict=True)
            listed = " ".join(f"{[*x, y]},".replace(" ", "") for x, y in cells)
            listed = textwrap.fill(listed, 96, break_long_words=False, break_on_hyphens=False)
            rows = f"rows = np.array([\n{textwrap.indent(listed, '    ')}\n])"
        basis = fit.problem.basis
        names = fit.parameter_names if fit.curve else basis.names
        terms = [list(fit.design.terms[index]) for index in basis.kept]
        is_as_read = terms == [[index] for index in range(dataset.width)]
        is_ascii = "".join([*names, *dataset.classes]).isascii()
        imports = {
            "from __future__ import annotations\n\n": fit.network
            or not is_plain(self.experiment.descent),
            "import csv\n": self.reads_file,
            "import sys\n": not is_ascii,
        }
        setup = _SETUP.format(
            imports="".join(line for line, is_needed in imports.items() if is_needed),
            console="" if is_ascii else _NARROW_CONSOLE,
            target=dataset.target_name,
            features=dataset.feature_names,
            rows=(f"classes = {list(dataset.classes)!r}\n" if dataset.classes else "") + rows,
            columns=(columns := "columns" if is_as_read else "x"),
            logarithms=_logarithms(fit.dataset, columns),
            names=names,
            products="" if is_as_read else _PRODUCTS.format(terms=terms),
        )
        return setup + curve_scripts.functions(fit.curve.formula) + "\n" if fit.curve else setup

    def _run(self) -> str:
        fit, descent = self.experiment.fit, self.experiment.descent
        if fit.network:
            return network_scripts.numpy_body(fit.network, descent, self.experiment.settings)
        return (
            curve_scripts.numpy_body(fit.curve, descent) if fit.curve else numpy_body(fit, descent)
        )

    def _predicting(self) -> str | None:
        experiment = self.experiment
        return predict_body(
            experiment.fit, experiment.settings.threshold, experiment.predicting_run
        )

    def bodies(self) -> dict[str, str]:
        """The code that follows the setup, by its heading."""
        fit = self.experiment.fit
        bodies = {"Retrace the run with numpy": self._run()}
        if fit.curve:
            bodies[SCIPY] = curve_scripts.scipy_body(fit.curve)
        if optimum := not fit.network and sklearn_body(fit):
            bodies[SKLEARN] = optimum
        if predictor := self._predicting():
            bodies[PREDICT] = predictor
        return bodies

    def numpy(self) -> str:
        return f"{self.setup()}\n{self._run()}"

    def scipy(self) -> str:
        curve = self.experiment.fit.curve
        assert curve
        return f"{self.setup()}\n{curve_scripts.scipy_body(curve)}"

    def sklearn(self) -> str:
        return f"{self.setup()}\n{sklearn_body(self.experiment.fit)}"

    def predictor(self) -> str:
        fit = self.experiment.fit
        if fit.network:  # its weights are all that it needs
            classes = f"classes = {list(fit.dataset.classes)!r}\n" if fit.dataset.classes else ""
            opening = f"import sys\n\nimport numpy as np\n\n{_NARROW_CONSOLE}{classes}"
            return f"{opening}\n{self._predicting()}"
        return f"{self.setup()}\n{self._predicting()}"

    def notebook(self) -> str:
        sections = {"# Descent Lab\n\nThe fitted rows.": self.setup()}
        sections |= {f"## {heading}": code for heading, code in self.bodies().items()}
        cells: list[Json] = []
        for number, (heading, source) in enumerate(sections.items()):
            text = {"id": f"text-{number}", "cell_type": "markdown", "metadata": {}}
            code = {"id": f"code-{number}", "cell_type": "code", "metadata": {}, "source": source}
            cells += [text | {"source": heading}, code | {"execution_count": None, "outputs": []}]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        header = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}}
        return json.dumps(header | {"cells": cells}, indent=1)
