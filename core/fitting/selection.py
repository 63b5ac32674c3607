"""Choosing λ: solution paths and cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from core import progress
from core.design.dataset import Dataset
from core.design.summary import merge, summarize
from core.errors import InputError
from core.exact.paths import Fold, Solved, path_solver
from core.fitting.fit import Formulation
from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.linear import LinearProblem, linear_problem
from core.objective.strengths import strength_range
from core.progress import Growing
from core.wording import figure

FOLDS = 5
RULES = {
    "best": "has the least error",
    "one-se": "is the largest within one standard error of the best",
}
TOO_FEW_ROWS = "Cross-validation needs at least 4 rows, and 2 of every class."
_STRENGTHS, _STRENGTHS_IF_COSTLY = 100, 40
_NEXT_DECADE = 10 ** -(np.arange(1, 6) / 5)
_MOST_DECADES_ADDED = 8
_STILL_FALLING = 1e-3  # the share by which the error falls in a decade of λ


def penalized(fit: Formulation) -> LinearProblem:
    """The fit's problem with its redundant terms back in, as any λ above zero would have it."""
    if not fit.is_linear:
        raise InputError("λ can be cross-validated only for a model that is linear in its weights.")
    problem = fit.linear
    basis = fit.design.basis(problem.basis.is_standardized, drop_redundant=False)
    return linear_problem(basis, problem.loss, problem.penalty.strength, problem.penalty.l1_ratio)


def strength_grid(problem: LinearProblem) -> Vector:
    """The values fall, so that each solution is a good guess for the next."""
    low, high = strength_range(problem)
    cheap = problem.rows_read == 0 and problem.size <= 200
    return np.geomspace(high, low, _STRENGTHS if cheap else _STRENGTHS_IF_COSTLY)


def dropping_order(
    problem: LinearProblem, strengths: Vector, path: Matrix
) -> list[tuple[int, float]]:
    """(parameter, the λ from which it stays zero), earliest first, to the grid's resolution.
    Those that are zero throughout have no order, and are left out."""
    weights = np.flatnonzero((problem.penalty.weights > 0) & (path[0] == 0) & path.any(axis=0))
    zeros = np.logical_and.accumulate(path[:, weights] == 0).sum(axis=0)
    # Of two that leave at one grid point, the smaller just before went first.
    sizes = np.abs(path[np.minimum(zeros, len(path) - 1), weights])
    order = np.lexsort((sizes, -zeros))
    return [(int(weights[i]), float(strengths[zeros[i] - 1])) for i in order]


def folds(dataset: Dataset, seed: int) -> list[Indices]:
    """The rows each fold tests on: seeded, and stratified for classes. Empty if too few."""
    rarest = np.bincount(dataset.target.astype(int)).min() if dataset.classes else 2
    if len(dataset) < 4 or rarest < 2:
        return []
    order, count = dataset.shuffled(seed), min(FOLDS, len(dataset))
    return [np.sort(order[fold::count]) for fold in range(count)]


def _folded(problem: LinearProblem, tests: list[Indices]) -> list[Fold]:
    """A problem to train and one to test for each fold, all in the coordinates of `problem`.

    A fold is scaled by its own training rows, which in these coordinates only weights its penalty.
    """
    scaled, basis = problem.standardized, problem.basis.standardized
    design, target = basis.design, basis.design.dataset.target
    summaries = [summarize(design.columns.take(rows), target[rows]) for rows in tests]
    parts = [scaled.parts_for(rows) for rows in tests]

    def on(chosen: list[int]) -> LinearProblem:
        rows = replace(design, summary=merge([summaries[fold] for fold in chosen]))
        weights = scaled.penalty.weights
        if problem.basis.is_standardized:
            constant = 1.0 if design.intercept else 1 / basis.scale
            spread = rows.summary.deviation[basis.kept] / basis.scale
            scales = np.where(rows.varies[basis.kept], spread, constant)
            intercept = np.zeros(int(design.intercept))
            weights = np.tile(np.append(intercept, scales), problem.loss.outputs)
        return replace(
            scaled,
            basis=replace(basis, design=rows),
            penalty=replace(scaled.penalty, weights=weights),
            parts=tuple(part for fold in chosen for part in parts[fold]),
        )

    every = range(len(tests))
    return [(on([other for other in every if other != fold]), on([fold])) for fold in every]


