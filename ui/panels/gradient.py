"""Where one entry of the gradient comes from: rows of the table, and a tangent to the cost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.curves.problem import CurveProblem
from core.design.matrix import DesignMatrix
from core.fitting.fit import Fit
from core.landscape.lines import costs_along, smooth_part, stand_in
from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.problem import Rows
from core.wording import count, figure, shortened, without_unit
from ui.compute.experiment import Experiment
from ui.panels import cost
from ui.panels.axes import axis, plot_2d, span_of
from ui.panels.landscape import shown_pair
from ui.panels.parameters import axis_name, full_symbol, units
from ui.panels.rule import gradient_of, moves
from ui.panels.sheet import Page, as_numbers, cells, line_numbers, sheet, shown_of
from ui.scene.pieces import action, key, menu, panel
from ui.scene.wire import Json, part

_MOST_OF_A_BATCH = 16  # rows; each frame has others


@dataclass(frozen=True, eq=False)
class _Frames:
    thetas: Matrix  # at which each gradient was measured
    slopes: Vector
    landings: Vector  # NaN where the run has ended
    batches: list[Indices | None]

    @classmethod
    def of(cls, experiment: Experiment, parameter: int) -> "_Frames":
        descent, problem = experiment.descent, experiment.fit.problem
        thetas = descent.trace.thetas[cost.frames(descent)].copy()
        slopes, landings, batches = np.zeros(len(thetas)), np.full(len(thetas), np.nan), []
        for frame, move in enumerate(moves(descent)):
            values, gradient = (move.step.values, gradient_of(move)) if move else ({}, None)
            thetas[frame] = values.get("ahead", thetas[frame])
            gradient = problem.gradient(thetas[frame]) if gradient is None else gradient
            slopes[frame] = gradient[parameter]
            landings[frame] = problem.centred(move.step.theta)[parameter] if move else np.nan
            batches.append(values.get("batch"))
        return cls(problem.centred(thetas), slopes, landings, batches)


def derived_parameter(experiment: Experiment) -> int:
    """The parameter whose slope is worked out: the user's choice, or the contours' second."""
    places, along = experiment.fit.places.tolist(), experiment.settings.along
    if along in places:
        return int(places.index(along))
    return min(shown_pair(experiment)[1], len(places) - 1)


class _Sheet(NamedTuple):
    """What differs between a linear model's sheet and a curve's."""

    headings: list[str]  # of the columns that no step changes, after the line in the file
    factor: str  # the name of what the error is multiplied by
    meaning: str
    fixed: Callable[[Indices], list[Vector]]  # those columns, for some rows
    factors: Callable[[Vector, DesignMatrix], Vector]  # at some θ


def _of_a_linear_model(experiment: Experiment, j: int) -> _Sheet:
    fit, problem = experiment.fit, experiment.fit.linear
    output, line = divmod(j, problem.basis.size)
    is_intercept = fit.design.intercept and line == 0
    shows_both = experiment.settings.standardize and not is_intercept

    def fixed(rows: Indices) -> list[Vector]:
        matrix, target = problem.gather(rows)
        y = target if problem.loss.outputs == 1 else (target == output) * 1.0
        if not shows_both:
            return [matrix.written_out()[line], y]
        term = problem.basis.kept[line - fit.design.intercept]
        return [fit.design.columns.take(rows).line(term), matrix.written_out()[line], y]

    what = "1, for the intercept" if is_intercept else problem.basis.names[line]
    meaning = f"x is {what}, standardized" if shows_both else f"x is {what}"
    if problem.loss.outputs > 1:
        meaning += f"; y is 1 for {shortened(fit.dataset.classes[output])}"
    headings = ["raw x", "x", "y"] if shows_both else ["x", "y"]
    return _Sheet(headings, "x", meaning, fixed, lambda _, rows: rows.written_out()[line])


def _of_a_curve(fit: Fit, problem: CurveProblem, j: int) -> _Sheet:
    dataset, name = fit.dataset, fit.dataset.column_names[0]
    return _Sheet(
        [shortened(without_unit(name) or name, 12), "y"],
        "effect",
        f"The effect is how fast the prediction rises with {full_symbol(fit, j)}",
        lambda rows: [dataset.cells[rows, 0], dataset.target[rows]],
        lambda theta, rows: problem.predictor.scores_and_jacobian(theta, rows)[1][j],
    )


def _rows_panel(experiment: Experiment, j: int, frames: _Frames) -> Json:
    fit, problem, name = experiment.fit, experiment.fit.problem, full_symbol(experiment.fit, j)
    own = _of_a_curve(fit, fit.curve, j) if fit.curve else _of_a_linear_model(experiment, j)
    output, shows_factors = j * problem.loss.outputs // problem.size, own.factor not in own.headings

    def read(rows: Indices) -> tuple[Rows, list[tuple[str, ...]]]:
        texts = zip(line_numbers(fit, rows), *map(cells, own.fixed(rows)), strict=True)
        return problem.gather(rows), list(texts)

    usual, pages = read(shown_of(np.arange(problem.rows))), []
    for theta, slope, batch in zip(frames.thetas, frames.slopes, frames.batches, strict=True):
        (matrix, target), texts = (
            usual if batch is None else read(shown_of(batch, _MOST_OF_A_BATCH))
        )
        scores, factors = problem.predictor.scores(theta, matrix), own.factors(theta, matrix)
        predictions = np.atleast_2d(problem.loss.predict(scores))[output]
        errors = np.atleast_2d(problem.loss.slope(scores, target))[output]
        ridge = problem.penalty.curvature[j] * theta[j]
        over = f"all {count(problem.rows, 'row')}" if batch is None else f"its {len(batch)} rows"
        totals = [(f"mean over {over}", figure(slope - ridge, 5))]
        if problem.penalty.curvature[j]:
            totals.append((f"+ {figure(ridge, 4)} from the penalty", figure(slope, 5)))
        totals[-1] = f"{totals[-1][0]} = gradient for {name}", totals[-1][1]
        left_out = (problem.rows if batch is None else len(batch)) - len(texts)
        moving = [predictions, errors, factors] if shows_factors else [predictions, errors]
        numbers = as_numbers(*moving, errors * factors)
        pages.append(Page(numbers, totals, None if batch is None else texts, left_out))
    options = [
        action(axis_name(fit, other), {"along": place})
        for other, place in enumerate(fit.places.tolist())
    ]
    menus = part([menu("Parameter", options, j)])
    headings = ["prediction", "error", own.factor] if shows_factors else ["prediction", "error"]
    return sheet(
        "The gradient, row by row",
        ["line in file", *own.headings, *headings, f"error × {own.factor}"],
        usual[1],
        pages,
        menus=menus if problem.size > 1 else None,
        caption=f"{own.meaning}. The error is {problem.loss.slope_in_words}.",
    )


def _tangent_panel(experiment: Experiment, j: int, frames: _Frames) -> Json:
    fit, trace = experiment.fit, experiment.descent.trace
    problem, here = smooth_part(fit.problem), frames.thetas[:, j]
    # A run that blows up is left to leave the chart.
    is_wild = trace.status == "diverged" or not fit.reference.exists
    shown = cost.frames(experiment.descent)
    is_near = trace.costs[shown] <= (2 if is_wild else 50) * trace.costs[0]
    is_near[1:] &= np.abs(here[1:]) < 1e100
    span = span_of(np.append(here[is_near], [] if is_wild else fit.reference.theta[j]), 0.45)
    is_coarse = problem.rows_read and not (fit.curve and problem.rows <= 300)
    values, few = np.linspace(*span, 25 if is_coarse else 61), stand_in(problem)
    curves, heights = costs_along(few, frames.thetas, j, values), few.cost(frames.thetas)
    if few is not problem:  # make the few rows agree with them all where the tangent touches
        iterates = trace.thetas[shown]
        true = trace.costs[shown] - fit.problem.penalty.value(iterates)
        lifts = true - few.mean_loss(iterates)
        curves, heights = curves + lifts[:, None], heights + lifts
        if frames.batches[0] is None:
            tilts = frames.slopes - few.gradient(frames.thetas)[:, j]
            curves += tilts[:, None] * (values - here[:, None])
    levels = np.append(heights[is_near], np.nanmedian(np.append(curves[0], heights[0])))
    low, high = np.nanmin(heights), levels[levels < 1e300].max(initial=heights[0])
    title = "cost without L1 penalty" if fit.problem.penalty.has_l1 else "cost"
    details = {"values": values, "curves": curves, "at": here, "heights": heights}
    caption = units(fit) + ("" if few is problem else " The curve is approximate.")
    axes = plot_2d(axis(axis_name(fit, j), span), axis(title, span_of(np.array([low, high]), 0.25)))
    slope_name = "tangent" if frames.batches[0] is None else "the batch's tangent"
    return panel(
        "tangent",
        f"The cost along {full_symbol(fit, j)}",
        part(axes),
        frames=part(details | {"slopes": frames.slopes, "landings": frames.landings}),
        legend=[key("line", "ink", slope_name), key("line", "current", "step")],
        caption=f"The rest of θ is held fixed. {caption}" if problem.size > 1 else caption,
    )


def gradient_panels(experiment: Experiment) -> list[Json]:
    j = derived_parameter(experiment)
    if not np.isfinite(experiment.descent.trace.costs[0]):
        titles = "The gradient, row by row", "The cost along one parameter"
        return [panel("text", title, text="There is no cost at this start.") for title in titles]

    @np.errstate(all="ignore")
    def build() -> list[Json]:
        frames = _Frames.of(experiment, j)
        return [_rows_panel(experiment, j, frames), _tangent_panel(experiment, j, frames)]

    return experiment.cached(("gradient", j), "run", build)
