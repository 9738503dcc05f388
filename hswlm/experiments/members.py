"""The items of the paper's experiments: one member's speeches in one period."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.levels import without_gaps
from ..corpus.notices import Report
from ..corpus.reading import read_corpus
from ..corpus.sources import Source
from ..corpus.sweep_cache import shared
from ..counts.table import Counts, distinct_rows
from ..counts.tokenizing import encode
from ..counts.word_order import EncodedTexts

LEVELS = ["status", "party", "member"]


@dataclass(frozen=True, repr=False)
class Members:
    """Each member's words in each period, in order and counted, with the same rows."""

    texts: EncodedTexts
    counts: Counts

    @property
    def rows(self) -> pd.DataFrame:
        return self.counts.rows

    @property
    def periods(self) -> list[Any]:
        return sorted(self.rows["period"].unique())

    def __repr__(self) -> str:
        words = self.counts.matrix.sum()
        return (
            f"<Members: {len(self.rows):,} items in {len(self.periods)} periods, {words:,} words>"
        )

    def of(self, period: Any) -> Counts:
        """One period's counts, by status, party and member."""
        return self.counts[self.rows["period"] == period].group(LEVELS)


@shared
def read_members(
    source: Source | pd.DataFrame, min_words: int = 500, min_size: int = 4, **how: Any
) -> Members:
    """Join each member's speeches in each period, and count them once.

    Speeches for the cabinet are left out, as are members with under ``min_words`` words in a
    period, and parties that have fewer than ``min_size`` members left in it. Other arguments are
    those of ``read_corpus``.
    """
    speeches = source if isinstance(source, pd.DataFrame) else read_corpus(source, **how)
    speeches = without_gaps(speeches, LEVELS, report := Report(), by_period=True)
    speeches = report.drop(speeches, speeches["member"].isna(), "no member")
    report.tell()
    labels, keep = speeches[["period", *LEVELS]], pd.Series(True, speeches.index)
    if "role" in speeches:
        keep &= speeches["role"].astype("str").str.lower() != "minister"
    item, rows = distinct_rows(labels[keep].astype("str"))
    texts = encode(speeches["text"][keep]).join(item)
    rows["speeches"] = np.bincount(item)
    long = pd.Series(texts.lengths() >= min_words)
    chosen = long & (long.groupby([rows["period"], rows["party"]]).transform("sum") >= min_size)
    if not chosen.any():
        raise ValueError(
            f"No party has {min_size} members with {min_words} words in one period. "
            "Lower `min_size` or `min_words`."
        )
    texts = texts[chosen]
    return Members(texts, Counts(texts.count().matrix, texts.terms, rows[chosen]))
