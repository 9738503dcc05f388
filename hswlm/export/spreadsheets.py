"""Writing tables in which users' text stays text."""

import json
import os
import re
import warnings
from collections.abc import Callable
from numbers import Integral
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..plumbing.frames import as_frame
from ..plumbing.messages import counted
from ..plumbing.outputs import check_output, writing
from .typesetting import WRITERS, Sheet

TABLES = [".csv", ".tsv", ".xlsx", ".parquet"]
_FORMULA = re.compile(r"\s*(?![-+]?[\d.,]+(e[-+]?\d+)?%?\s*$)[-+=@]", re.IGNORECASE)
# What can do more than show an error: any formula proper, a function call, or a link to a program.
_LIVE = re.compile(r"\s*(=.|[-+@].*(\w\(|\|[^!|]*+!))", re.DOTALL)


def write_table(
    table: pd.DataFrame, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write CSV, TSV, Excel, Parquet, LaTeX or Word, atomically, so that every cell stays text.

    An index is written if it has a name. Without ``overwrite``, the only file that it replaces is
    one that it wrote, and no one edited.
    """
    table = as_frame(table)
    named = [name for name in table.index.names if name is not None and name not in table]
    _write(table.reset_index(named) if named else table, Path(path), 0, overwrite)


def write_beside(
    theirs: pd.DataFrame, ours: pd.DataFrame, path: Path, semicolons: bool = False
) -> None:
    """Write a user's columns as they came, and then ours."""
    names = list(theirs.columns)
    for name in ours:  # an earlier run's column may hold corrections
        free = name
        while free in names:
            free = f"earlier_{free}"
        names = [free if old == name else old for old in names]
    both = [theirs.set_axis(names, axis=1), ours.reindex(theirs.index)]
    _write(
        pd.concat(both, axis=1).reset_index(drop=True),
        path,
        len(names),
        False,
        ";" if semicolons else ",",
    )


def _write(table: pd.DataFrame, path: Path, given: int, overwrite: bool, comma: str = ",") -> None:
    """The first ``given`` columns are the user's."""
    check_output(path, [*TABLES, *WRITERS], [])
    kind = path.suffix.lower()
    with writing(path, overwrite) as draft:
        if kind in WRITERS:
            WRITERS[kind](Sheet.of(table), draft)
        elif kind == ".parquet":
            _write_parquet(_each_column(table, _storable), draft)
        elif kind == ".xlsx":
            _write_spreadsheet(_each_column(table, lambda c: _each(c, _for_excel)), draft)
        else:
            text = _defused(table, given).to_csv(
                sep="\t" if kind == ".tsv" else comma, index=False, lineterminator="\r\n"
            )
            # Excel needs the byte-order mark to read accents.
            draft.write_text(text, "ascii" if text.isascii() else "utf-8-sig", newline="")


def _defused(table: pd.DataFrame, given: int) -> pd.DataFrame:
    """An apostrophe before each of our cells that a spreadsheet would take for a formula.

    The user's cells change only if they could run.
    """
    header = pd.DataFrame([list(table.columns)], dtype=object)
    cells = _each_column(table, lambda column: _each(column, _flat))
    cells, changed = pd.concat([header, cells.set_axis(header.columns, axis=1)]), 0
    for number, column in cells.items():
        pattern = _LIVE if number < given else _FORMULA
        runs = [isinstance(cell, str) and bool(pattern.match(cell)) for cell in column]
        if any(runs):
            cells.loc[runs, number] = [f"'{cell}" for cell in column[runs]]
            changed += sum(runs) * (number < given)
    if changed:
        note = "Put ' before {n} cells that a spreadsheet would run. In .xlsx, none is needed."
        warnings.warn(counted(note, changed), stacklevel=1)
    return cells.iloc[1:].set_axis(cells.iloc[0].tolist(), axis=1)


def _each_column(table: pd.DataFrame, change: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    columns = {number: change(column) for number, (_, column) in enumerate(table.items())}
    return pd.DataFrame(columns).set_axis(table.columns, axis=1)


def _each(column: pd.Series, change: Callable[[object], object]) -> pd.Series:
    """Like ``map``, which would round whole numbers that stand beside a gap."""
    if column.dtype.kind == "f" and column.dtype.itemsize < 8:
        digits = column.to_numpy("float32", na_value=float("nan")).astype(str)
        return pd.Series(digits.astype(float), column.index)  # or 0.1 would be 0.10000000149
    if column.dtype.kind == "f" or pd.api.types.is_datetime64_dtype(column):
        return column
    return pd.Series([change(cell) for cell in column.tolist()], column.index, dtype=object)


def _flat(cell: object) -> object:
    nested = isinstance(cell, list | dict)
    return json.dumps(cell, ensure_ascii=False, default=str) if nested else cell


def _for_excel(cell: object) -> object:
    """Excel keeps 15 digits of a number, no time zone, and 32,767 characters."""
    if (isinstance(cell, Integral) and len(str(cell)) > 15) or getattr(cell, "tzinfo", None):
        return str(cell)
    if isinstance(cell := _flat(cell), str) and len(cell) > 32767:
        raise ValueError("A text is too long for an Excel cell: write .csv or .parquet instead.")
    return cell


def _storable(column: pd.Series) -> pd.Series:
    """A Parquet column has one type, so one that mixes them becomes text."""
    if column.dtype != object:
        return column
    try:
        array = pa.array(column.mask(column.map(lambda c: isinstance(c, str) and not c)))
    except (pa.ArrowException, OverflowError):
        return _each(column, _flat).astype("str")
    return (
        column
        if pa.types.is_string(array.type)
        else pd.Series(pd.arrays.ArrowExtensionArray(array), column.index)
    )


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    """pandas is told of an Arrow column's type only if it would otherwise round its numbers."""
    noted = [
        not isinstance(column.dtype, pd.ArrowDtype)
        or (column.dtype.kind in "iu" and column.hasnans)
        for _, column in table.items()
    ]
    notes = pa.Schema.from_pandas(table.loc[:, noted], preserve_index=False).metadata
    whole = pa.Table.from_pandas(table, preserve_index=False)
    pq.write_table(whole.replace_schema_metadata(notes), path)


def _write_spreadsheet(table: pd.DataFrame, path: Path) -> None:
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0
        )
        table.to_excel(writer, index=False)
