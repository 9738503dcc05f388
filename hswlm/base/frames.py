"""Taking users' tables and columns as pandas'."""

from typing import Any

import pandas as pd
import pyarrow as pa


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame, from anything that pandas takes, or from Polars or Arrow."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "columns") and hasattr(table, "__arrow_c_stream__"):
        return pa.table(table).to_pandas(integer_object_nulls=True)
    return pd.DataFrame(table)


def is_blank(column: pd.Series) -> pd.Series:
    """Which cells are missing, empty, or only white space."""
    if pd.api.types.is_numeric_dtype(column):
        return column.isna()
    text = column.astype("str")
    return text.isna() | (text == "") | text.str.isspace()
