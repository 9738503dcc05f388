"""Sparse matrices read as one distribution a row. No step here costs rows × terms."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from ..plumbing.parallel import in_threads, spans


def sizes(matrix: csr_array) -> ndarray:
    """The number of entries in each row that has any."""
    lengths = np.diff(matrix.indptr)
    return lengths[lengths > 0]


def spread(matrix: csr_array, of_row: ndarray) -> ndarray:
    """A value for each row, repeated for each of that row's entries."""
    return of_row.repeat(np.diff(matrix.indptr))


def refill(matrix: csr_array, values: ndarray) -> csr_array:
    """The matrix with new values for its entries, less those that are now zero."""
    keep = np.flatnonzero(values > 0)
    return csr_array(
        (
            values[keep],
            matrix.indices[keep],
            keep.searchsorted(matrix.indptr).astype(matrix.indptr.dtype),
        ),
        shape=matrix.shape,
    )


def distributions(counts: csr_array) -> csr_array:
    """Each row's maximum-likelihood model. A row with no words stays empty."""
    values = counts.data / spread(counts, counts @ np.ones(counts.shape[1]))
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def cells(matrix: csr_array, row: ndarray | None = None) -> ndarray:
    """Each entry's place in the flattened matrix, after moving row i to ``row[i]``."""
    row = np.arange(matrix.shape[0]) if row is None else row
    return spread(matrix, row.astype(np.int64) * matrix.shape[1]) + matrix.indices


def distinct(places: ndarray, size: int) -> tuple[ndarray, ndarray]:
    """``np.unique`` with its inverse, without sorting if the places below ``size`` are few."""
    if size > 4 * len(places):
        return np.unique(places, return_inverse=True)
    used = np.zeros(size, bool)
    used[places] = True
    return np.flatnonzero(used), (used.cumsum(dtype=np.int32) - 1)[places]


def look_up(source: csr_array, like: csr_array, row: ndarray | None = None) -> ndarray:
    """For each entry (i, term) of ``like``, the value ``source[row[i], term]``."""
    row = np.arange(like.shape[0]) if row is None else row
    source = source[row.min() : row.max() + 1]
    wanted = cells(like, row - row.min())
    if source.shape[0] * source.shape[1] <= 8 * len(wanted):
        return source.toarray().ravel()[wanted]
    held = np.append(cells(source), np.iinfo(np.int64).max)
    at = held.searchsorted(wanted)
    return np.pad(source.data, (0, 1))[at] * (held[at] == wanted)


def distance(p: csr_array, q: csr_array) -> ndarray:
    """The total variation between matching rows: 0 if equal, 1 if they share no term."""

    def apart(span: slice) -> ndarray:
        part = p[span]
        return refill(part, part.data - look_up(q[span], part)).sum(axis=1)  # what p has in excess

    return np.concatenate(list(in_threads(apart, blocks(p))))


def blocks(matrix: csr_array) -> list[slice]:
    """Spans of rows with few enough entries to work on within the processor's cache."""
    return spans(matrix.shape[0], matrix.nnz // 200_000)


def largest(matrix: csr_array, n: int) -> csr_array:
    """Each row's ``n`` largest entries. A tie goes to the earlier column."""
    if n < 1:
        raise ValueError(f"Expected at least 1 term for each node, got {n}.")
    order = np.lexsort((-matrix.data, spread(matrix, np.arange(matrix.shape[0]))))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - spread(matrix, matrix.indptr[:-1])
    return refill(matrix, matrix.data * (rank < n))
