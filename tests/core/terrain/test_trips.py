import numpy as np
import pytest

from core.progress import finish
from core.settings import Settings
from core.terrain.terrain import Terrain
from core.terrain.trips import ROWLESS, destinations, trips


def trips_on(surface, **changes):
    settings = Settings(steps=2000).changed({"surface": surface} | changes)
    return finish(trips(Terrain.of(settings), settings))


@pytest.mark.parametrize("solver", ROWLESS)
def test_every_solver_finds_the_bottom_from_nearby(solver):
    (trip,) = trips_on("himmelblau", solver=solver, start=[3.4, 2.5])
    assert trip.end == pytest.approx([3, 2], abs=0.02)


def test_many_starts_find_the_four_published_minima_of_himmelblau_as_single_runs_do():
    many = trips_on("himmelblau", many_starts=True)
    published = [[-3.779310, -3.283186], [-2.805118, 3.131312], [3, 2], [3.584428, -1.848126]]
    for found in ([group[0].end for group in destinations(many)], many[0].terrain.minima):
        assert sorted(map(tuple, found)) == pytest.approx(np.array(published), abs=1e-5)
    (alone,) = trips_on("himmelblau", start=many[5].trace.thetas[0].tolist())
    assert alone.trace.thetas == pytest.approx(many[5].trace.thetas)


@pytest.mark.parametrize(
    ("fate", "surface", "changes"),
    [
        ("local", "basins", {}),
        ("saddle", "saddle", {}),
        ("lowest", "saddle", {"start": [-1.8, 0.001]}),
        ("saddle", "saddle", {"solver": "newton", "start": [1, 0.4]}),
        ("peak", "himmelblau", {"solver": "newton"}),
        ("lowest", "rosenbrock", {"solver": "lbfgs"}),
        ("on its way", "rosenbrock", {}),
        ("flat", "plateau", {"start": [-2.9, 1.9]}),
        ("left", "basins", {"learning_rate": 3}),
        ("left", "typed", {"formula": "x + y"}),
        ("undefined", "typed", {"formula": "sqrt(x) + y^2", "learning_rate": 0.3}),
        ("bouncing", "typed", {"formula": "abs(x) + abs(y)", "learning_rate": 0.37}),
        ("saddle", "typed", {"formula": "x^3 - 3x y^2", "start": [0, 0]}),
    ],
)
def test_where_a_run_ends_is_told_apart(fate, surface, changes):
    assert trips_on(surface, **changes)[0].fate == fate
