"""The command that suggests rows to label, labels the rest, and says how far to trust that."""

import re
import warnings
from argparse import Namespace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import hswlm

from ..corpus.reading import read_rows
from ..corpus.tidy import PLACEHOLDERS
from ..counts.table import require_columns
from ..export.spreadsheets import TABLES, write_beside
from ..plumbing.frames import column_key
from ..plumbing.messages import counted, one_line, suggest
from ..tlm.labels import without_markers
from ..view.verdicts import accuracy_sentence, share_table
from .arguments import check_saving, check_writable, reading_of, save_if_asked
from .classify import predictions, print_predictions

MARKS, NEXT, AUDIT = "suggested", "next", "audit"


def label(arguments: Namespace) -> None:
    output, inputs = arguments.output, [arguments.file, arguments.pages, arguments.cabinets]
    if asking := bool(arguments.suggest or arguments.audit):
        output = output or _next_to(Path(arguments.file))
    check_writable(output, TABLES, inputs)
    check_saving(arguments, inputs)
    cells, table, column = _read(arguments)
    given = without_markers(_labels(table[column])).set_axis(table.index)
    marks = table.get(MARKS, pd.Series(index=table.index)).astype("str").str.strip().str.lower()
    audited = (marks == AUDIT).to_numpy(copy=True)
    labels, pages = given.mask(audited, None), _pages(arguments.pages, given)
    texts, ours = table["text"], pd.DataFrame(index=table.index)
    vectors = hswlm.embed(texts, arguments.encoder) if arguments.encoder else None

    if not (asking or pages) and labels.nunique() < 2 <= given.nunique():
        raise ValueError(
            "An audit's labels only measure, and too few others are there to learn from. Get rows "
            "to teach with --suggest 10."
        )
    if not asking or pages or labels.nunique() > 1:
        model = hswlm.GraphTLM(pages, encoder=arguments.encoder).fit(texts, labels, vectors)
        guesses = model.transduction_, model.label_distributions_
        ours = predictions(table, *guesses, column)
        save_if_asked(model, arguments)
        if arguments.save:
            warnings.warn(f"Saved the model as {arguments.save}.", stacklevel=1)
        _tell(
            model,
            given.where(audited, None),
            audited,
            table,
            arguments.by,
            bool(output or arguments.by),
        )
    elif arguments.save:
        raise ValueError("There is no model to --save until two classes have a label.")
    if not output:
        if not arguments.by:
            print_predictions(table, ours)
        return

    ours, marks = ours.reindex(table.index), pd.Series(None, table.index, object)
    if (more := (arguments.audit or 0) - int((audited & given.isna()).sum())) > 0:
        blank = np.flatnonzero(audited | table["text"].isna())
        audited[hswlm.audit_texts(texts, given, more, skip=blank)] = True
    marks[audited] = AUDIT
    if arguments.suggest:
        skip = np.flatnonzero(audited)
        marks.iloc[hswlm.suggest_texts(texts, labels, arguments.suggest, vectors, skip=skip)] = NEXT
    waiting = marks.notna() & given.isna()
    ours = ours.mask(waiting, axis=0)  # a guess beside a row would sway its reader
    if asking or audited.any():
        ours.insert(0, MARKS, marks)
        if column not in map(column_key, cells.columns):
            ours.insert(0, column, None)
    # Our own columns of the last round would otherwise pile up.
    stale = [name for name in cells if MARKS in ours and _is_ours(name, cells[name], column)]
    write_beside(
        cells.drop(columns=stale), ours, output, asking and _has_semicolons(arguments.file)
    )
    if asking and not waiting.any():
        warnings.warn("No row is left to label.", stacklevel=1)
    print(f"Wrote {one_line(output)}. {_advice(marks[waiting], column, output)}".strip())


def _read(arguments: Namespace) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    how, wanted = reading_of(arguments), [column_key(arguments.label), column_key(arguments.by)]
    if not {"period", "status", "date", "year"} & set(wanted) and not arguments.where:
        how.update(cabinets=None, columns=how["columns"] | {"date": None})  # so any date will do
    cells, table = read_rows(arguments.file, [*wanted, "topic", "label"], **how)
    column = column_key(arguments.label or ("topic" if "topic" in table else "label"))
    starting = arguments.suggest or arguments.audit or (arguments.pages and not arguments.label)
    if starting and column not in table:
        table[column] = None
    if wanted[1] == "year" and "year" not in table and "date" in table:
        table["year"] = table["date"].dt.year.astype("Int64")
    require_columns(table, [column, *wanted[1:] * bool(arguments.by)])
    return cells, table, column


