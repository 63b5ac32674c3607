"""Choosing the degree: the exact fit at each, judged on rows that it has not seen."""

from dataclasses import replace

import numpy as np

from core import progress
from core.design.dataset import Dataset
from core.design.design import Design
from core.design.terms import count_terms
from core.errors import InputError
from core.fitting.fit import Fit, Split
from core.memory import NoRoom
from core.numerics.arrays import Matrix, Vector
from core.progress import Growing
from core.settings import DECLARED, Settings

_MOST_TERMS_ON_THE_DEGREE_SLIDER = 300


def highest_degree(dataset: Dataset) -> int:
    numbers = dataset.width - sum(dataset.is_indicator)
    cap = {0: 1, 1: DECLARED["degree"].bounds[1], 2: 8}.get(numbers, 4)
    room = min(_MOST_TERMS_ON_THE_DEGREE_SLIDER, 50_000_000 // len(dataset))
    return max(d for d in range(1, cap + 1) if d == 1 or count_terms(dataset, d) <= room)


def errors_by_degree(dataset: Dataset, settings: Settings) -> Growing[Matrix]:
    """Rows of (training error, held-out error) for the exact fit at degree 1, 2, …

    Both are NaN where the classes are separable, since no fit is then the exact one.
    """
    errors: list[tuple[float, float]] = []
    highest = highest_degree(dataset)
    for degree in range(1, highest + 1):
        progress.update("Fitting every degree", degree / highest)
        if progress.is_due():
            yield np.reshape(errors, (-1, 2))
        try:
            split = Split.of(dataset, replace(settings, degree=degree))
            fit = Fit.of(split.design, settings)
        except NoRoom:
            raise
        except InputError:  # past a limit, as all higher degrees will be
            break
        if fit.repeats_a_lower_degree:
            break
        best = fit.reference
        both = split_errors(fit, split.held_out, best.theta) if best.exists else (np.nan, np.nan)
        errors.append(both)
    return np.reshape(errors, (-1, 2))


def split_errors(fit: Fit, held_out: Design | None, theta: Vector) -> tuple[float, float]:
    """The errors on the training and the held-out rows. The second is NaN if there are none."""
    theta, problem = theta[None], fit.problem
    held = problem.mean_loss_on(theta, held_out) if held_out else np.full(1, np.nan)
    factor = problem.loss.error_factor
    return factor * float(problem.mean_loss(theta)[0]), factor * float(held[0])
