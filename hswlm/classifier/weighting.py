"""How much each term should count when a text is classified."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array
from scipy.special import ndtri

from ..plumbing.parallel import spans

_BLOCK = 2_000_000  # the most parts × terms that are held at once


def significance(
    usage: csr_array, trust: ndarray, label: ndarray, part: ndarray, stratum: ndarray
) -> ndarray:
    """Each term's weight: the t statistic of its class's lead, over the spread of speakers.

    ``usage`` has a row for each speaker, and ``trust`` says how much that speaker counts. A part
    is a set of speakers of one class and stratum, such as a party in one period. Parts are
    numbered by stratum, and then by class.
    """
    size, first = np.bincount(part, trust), np.unique(part, return_index=True)[1]
    shares = ((trust / size[part]).astype(usage.dtype), (part, np.arange(len(part))))
    means = (csr_array(shares) @ usage).tocsc().astype(float)
    squares = trust @ csr_array((usage.data**2, usage.indices, usage.indptr), usage.shape)
    variance = np.maximum(squares - size @ means.power(2), 0) / size.sum()
    # A rare term's variance is small by luck, so each is moderated by that of a typical term.
    typical = max(np.median(variance), 1e-6 * squares.mean() / size.sum())
    spread = np.sqrt(variance + typical)
    t = [
        lead(means[:, some].toarray("C") / spread[some], size, label[first], stratum[first])
        for some in spans(len(spread), len(size) * len(spread) // _BLOCK)
    ]
    return np.concatenate(t) / spread


def lead(mean: ndarray, size: ndarray, label: ndarray, stratum: ndarray) -> ndarray:
    """By how many standard errors some class leads the others in each term, or 0.

    ``mean`` is parts by terms, in units of the spread. Classes meet only within a stratum. A lead
    is the gap between means, but no more than the class's lowest part has over the highest rival.
    """
    # Each part may stray by as many standard errors as the most extreme one would by chance.
    slack = (ndtri(len(size) / (len(size) + 1)) / np.sqrt(size))[:, None]
    cells = np.flatnonzero(np.diff(stratum, prepend=-1) | np.diff(label, prepend=-1))
    low, high = np.minimum.reduceat(mean + slack, cells), np.maximum.reduceat(mean - slack, cells)
    total, n = np.add.reduceat(mean * size[:, None], cells), np.add.reduceat(size, cells)[:, None]

    _, strata, at = np.unique(stratum[cells], return_index=True, return_inverse=True)
    rest, m = np.add.reduceat(total, strata)[at] - total, np.add.reduceat(n, strata)[at] - n
    gap, precision = (total * m - rest * n) / (n + m), n * m / (n + m)
    worst = low - _highest_rival(high, strata, at)

    order = np.argsort(label[cells], kind="stable")
    classes = np.unique(label[cells][order], return_index=True)[1]
    gap, precision = (np.add.reduceat(x[order], classes) for x in (gap, precision))
    precision += 1e-12  # a class that meets no rival has no lead
    held = np.minimum(gap / precision, np.minimum.reduceat(worst[order], classes))
    return (held * np.sqrt(precision)).max(axis=0, initial=0)


def _highest_rival(high: ndarray, strata: ndarray, at: ndarray) -> ndarray:
    """For each row, the highest value among the other rows of its stratum."""
    first = np.maximum.reduceat(high, strata)[at]
    alone = (high == first) & (np.add.reduceat(high == first, strata, dtype=int) == 1)[at]
    return np.where(alone, np.maximum.reduceat(np.where(alone, -np.inf, high), strata)[at], first)
