"""Tables that are a grid of cells under a header, such as spreadsheets."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook

from ..plumbing.frames import column_key
from ..plumbing.messages import one_line
from .headers import TITLE_ROWS, find_header
from .notices import Report
from .options import Options

Frames = Iterator[pd.DataFrame]
Row = tuple[int, list[Any]]  # the line on which it starts, and its cells


def read_spreadsheet(path: Path, options: Options, report: Report) -> Frames:
    with CalamineWorkbook.from_path(path) as book:
        sheets = {n: book.get_sheet_by_name(n, load_merged_cells=True) for n in book.sheet_names}
        cells = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    early = {n: [list(map(str, r)) for r in rows[: TITLE_ROWS + 10]] for n, rows in cells.items()}
    name, start = find_header(early, options)
    note_title(early[name][:start], path, report)
    if others := [other for other, rows in cells.items() if rows and other != name]:
        report.notes[f"Read the sheet {name!r} of {path.name}, and not {others}."] += 1
    rows = [[_cell(value, options.raw) for value in row] for row in cells[name]]
    filled = [(n + 1, row) for n, row in enumerate(rows) if n >= start and row.count("") < len(row)]
    for (top, column), (bottom, _) in sheets[name].merged_cell_ranges or []:
        # A label merged over several rows belongs to each of them, but a text counts once.
        inside = start < top < len(rows) and column < len(rows[top])
        if inside and column_key(rows[start][column]) not in options.text_names:
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    yield from in_batches(filled, object if options.raw else "str")


def _cell(value: Any, raw: bool) -> Any:
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return value if raw else str(value)


def note_title(rows: Sequence[Sequence[str]], path: Path, report: Report) -> None:
    if title := [text for row in rows if (text := one_line(" ".join(row)))]:
        note = f"Skipped {{n}} rows above the header of {path.name}, from {title[0][:40]!r}."
        report.notes[note] += len(title)


def in_batches(rows: Iterable[Row], dtype: Any, limit: float = math.inf) -> Frames:
    """Rows of cells, header first, as DataFrames."""
    rows = iter(rows)
    header = list(map(str, next(rows, (0, []))[1]))
    batch, size = [], 0
    for line, row in rows:
        if len(row) != len(header):
            if "".join(row[len(header) :]).strip():
                raise ValueError(
                    f"line {line} has {len(row)} cells under a header of {len(header)}. "
                    "Put quotation marks around text that holds the separator."
                )
            row = (row + [""] * len(header))[: len(header)]
        if row:
            batch.append(row)
            size += sum(map(len, row)) if limit < math.inf else 0
        if size > limit:
            yield pd.DataFrame(batch, columns=header, dtype=dtype)
            batch, size = [], 0
    yield pd.DataFrame(batch, columns=header, dtype=dtype)
