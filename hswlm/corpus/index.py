"""A table that labels a folder's text files by naming them in one of its columns."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..plumbing.frames import column_key
from ..plumbing.messages import some
from .decoding import stem
from .notices import Report
from .options import Options
from .tables import column_names, read_table


def read_index(
    table: Path, texts: Sequence[Path], root: Path, options: Options, report: Report
) -> pd.DataFrame | None:
    """A table's rows, indexed by the file that each names, if most of its rows name one."""
    names = column_names(table, options)
    if not names or names & {options.text_names[0]} or any("predicted_" in n for n in names):
        return None
    own = Report()
    rows = pd.concat(read_table(table, replace(options, raw=False), own), ignore_index=True)
    rows = rows.mask(rows.astype("str") == "").dropna(how="all")
    named = _by_name([f for f in texts if f.is_relative_to(table.parent)] or texts, root)

    def files(cell: str) -> list[Path]:
        parts = _key(cell).replace("\\", "/").split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        endings += [re.sub(r"\.[a-z]{3,4}$", "", ending) for ending in endings]  # it was a PDF
        return next((named[ending] for ending in endings if ending in named), [])

    def merit(cells: pd.Series) -> tuple[int, bool, bool]:
        """Numbers can name 1.txt by chance, so other names and a telling heading go first."""
        reached = {found[0] for found in map(files, cells) if found}
        return len(reached), not cells.str.isdigit().all(), "file" in column_key(cells.name)

    columns = [column.convert_dtypes().astype("str").fillna("") for _, column in rows.items()]
    listed = max(columns, key=merit)
    if 2 * merit(listed)[0] < max(2, min(len(rows), len(texts))):
        return None
    for name in (name for name in listed if len(files(name)) > 1):
        raise ValueError(f"In {table.name}, {name!r} could be several files. Add their folders.")
    report.absorb(own)
    return rows.set_axis([next(iter(files(name)), None) for name in listed])


def with_index(labels: pd.DataFrame, indexes: list[pd.DataFrame], report: Report) -> pd.DataFrame:
    """Each file's labels, and its row of the index."""
    index = pd.concat(indexes)
    report.notes["The index has {n} rows for which there is no file."] += index.index.isna().sum()
    index = index[index.index.notna()]
    for file in index.index[index.index.duplicated()]:
        raise ValueError(f"The index has more than one row for {file.name}.")
    unlisted = [file.name for file in labels.index.difference(index.index, sort=False)]
    report.notes[f"The index has no row for {{n}} files: {some(unlisted)}."] += len(unlisted)
    labels = labels.loc[:, ~labels.columns.isin(index.columns.map(column_key))]
    return pd.concat([labels, index.astype(object).reindex(labels.index)], axis=1)


def _by_name(texts: Sequence[Path], root: Path) -> dict[str, list[Path]]:
    """Files by each way to name them: with or without their ending, and any of their folders."""
    named = defaultdict(list)
    for file in texts:
        *folders, name = file.relative_to(root).parts
        for start in range(len(folders) + 1):
            for last in name, stem(file):
                named[_key("/".join([*folders[start:], last]))].append(file)
    return dict(named)


def _key(name: str) -> str:
    """macOS takes accents apart, and a spreadsheet drops the zeros of 007."""
    return unicodedata.normalize("NFC", column_key(name)).lstrip("0") or name
