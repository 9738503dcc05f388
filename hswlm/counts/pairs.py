"""Counting pairs of neighbouring words."""

import numpy as np
import pandas as pd

from .table import Counts
from .word_order import EncodedTexts


def common_pairs(texts: EncodedTexts, words: pd.Index, n: int) -> pd.MultiIndex:
    """The ``n`` commonest pairs of the given words, in the order of ``words``."""
    side, number = len(words) + 1, _numbers(texts, words)
    uses = np.zeros((side, side), np.int32)
    for flat, starts in map(texts.flat, texts.batches() if n else []):
        np.add.at(uses.ravel(), _codes(number[flat], starts, side), np.int32(1))
    uses[0] = uses[:, 0] = 0
    seen = np.flatnonzero(uses > 1)
    best = np.sort(seen[np.argsort(-uses.ravel()[seen], kind="stable")[:n]])
    return pd.MultiIndex([words, words], [best // side - 1, best % side - 1])


def count_pairs(
    texts: EncodedTexts, pairs: pd.MultiIndex, group: np.ndarray | None = None
) -> Counts:
    """How often each text, or each group of texts, uses each pair. No pair spans two texts."""
    side, number = len(pairs.levels[0]) + 1, _numbers(texts, pairs.levels[0])
    first, second = (code.astype(np.int64) + 1 for code in pairs.codes)
    column = np.zeros(side**2, np.int32)  # column 0 collects every other pair
    column[first * side + second] = np.arange(1, len(pairs) + 1)
    matrix = texts.tally(
        lambda words, starts: column[_codes(number[words], starts, side)], len(pairs) + 1, group
    )
    return Counts(matrix[:, 1:], pairs.get_level_values(0) + " " + pairs.get_level_values(1))


def _numbers(texts: EncodedTexts, words: pd.Index) -> np.ndarray:
    """Each term's place among ``words``, from 1; 0 for any other term."""
    return (words.get_indexer(texts.terms) + 1).astype(np.int32)


def _codes(numbers: np.ndarray, starts: np.ndarray, side: int) -> np.ndarray:
    """One number for each word and its successor; the last word of a text has successor 0."""
    successor = np.roll(numbers, -1)
    successor[starts[starts > 0] - 1] = 0
    return numbers * side + successor
