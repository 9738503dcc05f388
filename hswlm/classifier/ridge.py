"""Ridge regression on one-hot labels, in time that is linear in rows and in classes."""

import numpy as np
from numpy import ndarray
from scipy import linalg
from scipy.sparse import csr_array

from ..plumbing.messages import progress
from ..plumbing.parallel import cores, in_threads, spans

_FEW_ROWS, _TOLERANCE = 2500, 1e-3
_CHEAP_STEPS, _DEAR_STEPS = 200, 15  # at most, with few rows and with many


def ridge(x: csr_array, label: ndarray, weight: ndarray, penalty: float) -> tuple[ndarray, ndarray]:
    """Each class's coefficients and intercept. A score above 1, or a rival's below 0, is no error.

    So extreme speakers do not pull the boundary their way. ``penalty`` is in units of the rows'
    variance.
    """
    x, weight = x.astype(np.float32, copy=False), weight.astype(np.float32)
    if len(label) > _FEW_ROWS:
        squares = weight @ csr_array((x.data**2, x.indices, x.indptr), x.shape)
        return _descend(x, squares, label, weight, penalty, _DEAR_STEPS)
    # Few rows span few dimensions, and the same problem is much smaller in those.
    dense, centre = x.toarray(), weight @ x / weight.sum()
    dense -= centre
    gram = (dense @ dense.T).astype(float)
    gram[np.diag_indices_from(gram)] += 1e-5 * np.trace(gram) / np.sqrt(len(gram)) + 1e-20
    root = linalg.cholesky(gram, lower=True).astype(np.float32, order="C")
    coef, intercept = _descend(root, weight @ root**2, label, weight, penalty, _CHEAP_STEPS)
    coef = linalg.solve_triangular(root, coef.T, trans="T", lower=True).T @ dense
    return coef, intercept - coef @ centre


def _descend(
    x: csr_array | ndarray,
    squares: ndarray,
    label: ndarray,
    weight: ndarray,
    penalty: float,
    steps: int,
) -> tuple[ndarray, ndarray]:
    """Conjugate gradients, which scaling each feature by its variance keeps to few steps."""
    total, weights, classes = weight.sum(), weight[:, None], np.arange(label.max() + 1)
    centre, prior = weight @ x / total, (np.bincount(label, weight) / total).astype(np.float32)
    squares = np.maximum(squares - total * centre**2, 0)
    penalty *= float(squares.sum() / total) or 1
    scale = 1 / (squares + penalty)[:, None]

    def solve(some: slice) -> tuple[ndarray, ndarray]:
        own = label[:, None] == classes[some]
        side, level = np.where(own, np.float32(1), np.float32(-1)), prior[some]
        short = side * (own - level)  # how far each score falls short of its target
        coef = np.zeros((x.shape[1], len(level)), np.float32)
        step, lift, last, size = coef, 0 * level, coef, level + np.inf
        moving = np.ones(len(level), bool)
        for number in range(steps):
            errors = weights * side * np.maximum(short, 0)
            excess = errors.sum(axis=0)
            pull = x.T @ errors - np.outer(centre, excess) - penalty * coef
            scaled = scale * pull
            before, size = size, _dot(scaled, pull) + excess**2 / total + 1e-30
            if not number:
                enough = _TOLERANCE**2 * size
            moving &= size > enough  # each class stops by itself, whichever block it is in
            if not moving.any():
                break
            keep = moving * np.maximum(size - _dot(scaled, last), 0) / before
            step, lift, last = scaled + keep * step, excess / total + keep * lift, pull
            moved = side * (x @ step - centre @ step + lift)
            slope, curve = penalty * _dot(coef, step), penalty * _dot(step, step)
            length = moving * _line_search(short, moved, weights, slope, curve)
            coef, level, short = coef + length * step, level + length * lift, short - length * moved
        return coef.T, level - centre @ coef

    if len(classes) == 2:  # one class's score is the other's complement
        coef, intercept = solve(slice(1))
        return np.vstack([coef, -coef]), np.append(intercept, 1 - intercept)
    blocks = spans(len(classes), max((cores() - 1) * (len(label) > _FEW_ROWS), len(classes) // 32))
    solved = list(progress(in_threads(solve, blocks), "Classes", len(blocks)))
    return np.vstack([coef for coef, _ in solved]), np.concatenate([level for _, level in solved])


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
