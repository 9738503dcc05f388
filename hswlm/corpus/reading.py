"""Reading a whole corpus, into memory or through any other digest of its batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from joblib import Parallel, delayed
from joblib.parallel import LokyBackend, get_active_backend

from ..plumbing.frames import is_blank
from ..plumbing.messages import progress
from . import parlspeech
from .cabinets import read_cabinets
from .conditions import check_values
from .grids import Frames
from .levels import without_gaps
from .notices import Report
from .options import Options, spellings
from .parties import check_spellings
from .sources import Part, Source, open_parts
from .tidy import tidy

T = TypeVar("T")
Digest = Callable[[Frames, Report], T]


def read_corpus(source: Source, levels: Sequence[str] | None = None, **how: Any) -> pd.DataFrame:
    """A corpus as a DataFrame, one row a document, with the document in ``text``.

    Parameters
    ----------
    source : a corpus name ("sotu", "simulated", "reuters", "parlspeech-nl", ...), or the path of
        a table, a folder or an archive.
    levels : columns that must form a hierarchy; rows that skip one of them are left out.
    text_column : the column that holds the text, if its name does not show it.
    columns : the file's names for ours, such as ``{"party": "Fraktion"}``. ``{"date": None}``
        ignores a column.
    cabinets : "NL", "DE", "GB", "ES", or a file or DataFrame, to derive period and status.
    parties : new names for the file's parties, such as ``{"Tory": "Con"}``. ``{"CDA": None}``
        says that a name needs no match between the file and the cabinets.
    dayfirst : whether 01/02/2010 is in February. Needed only if no date in the file shows it.
    encoding : a text file's encoding, if it is not to be detected.
    missing : more spellings of a missing value, such as ``["NA"]``.
    remove : a regular expression for what to take out of each text, such as interjections.
    where : conditions that a row must meet, such as ``"role=member"``,
        ``["party!=PVV", "date>=2010-10-14"]`` or ``{"party": ["SP", "PvdA"]}``.
    keep_empty : keep the rows that have no text.

    Whatever is left out or merged is told in a warning; ``left_out`` gives it as a table.
    """
    report, options = Report(), Options.of(levels, **how)

    def collect(frames: Frames, report: Report) -> list[pd.DataFrame]:
        return [without_gaps(frame, options.levels, report) for frame in frames]

    frames = list(chain.from_iterable(scan(source, options, collect, report)))
    documents = joined(frames, report).reset_index(drop=True).rename(columns=spellings(levels))
    documents.attrs["left_out"] = report.table().to_dict("list")
    documents.attrs.update(source=Path(source).name, rows=len(documents) + report.dropped.total())
    return documents


def read_rows(
    source: Source, labels: Sequence[str] = (), **how: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A corpus's own cells, to be written back, and its documents, under the same index.

    In the documents, the spellings of the columns ``labels`` are made one.
    """
    report, options = Report(), replace(Options.of(**how), keep_empty=True, keep_all=True)
    parts = scan(source, options, lambda frames, _: list(frames), report)
    numbered = {n: pd.concat(frames) for n, frames in enumerate(parts) if frames}
    documents = joined([pd.concat(numbered)] if numbered else [], report, labels)
    with open_parts(source, options, Report()) as unread:
        raw = [list(part(replace(options, raw=True), Report())) for part in unread]
    if len({tuple(frame.columns) for frames in raw for frame in frames}) > 1:
        raw = [[frame.astype(object) for frame in frames] for frames in raw]  # or gaps make floats
    cells = pd.concat({n: pd.concat(f, ignore_index=True) for n, f in enumerate(raw) if f})
    used = ~cells.apply(is_blank).all(axis=1)
    return cells[used], documents


def left_out(documents: pd.DataFrame) -> pd.DataFrame:
    """The rows that ``read_corpus`` left out of a corpus, by reason and party."""
    if "left_out" not in getattr(documents, "attrs", {}):
        raise ValueError("Expected a table from read_corpus or in_hierarchy.")
    return pd.DataFrame(documents.attrs["left_out"])


def columns_of(source: Source, **how: Any) -> list[str]:
    """A corpus's columns, from its first batch."""
    options, report = Options.of(**how), Report()
    with open_parts(source, options, report) as parts:
        frames = tidy(parts[0](options, report), options, _cabinets(options, report), report)
        return list(next(frames, []))


def scan(
    source: Source, options: Options, digest: Digest[T], report: Report, heavy: bool = False
) -> Iterator[T]:
    """The digest of each part of a corpus, in order. Many parts are read on all cores.

    A ``heavy`` digest costs each local worker half a gigabyte, so it takes more parts to pay.
    """
    cabinets = _cabinets(options, report)
    if isinstance(source, str) and source == parlspeech.PAPER:
        options = replace(options, between=parlspeech.PAPER_DATES)
    with open_parts(source, options, report) as parts:
        local = isinstance(get_active_backend()[0], LokyBackend)
        pool = Parallel(
            -1 if len(parts) > (16 if heavy and local else 3) else 1,
            return_as="generator",
            pre_dispatch="n_jobs",
            idle_worker_timeout=1,
        )
        results = pool(delayed(_digest)(part, options, cabinets, digest) for part in parts)
        try:
            for result, own in progress(results, "Files", len(parts)):
                report.absorb(own)
                yield result
        except ValueError:
            report.tell()  # such as a file that was passed over, which may be the cause
            raise
    check_spellings(cabinets, options, report)
    check_values(options.where, report)


def _cabinets(options: Options, report: Report) -> pd.DataFrame | None:
    given = options.cabinets
    return None if given is None else read_cabinets(given, options.dayfirst, report)


def _digest(
    part: Part, options: Options, cabinets: pd.DataFrame | None, digest: Digest[T]
) -> tuple[T, Report]:
    report = Report()
    frames = tidy(part(options, report), options, cabinets, report)
    return digest(iter(progress(frames, "Batches")), report), report


def joined(
    frames: list[pd.DataFrame], report: Report, labels: Sequence[str] | None = None
) -> pd.DataFrame:
    """The batches as one table, with one spelling of each label. Tells the report."""
    if not any(map(len, frames)):
        raise ValueError(report.why_empty())
    for frame in frames:
        report.see_labels(frame if labels is None else frame.filter(labels))
    report.tell()
    return report.unify(pd.concat(frames))
