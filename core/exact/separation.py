"""The terms that can be seen, each taken alone, to leave an unpenalized cost with no minimum."""

from collections.abc import Iterator

import numpy as np

from core.design.design import Design
from core.numerics.arrays import Vector
from core.objective.linear import LinearProblem


def separating_terms(problem: LinearProblem) -> list[str]:
    """Finding one proves that there is no optimum. Finding none proves nothing."""
    if problem.loss.classifies():
        return _parting_the_classes(problem.design)
    return _unreachable_labels(problem) or _moving_only_unreachable_rows(problem)


def _unreachable_labels(problem: LinearProblem) -> list[str]:
    """The labels whose rows have a mean target that no score predicts, such as a count of 0."""
    dataset, names = problem.design.dataset, []
    first = 0 if problem.design.intercept else 1  # without an intercept, a baseline has no weight
    for source, cells in zip(dataset.sources, dataset.cells.T, strict=True):
        for level, label in enumerate(source.categories[first:], first):
            own = dataset.target[cells == level]
            with np.errstate(divide="ignore"):
                if len(own) and np.isinf(problem.loss.link(own.mean(keepdims=True))):
                    names.append(f"{source.name} = {label}")
    return names


def _moving_only_unreachable_rows(problem: LinearProblem) -> list[str]:
    """Such as an amount that is 0 wherever a count is above 0, and positive in some other rows."""
    design, names = problem.design, []
    with np.errstate(divide="ignore"):
        best_scores = problem.loss.link(design.dataset.target)
    is_reachable = np.isfinite(best_scores)
    if is_reachable.all() or not is_reachable.any():
        return []
    for term in design.informative:
        moves = design.columns.line(term)
        if design.intercept:
            moves = moves - moves[is_reachable.argmax()]
        helps = (moves * np.sign(best_scores))[~is_reachable]
        if not moves[is_reachable].any() and (helps > 0).any() != (helps < 0).any():
            names.append(design.names[design.intercept + term])
    return names


def _parting_the_classes(design: Design) -> list[str]:
    names, by_class = [], np.argsort(design.dataset.target)
    firsts = np.unique(design.dataset.target[by_class], return_index=True)[1]
    for name, line in _terms_and_baselines(design):
        column = line[by_class]
        least, most = np.minimum.reduceat(column, firsts), np.maximum.reduceat(column, firsts)
        # Some classes lie wholly at or below a value, and all the others at or above it.
        order = np.lexsort((most, least))
        below, above = np.maximum.accumulate(most[order])[:-1], least[order][1:]
        # Without an intercept, that value can only be 0.
        is_parted = below <= above if design.intercept else (below <= 0) & (above >= 0)
        if is_parted.any() and least.min() < most.max():
            names.append(name)
    return names


def _terms_and_baselines(design: Design) -> Iterator[tuple[str, Vector]]:
    """A baseline has no term, but it is the intercept less the other labels. With only one other
    label, it would say the same as that one."""
    for term in design.informative:
        yield design.names[design.intercept + term], design.columns.line(term)
    for source, cells in zip(design.dataset.sources, design.dataset.cells.T, strict=True):
        if design.intercept and len(source.categories) > 2:
            yield f"{source.name} = {source.categories[0]}", (cells == 0) * 1.0
