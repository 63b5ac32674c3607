"""The sentence above a run: what is moving, and why."""

from core.fitting.descent import choose_solver
from core.wording import quote, shortened
from ui.compute.experiment import Experiment


def _fitted_thing(experiment: Experiment) -> str:
    """What the first chart shows moving."""
    fit = experiment.fit
    features, loss = fit.dataset.width, fit.problem.loss
    if fit.curve:
        return {1: "the curve", 2: "the fitted sheet"}.get(features, "the predictions")
    if fit.network:
        return "the network's weights"
    if not fit.is_linear or features > 2:
        return "the weights"
    if features == 2 and fit.model.classifies:
        return "the boundary" if loss.outputs == 1 else "the boundaries"
    is_straight = fit.design.degree == 1 and not loss.has_link
    if features == 2:
        return "the plane" if is_straight else "the fitted sheet"
    if is_straight:
        return "the line"
    return "the curve" if loss.outputs == 1 else "the curves"


def _goal(experiment: Experiment) -> str:
    problem = experiment.fit.problem
    target = quote(shortened(experiment.fit.dataset.target_label))
    penalty = ", plus a penalty on large weights" if problem.penalty.strength else ""
    return f"the cost: a score of how badly {target} is predicted{penalty}"


def of_a_run(experiment: Experiment) -> str:
    solver = choose_solver(experiment.subject, experiment.settings)
    who = "A faulty loop" if solver.is_mistake else solver.title
    if not experiment.has_table:
        return f"{who} moves the ball step by step, looking for the lowest point of f."
    moved, goal = _fitted_thing(experiment), _goal(experiment)
    return f"{who} moves {moved} step by step, trying to lower {goal}."


def of_a_race(experiment: Experiment) -> str:
    aim = f"lower {_goal(experiment)}" if experiment.has_table else "find the lowest point of f"
    return f"Each colour is a different optimizer, trying from the same start to {aim}."
