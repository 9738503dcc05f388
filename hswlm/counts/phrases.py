"""Finding and counting phrases, in any language, from the statistics of word order alone."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy import ndarray

from ..plumbing.parallel import in_threads
from .table import places
from .word_order import STOP, EncodedTexts

LONGEST = 4  # so that a phrase fits in 64 bits, at 16 for a word
_FEWEST = 5  # uses of a phrase
_BOND = 0.015  # a phrase has at least this share of the uses of its first word, and of its last
_GLUE = 0.35  # the commonest words, up to this share of all text, only stand inside a phrase


def find_phrases(texts: EncodedTexts, banned: ndarray) -> pd.Index:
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
    # Only words of like frequency can be bound, so most runs need no counting.
    steps = 16 * np.log(own.clip(max=1e12)) / -np.log(_BOND)
    rank, edge = steps.astype(np.uint8), np.isfinite(own)
    as_first, as_last = np.where(edge, rank + 17, 250), np.where(edge, rank, 170)

    def candidates(span: slice) -> list[ndarray]:
        numbers, found = number.take(texts.flat(span)[0]), []
        first, last = as_first.take(numbers), as_last.take(numbers)
        for size, whole in _runs(numbers, texts.flat_marks(span)):
            alike = first[: len(whole)] - last[size - 1 :] <= 34  # unsigned, so it wraps round
            found.append(_codes(numbers, np.flatnonzero(whole & alike), size))
        return found

    of_size = list(zip(*in_threads(candidates, texts.batches(250_000)), strict=True))
    codes, counts = map(np.concatenate, zip(*in_threads(_repeated, of_size), strict=True))
    words = codes.view("<u2").reshape(-1, LONGEST)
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
        number = places(terms, spelt).clip(0)
        self._number = np.append(number, 0).astype(np.uint16)
        self._codes = pd.Index(words.view("<u8").ravel())
        self._codes.get_indexer(self._codes[:1])  # builds the table before threads share it
        # Two quick tests spare most look-ups: of a run's first and last words, and of its hash.
        self._edge, self._signs = np.zeros(len(spelt), bool), np.zeros(2**20, bool)
        last = words[np.arange(len(words)), np.count_nonzero(words, axis=1) - 1]
        self._edge[words[:, 0]] = self._edge[last] = True
        self._signs[_sign(self._codes.to_numpy())] = True

    def locate(self, words: ndarray, marks: ndarray) -> tuple[ndarray, ndarray]:
        """Where each phrase starts, and which it is. A number past the terms is no word."""
        numbers, starts, which = self._number.take(words, mode="clip"), [], []
        edge = self._edge.take(numbers)
        for size, whole in _runs(numbers, marks):
            at = np.flatnonzero(whole & edge[: len(whole)] & edge[size - 1 :])
            codes = _codes(numbers, at, size)
            likely = np.flatnonzero(self._signs.take(_sign(codes)))
            at, found = at[likely], self._codes.get_indexer(codes[likely])
            starts.append(at[found >= 0])
            which.append(found[found >= 0])
        return np.concatenate(starts), np.concatenate(which)


def _repeated(batches: Sequence[ndarray]) -> tuple[ndarray, ndarray]:
    """The codes that occur often enough, and how often."""
    codes = np.concatenate(batches)
    codes.sort()
    later = codes[_FEWEST - 1 :]
    codes, counts = np.unique(later[later == codes[: len(later)]], return_counts=True)
    return codes, counts + _FEWEST - 1


def _runs(numbers: ndarray, marks: ndarray) -> Iterator[tuple[int, ndarray]]:
    """For each size, whether the run that starts at a word has numbered words and no stop."""
    known = numbers > 0
    joined = whole = known[:-1] & known[1:] & (marks[:-1] & STOP == 0)
    for size in range(2, LONGEST + 1):
        yield size, whole
        whole = whole[:-1] & joined[size - 1 :]


def _codes(numbers: ndarray, starts: ndarray, size: int) -> ndarray:
    """The runs at some starts, each as one integer: its words' bytes, read together."""
    padded = np.append(numbers, np.zeros(LONGEST, "<u2"))
    together = np.ndarray(len(numbers), "<u8", padded, strides=(2,))
    return together[starts] & np.uint64(2 ** (16 * size) - 1)


def _sign(codes: ndarray) -> ndarray:
    return (codes * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(44)).view(np.int64)
