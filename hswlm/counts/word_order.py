"""Texts as sequences of word numbers: the one form that keeps word order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from ..plumbing.parallel import in_threads, spans
from .table import Counts, add_rows, distinct_rows, sum_rows

Recode = Callable[[np.ndarray, np.ndarray], np.ndarray]
CAPITAL, STOP = 1, 2  # a word's marks: it has a capital letter; punctuation follows it


@dataclass(frozen=True, repr=False, eq=False)
class EncodedTexts:
    """``words`` holds a list for each text, of 4 × a position in ``terms``, plus the marks."""

    words: pa.LargeListArray
    terms: pd.Index

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<EncodedTexts: {len(self):,} texts, {self.lengths().sum():,} words>"

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __getitem__(self, which: Any) -> EncodedTexts:
        """The texts picked by a mask, positions or a slice."""
        return replace(self, words=self.words.take(np.atleast_1d(np.arange(len(self))[which])))

    def lengths(self) -> np.ndarray:
        """The number of words in each text."""
        return np.diff(self.words.offsets.to_numpy())

    @cached_property
    def uses(self) -> np.ndarray:
        """How often each term is used."""
        each = (np.bincount(self.flat(s)[0], minlength=len(self.terms)) for s in self.batches())
        return reduce(np.add, each)

    def join(self, group: np.ndarray) -> EncodedTexts:
        """One text for each group number: that group's texts, end to end."""
        words = self.words.take(np.argsort(group, kind="stable")).flatten()
        lengths = np.bincount(group, self.lengths()).astype(np.int64)
        return replace(self, words=lists_of(words, lengths))

    def count(self, by: pd.DataFrame | None = None) -> Counts:
        """Count words: one row for each text, or for each distinct row of ``by``."""
        if by is not None and len(by) != len(self):
            raise ValueError(
                f"Expected a row of labels for each of {len(self)} texts, got {len(by)}."
            )
        group, rows = (None, None) if by is None else distinct_rows(by)
        return Counts(self.tally(lambda words, _: words, len(self.terms), group), self.terms, rows)

    def tally(self, recode: Recode, width: int, group: np.ndarray | None) -> sparse.csr_array:
        """For each text or group, count the column that ``recode`` gives each word of ``flat``."""
        own = np.arange(len(self)) if group is None else group

        def batch(span: slice) -> tuple[np.ndarray, sparse.csr_array]:
            words, starts = self.flat(span)
            uses = (np.ones(len(words), np.int32), recode(words, starts), starts)
            present, row = np.unique(own[span], return_inverse=True)
            by_text = sparse.csr_array(uses, shape=(len(row), width))
            return present, sum_rows(by_text, row, len(present))

        present, blocks = zip(*in_threads(batch, self.batches()), strict=True)
        matrix = sparse.vstack(blocks)
        if group is None:
            return matrix
        return add_rows(matrix, np.concatenate(present), group.max(initial=-1) + 1)

    def batches(self, words: int = 1_000_000) -> list[slice]:
        """Spans of texts with about so many words each."""
        return spans(len(self), self.lengths().sum() // words)

    def flat(self, span: slice) -> tuple[np.ndarray, np.ndarray]:
        """Some texts' words end to end, and the place where each text starts."""
        texts = self.words[span]
        starts = texts.offsets.to_numpy()
        return texts.flatten().to_numpy() >> 2, (starts - starts[0]).astype(np.int32)

    def flat_marks(self, span: slice) -> np.ndarray:
        """The marks of the words of ``flat``. The end of a text is a stop."""
        ends = np.cumsum(self.words[span].value_lengths().to_numpy())
        marks = self.words[span].flatten().to_numpy().astype(np.uint8) & 3
        marks[ends[ends > 0] - 1] |= STOP
        return marks


def lists_of(values: Any, lengths: np.ndarray) -> pa.Array:
    """Cut values into lists of the given lengths."""
    return pa.LargeListArray.from_arrays(np.append(0, np.cumsum(lengths, dtype=np.int64)), values)


def excerpts(
    texts: EncodedTexts, which: np.ndarray, start: np.ndarray, size: np.ndarray
) -> EncodedTexts:
    """From each of the texts ``which``, ``size`` words from position ``start``."""
    shift = texts.words.offsets.to_numpy()[which] + start - (np.cumsum(size) - size)
    words = texts.words.values.take(np.repeat(shift, size) + np.arange(size.sum()))
    return EncodedTexts(lists_of(words, size), texts.terms)


def cut(texts: EncodedTexts, n: int) -> EncodedTexts:
    """Each text as ``n`` consecutive texts of nearly equal length."""
    edges = texts.lengths()[:, None] * np.arange(n + 1) // n
    return EncodedTexts(lists_of(texts.words.flatten(), np.diff(edges).ravel()), texts.terms)
