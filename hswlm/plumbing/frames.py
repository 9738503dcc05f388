"""Taking users' tables and columns as pandas'."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame, from anything that pandas takes, or from Polars or Arrow."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "columns") and hasattr(table, "__arrow_c_stream__"):
        return pa.table(table).to_pandas(integer_object_nulls=True)
    return pd.DataFrame(table)


def in_time_order(periods: pd.Series, dates: pd.Series | None = None) -> list[Any]:
    """The distinct periods, by their first dates, or else by name with 9 before 10."""
    names = list(pd.factorize(periods, sort=True)[1])
    if pd.api.types.infer_dtype(periods) == "string":
        names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    if dates is not None and dates.dtype.kind == "M":
        first = dates.groupby(periods.to_numpy()).min()
        return names if first.hasnans else sorted(names, key=first.get)
    return names


def is_blank(column: pd.Series) -> pd.Series:
    """Which cells are missing, empty, or only white space."""
    if pd.api.types.is_numeric_dtype(column):
        return column.isna()
    text = pa.array(column.astype("str"))
    blank = pc.or_(pc.utf8_is_space(text), pc.equal(text, "")).fill_null(True)
    return pd.Series(np.asarray(blank), column.index, name=column.name)


def column_key(name: object) -> str:
    """A column's name, less its letter case and stray spaces."""
    return " ".join(str(name).split()).casefold()
