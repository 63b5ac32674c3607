import json
import subprocess
import sys

import pandas as pd
import pytest

import descent_lab

COMMAND = """
import sys
from descent_lab.command import main
code = main()
print("pandas" in sys.modules, file=sys.stderr)
sys.exit(code)
"""


@pytest.mark.parametrize(
    ("spelling", "needs_pandas"), [("2024-03-{}", False), ("{} Mar 2024", True)]
)
def test_the_command_imports_pandas_only_for_cells_that_need_it(tmp_path, spelling, needs_pandas):
    rows = [
        f"{spelling.format(day)},{'ab'[day % 3 > 0]},{2 * day + day % 2}" for day in range(10, 28)
    ]
    (file := tmp_path / "days.csv").write_text("\n".join(["day,kind,y", *rows]))
    line = [sys.executable, "-c", COMMAND, "fit", file, "--json", "--predict", file]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert done.stderr.strip() == str(needs_pandas)
    assert json.loads(done.stdout)["terms"][1]["coefficient"] == pytest.approx(2, abs=0.1)


def test_a_result_outlasts_changes_to_its_frame():
    frame = pd.DataFrame({"x": [1.5, 4, 2, 8, 5, 7], "y": [2.0, 9, 3, 15, 12, 13]})
    result, right = descent_lab.fit(frame, "y"), descent_lab.fit(frame.copy(), "y").exact
    frame.iloc[2] = 100.0
    dataset = result._fit.dataset
    assert (dataset.cells[2, 0], dataset.target[2]) == (2, 3)
    assert result.exact == right
