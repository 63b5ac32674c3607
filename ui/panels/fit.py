"""The fit on the data: the points, the model that the browser evaluates, and the axes."""

import numpy as np

from core.curves.problem import CurveProblem
from core.design.dataset import Dataset
from core.exact.optimum import find_optimum
from core.fitting.fit import Fit
from core.fitting.loss_settings import own_settings
from core.losses.squared import Squared
from core.networks.problem import NetworkProblem
from core.numerics.arrays import Indices, Vector
from core.objective.linear import linear_problem
from core.wording import shortened
from data.table import spell_date
from ui.compute.experiment import Experiment
from ui.panels.axes import Span, axis, label, plot_2d, plot_3d, span_of
from ui.scene.gesture import Gesture
from ui.scene.pieces import key, panel
from ui.scene.tracing import tree_of, tree_of_a_formula
from ui.scene.wire import Json, part

_MOST_POINTS = 1000
_MOST_CELLS = 40_000
_MOST_CLASSES_IN_LEGEND = 6


def drawn_rows(experiment: Experiment) -> Indices:
    """Which rows of the whole dataset are drawn. Edited rows are always among them."""
    whole = experiment.split.whole
    most = min(_MOST_POINTS, max(_MOST_CELLS // len(experiment.split.design.terms), 60))
    if len(whole) <= most:
        return np.arange(len(whole))
    unedited = experiment.prepared.unedited
    chosen = np.random.default_rng(0).choice(len(unedited), min(most, len(unedited)), replace=False)
    if whole.origins is None:
        return np.sort(chosen)
    is_edited = (whole.origins < 0) | (whole.target != unedited.target[whole.origins])
    is_edited |= (whole.cells != unedited.cells[whole.origins]).any(axis=1)
    return np.flatnonzero(is_edited | np.isin(whole.origins, chosen))


def _repeats(experiment: Experiment) -> Indices:
    """How many drawn rows coincide with each."""
    whole, rows = experiment.split.whole, drawn_rows(experiment)
    cells = np.column_stack([whole.cells[rows], whole.target[rows]])
    _, group, sizes = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    return sizes[group]


def points(experiment: Experiment) -> Json:
    def build() -> Json:
        whole, rows = experiment.split.whole, drawn_rows(experiment)
        held = np.isin(rows, experiment.split.held_rows)
        cells = {"x": whole.take(rows).features, "y": whole.target[rows]}
        return part(cells | {"rows": rows, "held": held, "repeats": _repeats(experiment)})

    return experiment.cached("points", "design", build)


def _targets(experiment: Experiment) -> Json | None:
    """What an edited point's target is held to, where the loss does not take every number."""
    loss, half = experiment.fit.problem.loss, np.array([0.5])
    if experiment.model.classifies or loss.accepts(-half).all():
        return None
    are_whole = loss.expects(experiment.prepared.unedited.target).all() and not loss.expects(half)
    return {"least": 0, "areWhole": bool(are_whole)}


def _curve(problem: CurveProblem) -> Json:
    formula = problem.formula
    tree = tree_of_a_formula(formula.tree, [*formula.parameters, *formula.inputs])
    return {
        "formula": tree,
        "scales": problem.scales,
        "names": list(map(shortened, formula.parameters)),
    }


def _network(problem: NetworkProblem) -> Json:
    network = problem.predictor
    scaling = {"level": problem.level, "spread": problem.spread}
    return {"shapes": network.shapes, "activation": network.activation, **scaling}


def model(experiment: Experiment) -> Json:
    """What the browser needs to turn parameters into predictions, and into the user's units."""
    return experiment.cached("model", "fit", lambda: _model(experiment))


def _model(experiment: Experiment) -> Json:
    fit, basis, loss = experiment.fit, experiment.fit.problem.basis, experiment.fit.problem.loss
    return part(
        {
            "terms": [fit.design.terms[index] for index in basis.kept],
            "center": basis.center,
            "scale": basis.scale,
            "intercept": fit.design.intercept and not fit.curve,
            "curve": fit.curve and _curve(fit.curve),
            "network": fit.network and _network(fit.network),
            "outputs": loss.outputs,
            "link": tree_of(loss.predict) if loss.outputs == 1 else None,
            "targets": _targets(experiment),
            "classes": fit.dataset.classes,
            "places": None if fit.network else fit.places,
            "coefficients": len(fit.coefficient_names),
            "rows": len(experiment.split.whole),
        }
    )


def _span_with_edits(unedited: Vector, edited: Vector, padding: float = 0.07) -> Span:
    """A drag stays within the axes, and so never moves them. A lesson or a link may go further."""
    low, high = span_of(unedited, padding)
    slack = (high - low) / 100
    if low - slack <= edited.min() and edited.max() <= high + slack:
        return low, high
    return span_of(np.append(unedited, edited), padding)


def _probe(experiment: Experiment) -> tuple[float, ...] | None:
    return experiment.settings.probe if experiment.settings.view == "probability" else None


def log_span(experiment: Experiment) -> Span | None:
    return experiment.cached("log span", "design", lambda: _log_span(experiment.prepared.unedited))


def _log_span(dataset: Dataset) -> Span | None:
    """Doses and frequencies are often spread over powers of ten, and an even axis would put most
    of them in one spot. There is room on the left for any at zero."""
    if not (dataset.formula and dataset.width == 1) or dataset.extent[0, 0] < 0:
        return None
    cells = dataset.cells[:: len(dataset) // _MOST_POINTS + 1, 0]
    positive, high = np.unique(cells[cells > 0]), float(dataset.extent[0, 1])
    if len(positive) < 5 or np.median(positive) > high / 12 or positive[0] > high / 200:
        return None
    low = float(dataset.cells[:, 0][dataset.cells[:, 0] > 0].min())
    margin = (high / low) ** 0.05
    return low / margin ** (1 if dataset.extent[0, 0] else 3), high * margin


def _of_a_curve(experiment: Experiment) -> Json:
    """A formula is drawn only as far as the rows go, since it may have a pole just beyond."""
    whole = experiment.split.whole
    low, high = whole.extent[0].tolist()
    if not (decades := log_span(experiment)):
        return {"span": [low, high]}
    edge = decades[0] * (decades[1] / decades[0]) ** 0.02
    details: Json = {"span": [max(low, edge), high], "isLog": True, "tools": []}
    if low <= 0:
        details["caption"] = f"Rows at 0 are drawn at the left edge. {sampling_note(experiment)}"
    return details


def _feature_axis(experiment: Experiment, index: int) -> Json:
    """It widens to hold the point that the user is asking about."""
    dataset, probe = experiment.prepared.unedited, _probe(experiment)
    span = _span_with_edits(dataset.features[:, index], experiment.split.whole.features[:, index])
    name = dataset.feature_names[index]
    if decades := log_span(experiment):
        return axis(name, decades, log=True)
    if probe and not span[0] <= probe[index] <= span[1]:
        span = span_of(np.array([*span, probe[index]]), 0.04)
    return _axis(name, span, any(s.is_date and s.name == name for s in dataset.sources))


def date_ticks(span: Span) -> Json:
    ticks = np.linspace(*span, 9)[1::2]
    ticks = ticks.round() if span[1] - span[0] > 8 else (ticks * 1440).round() / 1440
    return {"tickvals": ticks.tolist(), "ticktext": [spell_date(tick)[:16] for tick in ticks]}


def _axis(title: str, span: Span, is_date: bool) -> Json:
    return axis(title, span, **(date_ticks(span) if is_date else {}))


def score_span(experiment: Experiment) -> Span:
    fit, theta = experiment.fit, experiment.reference.theta
    scores = fit.scores(theta, experiment.split.whole.take(drawn_rows(experiment)).features)
    reach = float(np.clip(np.ceil(1.1 * np.quantile(np.abs(scores), 0.98) / 2) * 2, 6, 20))
    if probe := _probe(experiment):
        asked = fit.scores(theta, np.array([probe]))
        reach = max(reach, float(np.fmin(np.ceil(1.1 * np.abs(asked).max() / 2) * 2, 40)))
    return -reach, reach


def probability_axis(dataset: Dataset) -> Json:
    title = "probability"
    if len(dataset.classes) == 2:
        title = f"P({dataset.target_name} = {dataset.classes[1]})"
    return axis(title, (-0.08, 1.08), tickvals=[0, 0.25, 0.5, 0.75, 1])


def _class_axis(dataset: Dataset, title: str) -> Json:
    names = [label(name, 12) for name in dataset.classes]
    ticks: Json = {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False}
    return axis(f"{title} {dataset.target_name}", (-0.5, len(names) - 0.5), **ticks)


def _facing_the_slope(dataset: Dataset) -> tuple[float, float, float]:
    """The camera stands downhill and to one side, so that the fitted plane is not edge-on."""
    features, target = dataset.take(slice(2000)).features, dataset.target[:2000]
    unit = (features - features.mean(axis=0)) / (np.ptp(features, axis=0) + 1e-300)
    rise_x, rise_y = np.linalg.lstsq(unit, target - target.mean())[0]
    corners = np.radians([-60, -30, -120, -150, 30, 60, 120, 150])
    angle = corners[np.cos(corners - np.arctan2(-rise_y, -rise_x) - np.radians(60)).argmax()]
    return float(2.3 * np.cos(angle)), float(2.3 * np.sin(angle)), 0.55


def _frame(experiment: Experiment, has_webgl: bool) -> tuple[str, Json]:
    """Edits must not move the axes under the hand, so they come from the unedited rows."""
    dataset = experiment.prepared.unedited
    features = dataset.width
    if experiment.model.classifies:
        if features == 1:
            return "curve", plot_2d(_feature_axis(experiment, 0), probability_axis(dataset))
        if features == 2:
            across, up = (_feature_axis(experiment, j) | {"showgrid": False} for j in (0, 1))
            return "regions", plot_2d(across, up)
        if experiment.fit.network and experiment.model.task == "many classes":
            across, up = (_class_axis(dataset, title) for title in ("actual", "predicted"))
            return "called", plot_2d(across, up | {"automargin": True})
        scores = score_span(experiment)
        if experiment.model.task == "two classes":
            return "odds", plot_2d(axis("log-odds", scores), probability_axis(dataset))
        own = axis("probability of the row's own class", (-0.08, 1.08))
        return "odds", plot_2d(axis("log-odds of the row's own class", scores), own)
    span = _span_with_edits(dataset.target, experiment.split.whole.target, 0.12)
    if dataset.formula and features == 1:  # room for the parameters' values
        span = span[0], span[1] + 0.1 * (span[1] - span[0])
    name, is_date = dataset.target_label, dataset.target_is_date
    target = _axis(name, span, is_date)
    if features == 1:
        return "curve", plot_2d(_feature_axis(experiment, 0), target)
    if features == 2 and has_webgl:
        axes = [_feature_axis(experiment, 0), _feature_axis(experiment, 1), target]
        # Plotly draws no axes without a trace; this one is too small to see.
        corner = {name: given["range"][:1] for name, given in zip("xyz", axes, strict=True)}
        anchor = {"type": "scatter3d", "mode": "markers", "marker": {"size": 0.01}, **corner}
        return "plane", plot_3d(axes, [anchor], eye=_facing_the_slope(dataset))
    fit, some = experiment.fit, dataset.take(slice(_MOST_POINTS))
    fitted = fit.problem.loss.predict(fit.scores(fit.reference.theta, some.features))
    predicted = _axis(f"predicted {name}", span_of(np.append(fitted, span), 0.03), is_date)
    return "predicted", plot_2d(_axis(f"actual {name}", span, is_date), predicted)


def class_keys(dataset: Dataset) -> list[Json]:
    labels = dataset.classes[:_MOST_CLASSES_IN_LEGEND]
    return [key(f"shape{index % 3}", f"class{index}", name) for index, name in enumerate(labels)]


def sampling_note(experiment: Experiment) -> str:
    repeats = experiment.cached("repeats", "design", lambda: _repeats(experiment))
    rows = len(experiment.split.whole)
    if len(repeats) < rows:
        used = "all that are not held out" if len(experiment.split.held_rows) else "all"
        return f"{len(repeats):,} of {rows:,} rows are drawn; the fit uses {used}."
    return "Larger marks stand for several equal rows." if repeats.max() > 1 else ""


def _least_squares(fit: Fit) -> Vector:
    """It has the fit's own terms and penalty, so that only the loss differs."""
    penalty = fit.problem.penalty
    problem = linear_problem(fit.linear.basis, Squared(), penalty.strength, penalty.l1_ratio)
    return find_optimum(problem).theta


def fit_panel(
    experiment: Experiment, gesture: Gesture, exact: bool = False, **details: object
) -> Json:
    """With `exact`, the optimum is the subject and the run, if there is one, the faint line."""

    def build() -> tuple[str, Json]:
        kind, figure = _frame(experiment, gesture.has_webgl)
        return kind, part(figure)

    # Kept with the design alone where it can be, so that the axes hold still as λ moves.
    name = "fit frame", bool(experiment.fit.network), gesture.has_webgl, _probe(experiment)
    phase = experiment.reference_phase if experiment.model.classifies else "design"
    kind, figure = experiment.cached(name, phase, build)
    fit = experiment.fit
    exact &= fit.reference.exists
    legend = [] if kind == "called" else class_keys(fit.dataset)
    if len(experiment.split.held_rows):
        legend.append(key("ring", "data" if fit.dataset.classes else "held", "held out"))
    is_flat = kind in ("curve", "regions")
    if is_flat and fit.reference.exists and not exact and fit.problem.loss.outputs == 1:
        legend.append(key("dash", "optimum", fit.reference.name))
    if is_flat and exact and experiment.settings.view == "overfitting":
        legend.append(key("line", "optimum", "exact fit"))
    tools = ["edit"] if (is_flat or kind == "plane") and not any(fit.dataset.is_indicator) else []
    is_line = kind == "curve" and fit.is_linear and fit.problem.size == 2 and fit.design.degree == 1
    if is_line and fit.design.intercept and fit.model.loss is Squared and not exact:
        tools.append("hand")
    title = "Predicted against actual" if kind in ("predicted", "called") else "Fit"
    caption = sampling_note(experiment)
    shared: Json = {"legend": legend, "caption": caption, "tools": tools, "exact": exact}
    if fit.curve and kind == "curve":
        shared |= _of_a_curve(experiment)
    if delta := own_settings(fit.problem.loss).get("delta"):
        legend.append(key("ring", "danger", "beyond δ"))
        shared["beyond"] = delta
        if kind == "curve" and fit.is_linear:
            legend.append(key("dash", "held", "least squares"))
            shared["rival"] = experiment.cached("least squares", "fit", lambda: _least_squares(fit))
    return panel(kind, "Exact fit" if exact else title, figure, **(shared | details))
