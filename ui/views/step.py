"""This step: where its numbers come from, topic by topic, and the code that applies them."""

import inspect
from functools import partial

from core.objective.objective import Objective
from core.objective.penalty import Penalty
from core.solvers.base import Solver
from ui.compute.experiment import Experiment
from ui.panels.first_steps import first_steps_panel
from ui.panels.gradient import derived_parameter, gradient_panels
from ui.panels.landscape import Landscape
from ui.panels.likelihood import likelihood_panels
from ui.panels.normal_equation import has_formula, normal_equation_panel
from ui.panels.rule import arrows_of, rule_panel
from ui.panels.weights import fit_or_weights
from ui.scene.gesture import Gesture
from ui.scene.pieces import Scene, key, panel, topic_tabs
from ui.scene.wire import Json
from ui.source import Source, code_of
from ui.views.descent import playing

TITLE = "This step"


def _topics(experiment: Experiment) -> dict[str, str]:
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


def _panels(experiment: Experiment, gesture: Gesture, topic: str) -> list[Json]:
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
