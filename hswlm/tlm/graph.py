"""Documents as points in a latent semantic space, and the graph of their nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..counts.table import links
from .latent import Product
from .neighbours import Neighbours
from .refinement import spread

DIMENSIONS, NEIGHBOURS = 100, (20, 32)  # a larger collection gets more neighbours
EMBEDDED = 1.4  # the weight of embeddings beside the words


@dataclass
class Space:
    """Latent semantic analysis of counts, joined to the main components of any embeddings.

    Attributes
    ----------
    idf, axes : each feature's weight, and features by dimensions.
    centre, turn : the embeddings' mean, and their dimensions by components. Both may be empty.
    distinct : the distinct documents' points, in an order that owes nothing to the given one. A
        point has unit length, or is zero for a text with nothing to go by.
    node : each document's row in ``distinct``.
    """

    idf: ndarray
    axes: ndarray
    centre: ndarray
    turn: ndarray
    distinct: ndarray
    node: ndarray

    @classmethod
    def of(cls, counts: sparse.csr_array, embeddings: ndarray | None = None) -> "Space":
        vectors = np.zeros((counts.shape[0], 0)) if embeddings is None else normalize(embeddings)
        rng = np.random.default_rng(0)
        key = counts @ rng.random(counts.shape[1])
        key = key + 1j * (vectors * rng.random(vectors.shape[1])).sum(axis=1)
        _, first, node = np.unique(key, return_index=True, return_inverse=True)
        counts, vectors = counts[first], vectors[first]
        users = np.bincount(counts.indices, minlength=counts.shape[1])
        idf, empty = np.log((1 + len(first)) / (1 + users)) + 1, np.zeros((0, 0))
        space = cls(idf, empty, empty, empty, empty, node)
        space.axes, space.centre = _axes(space.weighted(counts)), vectors.mean(axis=0)
        space.turn = _axes(vectors - space.centre) if vectors.size else space.turn
        space.distinct = space.place(counts, vectors)
        return space

    def weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Sublinear tf-idf, of unit length."""
        values = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return normalize(sparse.csr_array((values, counts.indices, counts.indptr), counts.shape))

    def place(self, counts: sparse.csr_array, embeddings: ndarray | None = None) -> ndarray:
        """The points of other texts. Without their embeddings, they are placed by their words."""
        by_words = normalize(self.weighted(counts) @ self.axes)
        by_meaning = np.zeros((len(by_words), self.turn.shape[1]))
        if embeddings is not None and self.turn.size:
            by_meaning = normalize((normalize(embeddings) - self.centre) @ self.turn)
        return normalize(np.hstack([by_words, EMBEDDED * by_meaning]))

    @cached_property
    def points(self) -> ndarray:
        """Documents by dimensions."""
        return self.distinct[self.node]

    @cached_property
    def first(self) -> ndarray:
        """Each distinct point's first document."""
        return np.unique(self.node, return_index=True)[1]

    @cached_property
    def graph(self) -> Product:
        """Documents by documents, to multiply by: the mean over neighbours, weighted by cosine."""
        copies = np.bincount(self.node)
        near = self._index.search(self.distinct, self._k + 1)
        near = near - sparse.diags_array(near.diagonal() - (copies > 1))
        return Product(normalize(near.maximum(near.T), "l1")[self.node], self._shares)

    @cached_property
    def smoothed(self) -> ndarray:
        """The distinct points, each drawn towards its neighbours, so that clusters stand out."""
        return normalize(
            spread(self.graph.left[self.first].astype("f"), self.distinct.astype("f"), 0.8, 6)
        )

    @cached_property
    def _shares(self) -> sparse.csr_array:
        """Documents by distinct points: copies of a text share one place in the graph."""
        shape = len(self.node), len(self.distinct)
        return normalize(links(np.arange(shape[0]), self.node, shape), "l1", axis=0).tocsr()

    def neighbours(self, points: ndarray) -> Product:
        """The rows that other points would have in the graph."""
        return Product(normalize(self._index.search(points, self._k), "l1"), self._shares)

    @cached_property
    def _index(self) -> Neighbours:
        return Neighbours(self.distinct)

    @property
    def _k(self) -> int:
        size = len(self.distinct)
        return int(min(np.clip(size // 250, *NEIGHBOURS), size**0.5))


def _axes(matrix: Any) -> ndarray:
    return randomized_svd(matrix.astype("f"), DIMENSIONS, n_iter=6, random_state=0)[2].T
