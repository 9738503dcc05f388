"""Reading as much of a corpus as fits in memory, evenly spread."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from ..plumbing.frames import column_key
from .conditions import check_values, meeting
from .grids import Frames
from .levels import possible_levels, require_levels
from .notices import Report
from .options import Options
from .reading import joined, scan
from .sources import Source

SAMPLE_CHARACTERS = 200_000_000


@dataclass
class _Sample:
    """Every ``step``-th document so far, and the labels of them all."""

    limit: int
    step: int = 1
    size: int = 0
    frames: list[pd.DataFrame] = field(default_factory=list)
    labels: list[pd.DataFrame] = field(default_factory=list)

    def add(self, frame: pd.DataFrame, step: int) -> None:
        """Take in a table that holds every ``step``-th document of its source."""
        if step > self.step:
            self._thin(step // self.step)
        self.frames.append(frame.iloc[:: self.step // step])
        self.size += _size(self.frames[-1])
        while self.size > self.limit and sum(map(len, self.frames)) > 1:
            self._thin(2)

    def _thin(self, factor: int) -> None:
        self.frames = [pd.concat(self.frames).iloc[::factor]] if self.frames else []
        self.step, self.size = self.step * factor, sum(map(_size, self.frames))


def read_sample(
    source: Source, options: Options, labels: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """A corpus of up to 200 million characters, and ``None``.

    Of a larger one, an even sample of that size, and every combination of its possible levels and
    ``labels``. What is left out is then not told, since the caller must read it again.
    """
    report, sample = Report(), _Sample(SAMPLE_CHARACTERS)
    for part in scan(
        source,
        options,
        partial(_sample, levels=options.levels, labels=labels, limit=sample.limit),
        report,
        heavy=True,
    ):
        sample.labels += part.labels
        while part.frames:
            sample.add(part.frames.pop(0), part.step)
    if sample.step == 1:
        return joined(sample.frames, report).reset_index(drop=True), None
    return pd.concat(sample.frames, ignore_index=True), pd.concat(sample.labels, ignore_index=True)


def of_table(table: pd.DataFrame, how: dict[str, Any]) -> pd.DataFrame:
    """A table that has been read already. Of the reading options, only ``where`` can apply."""
    report, where = Report(), Options.of(**how).where
    for name in how.keys() - {"where"}:
        raise TypeError(
            f"`{name}` is for reading a file: pass it to read_corpus, or pass the file."
        )
    table = meeting(table.rename(columns=column_key).reset_index(drop=True), where, report)
    check_values(where, report)
    report.tell()
    return table


def _sample(
    frames: Frames, _: Report, levels: Sequence[str], labels: Sequence[str], limit: int
) -> _Sample:
    sample = _Sample(limit)
    for frame in filter(len, frames):
        require_levels(frame, levels)
        named = frame.loc[:, frame.columns.isin([*labels, *possible_levels(frame)])]
        sample.labels.append(named.drop_duplicates())
        sample.add(frame, 1)
    return sample


def _size(frame: pd.DataFrame) -> int:
    return int(frame["text"].memory_usage(index=False, deep=True))
