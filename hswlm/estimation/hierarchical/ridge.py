"""Ridge regression on one-hot labels, in time that is linear in rows and in classes."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from ...base.messages import progress
from ...base.threads import cores, in_threads, spans

_EXACT_ROWS, _MAX_STEPS, _TOLERANCE = 2500, 40, 3e-3


def ridge(x: csr_array, label: ndarray, weight: ndarray, penalty: float) -> tuple[ndarray, ndarray]:
    """Each class's coefficients and intercept.

    Many rows are solved by conjugate gradients. scikit-learn's needs ever more steps as the rows
    grow; scaling each feature by its variance, and a limit on the steps, prevent that.
    """
    classes = np.arange(label.max() + 1)
    if len(label) <= _EXACT_ROWS:
        fit = Ridge(penalty, copy_X=False).fit(x.toarray(), label[:, None] == classes, weight)
        return fit.coef_, fit.intercept_
    centre, prior = weight @ x / weight.sum(), np.bincount(label, weight) / weight.sum()
    squares = weight @ csr_array((x.data**2, x.indices, x.indptr), x.shape)
    scale = 1 / (squares - weight.sum() * centre**2 + penalty)[:, None]
    x = csr_array((x.data.astype(np.float32), x.indices, x.indptr), x.shape)
    weights = weight[:, None].astype(np.float32)

    def pull(errors: ndarray) -> ndarray:
        """The centred features' products with errors that are centred too."""
        return (x.T @ (weights * errors.astype(np.float32, copy=False))).astype(float)

    def solve(some: slice) -> ndarray:
        residual = pull((label[:, None] == classes[some]) - prior[some])
        coef, step = np.zeros_like(residual), scale * residual
        size = first = (residual * step).sum(axis=0) + 1e-300
        for _ in range(_MAX_STEPS):
            moved = (
                pull(x @ step.astype(np.float32) - (centre @ step).astype(np.float32))
                + penalty * step
            )
            length = size / ((step * moved).sum(axis=0) + 1e-300)
            coef += length * step
            residual -= length * moved
            last, size = size, (scale * residual**2).sum(axis=0) + 1e-300
            if (size < _TOLERANCE**2 * first).all():
                break
            step = scale * residual + size / last * step
        return coef

    blocks = spans(len(classes), max(cores() - 1, len(classes) // 32))
    coef = np.hstack(list(progress(in_threads(solve, blocks), "Classes", len(blocks))))
    return coef.T, prior - centre @ coef
