"""What the user should know of a fit: what was left out, what was chosen, and what is amiss."""

import numpy as np

from core.curves.notes import about_the_reading
from core.exact.separation import separating_terms
from core.fitting.fit import Fit
from core.fitting.loss_settings import own_settings
from core.fitting.metrics import FitOnRows
from core.networks.problem import NetworkProblem
from core.wording import figure, quote, quoted

_ONLY_FOUND = "This is the best fit that a search found. It cannot be proved that none is better."


def _unseen_labels(fit: Fit) -> list[str]:
    """Labels whose rows have all been held out."""
    return [
        f"{source.name} = {label}"
        for source, seen in zip(fit.dataset.sources, fit.dataset.levels_seen, strict=True)
        for label in np.delete(np.array(source.categories, dtype=object), seen)
    ]


def _about_the_terms(fit: Fit) -> list[str]:
    design, notes = fit.design, []
    names = np.array(design.names[design.intercept :], dtype=object)
    unseen = _unseen_labels(fit)
    if unseen:
        notes.append(
            f"No fitted row has {quoted(unseen)}, so the fit has no weight for that. A held-out "
            "row with such a label is scored as the label that the others are compared with."
        )
    if constant := [name for name in np.delete(names, design.informative) if name not in unseen]:
        notes.append(f"Left out as constant (the same in every row): {quoted(constant)}.")
    if redundant := list(names[np.setdiff1d(design.informative, fit.problem.basis.kept)]):
        notes.append(_account_of(fit, redundant))
    elif (
        fit.is_linear
        and fit.problem.penalty.l1_ratio == 1
        and len(design.independent) < len(design.informative)
    ):
        notes.append(
            "Some terms are combinations of others, so other weights may fit just as well. "
            "Elastic net has a single answer."
        )
    if not design.intercept and any(fit.dataset.is_indicator):
        notes.append("Without an intercept, each category's baseline label is fixed at 0.")
    if "r_squared" in fit.problem.loss.measure_names and not design.holds_a_constant:
        notes.append(
            "Without an intercept, R² is measured against zero and not against the mean, so "
            "it cannot be compared with the R² of a fit that has one."
        )
    return notes


def _about_a_network(fit: Fit, network: NetworkProblem) -> list[str]:
    notes = _about_the_terms(fit)
    if (network.level, network.spread) != (0, 1):
        notes.append(
            "The cost is of the standardized target. The other figures are in its own units."
        )
    if giveaway := fit.dataset.giveaway:
        notes.append(
            f"{quote(giveaway)} alone tells the classes apart. Leave it out if it follows from "
            "the target."
        )
    return notes


def notes_on(fit: Fit) -> list[str]:
    notes = _about_the_terms(fit) if fit.is_linear else [_ONLY_FOUND]
    if fit.network:
        notes = _about_a_network(fit, fit.network)
    if fit.curve:
        notes[:0] = about_the_reading(fit.curve)
    if fit.chose_strength:
        strength = figure(fit.problem.penalty.strength)
        notes.append(f"λ = {strength} was chosen from the data, but not cross-validated.")
    for name, value in own_settings(fit.problem.loss).items() if fit.chose_scale else ():
        notes.append(f"{name} = {figure(value)} was chosen from the data.")
    return notes + doubts_about(fit)


def doubts_about(fit: Fit) -> list[str]:
    """The notes that put the result itself in doubt."""
    loss = fit.problem.loss
    if fit.network and fit.network.wild_row:
        return [f"One row outweighs the rest: {fit.network.wild_row}."]
    if not fit.is_linear:
        return fit.curve.doubts if fit.curve else []
    if not fit.reference.exists:
        return [
            f"{loss.no_optimum.capitalize()}: larger weights always fit better, so there is no "
            f"optimum. {_way_to_an_optimum(fit)}"
        ]
    if fit.reference.status == "stopped":
        separable = "the classes are almost separable, " if fit.model.classifies else ""
        return [
            f"The optimum could not be found to full precision: {separable}"
            "some terms almost repeat others, or a value lies extremely far from the "
            "rest. Look for such a value, subtract each feature's mean, or raise λ."
        ]
    if fit.problem.penalty.strength:
        return []
    return loss.notes(FitOnRows(fit, fit.reference.theta, fit.design))


def _way_to_an_optimum(fit: Fit) -> str:
    if giveaway := fit.dataset.giveaway:
        return f"Leave out {quote(giveaway)}, which gives the target away."
    terms = f": {quoted(names)}" if (names := separating_terms(fit.linear)) else ""
    return f"Add a penalty (λ above 0), or leave out {fit.problem.loss.culprit}{terms}."


def _account_of(fit: Fit, redundant: list[str]) -> str:
    if fit.problem.basis.size >= len(fit.dataset):
        return (
            f"There are too many terms for {len(fit.dataset)} rows, so many different fits "
            f"are perfect. This one leaves out {quoted(redundant)}. Use Ridge or Lasso, or "
            "fewer features."
        )
    if lost := fit.lost_power:
        return f"Left out: {quoted(redundant)}, since {about_lost_powers(fit, lost.feature)}."
    return (
        f"Left out as redundant (a combination of earlier terms): {quoted(redundant)}. "
        "This does not change the fit. Ridge would share the weight among them."
    )


def about_lost_powers(fit: Fit, feature: int) -> str:
    summary = fit.design.summary
    reason = (
        f"the high powers of {quote(fit.dataset.feature_names[feature])} are too alike to compute "
        "with, so the fit bends less than it could. Lower the degree"
    )
    is_far_from_zero = abs(summary.mean[feature]) > summary.deviation[feature]
    return f"{reason}, or shift that column near to 0 in your table" if is_far_from_zero else reason
