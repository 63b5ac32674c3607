import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import descent_lab
from tests.core.making import rows_for

X, Y = rows_for("linear", rows=40, width=2)


def test_it_takes_settings_by_name_and_a_frame_with_labels():
    frame = pd.DataFrame({"ones": 1, "a": X[:, 0], "kind": np.where(X[:, 1] > 1, "p", "q")})
    run = descent_lab.watch(
        frame, Y, model="ridge", strength=np.float32(0.25), standardize=False, solver="momentum"
    )
    peer = Ridge(2 * 40 * 0.25).fit(np.column_stack([X[:, 0], X[:, 1] <= 1]), Y)
    assert run.names == ["intercept", "a", "kind = q"]
    assert run.coefficients == pytest.approx([peer.intercept_, *peer.coef_], abs=1e-6)
    assert run.verdict.startswith(f"Converged in {run.trace.index[-1]} steps")
    assert run.trace.loc[0].tolist() == pytest.approx([0, 0, 0, (Y**2).mean() / 2])


@pytest.mark.parametrize(
    "given",
    [{"rate": 1}, {"sample": "galton"}, {"steps": 0}, {"solver": "exact"}, {"view": "penalty"}],
)
def test_a_bad_option_is_named(given):
    with pytest.raises(ValueError, match=f"'{next(iter(given))}'"):
        descent_lab.watch(X, Y, **given)


def test_it_draws_without_streamlit():
    code = (
        "import sys, descent_lab; descent_lab.watch([1, 2, 4], [2, 3, 7], steps=5)._repr_html_();"
        "sys.exit('streamlit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
