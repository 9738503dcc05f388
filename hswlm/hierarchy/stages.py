"""Specification and generalization, section 3.2.

``theta[d]`` holds the models of all nodes at depth d, one a row. Nodes of one depth never read
each other, so taking a whole depth at once gives the result of the paper's node-by-node order.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, vstack

from ..plumbing.parallel import in_threads
from . import sparse_models
from .parsimony import each, exactly_one
from .tree import Tree

Solver = Callable[[ndarray, ndarray, ndarray], ndarray]


class Step(NamedTuple):
    """One parsimonization of the models at ``depth``, against those at depth ``against``."""

    stage: str
    depth: int
    against: int
    backgrounds: csr_array
    own: ndarray  # each model's row among the backgrounds
    models: csr_array  # after the step


def specify(
    theta: list[csr_array], ancestors: Sequence[csr_array], tree: Tree, solve: Solver
) -> Iterator[Step]:
    """From the top down, take from each node what its ancestors explain, the root first."""
    for depth in range(1, len(theta)):
        for above in range(depth):
            b, own = ancestors[above], tree.ancestor(depth, above)
            theta[depth] = parsimonized(theta[depth], b, own, solve)
            yield Step("specification", depth, above, b, own, theta[depth])


def generalize(theta: list[csr_array], tree: Tree, solve: Solver) -> Iterator[Step]:
    """From the bottom up, take from each node what its descendants explain, the deepest first."""
    for depth in reversed(range(len(theta) - 1)):
        for below in reversed(range(depth + 1, len(theta))):
            b = background(theta[below], tree.ancestor(below, depth), theta[depth].shape)
            own = np.arange(b.shape[0])
            theta[depth] = parsimonized(theta[depth], b, own, solve)
            yield Step("generalization", depth, below, b, own, theta[depth])


def background(layer: csr_array, owner: ndarray, shape: tuple[int, int]) -> csr_array:
    """Equation 5, normalised: one background for each node, from the models that it owns."""
    cells, term = sparse_models.distinct(sparse_models.cells(layer, owner), shape[0] * shape[1])
    log_b = exactly_one(layer.data, term)
    starts = cells.searchsorted(np.arange(shape[0] + 1) * shape[1])
    b = csr_array((log_b, cells % shape[1], starts), shape=shape)
    b.data = np.exp(
        log_b - each(np.maximum, log_b, sparse_models.sizes(b)).repeat(sparse_models.sizes(b))
    )
    return sparse_models.distributions(b)


def parsimonized(
    models: csr_array, backgrounds: csr_array, own: ndarray, solve: Solver
) -> csr_array:
    """P(θ, b) for each row of ``models``, where row i has the background ``own[i]``."""

    def block(span: slice) -> csr_array:
        f = models[span]
        b = sparse_models.look_up(backgrounds, f, own[span])
        # An only child equals its background. Each step would multiply their rounding gap by 1/α.
        b = np.where(abs(b - f.data) <= 1e-9 * b, f.data, b)
        return sparse_models.refill(f, solve(f.data, b, sparse_models.sizes(f)))

    return vstack(list(in_threads(block, sparse_models.blocks(models))))
