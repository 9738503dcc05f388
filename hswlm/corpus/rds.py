"""Reading R's data frames and quanteda's corpora, from ``.rds``, ``.RData`` and ``.rda``."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from dateutil import tz
from rdata import parser
from rdata.parser import CharFlags, RObject, RObjectType
from rdata.parser._xdr import ParserXDR
from xopen import xopen

from ..plumbing.frames import column_key
from .options import Options

_BATCH = 30_000
_NUMBER, _TWO_NUMBERS = struct.Struct(">i"), struct.Struct(">ii")
_UTF8, _LATIN1 = int(CharFlags.UTF8), int(CharFlags.LATIN1)


def read_r(path: Path, options: Options) -> Iterator[pd.DataFrame]:
    frame = _only_table(_parse(path, options.encoding), options)
    batches = [frame.iloc[start : start + _BATCH] for start in range(0, len(frame), _BATCH)]
    del frame
    while batches:  # let go of each batch, so that the corpus is never held twice
        yield batches.pop(0)


class _Parser(ParserXDR):
    """rdata's parser, streaming text into Arrow. An object for each string takes 7× the room."""

    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        known = parser.DEFAULT_ALTREP_MAP
        super().__init__(memoryview(b""), expand_altrep=True, altrep_constructor_dict=known)
        self.file: Any = file
        self.encoding = encoding
        self.unread: list[int] = []

    def parse_int(self) -> int:
        return self.unread.pop() if self.unread else _NUMBER.unpack(self.file.read(4))[0]

    def parse_extra_info(self, versions: Any) -> Any:
        extra = super().parse_extra_info(versions)
        if not self.encoding and (extra.encoding or "").startswith(("CP", "ISO")):
            self.encoding = extra.encoding
        return extra

    def parse_R_object(self, *lists: Any, **more: Any) -> RObject:
        if more.get("info_int") is not None or len(lists) > 2:  # inside a function's byte code
            return super().parse_R_object(*lists, **more)
        lists, flags = lists or ([],), self.parse_int()
        if flags & 0xFF != RObjectType.STR.value:
            self.unread = [flags]
            return super().parse_R_object(*lists, **more)
        size = self.parse_int()
        chunks = [self.strings(min(_BATCH, size - start)) for start in range(0, size, _BATCH)]
        self.unread = [0, flags]  # rdata reads the attributes, as those of an empty vector
        vector = super().parse_R_object(*lists, **more)
        vector.value = pa.chunked_array(chunks, pa.large_string())
        return vector

    def strings(self, n: int) -> pa.Array:
        read, found = self.file.read, []
        for _ in range(n):
            flags, size = _TWO_NUMBERS.unpack(read(8))
            found.append(None if size < 0 else _text(read(size), flags >> 12, self.encoding))
        return pa.array(found, pa.large_string())


def _text(raw: bytes, flags: int, native: str | None) -> str:
    marked = "utf-8" if flags & _UTF8 else "cp1252" if flags & _LATIN1 else None
    try:
        return raw.decode(marked or native or "utf-8")
    except UnicodeError as error:
        raise ValueError(f"the text {raw[:40]!r} has a bad byte. Set `encoding`.") from error


def _parse(path: Path, encoding: str | None) -> RObject:
    with xopen(path, "rb", threads=0) as source:
        file = io.BufferedReader(source, 1 << 20)  # type: ignore[type-var]
        start = file.read(2)
        start = file.read(5)[3:] if start == b"RD" else start
        if start != b"X\n":  # R's rare text form
            return parser.parse_file(path).object
        try:
            whole = _Parser(file, encoding).parse_all().object
        except struct.error as error:
            raise ValueError("it ends too soon.") from error
        file.read()  # reaching the end makes the decompressor check its sum
        return whole


def _only_table(whole: RObject, options: Options) -> pd.DataFrame:
    """The file's one data frame or corpus. In a workspace of several, the one that has text."""
    objects = _pairs(whole) if whole.info.type == RObjectType.LIST else {"": whole}
    tables = {name: table for name, x in objects.items() if (table := _table(x)) is not None}
    with_text = [n for n, t in tables.items() if {*map(column_key, t)} & {*options.text_names}]
    if len(names := with_text or list(tables)) > 1:
        raise ValueError(f'it holds {names}. In R, save one: saveRDS({names[0]}, "corpus.rds")')
    if not names:
        raise ValueError("expected an R data frame or a quanteda corpus.")
    return tables[names[0]]


