"""Writing nodes' terms as a table or a figure, whichever a file's ending asks for."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..hierarchy.listing import each_node, listing
from ..plumbing.defaults import COLUMN
from ..plumbing.messages import one_line, progress
from ..plumbing.outputs import check_output, writing
from .spreadsheets import TABLES, write_table
from .typesetting import WRITERS, Sheet

FIGURES = [".pdf", ".svg", ".png"]
FOR_PAPERS = [*FIGURES, *WRITERS]
_PAGE = 9  # inches


def write_terms(
    terms: Any,
    path: str | os.PathLike[str],
    n: int | None = None,
    nodes: Sequence[str] | None = None,
    *,
    width: float = COLUMN,
    overwrite: bool = False,
) -> None:
    """Write a model's top terms, or a table of them, with the level of each row.

    ``.pdf``, ``.svg`` and ``.png`` give ``plot_terms``' figure, whose arguments these are, and
    ``.tex`` and ``.docx`` a table of the same. The formats of ``write_table`` give every column,
    and by default 20 terms of every node.
    """
    check_output(path := Path(path), [*TABLES, *FOR_PAPERS], [])
    kind = path.suffix.lower()
    if kind in TABLES:
        table = terms.top_terms(n or 20) if hasattr(terms, "top_terms") else terms
        write_table(listing(table, n, nodes), path, overwrite=overwrite)
    elif kind in WRITERS:
        with writing(path, overwrite) as draft:
            WRITERS[kind](_sheet(listing(terms, n, nodes)), draft)
    else:
        from ..plots.term_dots import pages

        height = _PAGE if kind == ".pdf" else np.inf
        write_figures(pages(listing(terms, n, nodes), width, height), path, overwrite)


def write_figures(figures: Iterable[Any], path: Path, overwrite: bool = False) -> None:
    """Write a figure, or as PDF several, as journals want them; and close them."""
    import matplotlib.pyplot as plt
    from matplotlib.backends.backend_pdf import PdfPages

    from ..plots.fonts import told_already

    style: Any = {"pdf.fonttype": 42, "savefig.dpi": 400, "svg.hashsalt": "hswlm"}
    with (
        writing(path, overwrite) as draft,
        plt.style.context(["default", style]),
        PdfPages(draft) as pdf,  # it opens no file unless it gets a page
    ):
        for figure in progress(figures, "Pages"):
            if any(text.get_fontfamily()[1:] for text in figure.findobj(plt.Text)):
                # Only TrueType makes valid type 42, and another script's font may not be that.
                plt.rcParams["pdf.fonttype"] = 3
            with told_already():
                pdf.savefig(figure) if path.suffix.lower() == ".pdf" else figure.savefig(draft)
            plt.close(figure)


def _sheet(table: pd.DataFrame) -> Sheet:
    def rate(x: float) -> str:
        if pd.isna(x) or not x:
            return "" if pd.isna(x) else "0"
        return f"{x:.{max(0, 1 - int(np.floor(np.log10(float(f'{x:.2g}')))))}f}"

    tested, rows = "q" in table, []
    columns = ["term", "tentative", "count", "speakers", "rate", "rate_low", "rate_high"]
    header = ["Term", "Uses", "Speakers", "Rate", "95% interval", "Others", *["q"] * tested]
    for title, level, own in each_node(table):
        rows.append([f"{title}, {level} level" + ": no terms" * own.empty])
        for t in own.reindex(columns=[*columns, "others_rate", "q"]).to_dict("records"):
            interval = f"{rate(t['rate_low'])}–{rate(t['rate_high'])}".strip("–")
            q = "< .001" if t["q"] < 0.001 else f"{t['q']:.3f}".removeprefix("0")
            cells = [one_line(t["term"]) + "†" * t["tentative"], f"{t['count']:,.0f}"]
            cells += [f"{t['speakers']:,.0f}", rate(t["rate"]), interval, rate(t["others_rate"])]
            rows.append(cells + [q] * tested)
    caption = (
        "Each node's own terms. Rates are uses in 1,000 words, by the node and by its siblings."
    )
    caption += " q is the lowest false discovery rate at which a term is established." * tested
    caption += " † Tentative: not established." * any(row[0].endswith("†") for row in rows)
    return Sheet(header, rows, [False, *[True] * (len(header) - 1)], caption)
