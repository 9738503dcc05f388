"""Tables that are a grid of cells under a header: CSV, TSV and spreadsheets."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook

from ..base.messages import one_line
from .decoding import encoding_of, open_text, suffix
from .headers import TITLE_ROWS, find_header
from .options import Options, column_key
from .report import Report

Frames = Iterator[pd.DataFrame]
Row = tuple[int, list[Any]]  # the line on which it starts, and its cells
csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, options: Options, report: Report) -> Frames:
    encoding = options.encoding or encoding_of(path, report)
    with open_text(path, encoding) as file:
        top = list(islice(file, TITLE_ROWS + 10))
    marks = ",;\t|" if suffix(path) == ".csv" else "\t,;|"
    ways = {mark: list(csv.reader(top, delimiter=mark, skipinitialspace=True)) for mark in marks}
    mark, number = find_header(ways, options)
    _note_title(ways[mark][:number], path, report)
    reader = csv.reader(top, delimiter=mark)
    list(islice(reader, number))
    start, early = reader.line_num, list(reader) or [[]]
    # Typed by hand, as in `A, "yes, no"`, the space after a separator is no part of a cell.
    spaced = all(cell.startswith(" ") for cell in early[0][1:] or [""])
    spaced |= any(cell.startswith(' "') for row in early for cell in row)
    # R quotes all text, so there a bare NA is a missing value and "NA" is a name.
    from_r = "".join(top[start : start + 1]).startswith('"')
    rows = _split_lines(path, encoding, mark, start, spaced, from_r, options.raw)
    longer = [len(row) == len(early[0]) + 1 for row in early[1:]]
    if from_r and sum(longer) > max(1, len(longer) / 2) and top[start + 1].startswith('"'):
        line, header = next(rows)  # R's write.table gives its row names no heading
        rows = chain([(line, ["", *header])], rows)
    yield from _batches(rows, "str", options.batch)


def _split_lines(
    path: Path, encoding: str, mark: str, start: int, spaced: bool, from_r: bool, raw: bool
) -> Iterator[Row]:
    """Rows as CSV's standard quotes them. From a row that breaks it, one other way is tried.

    R's write.table puts a backslash before a quotation mark, and in many TSV files it is text.
    """
    dialect: dict[str, Any] = {"delimiter": mark, "skipinitialspace": spaced}
    done = start
    for standard in True, False:
        with open_text(path, encoding) as file:
            lines: Iterator[str] = islice(file, before := done, None)
            if not standard and from_r:
                lines = (line.replace('\\"', '""') for line in lines)
            elif not standard and mark == "\t":
                dialect["quoting"] = csv.QUOTE_NONE
            lines, copy = tee(lines)
            reader = csv.reader(lines, strict=True, **dialect)
            try:
                for row in reader:
                    source = list(islice(copy, before + reader.line_num - done))
                    if mark == "\t" and not from_r and len(source) > 1 and "\t" in "".join(row):
                        raise csv.Error("a quotation mark swallows the next row")
                    if from_r and not raw and done > start and "NA" in row:
                        bare = csv.reader((s.replace('"NA"', '"."') for s in source), **dialect)
                        row = ["" if b == "NA" else c for c, b in zip(row, next(bare), strict=True)]
                    yield done + 1, row
                    done += len(source)
                return
            except csv.Error as error:
                problem = f"line {done + 1} has a stray quotation mark ({error})."
    raise ValueError(problem)


def read_spreadsheet(path: Path, options: Options, report: Report) -> Frames:
    with CalamineWorkbook.from_path(path) as book:
        sheets = {n: book.get_sheet_by_name(n, load_merged_cells=True) for n in book.sheet_names}
        cells = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    early = {n: [list(map(str, r)) for r in rows[: TITLE_ROWS + 10]] for n, rows in cells.items()}
    name, start = find_header(early, options)
    _note_title(early[name][:start], path, report)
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
    yield from _batches(filled, object if options.raw else "str")


def _cell(value: Any, raw: bool) -> Any:
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return value if raw else str(value)


def _note_title(rows: Sequence[Sequence[str]], path: Path, report: Report) -> None:
    if title := [text for row in rows if (text := one_line(" ".join(row)))]:
        note = f"Skipped {{n}} rows above the header of {path.name}, from {title[0][:40]!r}."
        report.notes[note] += len(title)


def _batches(rows: Iterable[Row], dtype: Any, limit: float = math.inf) -> Frames:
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
