"""How often each sibling and its rivals use each term, and how surely we know."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray
from scipy.sparse import csc_array, csr_array, hstack

from .permutation import dot, holding

Table = dict[str, ndarray]
Choice = Callable[[ndarray, ndarray], ndarray]  # which (child, column) pairs are wanted
_SHORT = [2000, 5000]  # past each of these lengths, a node's best terms need one use more


class Items:
    """The text of some siblings. An item is one speaker's, under one child, in one stratum.

    Parameters
    ----------
    uses, texts : how often each term is used, and in how many texts. They have the same entries.
    which, words : each item's row in those, and its length.
    child, person, stratum : each item's, numbered from 0. Items are sorted by child and person.
    """

    def __init__(
        self,
        uses: csr_array,
        texts: csr_array,
        which: ndarray,
        words: ndarray,
        child: ndarray,
        person: ndarray,
        stratum: ndarray,
    ) -> None:
        self.words, self.child, self.person, self.stratum = words, child, person, stratum
        self.typical = float(np.median(words))
        self.weight = np.minimum(words / self.typical, 1)  # no one counts for more by talking more
        self.terms, self.uses = _by_term(uses[which])
        texts = _by_term(texts[which])[1]
        self.texts = holding(self.uses, texts.data)
        self.rate = (self.weight / words) @ self.uses / self.weight.sum()

        new = np.append(True, (np.diff(child) != 0) | (np.diff(person) != 0))
        self.voice, self.of_voice = new.cumsum() - 1, child[new]  # a person under one child
        self._voice_weight = np.bincount(self.voice, self.weight)
        self.speakers, self.size = np.bincount(self.of_voice), np.bincount(child, words)
        self.loudest = np.maximum.reduceat(
            np.bincount(self.voice, words), np.unique(self.of_voice, return_index=True)[1]
        )
        # Short texts repeat less, so the same words put a term in more of them.
        mass = np.bincount(child, texts @ np.ones(len(self.terms), np.int32))
        theirs = (mass.sum() - mass) / (self.size.sum() - self.size)
        self.brevity = np.maximum(mass / self.size / np.maximum(theirs, 1e-9), 1)
        self.too_few = np.digitize(self.size, _SHORT)
        self._match_strata()

    def _match_strata(self) -> None:
        """Weigh each child's rivals to its own mix of strata. If it shares none, pool them."""
        own = csr_array((self.weight, (self.child, self.stratum))).tocoo()
        others = own.sum(axis=0)[own.col] - own.data
        shared = own.data * (others > 1e-9)
        mix = np.bincount(own.row, shared)
        self.compared = mix > 0
        pooled = ~self.compared / (self.weight.sum() - own.sum(axis=1))
        share = shared / np.maximum(others * mix[own.row], 1e-300)
        strata = csr_array((share, own.coords), own.shape)
        self._rivals = csr_array(hstack([strata, csr_array(pooled[:, None])]))
        self._as_rival = strata[self.child, self.stratum] + pooled[self.child]
        self.matched = self._as_rival > 0

    def rates(
        self, uses: csc_array, texts: csc_array, only: Choice | None
    ) -> tuple[Table, ndarray]:
        """Counts and rates of ``only`` some pairs, or else of each child's likelier terms.

        Also each term's number of speakers.
        """
        # In a column, one child's entries lie side by side: read each such run as a row.
        of_entry, new = self.child.take(uses.indices), np.ones(uses.nnz + 1, bool)
        new[1:-1], new[uses.indptr] = of_entry[1:] != of_entry[:-1], True
        edges = np.flatnonzero(new).astype(uses.indptr.dtype)
        runs, shape = (uses.indices, edges), (len(edges) - 1, len(self.child))
        pairs, child = csr_array((uses.data, *runs), shape), of_entry[edges[:-1]]
        count = pairs @ np.ones(shape[1], np.int64)
        column = np.arange(uses.shape[1]).repeat(np.diff(edges.searchsorted(uses.indptr)))
        at = np.flatnonzero(count > self.too_few[child] if only is None else only(child, column))
        pairs, child, count, column = pairs[at], child[at], count[at], column[at]

        said, their_words = self.weight / self.words, self.size.sum() - self.size[child]
        totals = (uses.T @ self._by(self.stratum, said)).T.toarray("C")
        others = dot(self._rivals, np.vstack([totals, totals.sum(axis=0)]), child, column)
        others -= pairs @ (said * self._as_rival)
        others[others * their_words < 1e-4] = 0
        own = pairs @ (said * self.matched)
        own /= np.bincount(self.child, self.weight * self.matched)[child]
        t = {
            "child": child,
            "term": column,
            "count": count,
            "rate": 1000 * own,
            "others_rate": 1000 * others,
            "ratio": own / np.where(others > 0, others, 0.5 / their_words),  # none is half a use
            "their_count": uses.sum(axis=0)[column] - count,
        }
        if only is None:
            lift = 1 - 1 / t["ratio"].clip(1)
            kept = np.flatnonzero(count * lift**2 > self.too_few[child])
            t, at, pairs = {name: x[kept] for name, x in t.items()}, at[kept], pairs[kept]

        voices, by_voice = (
            self._by(self.voice, said),
            pairs @ self._by(self.voice, np.ones(shape[1])),
        )
        t["texts"] = csr_array((texts.data, *runs), shape)[at] @ np.ones(shape[1], np.int64)
        t["speakers"] = np.diff(by_voice.indptr)
        t["top_share"] = np.maximum.reduceat(by_voice.data, by_voice.indptr[:-1]) / t["count"]
        everyone = uses.T @ voices
        mine = self._moments(pairs @ voices)
        doubts = self._doubts(t, mine, self._moments(everyone)[:, t["term"]] - mine)
        for name, doubt in ("rate", doubts[0]), ("ratio", doubts.sum(axis=0)):
            margin = np.exp(1.96 * np.sqrt(doubt.clip(0, 100)))
            t[f"{name}_low"], t[f"{name}_high"] = t[name] / margin, t[name] * margin
        t["rate_high"] = t["rate_high"].clip(max=1000)
        return t, np.diff(everyone.indptr)

    def _by(self, group: ndarray, weight: ndarray) -> csr_array:
        return csr_array(
            (weight, group.astype(np.int32), np.arange(len(group) + 1, dtype=np.int32))
        )

    def _moments(self, said: csr_array) -> ndarray:
        """For each row of voices' rates x: Σx, Σx², and Σxw with their weights."""
        weight = self._voice_weight
        ones = np.ones(len(weight))
        return np.array([said @ ones, holding(said, said.data**2) @ ones, said @ weight])

    def _doubts(self, t: Table, mine: ndarray, theirs: ndarray) -> ndarray:
        """The variances of both log rates: the sandwich by speaker, and at least Poisson's."""
        weight, speakers = self._voice_weight, self.speakers[t["child"]]
        weights = np.array([np.bincount(self.of_voice, weight**power) for power in (1, 2)])
        own_weights = weights[:, t["child"]]
        own = _sandwich(mine, own_weights) * speakers / np.maximum(speakers - 1, 1)
        other = _sandwich(theirs, weights.sum(axis=1)[:, None] - own_weights)
        floor = np.where((speakers == 1) & (t["texts"] > 1), burst(t), 1) / t["count"]
        their_floor = 1 / np.maximum(t["their_count"], 0.5)
        return np.maximum([own, other * (t["their_count"] > 0)], [floor, their_floor])


def _by_term(matrix: csr_array) -> tuple[ndarray, csc_array]:
    """The terms that are used, and their columns."""
    if matrix.nnz < matrix.shape[1] / 10:  # a small family must not pay for the whole vocabulary
        terms, column = np.unique(matrix.indices, return_inverse=True)
        shape = matrix.shape[0], len(terms)
        return terms, csr_array((matrix.data, column, matrix.indptr), shape).tocsc()
    table = matrix.tocsc()
    terms = np.flatnonzero(np.diff(table.indptr))
    entries = table.data, table.indices, table.indptr[np.append(0, terms + 1)]
    return terms, csc_array(entries, (matrix.shape[0], len(terms)))


def burst(t: Table) -> ndarray:
    """How many uses count as one, if their number in a text that has any is geometric."""
    return np.maximum(2 * t["count"] / t["texts"] - 1, 1)


def _sandwich(sums: ndarray, weights: ndarray) -> ndarray:
    """Σ (x/Σx − w/Σw)² over speakers, from Σx, Σx², Σxw and Σw, Σw²."""
    x, w = np.maximum(sums[0], 1e-100), np.maximum(weights[0], 1e-100)
    return sums[1] / x**2 - 2 * sums[2] / (x * w) + weights[1] / w**2
