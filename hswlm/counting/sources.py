"""Counting a corpus straight from its files, a batch at a time."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd

from ..corpus.grids import Frames
from ..corpus.levels import (
    default_levels,
    in_period,
    possible_levels,
    report_gaps,
    require_levels,
    see_shapes,
    without_gaps,
)
from ..corpus.options import Options, spellings
from ..corpus.reading import scan
from ..corpus.report import Report
from ..corpus.sharing import shared
from ..corpus.sources import Source
from .counts import Counts
from .text import Tokenizer, count


def count_corpus(
    source: Source,
    levels: Sequence[str] | None = None,
    period: str | None = None,
    *,
    by_period: bool = False,
    tokenizer: Tokenizer | None = None,
    **how: Any,
) -> Counts:
    """Count a corpus, one row for each path. Memory follows the counts, not the text.

    ``levels`` default to the corpus's own. Periods are pooled, unless ``period`` picks one or
    ``by_period`` keeps them apart in a column. Other arguments are those of ``read_corpus``.
    """
    names, parted = spellings(levels), by_period or period is not None
    counts, report = _count_all(source, list(names), parted, tokenizer, how)
    levels = list(names) or default_levels(counts.rows)
    gaps = report_gaps(report, levels, parted)
    rows = without_gaps(counts.rows, levels, Report(), parted)
    if rows.empty:
        report.absorb(gaps)
        raise ValueError(report.why_empty())
    gaps.tell()
    rows = rows if period is None else rows[in_period(rows, period)]
    if len(rows) < len(counts):
        counts = counts[rows.index].prune(min_count=1)
    counts = counts.group(list(dict.fromkeys(["period"] * by_period + levels)))
    kept = {"period": "period"} if by_period else {}
    return Counts(counts.matrix, counts.terms, counts.rows.rename(columns=names | kept))


@shared
def _count_all(
    source: Source, levels: list[str], parted: bool, tokenizer: Tokenizer | None, how: dict
) -> tuple[Counts, Report]:
    """Counts by every label that may be wanted, since only the whole corpus shows its levels."""
    report = Report()
    digest = partial(_count_part, levels=levels, parted=parted, tokenizer=tokenizer)
    parts = chain.from_iterable(scan(source, Options.of(levels, **how), digest, report))
    if (first := next(parts, None)) is None:
        raise ValueError(report.why_empty())
    counts = Counts.total(chain([first], parts))
    report.tell()
    return Counts(counts.matrix, counts.terms, report.unify(counts.rows)), report


def _count_part(
    frames: Frames, report: Report, levels: list[str], parted: bool, tokenizer: Tokenizer | None
) -> list[Counts]:
    def count_batch(frame: pd.DataFrame) -> Counts:
        require_levels(frame, ["period"] * parted + levels)
        path = levels or possible_levels(frame) or default_levels(frame)
        path = [n for n in ("period", "speaker_id") if n in frame and n not in path] + path
        see_shapes(frame, path, report)
        report.see_labels(frame.loc[:, frame.columns.isin([*path, "house"])])
        return count(frame["text"], frame[path], tokenizer)

    batches = map(count_batch, filter(len, frames))
    first = next(batches, None)
    return [] if first is None else [Counts.total(chain([first], batches))]
