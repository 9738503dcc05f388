"""Testing whether some speakers use a term more than the others do, over sparse arrays.

An item is one speaker's words in one stratum, such as a period. The test asks how often dealing
each stratum's items out again would favour the group as much. That distribution's first three
moments have closed forms, so nothing is drawn at random.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import special
from scipy.sparse import csc_array, csr_array

from ..counts.table import links


def presence(uses: ndarray, words: ndarray, window: float) -> ndarray:
    """The chance that a term is among ``window`` words drawn from an item.

    Its mean is the same for every item that is long enough, however unevenly the term is used.
    """
    return -np.expm1(uses * np.log(np.maximum(1 - window / words, 1e-9)))


def q_values(p: ndarray, tests: float) -> ndarray:
    """Benjamini and Hochberg's q-values for the smallest p-values of a number of tests."""
    order = np.argsort(p)[::-1]
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * tests / np.arange(len(p), 0, -1))
    return np.minimum(q, 1)


def trends(values: csc_array, exposure: ndarray, words: ndarray) -> tuple[ndarray, ndarray]:
    """How the mean and the variance of a value depend on an item's length.

    Both are learnt from many terms at once, as limma's voom does, starting from ``exposure``.
    """
    size = np.log(words)
    edges = np.quantile(size, np.linspace(0, 1, 1 + np.clip(len(size) // 12, 1, 12)))
    band = np.unique(edges[1:-1].searchsorted(size), return_inverse=True)[1]

    def smooth(x: ndarray) -> ndarray:
        centre, level = (np.bincount(band, y) / np.bincount(band) for y in (size, x))
        return np.interp(size, centre, level / (level.mean() or 1))

    sums, squares = values.sum(axis=0), holding(values, values.data**2)
    if values.shape[1] > 50:  # few terms would show their own differences, not those of length
        exposure = exposure * smooth(values @ (1 / sums) / exposure + 1e-9)
    mean = sums / exposure.sum()
    total = squares.sum(axis=0) - 2 * mean * (exposure @ values) + mean**2 * (exposure @ exposure)
    scale = 1 / (total + 1e-9 * mean**2)
    own = (
        squares @ scale - 2 * exposure * (values @ (mean * scale)) + exposure**2 * (mean**2 @ scale)
    )
    return exposure, smooth(own.clip(0)) + 0.02


def dot(left: csr_array, right: ndarray, row: ndarray, column: ndarray) -> ndarray:
    """The entries (row, column) of ``left @ right``, without the others."""
    if left.shape[0] * right.size < 20 * len(row) * left.shape[1]:
        return (left @ right)[row, column]
    total, first, size = np.zeros(len(row)), left.indptr[row], np.diff(left.indptr)[row]
    for step in range(size.max(initial=0)):
        has = np.flatnonzero(size > step)
        at = first[has] + step
        total[has] += left.data[at] * right[left.indices[at], column[has]]
    return total


class _Moments(NamedTuple):
    """Of the columns of a matrix, once the strata's means are taken out."""

    mean: ndarray  # these three are strata by columns
    second: ndarray
    third: ndarray
    shared: ndarray  # the sum of products of one person's different items, over that of squares


class Comparison:
    """Items' values for some terms, ready to be compared between any groups of items.

    A value is expected to be its stratum's mean times the item's ``exposure``, with a variance
    in proportion to the item's ``variance``.
    """

    def __init__(
        self,
        values: csc_array,
        stratum: ndarray,
        person: ndarray,
        exposure: ndarray,
        variance: ndarray,
    ) -> None:
        items = np.arange(len(person))
        self.stratum, self.persons = stratum, links(person, items, (person.max() + 1, len(items)))
        # A person's second period tells less than a second person would.
        self.spread = np.bincount(person)[person] ** -0.2
        scale = self.spread / np.sqrt(variance)
        self.expected = exposure * scale
        self.seats = csr_array((self.expected, stratum, np.arange(len(items) + 1)))
        self.values = holding(values, values.data * scale[values.indices])
        self.moments = self._moments(self.values, np.ones(len(items)))

    def z(self, groups: csc_array, group: ndarray, term: ndarray) -> ndarray:
        """For each (group, term), a standard normal score: high if the group uses the term more.

        ``groups`` is items by groups, with a one for each member.
        """
        groups = self._scaled(groups)
        x, y = self._moments(groups, self.spread), self.moments
        n, *sums = (np.bincount(self.stratum, self.spread**power)[:, None] for power in (0, 2, 3))
        two = y.second / sums[0] * n / np.maximum(n - 1, 1)
        three = y.third / sums[1] * n**2 / np.maximum((n - 1) * (n - 2), 1)
        by_chance = y.mean * np.bincount(self.stratum, self.expected**2)[:, None]

        def over_strata(of_group: ndarray, of_term: ndarray) -> ndarray:
            return dot(csr_array((of_group * (x.mean != 0)).T), of_term, group, term)

        products = groups.T.tocsc() @ self.values
        products = products.toarray() if np.prod(products.shape) < 1e7 else products.tocsc().tocsr()
        excess = products[group, term] - over_strata(x.mean, by_chance)
        variance = over_strata(x.second, two)
        pairs = ((self.persons @ self.spread) ** 2).sum() / sums[0].sum() - 1
        alike = np.clip(y.shared / max(pairs, 1e-9), 0, 1)
        clustering = np.maximum(1 + alike[term] * x.shared[group], 0.25)
        known = variance > 1e-9 * x.second.sum(axis=0)[group] * two.max(axis=0)[term]
        variance = np.where(known, variance, np.inf)
        skew = over_strata(x.third, three) / variance**1.5
        return _unskewed(excess / np.sqrt(variance * clustering), skew)

    def apart_from(self, groups: csc_array, others: csc_array) -> csc_array:
        """Groups whose scores owe nothing to how much the matching ``others`` use a term."""
        a, b = self._scaled(groups), self._scaled(others)
        norm = np.bincount(self.stratum, self.expected**2)[:, None]
        on_a, on_b = (self.seats.T @ m for m in (a, b))
        across, own = (
            x.multiply(b).sum(axis=0) - (on_x.multiply(on_b) / norm).sum(axis=0)
            for x, on_x in [(a, on_a), (b, on_b)]
        )
        return csc_array(groups - others * (across / np.where(own > 1e-9, own, np.inf)))

    def _scaled(self, groups: csc_array) -> csc_array:
        return holding(groups, groups.data * self.expected[groups.indices])

    def _moments(self, matrix: csc_array, weight: ndarray) -> _Moments:
        item, strata, width = matrix.indices, self.stratum.max() + 1, matrix.shape[1]
        cell = self.stratum[item] * width + np.arange(width).repeat(np.diff(matrix.indptr))

        def by_cell(x: ndarray) -> ndarray:
            return np.bincount(cell, x, strata * width).reshape(strata, width)

        a = self.expected * weight
        norm, a2, a3 = (
            np.bincount(self.stratum, x)[:, None] for x in (self.expected**2, a**2, a**3)
        )
        mean = by_cell(matrix.data * self.expected[item]) / norm
        x, fit = matrix.data * weight[item], a[item] * mean.ravel()[cell]
        # The zeros have no entries: start as if all were zero, and correct for those that are not.
        second = (a2 * mean**2 + by_cell(x * (x - 2 * fit))).clip(0)
        second[second < 1e-10 * a2 * mean**2] = 0
        third = by_cell(x * (x * x - 3 * fit * (x - fit))) - a3 * mean**2 * mean
        own = csr_array(holding(matrix, x).T @ self.persons.T)
        seats = self.persons @ holding(self.seats, a)
        squares = holding(own, own.data**2).sum(axis=1)
        squares += (mean * (seats.T @ seats @ mean - 2 * (own @ seats).toarray().T)).sum(axis=0)
        total = second.sum(axis=0)
        return _Moments(mean, second, third, squares / np.where(total > 0, total, np.inf) - 1)


def _unskewed(z: ndarray, skew: ndarray) -> ndarray:
    """The normal score with the tail that z has in a Poisson distribution of the same skew."""
    skew = np.maximum(skew, 0.01)
    deviance = 2 * special.kl_div(np.maximum(1 + z * skew, 0), 1).clip(0)
    return np.sign(z) * np.sqrt(deviance) / skew + skew / 6


def holding(matrix: csc_array, data: ndarray) -> csc_array:
    """A matrix with other values in the same entries."""
    return type(matrix)((data, matrix.indices, matrix.indptr), matrix.shape)
