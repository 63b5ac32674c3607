"""The optimum at many λ, of a standardized problem and of each of its folds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.exact.lasso import LassoPath
from core.exact.newton import EXACT
from core.exact.optimum import minimize
from core.exact.preconditioner import Preconditioner
from core.exact.ridge import RidgePath
from core.numerics.arrays import Vector
from core.objective.linear import LinearProblem

Fold = tuple[LinearProblem, LinearProblem]  # to train on, and to test on
# For a large path and its folds: twice what the cost can still fall, before one last step.
_ENOUGH = 1e-11, 1e-9


class Solved(NamedTuple):
    theta: Vector
    losses: list[float]  # on all the rows, and then on those that each fold tests


# The λ that have just been solved, by their places. An empty answer is a chance to pause.
Answers = Iterator[dict[int, Solved]]


class AtOnce:
    """Each fold gives its answers for all λ together."""

    def __init__(
        self, problem: LinearProblem, folds: list[Fold], kind: type[RidgePath | LassoPath]
    ) -> None:
        self._folds = [(problem, problem), *folds]
        self._kind = kind
        self._paths: list[RidgePath | LassoPath] = []

    def solve(self, strengths: Vector, places: list[int]) -> Answers:
        thetas = []
        for fold, (training, _) in enumerate(self._folds):
            if fold == len(self._paths):  # made only now, as each may take long
                self._paths.append(self._kind.of(training))
            thetas.append(self._paths[fold].at(strengths[places]))
            yield {}
        losses = [test.mean_loss(own) for (_, test), own in zip(self._folds, thetas, strict=True)]
        yield dict(zip(places, map(Solved, thetas[0], np.transpose(losses).tolist()), strict=True))


def _coarse_to_fine(places: list[int]) -> list[int]:
    return list(dict.fromkeys([*places[::4], places[-1], *places[::2], *places]))


class Following:
    """Each λ starts from the answers nearest to it. Each fold lies a slowly changing offset from
    the whole fit."""

    def __init__(self, problem: LinearProblem, folds: list[Fold]) -> None:
        self._problem, self._folds, self._preconditioner = problem, folds, Preconditioner()
        self._is_smooth = not problem.penalty.l1_ratio  # or else the path has corners
        # L-BFGS learns what is amiss in another fold's Hessian. Newton's method, under L1, cannot.
        self._fold_preconditioners = [
            self._preconditioner if self._is_smooth else Preconditioner() for _ in folds
        ]
        # For each λ that is done: θ of the whole fit, and then each fold's offset.
        self._known: dict[int, Vector] = {}

    def solve(self, strengths: Vector, places: list[int]) -> Answers:
        problem = self._problem
        # Codes make a gradient cheap, but not a Hessian.
        is_large = problem.is_large or bool(problem.design.columns.coded)
        for_path, for_fold = _ENOUGH if is_large else (EXACT, EXACT)
        # A path with corners is quickest in order, as each is then passed only once.
        for place in _coarse_to_fine(places) if self._is_smooth else places:
            strength, (guess, *offsets) = float(strengths[place]), self._guesses(strengths, place)
            whole = problem.at_strength(strength)
            theta = minimize(whole, guess, self._preconditioner, for_path).theta
            base = theta if self._is_smooth else problem.origin
            found, losses = [theta], [float(problem.mean_loss(theta))]
            folds = zip(self._folds, offsets, self._fold_preconditioners, strict=True)
            for (training, test), offset, preconditioner in folds:
                yield {}
                fold = training.at_strength(strength)
                own = minimize(fold, base + offset, preconditioner, for_fold).theta
                found.append(own - base)
                with np.errstate(over="ignore", invalid="ignore"):
                    losses.append(float(test.mean_loss(own)))
            self._known[place] = np.array(found)
            yield {place: Solved(theta, losses)}

    def _guesses(self, strengths: Vector, place: int) -> Vector:
        """From the polynomial in log λ through the nearest answers."""
        if not (known := self._known):
            offsets = np.zeros((len(self._folds), self._problem.size))
            return np.vstack([self._problem.origin, offsets])
        near = sorted(known, key=lambda other: (abs(other - place), other))
        near = near[: 5 if min(known) < place < max(known) else 2]
        spots = np.log(strengths[near] / strengths[place])
        shares = np.linalg.solve(np.vander(spots, increasing=True).T, np.eye(len(near))[0])
        guesses = np.tensordot(shares, np.array([known[other] for other in near]), 1)
        if self._is_smooth:
            return guesses
        # Under L1, copies of a term may share its weight in any way. The path that is shown
        # starts from its last answer, or else it would drift from one copy to another.
        nearest = known[near[0]]
        guesses[0] = nearest[0]
        return np.where(guesses * nearest > 0, guesses, 0)  # a weight that reaches zero stays there


def path_solver(problem: LinearProblem, folds: list[Fold]) -> AtOnce | Following:
    trainings = problem, *(training for training, _ in folds)
    for kind in RidgePath, LassoPath:
        if all(map(kind.suits, trainings)):
            return AtOnce(problem, folds, kind)
    return Following(problem, folds)
