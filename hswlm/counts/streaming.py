"""Counting a corpus straight from its files, a batch at a time."""

import secrets
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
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
from ..corpus.notices import Report
from ..corpus.options import Options, spellings
from ..corpus.reading import scan
from ..corpus.sources import Source
from ..corpus.sweep_cache import shared
from ..plumbing.frames import is_blank
from .lexicon import TEXT, Lexicon
from .table import Counts
from .tokenizing import Tokenizer, count, encode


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
    return count_by(source, levels, ["period"] * by_period, period, tokenizer, None, how)


def count_by(
    source: Source,
    levels: Sequence[str] | None,
    controls: list[str],
    period: str | None,
    tokenizer: Tokenizer | None,
    lexicon: Lexicon | None,
    how: dict[str, Any],
) -> Counts:
    """``count_corpus``, with any columns kept apart, and with a lexicon's way of counting."""
    names = spellings(levels)
    parted = "period" in controls or period is not None
    others = [name for name in controls if name != "period"]
    counts, report = _count_all(source, list(names), others, parted, tokenizer, lexicon, how)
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
    counts = counts.group(list(dict.fromkeys(controls + levels + [TEXT] * (TEXT in rows))))
    names |= {name: name for name in controls}
    return Counts(counts.matrix, counts.terms, counts.rows.rename(columns=names))


@shared
def _count_all(
    source: Source,
    levels: list[str],
    controls: list[str],
    parted: bool,
    tokenizer: Tokenizer | None,
    lexicon: Lexicon | None,
    how: dict,
) -> tuple[Counts, Report]:
    """Counts by every label that may be wanted, since only the whole corpus shows its levels."""
    report = Report()
    digest = partial(_count_part, levels, controls, parted, tokenizer, lexicon)
    parts = chain.from_iterable(
        scan(source, Options.of(levels, **how), digest, report, lexicon is not None)
    )
    if (first := next(parts, None)) is None:
        raise ValueError(report.why_empty())
    counts = Counts.total(chain([first], parts))
    report.tell()
    return Counts(counts.matrix, counts.terms, report.unify(counts.rows)), report


def _count_part(
    levels: list[str],
    controls: list[str],
    parted: bool,
    tokenizer: Tokenizer | None,
    lexicon: Lexicon | None,
    frames: Frames,
    report: Report,
) -> list[Counts]:
    def count_batch(frame: pd.DataFrame) -> Counts:
        require_levels(frame, ["period"] * parted + levels + controls)
        for name in controls:
            frame = report.drop(frame, is_blank(frame[name]), f"no {name}")
        path = levels or possible_levels(frame) or default_levels(frame)
        path = [
            n for n in ("period", "speaker_id", *controls) if n in frame and n not in path
        ] + path
        see_shapes(frame, path, report)
        report.see_labels(frame.loc[:, frame.columns.isin([*path, "house"])])
        if lexicon is None:
            return count(frame["text"], frame[path], tokenizer)
        rows = frame[path]
        if lexicon.each_text:  # batches are counted apart, so each draws its own range of numbers
            rows = rows.assign(**{TEXT: secrets.randbits(62) + np.arange(len(rows))})
        return lexicon.count(encode(frame["text"], tokenizer), rows)

    batches = map(count_batch, filter(len, frames))
    first = next(batches, None)
    return [] if first is None else [Counts.total(chain([first], batches))]
