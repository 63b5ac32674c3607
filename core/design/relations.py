"""Terms that were left out because others add up to them, and new rows on which they do not."""

import numpy as np

from core.design.dataset import Dataset
from core.design.design import Basis
from core.design.matrix import DesignMatrix
from core.numerics.arrays import Mask, row_blocks


def left_out(basis: Basis) -> tuple[list[int], list[int]]:
    """The terms that were left out: those of interactions with a category, and the others.

    Which of the former goes depends on the baselines, so no prediction may rest on that. Without
    the latter there is simply a smaller model, and without a constant column the same one.
    """
    design, by_label, others = basis.design, list[int](), list[int]()
    for index in np.setdiff1d(np.arange(len(design.terms)), basis.kept).tolist():
        levels = [design.dataset.factors[feature].level for feature in design.terms[index]]
        numbers = [f for f, level in zip(design.terms[index], levels, strict=True) if not level]
        if design.varies[numbers].all():
            (by_label if len(levels) > 1 and any(levels) else others).append(index)
    return by_label, others


def breaches(basis: Basis, terms: list[int], rows: Dataset) -> Mask:
    """The rows on which any of these terms is not the combination that it is on the fitted rows."""
    design, standardized = basis.design, basis.standardized
    summary, first = design.summary, int(design.intercept)
    own = np.vstack([summary.mean[terms], summary.root[:, terms]])
    recipes = standardized.to_user(np.linalg.lstsq(standardized.root, own)[0].T)
    relations = np.zeros((len(terms), len(design.terms)))
    relations[:, basis.kept], relations[np.arange(len(terms)), terms] = recipes[:, first:], -1
    offsets = recipes[:, :first].sum(axis=1, keepdims=True)
    sizes = np.hypot(summary.mean, summary.deviation)[:-1]
    allowed = (1e-6 * summary.deviation[terms] + 1e-11 * np.abs(relations) @ sizes)[:, None]
    is_breached = np.zeros(len(rows), dtype=bool)
    with np.errstate(over="ignore", invalid="ignore"):
        for block in row_blocks(len(rows), len(terms), at_least=4096):
            misses = np.abs(relations @ DesignMatrix.of(rows.take(block), design.terms) + offsets)
            is_breached[block] = (misses > allowed).any(axis=0)
    return is_breached
