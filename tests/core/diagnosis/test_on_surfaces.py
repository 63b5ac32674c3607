import numpy as np
import pytest

from core.diagnosis import on_surfaces as endings
from core.diagnosis.judge import outcome_of
from core.diagnosis.on_surfaces import destinations, of_many
from core.errors import InputError
from core.fitting.descent import Descent
from core.progress import finish
from core.settings import Settings
from core.solvers import SOLVERS
from core.surfaces.surface import Surface


def outcomes_on(surface, **changes):
    settings = Settings(steps=2000).changed({"surface": surface} | changes)
    runs = finish(Descent.from_every_start(Surface.of(settings), settings))
    return [outcome_of(run) for run in runs]


@pytest.mark.parametrize(
    "solver", [name for name, kind in SOLVERS.items() if not (kind.batch_size or kind.needs_rows)]
)
def test_every_solver_finds_the_bottom_from_nearby(solver):
    (outcome,) = outcomes_on("himmelblau", solver=solver, start=[3.4, 2.5])
    assert outcome.end == pytest.approx([3, 2], abs=0.02)


def test_many_starts_find_the_four_published_minima_of_himmelblau_as_single_runs_do():
    many = outcomes_on("himmelblau", many_starts=True)
    published = [[-3.779310, -3.283186], [-2.805118, 3.131312], [3, 2], [3.584428, -1.848126]]
    for found in ([group[0].end for group in destinations(many)], many[0].surface.bottoms):
        assert sorted(map(tuple, found)) == pytest.approx(np.array(published), abs=1e-5)
    (alone,) = outcomes_on("himmelblau", start=many[5].run.trace.thetas[0].tolist())
    assert alone.run.trace.thetas == pytest.approx(many[5].run.trace.thetas)


@pytest.mark.parametrize(
    ("ending", "surface", "changes"),
    [
        (endings.LOCAL, "basins", {}),
        (endings.SADDLE, "saddle", {}),
        (endings.LOWEST, "saddle", {"start": [-1.8, 0.001]}),
        (endings.SADDLE, "saddle", {"solver": "newton", "start": [1, 0.4]}),
        (endings.MAXIMUM, "himmelblau", {"solver": "newton"}),
        (endings.LOWEST, "rosenbrock", {"solver": "lbfgs"}),
        (endings.CRAWLING, "rosenbrock", {}),
        (endings.PLATEAU, "plateau", {"start": [-2.9, 1.9]}),
        (endings.THROWN_OFF, "basins", {"learning_rate": 3}),
        (endings.BLOWN_UP, "parabola", {"learning_rate": 3}),
        (endings.RAN_OFF, "typed", {"formula": "x + y"}),
        (endings.OUTSIDE, "typed", {"formula": "sqrt(x) + y^2", "learning_rate": 0.3}),
        (endings.BOUNCING, "typed", {"formula": "abs(x) + abs(y)", "learning_rate": 0.37}),
        (endings.SADDLE, "typed", {"formula": "x^3 - 3x y^2", "start": [0, 0]}),
        (endings.SADDLE, "typed", {"formula": "1000000x^2 - y^2", "solver": "newton"}),
        (endings.SADDLE, "typed", {"formula": "x^3 + y^2", "solver": "newton"}),
        (endings.CRAWLING, "typed", {"formula": "0.00001x + y^2"}),
        (endings.CRAWLING, "typed", {"formula": "x^2 + 1000000y^2"}),
        (endings.BOUNCING, "typed", {"formula": "abs(x^2 - 1) + 0.3x + y^2"}),
        (endings.LOWEST, "typed", {"formula": "abs(x^2 - 1) + 0.3x + y^2", "solver": "lbfgs"}),
        (endings.LOWEST, "typed", {"formula": "(x^2 + y^2 - 1)^2"}),
        (endings.PIT, "typed", {"formula": "log(x^2 + y^2)", "solver": "lbfgs"}),
        (endings.CLIMBED_OFF, "typed", {"formula": "log(x^2 + y^2)", "solver": "newton"}),
        (endings.PLATEAU, "plateau", {"solver": "newton"}),
        (endings.CRAWLING, "typed", {"formula": "tan(x)"}),
        (endings.SADDLE, "typed", {"formula": "(y - x^2)(y - 2x^2)", "start": [0, 0]}),
        (endings.BOUNCED_OFF, "typed", {"formula": "|x - y| + 0.1|x + y|", "solver": "coordinate"}),
        (endings.CRAWLING, "typed", {"formula": "x^2 + y^2 - exp(4x)", "start": [-2, 2]}),
        (endings.RAN_OFF, "typed", {"formula": "x^4 + y^2", "start": [100, 0]}),
        (endings.LOWEST, "typed", {"formula": "x^2 + y^2", "start": [100, 0]}),
        (endings.LOWEST, "typed", {"formula": "(x - 10)^2 + y^2", "solver": "newton"}),
        (endings.UNFINISHED, "typed", {"formula": "x^2", "learning_rate": 0.2, "steps": 10}),
    ],
)
def test_where_a_run_ends_is_told_apart(ending, surface, changes):
    assert outcomes_on(surface, **changes)[0].ending == ending


