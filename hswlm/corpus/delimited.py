"""CSV and TSV. Arrow reads a regular file quickly, and Python's parser one that was typed."""

import codecs
import csv
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, islice, tee
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..plumbing.parallel import cores
from .decoding import COMPRESSED, encoding_of, open_text, suffix
from .grids import Frames, Row, in_batches, note_title
from .headers import TITLE_ROWS, find_header
from .notices import Report
from .options import Options

_BLOCK = 1 << 20  # bytes that stay in the processor's cache
_LIMIT = threading.Lock()


def read_delimited(path: Path, options: Options, report: Report) -> Frames:
    encoding = options.encoding or encoding_of(path, report)
    with open_text(path, encoding) as file:
        top = list(islice(file, TITLE_ROWS + 10))
    marks = ",;\t|" if suffix(path) == ".csv" else "\t,;|"
    with _long_cells():
        ways = {m: list(csv.reader(top, delimiter=m, skipinitialspace=True)) for m in marks}
        mark, number = find_header(ways, options)
        reader = csv.reader(top, delimiter=mark)
        list(islice(reader, number))
        start, early = reader.line_num, list(reader) or [[]]
    note_title(ways[mark][:number], path, report)
    # Typed by hand, as in `A, "yes, no"`, the space after a separator is no part of a cell.
    spaced = all(cell.startswith(" ") for cell in early[0][1:] or [""])
    spaced |= any(cell.startswith(' "') for row in early for cell in row)
    # R quotes all text, so there a bare NA is a missing value and "NA" is a name.
    from_r = "".join(top[start : start + 1]).startswith('"')
    done, unicode = 0, codecs.lookup(encoding).name.startswith("utf-8")
    if unicode and not spaced and path.suffix.lower() not in COMPRESSED:
        with suppress(pa.ArrowInvalid):  # Python's parser goes on from here, or names the fault
            title, missing = "".join(top[:start]), ["NA"] * (from_r and not options.raw)
            for frame in _regular(
                path, len(title.encode()), early[0], mark, missing, options.batch
            ):
                done += len(frame)
                yield frame
            return
    rows = _split_lines(path, encoding, mark, start, spaced, from_r, options.raw)
    longer = [len(row) == len(early[0]) + 1 for row in early[1:]]
    named = from_r and sum(longer) > max(1, len(longer) / 2) and top[start + 1].startswith('"')
    # R's write.table gives its row names no heading.
    header = ((line, [""] * named + cells) for line, cells in islice(rows, 1))
    batches = in_batches(chain(header, islice(rows, done, None)), "str", options.batch)
    while True:
        with _long_cells():
            if (batch := next(batches, None)) is None:
                return
        yield batch


@contextmanager
def _long_cells() -> Iterator[None]:
    """Python has one limit on a cell for the whole process, so we lift it only while we parse."""
    with _LIMIT:
        usual = csv.field_size_limit(2**31 - 1)
        try:
            yield
        finally:
            csv.field_size_limit(usual)


def _regular(
    path: Path, title: int, header: list[str], mark: str, missing: list[str], batch: int
) -> Frames:
    """The rows after ``title`` bytes, or ``ArrowInvalid`` at any that Arrow might misread."""
    names = list(map(str, range(len(header))))
    reading = arrow_csv.ReadOptions(column_names=names, block_size=2**30, use_threads=False)
    parsing = arrow_csv.ParseOptions(
        delimiter=mark, newlines_in_values=True, ignore_empty_lines=False
    )
    converting = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.large_string()),
        null_values=missing,
        strings_can_be_null=bool(missing),
        quoted_strings_can_be_null=False,
    )

    def parse(rows: bytes) -> pa.Table:
        table = arrow_csv.read_csv(pa.py_buffer(rows), reading, parsing, converting)
        if mark == "\t" and any(pc.any(pc.match_substring(c, mark)).as_py() for c in table):
            raise pa.ArrowInvalid  # a quotation mark may have swallowed rows
        return table

    with path.open("rb") as file, ThreadPoolExecutor(cores()) as pool:
        file.seek(title + 3 * (file.read(3) == codecs.BOM_UTF8))
        blocks = (pool.submit(parse, rows) for rows in _whole_rows(file, mark, min(batch, _BLOCK)))
        skip, size = 1, max(batch // _BLOCK, 1)
        coming = list(islice(blocks, size))
        while ready := coming:
            coming = list(islice(blocks, size))  # parsed while the caller works on this batch
            table, skip = pa.concat_tables(block.result() for block in ready)[skip:], 0
            frame = table.to_pandas().set_axis(header, axis=1)
            yield frame.fillna("") if missing else frame


def _whole_rows(file: IO[bytes], mark: str, size: int) -> Iterator[bytes]:
    """Blocks in which each quotation mark opens a cell, closes one or is doubled.

    Arrow does not check that, and would let a stray one swallow rows.
    """
    edge = np.isin(np.arange(256), list(f'{mark}"\r\n'.encode()))
    rest = b""
    while more := file.read(size) + file.readline():
        text = np.frombuffer(rest := rest + more, np.uint8)
        at, end = np.flatnonzero(text == ord('"')), len(rest)
        beside = np.append(at[::2] - 1, at[1::2] + 1).clip(0, end - 1)
        if not edge[text[beside]].all() or end > 8 * _BLOCK:
            raise pa.ArrowInvalid
        while (quotes := at.searchsorted(end)) % 2:  # a row goes on in the next block
            end = rest.rfind(b"\n", 0, at[quotes - 1]) + 1
        if end:
            yield rest[:end]
        rest = rest[end:]
    if rest:
        raise pa.ArrowInvalid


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
