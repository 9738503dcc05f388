"""The counts that evidence needs: each term's uses, and the number of texts that hold them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from .lexicon import MASKED, TEXT, TEXTS, Lexicon
from .table import Counts, add_rows, distinct_rows


@dataclass(frozen=True, repr=False)
class Tally:
    """``counts`` of uses, and of the ``texts`` that hold them, with the same entries.

    ``words`` is each row's length before anything was masked or dropped. Of the rows' columns,
    ``controls`` are no levels, and nor are those that only keep rows ``apart``.
    """

    counts: Counts
    texts: sparse.csr_array
    words: np.ndarray
    lexicon: Lexicon
    controls: list[Any] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # those that it was counted under
    apart: list[Any] = field(default_factory=list)

    @classmethod
    def unpack(cls, packed: Counts, lexicon: Lexicon, controls: Any = ()) -> Tally:
        """The tally in counts from ``Lexicon.count``."""
        matrix = packed.matrix
        uses, texts = (
            sparse.csr_array((x, matrix.indices, matrix.indptr), matrix.shape)
            for x in (matrix.data.astype(np.int32), (matrix.data // TEXTS).astype(np.int32))
        )
        words = uses @ (~packed.terms.isin(lexicon.phrases)).astype(np.int64)
        tally = cls(Counts(uses, packed.terms, packed.rows), texts, words, lexicon, list(controls))
        return tally.without(packed.terms == MASKED)

    @classmethod
    def of_rows(cls, counts: Counts, lexicon: Lexicon, controls: Any = ()) -> Tally:
        """The tally of a table in which each row is taken for a text."""
        group, rows = distinct_rows(counts.rows)
        matrices = counts.matrix, (counts.matrix > 0).astype(np.int32)
        uses, texts = (add_rows(matrix, group, len(rows)) for matrix in matrices)
        tally = cls(
            Counts(uses, counts.terms, rows), texts, uses.sum(axis=1), lexicon, list(controls)
        )
        return tally.without(counts.terms.isin(lexicon.names))

    @property
    def levels(self) -> list[Any]:
        return [
            name for name in self.counts.rows if name not in (*self.controls, *self.apart, TEXT)
        ]

    def __repr__(self) -> str:
        return repr(self.counts).replace("Counts", "Tally", 1)

    def __getitem__(self, which: Any) -> Tally:
        """The rows picked by a mask or positions."""
        at = np.arange(len(self.words))[which]
        return replace(self, counts=self.counts[at], texts=self.texts[at], words=self.words[at])

    def pooled(self) -> Tally:
        """With the rows added up that were only kept apart."""
        if not self.apart:
            return self
        group, rows = distinct_rows(self.counts.rows.drop(columns=self.apart))
        uses, texts = (add_rows(m, group, len(rows)) for m in (self.counts.matrix, self.texts))
        counts, words = Counts(uses, self.counts.terms, rows), np.bincount(group, self.words)
        return replace(self, counts=counts, texts=texts, words=words.astype(int), apart=[])

    def without(self, dropped: np.ndarray) -> Tally:
        """Less the terms that a mask marks, and any that no row uses."""
        matrix = self.counts.matrix
        kept = np.zeros(len(dropped), bool)
        kept[matrix.indices] = True
        if (kept := kept & ~dropped).all():
            return self
        entry, column = kept[matrix.indices], kept.cumsum(dtype=np.int32) - 1
        gone = np.flatnonzero(~entry).searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
        places = column[matrix.indices[entry]], matrix.indptr - gone
        uses, texts = (
            sparse.csr_array((m.data[entry], *places), (len(self.words), kept.sum()))
            for m in (matrix, self.texts)
        )
        return replace(
            self, counts=Counts(uses, self.counts.terms[kept], self.counts.rows), texts=texts
        )
