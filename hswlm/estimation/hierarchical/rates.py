"""How often each sibling and its rivals use each term, and how surely we know."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csc_array, csr_array, hstack

from . import rows
from .contrasts import dot

Table = dict[str, ndarray]
_SHORT = 2000  # above this many words, a term that a node uses once is never among its best


class Items:
    """The text of some siblings. An item is one speaker's, under one child, in one stratum.

    Parameters
    ----------
    uses, texts : items by terms; how often, and in how many texts. They have the same entries.
    words : each item's length.
    child, person, stratum : each item's, numbered from 0. Items are sorted by child and person.
    """

    def __init__(
        self,
        uses: csr_array,
        texts: csr_array,
        words: ndarray,
        child: ndarray,
        person: ndarray,
        stratum: ndarray,
    ) -> None:
        self.terms, column = rows.distinct(uses.indices, uses.shape[1])
        entries = np.arange(uses.nnz, dtype=uses.indptr.dtype), column.astype(np.int32), uses.indptr
        self._entry = csr_array(entries, (len(words), len(self.terms))).tocsc()
        self._uses, self._texts = uses.data, texts.data
        self.words, self.child, self.person, self.stratum = words, child, person, stratum
        self.typical = float(np.median(words))
        self.weight = np.minimum(words / self.typical, 1)  # no one counts for more by talking more
        self.rate = ((self.weight / words) @ uses)[self.terms] / self.weight.sum()
        self.entries = np.diff(self._entry.indptr)

        new = np.append(True, (np.diff(child) != 0) | (np.diff(person) != 0))
        self.voice, self.of_voice = new.cumsum() - 1, child[new]  # a person under one child
        self.speakers, self.size = np.bincount(self.of_voice), np.bincount(child, words)
        self.loudest = np.maximum.reduceat(np.bincount(self.voice, words), _starts(self.of_voice))
        # Short texts repeat less, so the same words put a term in more of them.
        mass = np.bincount(child, texts.sum(axis=1))
        theirs = (mass.sum() - mass) / (self.size.sum() - self.size)
        self.brevity = np.maximum(mass / self.size / np.maximum(theirs, 1e-9), 1)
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

    def columns(self, which: ndarray) -> tuple[csc_array, ndarray]:
        """The uses of some terms, and for each entry the number of texts."""
        entry = self._entry[:, which]
        uses = csc_array((self._uses[entry.data], entry.indices, entry.indptr), entry.shape)
        return uses, self._texts[entry.data]

    def rates(self, uses: csc_array, texts: ndarray, only: int | None) -> Table:
        """Counts and rates of every term of child ``only``, or else of each child's likelier ones.

        In a column, the entries of one voice and of one child lie side by side.
        """
        item, width = uses.indices.astype(np.intp), uses.shape[1]
        term = np.arange(width).repeat(np.diff(uses.indptr))
        voices = _starts(term * len(self.of_voice) + self.voice[item])
        pairs = _starts(term[voices] * len(self.speakers) + self.child[item[voices]])
        edges = np.append(voices[pairs], len(item))
        child, count = self.child[item[edges[:-1]]], _sums(uses.data, edges[:-1], edges[1:])
        at = np.flatnonzero(
            (count > 1) | (self.size < _SHORT)[child] if only is None else child == only
        )
        start, stop, child, count = edges[at], edges[at + 1], child[at], count[at]
        column, their_words = term[start], self.size.sum() - self.size[child]

        said, strata = uses.data * (self.weight / self.words)[item], self._rivals.shape[1] - 1
        totals = np.bincount(self.stratum[item] * width + term, said, strata * width)
        totals = np.vstack([totals := totals.reshape(strata, width), totals.sum(axis=0)])
        others = dot(self._rivals, totals, child, column)
        others -= _sums(said * self._as_rival[item], start, stop)
        others[others * their_words < 1e-4] = 0
        own = _sums(said * self.matched[item], start, stop)
        own /= np.bincount(self.child, self.weight * self.matched)[child]
        t = {
            "child": child,
            "term": column,
            "count": count,
            "speakers": np.diff(pairs, append=len(voices))[at],
            "texts": _sums(texts, start, stop),
            "top_share": np.maximum.reduceat(np.add.reduceat(uses.data, voices), pairs)[at] / count,
            "rate": 1000 * own,
            "others_rate": 1000 * others,
            "ratio": own / np.where(others > 0, others, 0.5 / their_words),  # none is half a use
            "their_count": uses.sum(axis=0)[column] - count,
        }
        if only is None:
            kept = np.flatnonzero(t["ratio"] > 1)
            t, at = {name: values[kept] for name, values in t.items()}, at[kept]

        said = np.add.reduceat(said, voices)
        weight = np.bincount(self.voice, self.weight)[self.voice[item[voices]]]
        sums, bounds = [said, said**2, said * weight], np.append(pairs, len(voices))
        mine = np.array([_sums(x, bounds[at], bounds[at + 1]) for x in sums])
        everyone = np.array([np.bincount(term[voices], x)[t["term"]] for x in sums])
        margin = np.exp(1.96 * np.sqrt(self._doubt(t, mine, everyone - mine).clip(0, 100)))
        t["users"] = np.bincount(term[voices], minlength=width)
        return t | {"ratio_low": t["ratio"] / margin, "ratio_high": t["ratio"] * margin}

    def _doubt(self, t: Table, mine: ndarray, theirs: ndarray) -> ndarray:
        """The variance of the log ratio: the sandwich by speaker, and at least Poisson's."""
        weight, speakers = np.bincount(self.voice, self.weight), self.speakers[t["child"]]
        weights = np.array([np.bincount(self.of_voice, weight**power) for power in (1, 2)])
        own_weights = weights[:, t["child"]]
        own = _sandwich(mine, own_weights) * speakers / np.maximum(speakers - 1, 1)
        other = _sandwich(theirs, weights.sum(axis=1)[:, None] - own_weights)
        floor = np.where((speakers == 1) & (t["texts"] > 1), burst(t), 1) / t["count"]
        their_floor = 1 / np.maximum(t["their_count"], 0.5)
        return np.maximum(own, floor) + np.maximum(other * (t["their_count"] > 0), their_floor)


def burst(t: Table) -> ndarray:
    """How many uses count as one, if their number in a text that has any is geometric."""
    return np.maximum(2 * t["count"] / t["texts"] - 1, 1)


def _sandwich(sums: ndarray, weights: ndarray) -> ndarray:
    """Σ (x/Σx − w/Σw)² over speakers, from Σx, Σx², Σxw and Σw, Σw²."""
    x, w = np.maximum(sums[0], 1e-100), np.maximum(weights[0], 1e-100)
    return sums[1] / x**2 - 2 * sums[2] / (x * w) + weights[1] / w**2


def _starts(keys: ndarray) -> ndarray:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])


def _sums(x: ndarray, start: ndarray, stop: ndarray) -> ndarray:
    """The sum of each stretch of ``x``."""
    total = np.zeros(len(x) + 1, np.result_type(x, np.int64))
    np.cumsum(x, out=total[1:])
    return total[stop] - total[start]
