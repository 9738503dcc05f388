"""The Transductive Latent Model, over arrays: features f, concepts c and topics t.

``p_fc`` is P[f|c] and ``p_ct`` is P[c|t], so each column sums to one; ``p0_fc`` and ``p0_ct`` are
their priors. ``n`` holds n(f, t), the uses of each feature in each topic's labelled documents.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.special import xlogy

TINY = 1e-12  # stands in for a probability of zero, so that no one word can veto a topic
_FEW_TOPICS = 50


@dataclass(frozen=True)
class Product:
    """The matrix ``left @ right.T``, left unformed: for P0[f|c] it would take 800 MB."""

    left: sparse.csr_array
    right: sparse.csr_array

    def __matmul__(self, x: ndarray) -> ndarray:
        return self.left @ (self.right.T @ x)

    def __getitem__(self, rows: ndarray) -> "Product":
        return Product(self.left[rows], self.right)

    @property
    def T(self) -> "Product":
        return Product(self.right, self.left)

    def toarray(self) -> ndarray:
        return (self.right @ self.left.T.toarray()).T


def feature_prior(features: sparse.csr_array, concepts: sparse.csr_array) -> Product:
    """P0[f|c] ∝ sim(context(f), context(c)). Each row is a context of unit length."""
    total = concepts @ features.sum(axis=0)
    return Product(features, sparse.diags_array(1 / total) @ concepts)


def concept_prior(concepts: sparse.csr_array, topics: ndarray) -> ndarray:
    """P0[c|t] ∝ sim(context(c), context(t)). Each column of ``topics`` is a context."""
    similarity = concepts @ topics + TINY
    return similarity / similarity.sum(axis=0)


def mutual_information(present: sparse.csr_array, y: ndarray) -> ndarray:
    """What a feature's presence tells about "topic t or not", in nats; zero if it tells against.

    ``present`` is documents by features, and ``y`` documents by topics, both of zeros and ones.
    """
    total, both = max(len(y), 1), present.T @ y
    f, t = both.sum(axis=1, keepdims=True), y.sum(axis=0)
    cells = [
        (both, f * t),
        (f - both, f * (total - t)),
        (t - both, (total - f) * t),
        (total - f - t + both, (total - f) * (total - t)),
    ]
    information = sum(xlogy(k, k * total / np.maximum(margins, 1)) for k, margins in cells) / total
    return np.where(both * total > f * t, information, 0)


def em_step(
    n: ndarray, p_fc: ndarray, p_ct: ndarray, p0_fc: ndarray, p0_ct: ndarray, a: float, b: float
) -> tuple[ndarray, ndarray]:
    """One step of MAP-EM: the new P[f|c] and P[c|t]."""
    # E: share each n(f, t) among the concepts, by P[c|f,t] = P[f|c]·P[c|t] / P[f|t].
    ratio = n / (p_fc @ p_ct)
    n_fc = p_fc * (ratio @ p_ct.T)
    n_ct = p_ct * (p_fc.T @ ratio)
    # M: the priors count as a and b more observations.
    return (a * p0_fc + n_fc) / (a + n_fc.sum(axis=0)), (b * p0_ct + n_ct) / (b + n_ct.sum(axis=0))


def map_em(
    n: ndarray, p0_fc: Product, p0_ct: ndarray, a: float, b: float, steps: int
) -> tuple[ndarray, ndarray]:
    """P[f|t] and P[c|t] after some steps of MAP-EM from the priors."""
    if steps == 0:
        return p0_fc @ p0_ct, p0_ct
    if steps == 1:
        return _first_step(n, p0_fc, p0_ct, a, b)
    # Features that no labelled document uses keep their prior, shrunk by a factor for each
    # concept. Only the others need dense rows.
    seen = np.flatnonzero(n.any(axis=1))
    p_fc = p0_seen = p0_fc[seen].toarray()
    p_ct = p0_ct
    for _ in range(steps):
        n_c = (p_ct * (p_fc.T @ (n[seen] / (p_fc @ p_ct)))).sum(axis=1, keepdims=True)
        p_fc, p_ct = em_step(n[seen], p_fc, p_ct, p0_seen, p0_ct, a, b)
    p_ft = p0_fc @ (a / (a + n_c) * p_ct)
    p_ft[seen] = p_fc @ p_ct
    return p_ft, p_ct


def _first_step(
    n: ndarray, p0_fc: Product, p0_ct: ndarray, a: float, b: float
) -> tuple[ndarray, ndarray]:
    """``em_step`` from the priors, rearranged so that P[f|c] is never formed."""
    ratio = n / (p0_fc @ p0_ct)
    n_ct = p0_ct * (p0_fc.T @ ratio)
    p_ct = (b * p0_ct + n_ct) / (b + n_ct.sum(axis=0))
    weight = p_ct / (a + n_ct.sum(axis=1, keepdims=True))
    p_ft = a * (p0_fc @ weight)
    if n.shape[1] <= _FEW_TOPICS:  # quick, but its cost grows with the square of the topics
        for t in range(n.shape[1]):
            seen = np.flatnonzero(n[:, t])
            p_ft[seen] += ratio[seen, t, None] * (p0_fc[seen] @ (p0_ct[:, t, None] * weight))
    else:
        for seen in np.array_split(np.flatnonzero(n.any(axis=1)), 1 + len(n) // 500):
            p_ft[seen] += (p0_fc[seen].toarray() * (ratio[seen] @ p0_ct.T)) @ weight
    return p_ft, p_ct


def log_joint(counts: sparse.csr_array, p_ft: ndarray, p_t: ndarray) -> ndarray:
    """Bayes' rule before normalising: log P[t] + Σ_f n(f, d)·log P[f|t], for each document d."""
    return np.log(p_t) + counts @ np.log(p_ft + TINY)
