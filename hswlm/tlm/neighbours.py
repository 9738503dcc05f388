"""Nearest neighbours by cosine, among points of unit length."""

import numpy as np
from numpy import ndarray
from scipy import sparse
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from ..counts.table import links
from ..plumbing.parallel import in_threads, spans

_CELL, _PROBES = 250, 12  # points are kept in cells of about this size, and this many are searched
_BLOCK = 2_000_000  # cosines to hold at once
_ALIKE = 1e-4  # rounding error is not a likeness


class Neighbours:
    """An inverted-file index: k-means puts the points in cells, and a search opens the nearest."""

    def __init__(self, points: ndarray) -> None:
        self.points = points.astype(np.float32)
        cells = max(1, len(points) // _CELL)
        sample = np.random.default_rng(0).permutation(self.points)[: 64 * cells]
        self.centres = sample[:cells]
        for _ in range(10):
            members = links(self._cell(sample), np.arange(len(sample)), (cells, len(sample)))
            self.centres = normalize(members @ sample).astype(np.float32)
        self.members = links(self._cell(self.points), np.arange(len(points)), (cells, len(points)))

    def search(self, queries: ndarray, k: int) -> sparse.csr_array:
        """Queries by points: the cosines of each query's ``k`` nearest."""
        queries = queries.astype(np.float32)
        blocks = spans(len(queries), len(queries) // 4000)
        with threadpool_limits(1 if len(blocks) > 1 else None):
            return sparse.vstack(list(in_threads(lambda s: self._search(queries[s], k), blocks)))

    def _cell(self, points: ndarray) -> ndarray:
        blocks = spans(len(points), len(points) * len(self.centres) // _BLOCK)
        return np.concatenate([(points[s] @ self.centres.T).argmax(axis=1) for s in blocks])

    def _search(self, queries: ndarray, k: int) -> sparse.csr_array:
        probed = np.argsort(-queries @ self.centres.T, axis=1)[:, :_PROBES]
        floor = np.full(len(queries), _ALIKE, np.float32)
        # A query's own cell sets a floor that few points of the other cells pass.
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for cells, first in (probed[:, :1], True), (probed[:, 1:], False):
            asking = np.arange(len(queries)).repeat(cells.shape[1])
            askers = links(cells.ravel(), asking, (len(self.centres), len(queries)))
            for cell in np.unique(cells):
                rows, columns = _entries(askers, cell), _entries(self.members, cell)
                for row in np.array_split(rows, 1 + len(rows) * len(columns) // _BLOCK):
                    cosine = queries[row] @ self.points[columns].T
                    if first and len(columns) > k:
                        best = np.argpartition(cosine, -k, axis=1)[:, -k:]
                        i, j = np.arange(len(row)).repeat(k), best.ravel()
                        floor[row] = cosine[i, j].reshape(-1, k).min(axis=1).clip(_ALIKE)
                    else:
                        passed = np.flatnonzero(cosine > floor[row, None])
                        i, j = np.divmod(passed, max(len(columns), 1))
                    found.append((row[i], columns[j], cosine[i, j]))
        row, column, cosine = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(4 * row - cosine)
        rank = np.arange(len(row)) - np.searchsorted(row[order], row[order])
        keep = order[(rank < k) & (cosine[order] > _ALIKE)]
        shape = len(queries), len(self.points)
        return sparse.csr_array((cosine[keep], (row[keep], column[keep])), shape=shape)


def _entries(matrix: sparse.csr_array, row: int) -> ndarray:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
