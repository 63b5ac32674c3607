"""A sign that softmax has an optimum, which takes far less work than its Hessian.

The Hessian is a sum over all pairs of classes, and each pair curves as much as the two overlap. A
few pairs that link all the classes give a lower bound, since the others can only add to it.
"""

import numpy as np

from core.numerics.arrays import Indices, Matrix, Vector
from core.objective.linear import LinearProblem


def least_curvature(problem: LinearProblem, theta: Vector) -> float:
    """No more than the loss's least curvature among the θ whose classes sum to zero."""
    classes, terms = problem.loss.outputs, problem.basis.size
    overlaps, grams = np.zeros((classes, classes)), np.zeros((classes - 1, terms, terms))
    for _, scores, _ in problem.scored_blocks(theta):
        shares = problem.loss.predict(scores)
        overlaps += shares @ shares.T
    first, second = _heaviest_tree(overlaps)
    for matrix, scores, _ in problem.scored_blocks(theta):
        shares = problem.loss.predict(scores)
        grams += matrix.grams(shares[first] * shares[second])

    least = np.linalg.eigvalsh(grams / problem.rows)[:, 0]
    differences = np.eye(classes)[first] - np.eye(classes)[second]
    laplacian = differences.T * least.clip(min=0) @ differences
    return float(np.linalg.eigvalsh(laplacian)[1])  # The first is of all classes moving together.


def _heaviest_tree(weights: Matrix) -> Indices:
    """The two ends of each link of a maximum spanning tree, by Prim's method."""
    is_linked, links = np.arange(len(weights)) == 0, []
    while not is_linked.all():
        outward = np.where(np.outer(is_linked, ~is_linked), weights, -np.inf)
        old, new = divmod(int(outward.argmax()), len(weights))
        links.append((old, new))
        is_linked[new] = True
    return np.transpose(links)