def _labels(column: pd.Series) -> pd.Series:
    """A file has one mark for no label: a blank if it has any, or else NA and the like."""
    labels = column.convert_dtypes().astype("str")
    numbers = pd.to_numeric(labels, errors="coerce")
    whole = labels.str.fullmatch(r"-?\d+\.0+") & numbers.isin(
        numbers[labels.str.fullmatch(r"-?\d+")]
    )
    labels = labels.mask(whole, labels.str.partition(".")[0])  # a typed 1 beside pandas' 1.0
    for word in labels[labels.isin(PLACEHOLDERS)].unique():
        meaning = "a class. If it is none, add it to `missing`" if column.hasnans else "no label"
        warnings.warn(f"Took {word!r} as {meaning}.", stacklevel=1)
    return labels if column.hasnans else labels.mask(labels.isin(PLACEHOLDERS))


def _pages(folder: Path | None, labels: pd.Series) -> dict[Any, str] | None:
    if folder is None:
        return None
    topics = {page.stem.casefold(): page.stem for page in folder.glob("*.txt")}
    named = {topic.casefold(): topic for topic in labels.dropna()}
    titles = {named.get(key, title): title for key, title in topics.items() if key != "readme"}
    return hswlm.topic_pages(titles, folder)


def _tell(
    model: Any,
    audit: pd.Series,
    audited: np.ndarray,
    table: pd.DataFrame,
    by: str | None,
    in_full: bool,
) -> None:
    """The accuracy and the shares. Where the guesses are printed, only the first, as a message."""
    if missing := audited.sum() - audit.count():
        note = "The audit still lacks labels for {n} rows. Leaving out the hard ones would bias it."
        warnings.warn(counted(note, missing), stacklevel=1)
    for name in audit[~audit.isin(model.classes_)].dropna().unique():
        hint = suggest(name, model.classes_)
        warnings.warn(f"The audit's {name!r} is a class that was not taught. {hint}", stacklevel=1)
    sentence = accuracy_sentence(model.accuracy(audit), "--audit 50")
    sentence = "Every row has a label." if model.labelled_.all() else sentence
    if not in_full:
        warnings.warn(sentence + " Give an --output to see the shares.", stacklevel=1)
        return
    print(f"{sentence}\n\nShares in percent, with 95% intervals:")
    for groups in [None, table[column_key(by)]] if by else [None]:
        print(
            share_table(model.shares(audit, groups))
            .map(one_line)
            .rename(index=one_line, columns=one_line)
            .to_string(),
            end="\n\n",
        )


def _is_ours(name: Any, cells: pd.Series, column: str) -> bool:
    if column_key(name) == MARKS:
        return cells.astype("str").fillna("").str.strip().str.lower().isin(["", NEXT, AUDIT]).all()
    return name in (f"predicted_{column}", f"predicted_{column}_probability")


def _has_semicolons(file: str) -> bool:
    """Whether a CSV file is from a spreadsheet that would not open one with commas."""
    if not (path := Path(file).expanduser()).is_file() or path.suffix.lower() != ".csv":
        return False
    with path.open("rb") as start:
        header = start.readline(10_000)
    return header.count(b";") > header.count(b",")


def _next_to(file: Path) -> Path:
    """stories.csv is followed by stories-1.csv, and that by the next number that is free."""
    stem = re.sub(r"-\d{1,3}$", "", file.name.partition(".")[0]) or "labels"
    kind = file.suffix if file.suffix.lower() in TABLES else ".csv"
    names = (file.absolute().with_name(f"{stem}-{number}{kind}") for number in count(1))
    return file.with_name(next(name for name in names if not name.exists()).name)


def _advice(waiting: pd.Series, column: str, output: Path) -> str:
    if waiting.empty:
        return ""
    kinds = " or ".join(repr(kind) for kind in waiting.unique())
    return one_line(
        counted(f"Fill in {column!r} for the {{n}} rows where {MARKS!r} is {kinds}, ", len(waiting))
        + f"save, and run the command on {output}."
    )
