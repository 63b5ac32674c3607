"""This step: where its numbers come from, topic by topic, and the code that applies them."""

import inspect
from dataclasses import replace
from functools import partial

from core.objective.network import in_words
from core.objective.objective import Objective
from core.objective.passes import backward, forward, weight_slopes
from core.objective.penalty import Penalty
from core.solvers.base import Solver
from ui.compute.experiment import Experiment
from ui.panels.diagram import diagram_panel
from ui.panels.first_steps import first_steps_panel
from ui.panels.gradient import derived_parameter, gradient_panels
from ui.panels.landscape import Landscape
from ui.panels.likelihood import likelihood_panels
from ui.panels.normal_equation import has_formula, normal_equation_panel
from ui.panels.rule import arrows_of, rule_panel
from ui.panels.walk import MOST_WEIGHTS, walk_panels
from ui.panels.weights import fit_or_weights
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, action, key, panel, topic_tabs
from ui.scene.wire import Json
from ui.source import Source, code_of
from ui.views.descent import playing

TITLE = "This step"
_SMALL_LAYERS = 4, 4


def _topics(experiment: Experiment) -> dict[str, str]:
    if experiment.fit.network:
        return {"gradient": "Forward and back", "code": "Code"}
    topics = {"gradient": "Gradient", "steps": "First steps", "code": "Code"}
    if has_formula(experiment.fit.problem):
        topics["formula"] = "Normal equation"
    if experiment.model.classifies:
        topics["likelihood"] = "Likelihood"
    return topics


def _contours(experiment: Experiment, gesture: Gesture) -> Json:
    descent = experiment.descent
    landscape = Landscape.of(experiment, gesture, descent.trace)
    legend = [key("line", "ink", "gradient"), key("line", "current", "step")]
    if descent.solver.uses_hessian:
        whose = "Newton's" if descent.solver.name == "newton" else "the step's"
        legend.append(key("dash", "held", f"{whose} bowl"))
    arrows = arrows_of(descent, landscape.plane.axes, landscape.stretch)
    return landscape.contour_panel(arrows=arrows, legend=legend)


def _code(solver: Solver, problem: Objective) -> str:
    source = Source.of(solver, solver.loop(problem).__name__)
    functions = [*source.methods, *source.functions]
    if problem.penalty.has_l1:
        functions.append(Penalty.shrink)
    summary = (inspect.getdoc(solver) or "").splitlines()[0]
    return f"# {summary}\n" + "\n".join(map(code_of, functions))


def _of_a_network(experiment: Experiment, topic: str) -> list[Json]:
    solver, problem = experiment.descent.solver, experiment.fit.network
    assert problem
    is_small = problem.size <= MOST_WEIGHTS
    if topic == "gradient" and is_small:
        return walk_panels(experiment)
    if topic == "gradient":
        text = (
            f"This network has {problem.size:,} weights, too many to follow by hand. Take away "
            f"units until there are at most {MOST_WEIGHTS}, and one row is worked through here."
        )
        network = replace(problem.predictor, hidden=_SMALL_LAYERS)
        shrink = action(f"Use {in_words(network.hidden)}", {"hidden": network.hidden})
        toggles = [shrink] if network.size <= MOST_WEIGHTS else []
        about = panel("text", "Forward and back", text=text, toggles=toggles, showsTools=True)
        return [diagram_panel(experiment), about | {"tall": True}]
    source = "\n".join([code_of(forward), code_of(backward), code_of(weight_slopes)])
    passes = panel("source", "The code that is running: the network", source=source, tall=True)
    steps = panel("source", solver.title, source=_code(solver, problem), tall=not is_small)
    return [passes, steps, rule_panel(experiment, 1)] if is_small else [passes, steps]


def _panels(experiment: Experiment, gesture: Gesture, topic: str) -> list[Json]:
    if experiment.fit.network:
        return _of_a_network(experiment, topic)
    solver, problem = experiment.descent.solver, experiment.fit.problem
    fit = partial(fit_or_weights, experiment, gesture)
    contours = partial(_contours, experiment, gesture)
    if topic == "formula":
        return [normal_equation_panel(experiment), fit(), contours()]
    if topic == "likelihood":
        return [*likelihood_panels(experiment), fit()]
    is_tall = len(solver.rule(problem)) > 1  # a rule of several lines needs the room of two panels
    rule = rule_panel(experiment, derived_parameter(experiment)) | {"tall": is_tall}
    if topic == "steps":
        return [first_steps_panel(experiment), fit() if is_tall else rule, contours()]
    if topic == "gradient":
        rows, tangent = gradient_panels(experiment)
        return [rows, rule, tangent] if is_tall else [rows, tangent, rule, contours()]
    title = f"The code that is running: {solver.title}"
    code = panel("source", title, source=_code(solver, problem))
    return [code, rule, contours()] if is_tall else [code, fit(), rule, contours()]


def compose(experiment: Experiment, gesture: Gesture) -> Scene:
    topics = _topics(experiment)
    topic = experiment.settings.topic if experiment.settings.topic in topics else "gradient"
    tabs = topic_tabs(topics, topic)
    panels = _panels(experiment, gesture, topic)
    return playing(experiment) | {"topics": tabs, "panels": panels, "isAboutTheNextStep": True}