def _table(x: RObject) -> pd.DataFrame | None:
    about, classes = _pairs(x.attributes), _classes(x)
    if "corpus" in classes and "docvars" in about:
        labels = pd.DataFrame(dict(_columns(about["docvars"]))).rename(columns={"docname_": "id"})
        labels = labels.drop(columns=["docid_", "segid_"], errors="ignore")
        return labels.loc[:, ~labels.columns.duplicated("last")].assign(text=_vector(x))
    if "corpus" in classes and "names" in about:  # before quanteda 2
        documents = _table(x.value[list(_vector(about["names"])).index("documents")])
        return None if documents is None else documents.rename(columns={"texts": "text"})
    if "data.frame" not in classes:
        return None
    named = {"": _vector(rows)} if (rows := about["row.names"]).info.type == RObjectType.STR else {}
    return pd.DataFrame(named | dict(_columns(x)), copy=False)


def _columns(frame: RObject, prefix: str = "") -> Iterator[tuple[str, Any]]:
    names = _vector(_pairs(frame.attributes)["names"])
    for name, column in zip(names, frame.value, strict=True):
        if "data.frame" in _classes(column):
            yield from _columns(column, f"{prefix}{name}.")
        elif "dim" in (about := _pairs(column.attributes)):  # a matrix lies column by column
            cells, rows = _vector(column), _vector(about["dim"])[0]
            for number, start in enumerate(range(0, len(cells), rows or 1), 1):
                yield f"{prefix}{name}.{number}", cells[start : start + rows].reset_index(drop=True)
        else:
            yield prefix + name, _vector(column)


def _vector(x: RObject) -> pd.Series:
    about, classes, values = _pairs(x.attributes), _classes(x), x.value
    if x.info.type == RObjectType.STR:
        if isinstance(values, list):
            values = [s.value and _text(s.value, s.info.gp, None) or None for s in values]
        return pd.Series(values, dtype="str", copy=False)
    if "POSIXlt" in classes:
        day, month, year = (_vector(part).astype(float) for part in values[3:6])
        return pd.to_datetime(pd.DataFrame({"year": year + 1900, "month": month + 1, "day": day}))
    if x.info.type == RObjectType.VEC:
        return pd.Series([_vector(item).tolist() for item in values], dtype=object)
    if "integer64" in classes:
        values = np.ma.masked_equal(values.view(np.int64), np.iinfo(np.int64).min)
    column = pd.Series(np.ma.getdata([] if values is None else values))
    if np.ma.is_masked(values):
        column = column.convert_dtypes().mask(values.mask)
    if "factor" in classes:
        codes = column.fillna(0).to_numpy(int) - 1
        return pd.Series(_vector(about["levels"]).array.take(codes, allow_fill=True))
    if "haven_labelled" in classes and "labels" in about:  # came from Stata or SPSS
        names = _vector(_pairs(about["labels"].attributes)["names"]).set_axis(
            _vector(about["labels"])
        )
        return column.map(names).fillna(column.convert_dtypes().astype("str"))
    if "Date" in classes:
        return pd.to_datetime(column.astype(float), unit="D")
    if "POSIXct" in classes:
        zone = _vector(about["tzone"]).fillna("")[0] if "tzone" in about else ""
        moments = pd.to_datetime(column.astype(float), unit="s", utc=True)
        return moments.dt.tz_convert(zone or tz.tzlocal()).dt.tz_localize(None)  # as R shows it
    return column


def _classes(x: RObject) -> list[str]:
    return _vector(about["class"]).tolist() if "class" in (about := _pairs(x.attributes)) else []


def _pairs(pair: RObject | None) -> dict[str, RObject]:
    """One of R's chains of names and values, such as an object's attributes."""
    found = {}
    while pair is not None and pair.info.type == RObjectType.LIST and pair.tag:
        name = (pair.tag.referenced_object or pair.tag).value.value.decode()
        found[name], pair = pair.value
    return found
