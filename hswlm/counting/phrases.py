"""Finding and counting phrases, in any language, from the statistics of word order alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy import ndarray

from ..base.threads import in_threads
from .sequences import STOP, Sequences

LONGEST = 4  # so that a phrase fits in 64 bits, at 16 for a word
_FEWEST = 5  # uses of a phrase
_BOND = 0.015  # a phrase has at least this share of the uses of its first word, and of its last
_GLUE = 0.35  # the commonest words, up to this share of all text, only stand inside a phrase


def find_phrases(texts: Sequences, banned: ndarray) -> pd.Index:
    """The runs of two to four words whose first and last words keep each other company.

    No phrase crosses punctuation, or holds one of the terms that ``banned`` marks.
    """
    uses = texts.uses
    order = np.argsort(-uses, kind="stable")
    glue = (uses[order].cumsum() < _GLUE * uses.sum()).sum()
    usable = (uses >= _FEWEST) & ~banned & ~texts.terms.str.contains(" ")
    chosen = order[usable[order]][: 2**16 - 1]
    number = np.zeros(len(uses), np.uint16)
    number[chosen] = np.arange(1, len(chosen) + 1)
    own = np.append(np.inf, uses[chosen]).astype(np.float32)
    own[number[order[:glue]]] = np.inf
    rank = np.log(own) / -np.log(_BOND)

    def candidates(span: slice) -> ndarray:
        numbers = number.take(texts.flat(span)[0])
        ranks, found = rank.take(numbers), []
        for size, whole in _runs(numbers, texts.flat_marks(span)):
            with np.errstate(invalid="ignore"):
                alike = abs(ranks[: len(whole)] - ranks[size - 1 :]) <= 1
            found.append(_codes(numbers, np.flatnonzero(whole & alike), size))
        return np.concatenate(found)

    codes = np.concatenate(list(in_threads(candidates, texts.batches())))
    codes.sort()
    later = codes[_FEWEST - 1 :]
    codes, counts = np.unique(later[later == codes[: len(later)]], return_counts=True)
    words, counts = codes.view("<u2").reshape(-1, LONGEST), counts + _FEWEST - 1
    last = words[np.arange(len(words)), np.count_nonzero(words, axis=1) - 1]
    bound = counts >= _BOND * np.maximum(own[words[:, 0]], own[last])
    bound &= ~((words[:, 1:] == words[:, :-1]) & (words[:, 1:] > 0)).any(axis=1)  # no stammers
    spelt = np.append("", texts.terms[chosen].to_numpy(object))[words[bound]]
    return pd.Index(sorted(" ".join(row).rstrip(" ") for row in spelt), dtype="str", name="term")


class Phrasebook:
    """Locates known phrases among words that are numbered by ``terms``."""

    def __init__(self, phrases: pd.Index, terms: pd.Index) -> None:
        parts = [(p.split(" ") + [""] * LONGEST)[:LONGEST] for p in phrases]
        words, spelt = pd.factorize(np.array([""] + [w for part in parts for w in part], object))
        words = words[1:].astype("<u2").reshape(-1, LONGEST)
        number = pd.Index(spelt, dtype="str").get_indexer(terms).clip(0)
        self._number = np.append(number, 0).astype(np.uint16)
        self._codes = pd.Index(words.view("<u8").ravel())
        self._codes.get_indexer(self._codes[:1])  # builds the table before threads share it
        self._signs = np.zeros(2**20, bool)  # a quick test of a run's first word, last and size
        sizes = np.count_nonzero(words, axis=1)
        self._signs[_sign(words[:, 0], words[np.arange(len(words)), sizes - 1], sizes)] = True

    def locate(self, words: ndarray, marks: ndarray) -> tuple[ndarray, ndarray]:
        """Where each phrase starts, and which it is. A number past the terms is no word."""
        numbers, places, which = self._number.take(words, mode="clip"), [], []
        for size, whole in _runs(numbers, marks):
            whole = whole & self._signs[_sign(numbers[: len(whole)], numbers[size - 1 :], size)]
            at = np.flatnonzero(whole)
            found = self._codes.get_indexer(_codes(numbers, at, size))
            places.append(at[found >= 0])
            which.append(found[found >= 0])
        return np.concatenate(places), np.concatenate(which)


def _runs(numbers: ndarray, marks: ndarray) -> Iterator[tuple[int, ndarray]]:
    """For each size, whether the run that starts at a word has numbered words and no stop."""
    known = numbers > 0
    joined = whole = known[:-1] & known[1:] & (marks[:-1] & STOP == 0)
    for size in range(2, LONGEST + 1):
        yield size, whole
        whole = whole[:-1] & joined[size - 1 :]


def _codes(numbers: ndarray, starts: ndarray, size: int) -> ndarray:
    words = np.zeros((len(starts), LONGEST), "<u2")
    for offset in range(size):
        words[:, offset] = numbers[offset:].take(starts)
    return words.view("<u8").ravel()


def _sign(first: ndarray, last: ndarray, size: ndarray | int) -> ndarray:
    return (first.astype(np.int32) * 4099 + last * np.int32(5) + size) & (2**20 - 1)
