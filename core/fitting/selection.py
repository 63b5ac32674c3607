"""Choosing λ and the degree: solution paths and cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.design.dataset import Dataset
from core.design.design import Design
from core.design.summary import merge, summarize
from core.design.terms import count_terms
from core.errors import InputError
from core.exact.optimum import minimize
from core.fitting.fit import Fit, Split
from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.problem import Problem
from core.objective.strengths import strength_range
from core.settings import DECLARED, Settings

FOLDS = 5
_MOST_TERMS_ON_THE_DEGREE_SLIDER = 300


def penalized(fit: Fit) -> Problem:
    """The fit's problem with its redundant terms back in, as any λ above zero would have it."""
    return _same_problem_on(fit.design, fit.problem)


def _same_problem_on(design: Design, problem: Problem) -> Problem:
    basis = design.basis(problem.basis.is_standardized, drop_redundant=False)
    return Problem.of(basis, problem.loss, problem.penalty.strength, problem.penalty.l1_ratio)


def strength_grid(problem: Problem) -> Vector:
    """Falling, so that each solution is a good guess for the next."""
    low, high = strength_range(problem)
    cheap = problem.loss.is_quadratic and problem.size <= 200
    return np.geomspace(high, low, 100 if cheap else 40)


def solution_path(problem: Problem, strengths: Vector) -> Matrix:
    """The exact optimum at each λ, in the problem's coordinates."""
    twin = problem.standardized
    thetas: list[Vector] = [np.zeros(problem.size)]
    for done, strength in enumerate(strengths.tolist()):
        progress.update("Following the solution as λ changes", done / len(strengths))
        thetas.append(minimize(twin.at_strength(strength), thetas[-1])[0])
    path = twin.basis.convert(np.array(thetas[1:]), problem.basis)
    return problem.at_strength(float(strengths.min())).centred(path)


def dropping_order(problem: Problem, strengths: Vector, path: Matrix) -> list[tuple[int, float]]:
    """(parameter, the λ from which it stays zero), earliest first, to the grid's resolution."""
    weights = np.flatnonzero((problem.penalty.weights > 0) & (path[0] == 0))
    zeros = np.logical_and.accumulate(path[:, weights] == 0).sum(axis=0)
    # Of two that leave at one grid point, the smaller just before went first.
    sizes = np.abs(path[np.minimum(zeros, len(path) - 1), weights])
    order = np.lexsort((sizes, -zeros))
    return [(int(weights[i]), float(strengths[zeros[i] - 1])) for i in order]


def folds(dataset: Dataset, seed: int) -> list[Indices]:
    """The rows each fold tests on: seeded, and stratified for classes."""
    rarest = np.bincount(dataset.target.astype(int)).min() if dataset.classes else 2
    if len(dataset) < 4 or rarest < 2:
        raise InputError("Cross-validation needs at least 4 rows, and 2 of every class.")
    order, count = dataset.shuffled(seed), min(FOLDS, len(dataset))
    return [np.sort(order[fold::count]) for fold in range(count)]


def error_of(problem: Problem, loss: Vector) -> Vector:
    return problem.loss.error_factor * loss


def _fold_losses(problem: Problem, strengths: Vector, tests: list[Indices]) -> Iterator[Vector]:
    """Each fold is scaled by its own training rows."""
    design, target = problem.basis.design, problem.basis.design.dataset.target
    if problem.loss.is_quadratic:
        parts = [summarize(design.columns.T.take(rows, axis=1).T, target[rows]) for rows in tests]
        for part in parts:
            # Squared loss reads only the summary, so no training rows are copied.
            training = replace(design, summary=merge([p for p in parts if p is not part]))
            fold = _same_problem_on(training, problem)
            yield fold.mean_loss_on(solution_path(fold, strengths), replace(design, summary=part))
        return
    for rows in tests:
        kept = design.dataset.take(np.delete(np.arange(len(target)), rows))
        fold = _same_problem_on(Design.of(kept, design.degree, design.intercept), problem)
        tested = replace(design, dataset=design.dataset.take(rows), columns=design.columns[rows])
        yield fold.mean_loss_on(solution_path(fold, strengths), tested)


@dataclass(frozen=True, eq=False)
class Validation:
    strengths: Vector
    errors: Matrix  # (folds, strengths)

    @classmethod
    def of(cls, problem: Problem, strengths: Vector, seed: int) -> "Validation":
        tests = folds(problem.basis.design.dataset, seed)
        return cls(
            strengths, error_of(problem, np.array(list(_fold_losses(problem, strengths, tests))))
        )

    @property
    def mean(self) -> Vector:
        mean: Vector = self.errors.mean(axis=0)
        return mean

    @property
    def standard_error(self) -> Vector:
        spread: Vector = self.errors.std(axis=0, ddof=1) / len(self.errors) ** 0.5
        return spread

    @property
    def best(self) -> float:
        return float(self.strengths[self.mean.argmin()])

    @property
    def one_standard_error(self) -> float:
        """The largest λ that the folds cannot tell from the best."""
        best = self.mean.argmin()
        return float(self.strengths[self.mean <= self.mean[best] + self.standard_error[best]].max())


def highest_degree(dataset: Dataset) -> int:
    indicators = sum(dataset.is_indicator)
    numbers = dataset.features.shape[1] - indicators
    cap = {0: 1, 1: DECLARED["degree"].bounds[1], 2: 8}.get(numbers, 4)
    room = min(_MOST_TERMS_ON_THE_DEGREE_SLIDER, 50_000_000 // len(dataset))
    return max(
        d for d in range(1, cap + 1) if d == 1 or count_terms(numbers, indicators, d) <= room
    )


def errors_by_degree(dataset: Dataset, settings: Settings) -> Matrix:
    """Rows of (training error, held-out error) for the exact fit at degree 1, 2, …"""
    errors, highest = [], highest_degree(dataset)
    for degree in range(1, highest + 1):
        progress.update("Fitting every degree", degree / highest)
        try:
            split = Split.of(dataset, replace(settings, degree=degree))
            fit = Fit.of(split.design, settings)
        except InputError:  # past a limit, as all higher degrees will be
            break
        errors.append(split_errors(fit, split))
    return np.array(errors)


def split_errors(fit: Fit, split: Split) -> tuple[float, float]:
    """Of the exact fit on the training and the held-out rows; NaN where none are held out."""
    theta, problem = fit.optimum.theta[None], fit.problem
    held = problem.mean_loss_on(theta, split.held_out) if split.held_out else np.full(1, np.nan)
    return float(error_of(problem, problem.mean_loss(theta))[0]), float(error_of(problem, held)[0])
