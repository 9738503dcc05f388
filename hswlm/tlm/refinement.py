"""What GraphTLM adds to TLM, over arrays. ``r`` holds each document's weight in each topic."""

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize


def spread(graph: sparse.csr_array, own: ndarray, alpha: float, steps: int) -> ndarray:
    """Repeat r ← (1 − α)·own + α·(the mean of r over each document's neighbours)."""
    r = own
    for _ in range(steps):
        r = (1 - alpha) * own + alpha * (graph @ r)
    return r


def propagation(graph: sparse.csr_array, seeds: ndarray, known: ndarray) -> ndarray:
    """The log of how much of each topic's seeds reaches a document, against the topic's mean."""
    reach = spread(graph, seeds, 0.9, 30) * ~known
    return np.log(len(reach) * normalize(reach, "l1", axis=0) + 1e-3)


def correction(graph: sparse.csr_array, scores: ndarray, y: ndarray) -> ndarray:
    """The errors that some scores make on the labelled documents, passed on to their neighbours."""
    errors = (y - softmax(scores, axis=1)) * y.any(axis=1, keepdims=True)
    return spread(graph, errors, 0.9, 10) * np.sqrt(len(y) / max(y.sum(), 1))


def word_model(counts: sparse.csr_array, r: ndarray) -> ndarray:
    """Naive Bayes: log P[f|t] from weighted documents, with a tenth of the collection mixed in."""
    background = counts.sum(axis=0)[:, None] / counts.sum()
    return np.log(0.9 * normalize(counts.T @ r, "l1", axis=0) + 0.1 * background)


def discriminant(points: ndarray, r: ndarray) -> tuple[ndarray, ndarray]:
    """Linear discriminant analysis of weighted points: scores are ``points @ weights + bias``."""
    size = r.sum(axis=0)
    means = points.T @ r / size
    within = ((points.T * r.sum(axis=1)) @ points - (means * size) @ means.T) / size.sum()
    ridge = 0.3 * within.diagonal().mean() + 1e-6
    weights = np.linalg.solve(within + ridge * np.eye(len(within)), means)
    return weights, -0.5 * (means * weights).sum(axis=0)


def unit(scores: ndarray) -> float:
    """The typical gap between a document's scores. Dividing by it puts models on one scale."""
    return np.sqrt(scores.var(axis=1).mean()) + 1e-9