@dataclass(frozen=True, eq=False)
class Selection:
    """The exact optimum at each λ, and how well it predicts rows that it has not seen."""

    strengths: Vector  # falling
    thetas: Matrix  # in the problem's coordinates
    training: Vector
    errors: Matrix  # (folds, strengths)
    planned: Vector  # all the strengths; the others are still to come

    @classmethod
    def growing(
        cls, problem: LinearProblem, strengths: Vector, tests: list[Indices], more_decades: int = 0
    ) -> Growing["Selection"]:
        """Goes on past `strengths` for up to `more_decades`, while the error still falls."""
        scaled = problem.standardized
        solved: dict[int, Solved] = {}

        def so_far() -> "Selection":
            done = sorted(solved)
            path = np.reshape([solved[index].theta for index in done], (-1, scaled.size))
            if done:
                path = scaled.basis.convert(path, problem.basis)
                path = problem.at_strength(float(strengths[-1])).centred(path)
            table = np.reshape([solved[index].losses for index in done], (-1, 1 + len(tests))).T
            errors = problem.loss.error_factor * table
            return cls(strengths[done], path, errors[0], errors[1:], strengths)

        if progress.is_due():
            yield so_far()
        solver = path_solver(scaled, _folded(problem, tests))
        waiting = list(range(len(strengths)))
        while waiting:
            for found in solver.solve(strengths, waiting):
                progress.update("Following the solution as λ changes", len(solved) / len(strengths))
                solved |= found
                if progress.is_due():
                    yield so_far()
            waiting = []
            if tests and more_decades and so_far().is_still_falling:
                strengths = np.append(strengths, strengths[-1] * _NEXT_DECADE)
                waiting, more_decades = list(range(len(solved), len(strengths))), more_decades - 1
        return so_far()

    @property
    def is_whole(self) -> bool:
        return len(self.strengths) == len(self.planned)

    @property
    def mean(self) -> Vector:
        return np.asarray(self.errors.mean(axis=0))

    @property
    def is_still_falling(self) -> bool:
        """Whether the error is still falling at the smallest λ."""
        (before, last), decades = self.mean[-2:], np.log10(self.strengths[-2] / self.strengths[-1])
        return bool(before - last > _STILL_FALLING * decades * last)

    @property
    def standard_error(self) -> Vector:
        return np.asarray(self.errors.std(axis=0, ddof=1) / len(self.errors) ** 0.5)

    @property
    def best(self) -> float:
        return _rounded(self.strengths[self.mean.argmin()])

    @property
    def one_standard_error(self) -> float:
        """The largest λ that the folds cannot tell from the best."""
        best = self.mean.argmin()
        is_as_good = self.mean <= self.mean[best] + self.standard_error[best]
        return _rounded(self.strengths[is_as_good].max())


def select(formulation: Formulation, seed: int) -> Growing[Selection]:
    """Too few rows for folds leave just the path."""
    problem, tests = penalized(formulation), folds(formulation.dataset, seed)
    return Selection.growing(problem, strength_grid(problem), tests, _MOST_DECADES_ADDED)


def chosen_by(rule: str, formulation: Formulation, seed: int) -> tuple[float, str]:
    """λ, and a note that says how it was found."""
    if not folds(formulation.dataset, seed):
        raise InputError(TOO_FEW_ROWS)
    result = progress.finish(select(formulation, seed))
    strength = result.best if rule == "best" else result.one_standard_error
    error = result.mean[np.abs(np.log(result.strengths / strength)).argmin()]
    note = (
        f"λ = {figure(strength)} {RULES[rule]} in {len(result.errors)}-fold cross-validation "
        f"({formulation.problem.loss.error_name} {figure(error, 4)})."
    )
    if strength == _rounded(result.strengths[-1]):
        note += " It is the smallest that was tried: every stronger penalty predicted worse."
    return strength, note


def _rounded(strength: float) -> float:
    """Rounds to the digits that are shown, so that typing them gives the same fit."""
    return float(f"{strength:.3g}")
