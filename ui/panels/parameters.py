"""What a parameter is called, in which units, and which matter most."""

import numpy as np

from core.fitting.fit import Formulation
from core.numerics.arrays import Vector
from core.objective.reference import Reference
from core.wording import figure, listing, shortened
from ui.compute.experiment import Experiment
from ui.scene.pieces import key
from ui.scene.wire import Json

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def symbol(fit: Formulation, parameter: int) -> str:
    """θ₀ is the intercept, whether or not there is one."""
    if fit.curve:
        name = shortened(fit.parameter_names[parameter])
        return f"θ({name})" if fit.is_standardized else name
    for_each_class = len(fit.coefficient_names) // fit.problem.loss.outputs
    number = fit.places[parameter] % for_each_class + (not fit.design.intercept)
    return f"θ{number}".translate(_SUBSCRIPTS)


def full_symbol(fit: Formulation, parameter: int) -> str:
    """Where each class has its own parameters, it names the class too."""
    if fit.problem.loss.outputs == 1:
        return symbol(fit, parameter)
    owner = fit.dataset.classes[parameter * fit.problem.loss.outputs // fit.problem.size]
    return f"{symbol(fit, parameter)} of {shortened(owner)}"


def axis_name(fit: Formulation, parameter: int) -> str:
    if parameter >= fit.problem.size:
        return "(no second parameter)"
    if fit.curve:
        return symbol(fit, parameter)
    is_a_line = len(fit.design.terms) == 1 and fit.is_linear and not fit.problem.loss.has_link
    if is_a_line and parameter == fit.design.intercept and not fit.model.classifies:
        return f"{symbol(fit, parameter)}: slope"
    joint = " of " if fit.problem.loss.outputs > 1 else ": "
    return symbol(fit, parameter) + joint + fit.parameter_names[parameter]


def units(fit: Formulation) -> str:
    if not fit.is_standardized:
        return "θ is in the data's own units."
    if fit.network:
        return f"The inputs{'' if fit.model.classifies else ' and the target'} are standardized."
    if not fit.curve:
        return "θ is standardized."
    scales = zip(fit.parameter_names, fit.curve.scales.tolist(), strict=True)
    return f"θ is scaled: {listing((f'{name} / {figure(scale)}' for name, scale in scales), 4)}."


def reference_keys(reference: Reference) -> list[Json]:
    return [key("star", "optimum", reference.name)] if reference.exists else []


def in_terms_of(fit: Formulation, other: Formulation, thetas: Vector) -> Vector:
    """Parameters of `other`, which may keep other terms, as those of `fit`."""
    return other.spread_out(thetas, 0.0)[..., fit.places]


def at_default_penalty(experiment: Experiment) -> Experiment:
    """Its fit stays put while λ is dragged, so axes that are made from it do too."""
    if experiment.model.penalty != "always":
        return experiment
    return experiment.but(strength=None, l1_ratio=None)


def by_influence(experiment: Experiment) -> list[int]:
    """The largest standardized weight first, and intercepts last."""
    if curve := experiment.fit.curve:  # along a linear parameter, the cost is only a parabola
        return [int(j) for j in np.argsort(curve.formula.is_linear, kind="stable")]
    usual = at_default_penalty(experiment)
    theta = usual.reference.theta
    sizes = np.abs(usual.fit.linear.to_standardized(theta) if usual.fit.is_linear else theta)
    is_weight = experiment.fit.problem.penalty.weights > 0
    sizes = np.where(is_weight, in_terms_of(experiment.fit, usual.fit, sizes), -1)
    order: list[int] = np.argsort(-sizes, kind="stable").tolist()
    return order
