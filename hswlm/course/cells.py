"""What notebook cells call: set-up, and results for sweeps."""

import json

import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from ..plots.style import use_theme
from ..plumbing.files import RESULTS


def set_up() -> None:
    """Give figures the package's theme, and show tables whole and without clutter."""
    use_theme()
    pd.set_option("display.max_colwidth", None, "display.width", 200, "display.max_columns", 30)
    if display_formatter := getattr(get_ipython(), "display_formatter", None):
        display_formatter.formatters["text/html"].for_type(pd.DataFrame, _html)


def _html(table: pd.DataFrame) -> str:
    """A missing value is a blank, and a column has no more decimals than it needs."""

    def cells(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "f" and column.count():
            texts = column.dropna().map("{:.6f}".format).str.rstrip("0").str.partition(".")[2]
            column = column.map(f"{{:.{texts.str.len().max()}f}}".format, na_action="ignore")
        return column.astype(object).where(column.notna(), "")

    if len(table) > (pd.get_option("display.max_rows") or len(table)) or table.shape[1] > 30:
        return table._repr_html_()  # type: ignore[operator]
    return table.apply(cells).to_html(border=0) if table.size else table.to_html(border=0)


def record(
    name: str, table: pd.DataFrame | pd.Series, digits: int = 3, across: str | None = None
) -> None:
    """Display a table, rounded, and keep its numbers in the notebook for a sweep to collect.

    The index and the text columns say what was measured; numeric columns hold the measures.
    ``across`` lays one index level of a one-column table along the top.
    """
    table = pd.DataFrame(table)
    numbers = table.select_dtypes("number").rename(columns=str)
    labels = table.select_dtypes(exclude="number").reset_index(drop=not any(table.index.names))
    long = labels.iloc[np.arange(len(table)).repeat(numbers.shape[1])].assign(
        measure=np.tile(numbers.columns, len(table)), value=numbers.to_numpy(float).ravel()
    )
    long.insert(0, "result", name)
    kept = json.loads(long.to_json(orient="split", index=False, double_precision=15))
    shown = table.round(digits)
    if across:
        order = table.index.droplevel(across).unique(), table.index.unique(across)
        shown = shown.iloc[:, 0].unstack(across).reindex(index=order[0], columns=order[1])
    with pd.option_context("display.max_rows", None):
        display(shown, metadata={RESULTS: kept})
