"""Joachims's spectral graph transducer (2003), for two classes: labels are +1, -1, or 0."""

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.preprocessing import normalize


def spectrum(similarities: sparse.csr_array, d: int = 80) -> ndarray:
    """Eigenvectors 2 to d + 1 of the graph's normalised Laplacian, the smoothest first.

    Row i of ``similarities`` holds point i's similarity to each of its nearest neighbours.
    """
    a = sparse.csr_array(normalize(similarities, "l1"))
    a, n = a + a.T, a.shape[0]
    degree = a.sum(axis=1).clip(1e-12)
    scale = sparse.diags_array(degree**-0.5)
    # Take the constant vector out by hand: in a graph of several parts it need not come first.
    constant = np.sqrt(degree / degree.sum())
    walk = scale @ a @ scale
    operator = sparse.linalg.LinearOperator(
        (n, n), lambda v: walk @ v - 3 * constant * (constant @ v), dtype=float
    )
    start = np.random.default_rng(0).random(n)
    _, vectors = eigsh(operator, min(d, n - 1), which="LA", v0=start, tol=1e-6)
    return normalize(scale @ vectors[:, ::-1], axis=0)


def sgt(v: ndarray, y: ndarray, c: float = 3200) -> ndarray:
    """A score for each point, above zero for the positive class, given the ``spectrum`` v.

    It minimises zᵀLz + c·(z − γ)ᵀC(z − γ) over z = v·w with wᵀw = n: a cheap cut of the graph
    that agrees with the labels.
    """
    (n, d), plus, minus = v.shape, np.sum(y > 0), np.sum(y < 0)
    high, low = np.sqrt(minus / plus), -np.sqrt(plus / minus)
    known = np.flatnonzero(y)
    gamma = np.where(y[known] > 0, high, low)
    cost = (plus + minus) / (2 * np.where(y[known] > 0, plus, minus))
    g = np.diag(np.arange(1, d + 1) ** 2.0) + c * (v[known].T * cost) @ v[known]  # L's spectrum: i²
    b = c * v[known].T @ (cost * gamma)
    multiplier = np.linalg.eigvals(np.block([[g, -np.eye(d)], [-np.outer(b, b) / n, g]])).real.min()
    w = np.linalg.lstsq(g - multiplier * np.eye(d), b)[0]
    return v @ w - (high + low) / 2
