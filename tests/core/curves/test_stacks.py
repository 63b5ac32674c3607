"""A stack of small least-squares problems, against SciPy."""

import numpy as np
import pytest
from scipy import linalg

from core.curves.stacks import least_squares


@pytest.mark.parametrize("rows", [50, 6000])
@pytest.mark.parametrize("apart", [1, 3e-3, 1e-6])
@pytest.mark.parametrize("damping", [0, 1e-3])
def test_each_is_solved_to_the_digits_that_its_columns_allow(rows, apart, damping):
    random = np.random.default_rng(rows)
    columns = random.normal(size=(2, 3, rows))
    columns[:, 1] = columns[:, 0] + apart * columns[:, 1]
    aims = columns.sum(axis=1)
    units, dampers = np.array([1e-8, 1, 1e12]), np.outer([1, 1], [damping, 0, damping])
    found = least_squares(columns * units[:, None], aims, dampers) * units
    for own, aim, damper, solution in zip(columns, aims, dampers, found, strict=True):
        held_back = np.diag(np.sqrt(damper) * np.linalg.norm(own, axis=1))
        expected = linalg.lstsq(np.vstack([own.T, held_back]), np.append(aim, np.zeros(3)))[0]
        assert solution == pytest.approx(expected, abs=2e-14 / apart)


@pytest.mark.parametrize("rows", [50, 6000])
@pytest.mark.parametrize("spoilt", ["column", "aim"])
def test_a_problem_without_a_value_does_not_spoil_the_others(rows, spoilt):
    columns = np.random.default_rng(0).normal(size=(2, 2, rows))
    aims = columns.sum(axis=1)
    (columns[0, 1] if spoilt == "column" else aims[0])[7] = np.nan
    assert least_squares(columns, aims) == pytest.approx(np.array([[0, 0], [1, 1]]))
