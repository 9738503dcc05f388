"""Ridge regression on one-hot labels, in time that is linear in rows and in classes."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from ...base.messages import progress
from ...base.threads import cores, in_threads, spans

_MAX_STEPS, _TOLERANCE = 30, 1e-2


def ridge(x: csr_array, label: ndarray, weight: ndarray, penalty: float) -> tuple[ndarray, ndarray]:
    """Each class's coefficients and intercept. A score above 1, or a rival's below 0, is no error.

    So extreme speakers do not pull the boundary their way. ``penalty`` is in units of the rows'
    variance. The solver is conjugate gradients, which scaling each feature keeps to few steps.
    """
    x, weight = x.astype(np.float32, copy=False), weight.astype(np.float32)
    total, weights = weight.sum(), weight[:, None]
    centre = weight @ x / total
    squares = weight @ csr_array((x.data**2, x.indices, x.indptr), x.shape) - total * centre**2
    penalty *= float(squares.sum() / total) or 1
    scale = 1 / (squares + penalty)[:, None]
    classes = np.arange(label.max() + 1)
    prior = (np.bincount(label, weight) / total).astype(np.float32)

    def solve(some: slice) -> tuple[ndarray, ndarray]:
        own = label[:, None] == classes[some]
        side, level = np.where(own, np.float32(1), np.float32(-1)), prior[some].copy()
        short = side * (own - level)  # how far each score falls short of its target
        coef = np.zeros((x.shape[1], len(level)), np.float32)
        step, lift, last, size, first = coef, 0 * level, coef, np.inf, None
        moving = np.ones(len(level), bool)
        for _ in range(_MAX_STEPS):
            errors = weights * side * np.maximum(short, 0)
            excess = errors.sum(axis=0)
            pull = x.T @ errors - np.outer(centre, excess) - penalty * coef
            scaled = scale * pull
            before, size = size, _dot(scaled, pull) + excess**2 / total + 1e-30
            first = size if first is None else first
            moving &= size > _TOLERANCE**2 * first  # each class stops by itself, in any block
            if not moving.any():
                break
            keep = moving * np.maximum(size - _dot(scaled, last), 0) / before
            step, lift, last = scaled + keep * step, excess / total + keep * lift, pull
            moved = side * (x @ step - centre @ step + lift)
            length = moving * _line_search(
                short, moved, weights, penalty * _dot(coef, step), penalty * _dot(step, step)
            )
            coef, level, short = coef + length * step, level + length * lift, short - length * moved
        return coef.T, level - centre @ coef

    blocks = spans(len(classes), max(cores() - 1, len(classes) // 32))
    if len(classes) == 2:  # one class's score is the other's complement
        coef, intercept = solve(slice(1))
        return np.vstack([coef, -coef]), np.append(intercept, 1 - intercept)
    coefs, intercepts = zip(
        *progress(in_threads(solve, blocks), "Classes", len(blocks)), strict=True
    )
    return np.vstack(coefs), np.concatenate(intercepts)


def _line_search(
    short: ndarray, moved: ndarray, weights: ndarray, slope: ndarray, curve: ndarray
) -> ndarray:
    """How far to go along each class's step: two rounds of Newton's method."""
    length, weighted = np.zeros_like(slope), weights * moved
    for _ in range(2):
        active = weighted * (short > length * moved)
        length = (_dot(active, short) - slope) / (_dot(active, moved) + curve + 1e-30)
    return length


def _dot(a: ndarray, b: ndarray) -> ndarray:
    return np.einsum("ij,ij->j", a, b)