def verdict_on(surface, **changes):
    settings = Settings().changed({"surface": surface} | changes)
    return outcomes_on(surface, **changes)[0].verdicts(settings)[0]


@pytest.mark.parametrize(
    ("formula", "least", "most_steps"),
    [("exp(8x) + x^2 + y^2", "0.1797", 30), ("x^2 + 1000000y^2", "0", 1), ("|x| + |y|", "0", 60)],
)
def test_newton_ends_at_the_true_bottom_whatever_the_rest_of_the_map(formula, least, most_steps):
    changes = {"formula": formula, "solver": "newton"}
    verdict = verdict_on("typed", **changes)
    assert verdict.headline == "Reached the bottom"
    assert f"It ends with f = {least} " in verdict.reason
    assert outcomes_on("typed", **changes)[0].run.trace.length <= most_steps


@pytest.mark.parametrize("method", [{"solver": "lbfgs"}, {"schedule": "search"}])
@pytest.mark.parametrize(("formula", "reach"), [("exp(x^2 + y^2)", 5), ("e^x + e^-x + y^2", 40)])
def test_a_far_wall_does_not_stop_a_line_search_at_its_start(method, formula, reach):
    (outcome,) = outcomes_on("typed", formula=formula, reach=reach, start=[1, 1], **method)
    assert outcome.ending == endings.LOWEST
    assert outcome.end == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize("floor", ["x + y", "2x + y", "x - 3y"])
def test_the_sloping_floor_of_a_steep_slanting_valley_is_not_level(floor):
    settings = Settings(surface="typed", formula=f"1000000(x - y)^2 + 0.0001({floor})")
    assert Surface.of(settings).around.rest_radius(np.array([1.0, 1.0])) is None


@pytest.mark.parametrize("formula", ["(x + y)^3", "(x + 2y)^3 + (x - y)^2", "(0.3x - 0.7y)^3"])
def test_a_slanting_point_of_inflection_is_level(formula):
    surface = Surface.of(Settings(surface="typed", formula=formula))
    assert surface.around.rest_radius(np.array([1e-10, 1e-10]))


def test_a_smaller_rate_is_offered_only_if_there_is_a_bottom_inside_the_domain():
    overshot = verdict_on("typed", formula="x - log(x) + y^2", learning_rate=5)
    assert (overshot.headline, overshot.remedy.label) == (
        "Left the domain",
        "Halve the learning rate",
    )
    for formula in ("log(x) + y^2", "sqrt(1 - x^2 - y^2)"):
        verdict = verdict_on("typed", formula=formula)
        assert (verdict.headline, verdict.remedy) == ("Left the domain", None)


def test_a_height_is_not_rounded_to_zero_for_the_size_of_a_far_wall():
    verdict = verdict_on("typed", formula="x^20 + y^20", start=[0.9, 0.9], steps=1)
    assert "It ends with f = 0.2432 " in verdict.reason


def test_a_bottom_just_off_the_map_is_a_success_and_the_map_can_follow():
    verdict = verdict_on("typed", formula="(x^2 - 16)^2 + y^2")
    assert (verdict.kind, verdict.remedy.label) == ("converged", "Widen the map to ±8")
    wider = verdict_on("typed", formula="(x^2 - 16)^2 + y^2", **verdict.remedy.changes)
    assert (wider.kind, wider.remedy) == ("converged", None)
    assert "x = 4, y = 0 after" in wider.reason


def test_the_plateau_is_named_and_unfinished_starts_are_counted():
    assert "to cross a plateau" in verdict_on("plateau").reason
    summary = of_many(outcomes_on("rosenbrock", many_starts=True))
    assert summary == "none has come to rest; 24 are crawling"


def test_the_depth_of_a_pole_is_not_given_as_a_figure():
    verdict = verdict_on("typed", formula="x^2 + y^2 + 1/x", learning_rate=0.1)
    assert verdict.reason.endswith("f falls into a pit")


@pytest.mark.parametrize("start", [(1.0,), (1.0, 2.0, 3.0)])
def test_a_start_without_two_values_is_refused(start):
    settings = Settings(surface="basins", start=start)
    with pytest.raises(InputError, match="two values"):
        Descent.of(Surface.of(settings), settings)
