"""Why the run took as long as it did: the rate map, the gap, and the shape of the valley."""

from dataclasses import replace

from core.errors import InputError
from core.fitting.rates import RateMap, can_sweep, rate_stops
from core.progress import Growing
from core.wording import count, figure
from ui.compute.experiment import Experiment
from ui.panels import charts, cost
from ui.panels.landscape import Landscape
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, action, key, mark, panel, placeholder, toggle
from ui.scene.wire import Json
from ui.views.descent import playing

TITLE = "Diagnostics"
_STEPS_IF_CHEAP = 40_000
_NO_RATE = "This optimizer picks its own step size, so there is no learning rate to choose."
_ROUNDER = "The rounder the valley, the more directly each step heads for the optimum."
_STRAIGHT = "A straight line means that each step closes the same share of the gap."


def _rate_panel(experiment: Experiment) -> Json:
    title = "Steps needed at each learning rate"
    if experiment.descent.rate is None:
        return panel("text", title, text=_NO_RATE)
    limit, experiment = experiment.descent.limit, experiment.but(learning_rate=None)

    def start() -> Growing[RateMap]:
        fit, settings = experiment.fit, experiment.settings
        patient = replace(settings, steps=max(settings.steps, _STEPS_IF_CHEAP))
        return RateMap.growing(fit, patient if can_sweep(fit, patient) else settings)

    def build() -> Json:
        chart = experiment.grow("rates", "run", start)
        stops = rate_stops(experiment.fit, experiment.settings)
        drawn, marks = charts.rate_map(chart, (stops[0], stops[-1])), []
        if limit:
            name = "limit" if limit.is_exact else "safe bound"
            marks.append(mark(limit.rate, "danger", f"{name} {figure(limit.rate)}", "right", 0.25))
        if best := chart.best:
            name = "fastest so far" if len(chart.rates) < chart.planned else "fastest"
            label = f"{name} {figure(best[0])}: {count(best[1], 'step')}"
            marks.append(mark(best[0], "good", label, "left", 1))
        too_slow = key("ring", "muted", f"over {chart.budget:,} steps")
        details: Json = {"marks": marks, "legend": [too_slow, key("cross", "danger", "diverged")]}
        if len(chart.rates) < chart.planned:
            details["caption"] = (
                f"{len(chart.rates)} of {chart.planned} learning rates tried so far."
            )
        return charts.chart_panel(title, drawn, "learning_rate", **details)

    return experiment.cached("rate map", "run", build)


def _valley(experiment: Experiment, gesture: Gesture, name: str) -> Json:
    """Its axes have equal scales, since stretching an axis is exactly what standardizing does."""
    shown = experiment.but(equal_axes=True, zoom=None)
    landscape = Landscape.of(shown, gesture, experiment.descent.trace)
    return landscape.contour_panel(
        _title(shown, name), toggles=[], menus=None, legend=[], zooms=False
    )


def _other_valley(other: Experiment, name: str, changes: Json) -> Json:
    """The valley that the run would have after the `changes`, with a button to make them."""
    shown = other.but(equal_axes=True, zoom=None)
    if shown.defers("fit", "fit"):
        return placeholder(name)
    details: Json = {"toggles": [action("Use this", changes)], "menus": None, "legend": []}
    if shown.fit.reference.exists:
        details["caption"] = _ROUNDER
    drawn = Landscape.of(shown, Gesture()).contour_panel(_title(shown, name), **details)
    return drawn | {"kind": "still", "hint": ""}


def _title(experiment: Experiment, name: str) -> str:
    if not experiment.fit.reference.exists:  # which is where the condition number is measured
        return name
    return f"{name}: condition number {figure(experiment.fit.curvatures.condition)}"


def _by_scaling(experiment: Experiment, gesture: Gesture) -> list[Json]:
    is_on, names = experiment.settings.standardize, ("Unscaled", "Standardized")
    strength = experiment.fit.problem.penalty.strength
    other = experiment.but(standardize=not is_on, start=None, strength=strength)
    offered = _other_valley(other, names[not is_on], {"standardize": not is_on})
    own = _valley(experiment, gesture, names[is_on])
    return [offered, own] if is_on else [own, offered]


def _by_logarithms(experiment: Experiment, gesture: Gesture) -> list[Json]:
    name = "Without logarithms"
    if experiment.defers("as read", "design"):
        before = placeholder(name)
    else:
        try:
            other = experiment.without_logarithms()
            before = _other_valley(other, name, {"log": other.settings.log})
        except InputError as refusal:
            before = panel("text", name, text=str(refusal))
    return [before, _valley(experiment, gesture, "With logarithms")]


def _valleys(experiment: Experiment, gesture: Gesture) -> list[Json]:
    """The valley before and after. A logarithm of the target only moves it, so does not count."""
    if not any(source.is_logged for source in experiment.fit.dataset.sources):
        return _by_scaling(experiment, gesture)
    is_on = experiment.settings.by_scaling
    before, after = (_by_scaling if is_on else _by_logarithms)(experiment, gesture)
    return [before, after | {"toggles": [*after.get("toggles", ()), toggle("by_scaling", is_on)]}]


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    scene = playing(experiment)
    sliders = [slider["setting"] for slider in scene["sliders"]]
    # The map has every learning rate already. Any other drag would compute it afresh.
    slow = ["start", *(name for name in sliders if name != "learning_rate")]
    caption = _STRAIGHT if experiment.fit.reference.exists else ""
    panels = [
        gesture.hold("rate map", slow, lambda: _rate_panel(experiment)),
        cost.cost_panel(experiment, gap=True, caption=caption),
        *_valleys(experiment, gesture),
    ]
    return scene | {"panels": panels}
