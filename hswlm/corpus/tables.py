"""Reading a table of any format, in batches."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

from ..plumbing.frames import column_key
from . import grids
from .decoding import encoding_of, open_text, read_text, suffix
from .delimited import read_delimited
from .grids import Frames
from .notices import Report
from .options import Options

WORD_AND_PDF = {".pdf", ".doc", ".docx", ".odt", ".rtf"}
CONVERT = "Convert Word and PDF files to .txt first, with pandoc or pdftotext."


def read_table(path: Path, options: Options, report: Report) -> Frames:
    """A table's rows in batches, under the file's own column names."""
    if (kind := suffix(path)) not in READERS:
        advice = CONVERT if kind in WORD_AND_PDF else f"Expected one of {', '.join(READERS)}."
        raise ValueError(f"Cannot read {path.name}. {advice}")
    try:
        for frame in READERS[kind](path, options, report):
            frame.attrs["file"] = path.name  # for messages
            yield frame
    except Exception as error:  # each format's library has its own kinds
        cause = str(error).replace(f" of {path.name}", "")
        raise ValueError(f"Cannot read {path.name}: {cause}") from error


def column_names(path: Path, options: Options) -> set[str]:
    """A table's columns in lower case, from as little of it as will do; none if it is broken."""
    try:
        return set(map(column_key, next(read_table(path, replace(options, batch=1), Report()))))
    except (ValueError, StopIteration):
        return set()


def _parquet(path: Path, options: Options, _: Report) -> Frames:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
        sample = next(file.iter_batches(200), None)
        rows = 1 + options.batch * len(sample) // max(sample.nbytes, 1) if sample else 1
        yield from (_from_arrow(batch, options) for batch in file.iter_batches(rows))


def _feather(path: Path, options: Options, _: Report) -> Frames:
    yield from (_from_arrow(batch, options) for batch in feather.read_table(path).to_batches())


def _from_arrow(batch: pa.RecordBatch, options: Options) -> pd.DataFrame:
    table = pa.table(batch)
    if options.raw:
        return table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    frame = table.to_pandas(date_as_object=False, integer_object_nulls=True)
    return frame.reset_index() if any(frame.index.names) else frame


def _stata(path: Path, *_: object) -> Frames:
    with pd.read_stata(path, iterator=True) as file:
        yield file.read()


def _r_data(path: Path, options: Options, _: Report) -> Frames:
    from .rds import read_r  # slow to import, and rarely needed

    yield from read_r(path, options)


def _json_lines(path: Path, options: Options, report: Report) -> Frames:
    with open_text(path, options.encoding or encoding_of(path, report)) as file:
        while lines := file.readlines(options.batch):
            try:
                yield _from_records((json.loads(line) for line in lines if line.strip()), options)
            except json.JSONDecodeError as error:
                raise ValueError(
                    f"the line {error.doc[:60]!r} is not JSON: {error.msg}."
                ) from error


def _json(path: Path, options: Options, report: Report) -> Frames:
    try:
        value = json.loads(read_text(path, options.encoding, report))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":  # which is the second line of JSON Lines
            raise
        yield from _json_lines(path, options, Report())
    else:
        yield _from_records(_records(value, options), options)


def _records(value: Any, options: Options) -> Iterable[Any]:
    """The records of a JSON document: a list of them, or a table by column, by row or wrapped."""
    if not isinstance(value, dict):
        return value
    if texts := [v for key, v in value.items() if column_key(key) in options.text_names]:
        by_column = all(isinstance(column, list | dict) for column in value.values())
        if not by_column:
            return [value]
        if not _is_table(texts[0]):
            return pd.DataFrame(value, dtype=object).to_dict("records")
    if {"columns", "data"} <= value.keys():
        return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    tables = {key: field for key, field in _fields(value) if _is_table(field)}
    wanted = set(options.text_names)
    with_text = [
        k for k, t in tables.items() if any(column_key(f) in wanted for f, _ in _fields(t[0]))
    ]
    if len(with_text) > 1:
        raise ValueError(f"it holds several tables, {with_text[:9]}. Save one of them by itself.")
    if with_text or len(tables) == 1:
        return tables[(with_text or list(tables))[0]]
    return value.values() if _is_table(list(value.values())) else [value]


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _from_records(records: Iterable[Any], options: Options) -> pd.DataFrame:
    """Nested fields become ``user.party``. Through floats, pandas would round long identifiers."""
    frame = pd.DataFrame([dict(_fields(record)) for record in records], dtype=object)
    exact = frame.columns[frame.isna().any() | options.raw]
    return frame.assign(**frame.drop(columns=exact).infer_objects())


def _fields(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if not isinstance(record, dict):
        raise ValueError(f'expected records such as {{"text": "..."}}, got {record!r:.40}.')
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


READERS: dict[str, Callable[[Path, Options, Report], Frames]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], grids.read_spreadsheet),
    **dict.fromkeys([".parquet", ".pq"], _parquet),
    **dict.fromkeys([".feather", ".arrow"], _feather),
    **dict.fromkeys([".jsonl", ".ndjson"], _json_lines),
    ".json": _json,
    **dict.fromkeys([".rds", ".rdata", ".rda"], _r_data),
    ".dta": _stata,
}
