"""Parsimonization, section 3.1: equations 1 to 5, over arrays.

A solver handles many models at once. Their non-zero probabilities lie end to end in ``f``,
``sizes`` gives the length of each, and ``b`` holds the background's probability of the same terms.
"""

from numbers import Real

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike


def parsimonize(counts: ArrayLike, background: ArrayLike, alpha: float = 0.005) -> ndarray:
    """The distribution p that makes ``counts`` likeliest under α·p + (1 − α)·background.

    Both inputs are scaled to sum to one. Terms that the background explains get exactly zero.
    """
    check_alpha(alpha)
    f, b = np.asarray(counts, float), np.asarray(background, float)
    if f.ndim != 1 or f.shape != b.shape:
        raise ValueError(f"Expected two 1-D arrays of one length, got {f.shape} and {b.shape}.")
    for name, x in ("counts", f), ("background", b):
        if not (np.isfinite(x).all() and (x >= 0).all()):
            raise ValueError(f"Expected {name} that are finite and not negative, got {x}.")
    if not f.any():
        raise ValueError("The counts are empty or all zero, so there is no model to estimate.")
    p, seen = np.zeros_like(f), np.flatnonzero(f)
    p[seen] = exact(f[seen] / f.sum(), b[seen] / (b.sum() or 1), np.array([len(seen)]), alpha)
    return p


def exact(f: ndarray, b: ndarray, sizes: ndarray, alpha: float) -> ndarray:
    """The maximum of equation 2: p = max(0, s·f − k·b), with k = (1 − α)/α and Σp = 1."""
    cost = (1 - alpha) / alpha * b / f  # so p = f·(s − cost), and a term lives if cost < s
    cost -= each(np.minimum, cost, sizes).repeat(sizes)  # s absorbs this; no digits are lost
    p, alive = np.zeros_like(f), np.arange(len(f))
    while True:
        s = ((1 + each(np.add, f * cost, sizes)) / each(np.add, f, sizes)).repeat(sizes)
        keep = np.flatnonzero(cost < s)
        if len(keep) == len(f):
            p[alive] = f * (s - cost)
            return p
        sizes = np.diff(keep.searchsorted(sizes.cumsum()), prepend=0)
        f, cost, alive = f[keep], cost[keep], alive[keep]


def em(
    f: ndarray, b: ndarray, sizes: ndarray, alpha: float, steps: int, tol: float, threshold: float
) -> ndarray:
    """The paper's EM. A model stops once a step moves it by no more than ``tol`` in L1."""
    p, moving = f, np.ones(len(sizes), bool)
    for _ in range(steps):
        mixture = alpha * p + (1 - alpha) * b  # equation 1
        expected = f * alpha * p / np.where(p > 0, mixture, 1)  # equation 3
        new = normalized(expected, sizes)  # equation 4
        best = new == each(np.maximum, new, sizes).repeat(sizes)  # pruning never empties a model
        new = normalized(new * ((new > threshold) | best), sizes)
        moved = each(np.add, abs(new - p), sizes)
        p = np.where(moving.repeat(sizes), new, p)
        moving &= moved > tol
        if not moving.any():
            break
    return p


def exactly_one(p: ndarray, term: ndarray) -> ndarray:
    """The logarithm of equation 5, Σᵢ pᵢ·Πⱼ≠ᵢ(1 − pⱼ), over the entries of ``p`` for each term.

    It equals Π(1 − p)·Σ p/(1 − p). Keeping p a hair below one gives one-word models their limit.
    """
    p = np.minimum(p, 1 - 1e-15)
    return np.bincount(term, np.log1p(-p)) + np.log(np.bincount(term, p / (1 - p)))


def each(operation: np.ufunc, x: ndarray, sizes: ndarray) -> ndarray:
    """The sum, minimum or maximum of each model's stretch of ``x``."""
    return operation.reduceat(x, sizes.cumsum() - sizes)


def normalized(x: ndarray, sizes: ndarray) -> ndarray:
    """``x`` scaled so that each model sums to one."""
    return x / each(np.add, x, sizes).repeat(sizes)


def check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, Real) and 1e-100 <= alpha <= 1):
        raise ValueError(f"Expected alpha in (0, 1], and at least 1e-100, got {alpha!r}.")
