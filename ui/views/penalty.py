"""One λ, and everything that it moves: geometry, coefficient path and validation."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.diagnosis.verdict import Remedy
from core.fitting.fit import Formulation
from core.fitting.selection import TOO_FEW_ROWS, Selection, dropping_order, penalized, select
from core.landscape.contour import contour_through
from core.landscape.grids import Plane
from core.landscape.window import Window
from core.numerics.arrays import Matrix, Vector
from core.objective.penalty import Penalty
from core.wording import figure, listing, quote
from ui.compute.experiment import Experiment
from ui.panels import charts, sliders
from ui.panels.cost import instead_of_an_optimum
from ui.panels.heights import contours
from ui.panels.landscape import chosen_pair, heights_over, pair_menus
from ui.panels.parameters import axis_name, full_symbol, units
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, banner, key, mark, panel, placeholder
from ui.scene.wire import Json, part

TITLE = "Penalty"
_STORY = "Drag λ: the larger it is, the harder the penalty pulls the weights towards zero."
_MOST_NAMED, _LEGEND_CHARACTERS = 6, 90
_FURTHEST_SHOWN = 2  # times the weights at a middling λ
_ASPECT_ALONE = 2.3  # width over height, when it fills the stage or a slide
_SMALLEST_SEEN = 0.04  # of the window; the star hides a smaller contour


def _selection(experiment: Experiment) -> Selection:
    start = partial(select, experiment.formulation, experiment.settings.split_seed)
    return experiment.but(strength=None).grow("selection", "fit", start)


def _with_every_term(experiment: Experiment) -> Formulation:
    """The path has them all, as any λ above zero does."""
    return replace(experiment.formulation, problem=penalized(experiment.formulation))


def _so_far(selection: Selection) -> str:
    return f"{len(selection.strengths)} of {len(selection.planned)} values of λ are done."


def validation_panel(experiment: Experiment) -> tuple[Json, list[Remedy]]:
    """The chart, and the values of λ that it recommends."""
    title = "Error as λ changes"

    def build() -> tuple[Json, list[Remedy]]:
        result = _selection(experiment)
        if not len(result.errors):
            return panel("text", title, text=TOO_FEW_ROWS), []
        if len(result.strengths) < 2:
            return placeholder(title), []
        drawn = charts.validation(result, experiment.model.loss.error_name)
        legend = [key("line", "data", "training"), key("line", "held", "cross-validated")]
        chart = charts.chart_panel(title, drawn, "strength", legend=legend)
        if not result.is_whole:
            return chart | {"caption": _so_far(result)}, []
        best, simplest = result.best, result.one_standard_error
        marks = [mark(best, "good", "best", "left"), mark(simplest, "muted", "simpler", "right")]
        caption = f"{len(result.errors)} folds. “Simpler” is within one standard error (shaded) "
        caption += "of the best."
        remedies = [
            Remedy("Use the best λ", {"strength": best}),
            Remedy("Use the simpler fit", {"strength": simplest}),
        ]
        return chart | {"marks": marks, "caption": caption}, remedies

    return experiment.but(strength=None).cached("validation", "fit", build)


def _path_panel(experiment: Experiment) -> Json:
    path, formulation = _selection(experiment), _with_every_term(experiment)
    if len(path.strengths) < 2:
        return placeholder("Weights")
    problem, names = formulation.linear, formulation.parameter_names
    weights = np.flatnonzero(problem.penalty.weights)
    named = np.argsort(-np.abs(path.thetas[:, weights]).mean(axis=0))[:_MOST_NAMED]
    if sum(len(names[weights[j]]) for j in named) > _LEGEND_CHARACTERS:
        named = named[:4]
    title = "standardized weight" if experiment.settings.standardize else "weight"
    drawn = charts.coefficient_path(path, weights, named, title)
    caption = "As λ grows the weights shrink, but none stays at exactly zero."
    if not path.is_whole:
        caption = _so_far(path)
    elif order := dropping_order(problem, path.strengths, path.thetas):
        caption = (
            f"They reach zero in this order: {listing((quote(names[j]) for j, _ in order), 12)}."
        )
    legend = [key("line", f"weight{rank}", names[weights[j]]) for rank, j in enumerate(named)]
    return charts.chart_panel("Weights", drawn, "strength", legend=legend, caption=caption)


def _clearest_pair(experiment: Experiment, trail: Matrix) -> tuple[int, int]:
    """The strongest weight and, of the sizeable others, the first that the penalty zeroes."""
    problem = experiment.fit.linear
    if problem.size == 1:
        return 0, 1
    sizes = np.abs(problem.to_standardized(trail)) * problem.penalty.weights
    overall = sizes.mean(axis=0) + problem.penalty.weights  # intercepts come last
    first, *others = np.argsort(-overall, kind="stable").tolist()
    sizeable = [j for j in others if sizes[-1, j] > 0.15 * sizes[-1, first]] or others[:1]
    return first, max(sizeable, key=lambda j: np.count_nonzero(sizes[:, j] == 0))


@np.errstate(over="ignore")
def _ball(penalty: Penalty, plane: Plane, theta: Vector, window: Window) -> Matrix:
    """The points of the plane with the same penalty as θ, by solving along rays from zero."""
    weights, mix = np.abs(plane.axes) @ penalty.weights, penalty.l1_ratio
    point = weights * plane.locate(theta)
    level = mix * np.abs(point).sum() + (1 - mix) * point @ point
    angles = np.linspace(0, 2 * np.pi, 241)
    rays = np.column_stack([np.cos(angles), np.sin(angles)]).round(12) * (window.high - window.low)
    linear, square = mix * np.abs(rays) @ weights, (1 - mix) * rays**2 @ weights
    reach = 2 * level / np.maximum(linear + np.sqrt(linear**2 + 4 * square * level), 1e-300)
    ball: Matrix = rays * np.minimum(reach, 50)[:, None]  # along an intercept it has no end
    return ball


def _geometry_panel(experiment: Experiment) -> Json:
    fit, path = experiment.fit, _selection(experiment)
    problem, theta = fit.linear, experiment.reference.theta
    if not problem.penalty.weights.any():
        return panel("text", "Geometry", text="This model has no weights to penalize.")
    trail = _with_every_term(experiment).spread_out(path.thetas, 0.0)[:, fit.places]
    # A path that is still growing would keep moving the axes.
    guide = trail if path.is_whole else theta[None]
    pair = chosen_pair(experiment) or _clearest_pair(experiment, guide)
    plane = Plane.of_pair(theta, *pair)
    located = plane.locate(guide)
    both_weights = bool((np.abs(plane.axes) @ problem.penalty.weights).all())

    # Room for the whole shape at a middling λ, and for the unpenalized optimum unless it is far.
    furthest = _FURTHEST_SHOWN * np.median(np.abs(located).max(axis=1)) or np.inf
    located = np.vstack([located.clip(-furthest, furthest), plane.locate(theta)])
    reach = np.abs(located).max(axis=0)
    reach = np.maximum(reach, (1.0 if both_weights else 0.05) * (reach.max() or 1.0))
    window = Window(
        np.minimum(located.min(axis=0) - 0.3 * reach, -0.85 * reach),
        np.maximum(located.max(axis=0) + 0.3 * reach, 0.85 * reach),
    )
    aspect = _ASPECT_ALONE if experiment.settings.figure == 1 else 1
    window = window.for_equal_axes(aspect) if both_weights else window

    losses = heights_over(experiment, problem.at_strength(0.0), plane, window, theta)
    names = axis_name(fit, pair[0]), axis_name(fit, pair[1])
    touching = contour_through(problem, plane, theta) if problem.penalty.strength else np.zeros(0)
    notes, smallest = [], _SMALLEST_SEEN * (window.high - window.low)
    if len(touching) and (np.ptp(touching, axis=0) > smallest).any():
        notes.append("The best fit is where the outlines touch.")
    elif problem.penalty.strength:
        notes.append("Raise λ to see where the outlines touch.")
    if problem.size > 2 + fit.design.intercept:
        notes.append("Other weights are held fixed.")
    notes.append(units(experiment.fit))
    return panel(
        "geometry",
        "Geometry",
        part(contours(losses, names, equal_axes=both_weights, shaded=False)),
        tall=True,
        ball=_ball(problem.penalty, plane, theta, window),
        touching=touching,
        trail=plane.locate(trail),
        symbols=[full_symbol(fit, j) for j in pair if j < problem.size],
        solution=plane.locate(theta),
        axes=plane.axes,
        legend=[
            key("line", "accent", "loss"),
            key("line", "held", "penalty"),
            key("dash", "path", "as λ changes"),
        ],
        menus=pair_menus(experiment, pair, offer_best_plane=False) if problem.size > 2 else None,
        caption=" ".join(notes),
    )


def _account(experiment: Experiment, shown: Vector) -> tuple[str, str]:
    """The banner's headline and reason. `shown` holds the two parameters of the geometry."""
    fit = experiment.fit
    penalty = fit.problem.penalty
    if not penalty.strength:
        return "No penalty", "raise λ to pull the weights towards zero"
    weights, path = fit.reference.theta[penalty.weights > 0], _selection(experiment)
    if zeros := int((weights == 0).sum()):
        verb = "is" if zeros == 1 else "are"
        reason = f"{zeros:,} of the {len(weights):,} weights {verb} exactly zero"
        if penalty.has_l1 and np.count_nonzero(shown) == 1 < len(shown):
            reason += ", so the best fit sits on a corner of the penalty's outline"
        elif penalty.has_l1 and len(shown) and shown.all():
            reason += ", but not the two that Geometry shows"
    elif not path.is_whole:
        reason = "none of the weights is zero"
    else:
        freest = np.linalg.norm(path.thetas[-1] * penalty.weights) or 1.0
        share = figure(100 * float(np.linalg.norm(weights) / freest), 2)
        reason = (
            f"the penalty shrinks the weights, but none to zero. Together they are {share}% "
            "of their size at the smallest λ shown"
        )
    return f"λ = {figure(penalty.strength)}", reason


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    chart, remedies = gesture.hold("validation", ["l1_ratio"], lambda: validation_panel(experiment))
    geometry = _geometry_panel(experiment)
    account = _account(experiment, geometry.get("solution", np.zeros(0)))
    strength = sliders.strength(experiment, charts.strength_span(_selection(experiment)))
    path = experiment.but(strength=None).cached("path", "fit", partial(_path_panel, experiment))
    return {
        "story": _STORY,
        "banner": banner("note", *account, *remedies),
        **instead_of_an_optimum(experiment),
        "sliders": [*strength, *sliders.mixing(experiment)],
        "panels": [geometry, path, chart],
    }
