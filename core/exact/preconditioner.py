"""What is known of a cost's curvature. It changes little from one solve to the next."""

from collections import deque

import numpy as np

from core.exact.hessians import Dense
from core.numerics.arrays import Matrix, Vector
from core.objective.linear import LinearProblem

_PAIRS = 12


class Preconditioner:
    """A measured Hessian, or the blocks on its diagonal, corrected by the moves made since."""

    def __init__(self) -> None:
        self.blocks: Matrix | None = None  # of the loss alone: (blocks, size, size)
        self.age = 0.0  # gradients spent since it was measured that a better one might have saved
        self.spent = 0  # likewise, on the diagonal blocks alone
        self._pairs: deque[tuple[Vector, Vector]] = deque(maxlen=_PAIRS)  # of the loss alone
        self._inverse: Matrix = np.zeros(0)
        self._ridge: Vector | None = None  # the penalty's curvature in that inverse

    def take(self, problem: LinearProblem, hessian: Matrix | None) -> None:
        ridge = problem.penalty.curvature
        self._renew(None if hessian is None else (hessian - np.diag(ridge))[None])

    def hessian_for(self, problem: LinearProblem) -> Dense | None:
        if self.blocks is None or len(self.blocks) > 1:
            return None
        return Dense(self.blocks[0]).plus(problem.penalty.curvature)

    def measure(self, problem: LinearProblem, theta: Vector, is_whole: bool, share: float) -> None:
        if share < 1:
            self._renew(problem.sampled_hessian(theta, share)[None])
        elif is_whole:
            self._renew(problem.loss_hessian(theta)[None])
        else:
            self._renew(problem.own_hessians(theta))

    def _renew(self, blocks: Matrix | None) -> None:
        self.blocks, self.age, self._ridge = blocks, 0, None
        self._pairs.clear()

    def learn(self, problem: LinearProblem, move: Vector, change: Vector) -> None:
        """Remembers a move and the change of gradient that it made."""
        change = change - problem.penalty.curvature * move
        if (bend := move @ change) > 0:
            self._pairs.append((move / bend**0.5, change / bend**0.5))

    def divide(self, problem: LinearProblem, gradient: Vector) -> Vector:
        """Roughly H⁻¹g, for a θ whose classes sum to zero, and keeping it so."""
        assert self.blocks is not None
        count, ridge = len(self.blocks), problem.penalty.curvature
        if self._ridge is None or (np.abs(ridge - self._ridge) > 0.7 * self._ridge).any():
            steadied = (ridge + 1e-10 * problem.steepest_along_axes).reshape(count, -1, 1)
            self._inverse = np.linalg.inv(self.blocks + steadied * np.eye(steadied.shape[1]))
            self._ridge = ridge

        def first_guess(slope: Vector) -> Vector:
            direction = self._inverse @ problem.balanced(slope).reshape(count, -1, 1)
            return problem.balanced(direction.ravel())

        if not self._pairs:
            return first_guess(gradient)
        # The two loops of L-BFGS as two triangular systems (Byrd, Nocedal and Schnabel, 1994).
        moves, changes = np.array(self._pairs).swapaxes(0, 1)
        changes = changes + ridge * moves
        triangle = np.triu(moves @ changes.T)
        shares = np.linalg.solve(triangle, moves @ gradient)
        direction = first_guess(gradient - shares @ changes)
        mends = np.linalg.solve(triangle.T, np.diag(triangle) * shares - changes @ direction)
        return np.asarray(direction + mends @ moves)
