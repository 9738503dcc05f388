"""Stretches of texts, for learning how a result depends on which words, and how many, were read."""

import numpy as np

from .sequences import Sequences, lists_of


def excerpts(texts: Sequences, which: np.ndarray, start: np.ndarray, size: np.ndarray) -> Sequences:
    """From each of the texts ``which``, ``size`` words from position ``start``."""
    shift = texts.words.offsets.to_numpy()[which] + start - (np.cumsum(size) - size)
    words = texts.words.values.take(np.repeat(shift, size) + np.arange(size.sum()))
    return Sequences(lists_of(words, size), texts.terms)


def cut(texts: Sequences, n: int) -> Sequences:
    """Each text as ``n`` consecutive texts of nearly equal length."""
    edges = texts.lengths()[:, None] * np.arange(n + 1) // n
    return Sequences(lists_of(texts.words.flatten(), np.diff(edges).ravel()), texts.terms)
