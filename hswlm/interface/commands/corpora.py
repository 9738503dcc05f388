"""The commands that predict labels: classify and label."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

import hswlm

from ...base.messages import counted, one_line
from ...corpus.levels import possible_levels
from ...corpus.options import column_key
from ...corpus.reading import read_rows
from ...corpus.tidy import PLACEHOLDERS
from ...counting.counts import require_columns
from ...counting.text import encode_new
from ..export import TABLES, write_beside
from .arguments import check_writable, reading_of


def classify(arguments: Namespace) -> None:
    check_writable(arguments.output, TABLES, [arguments.file, arguments.new, arguments.cabinets])
    how = reading_of(arguments)
    known, level, levels, controls = training_set(arguments)
    classifier = hswlm.HSWLMClassifier(level).fit(known["text"], known[levels], known[controls])
    text = how["columns"].get("text")
    how.update(cabinets=None, where=None, columns={"date": None}, text_column=text)
    try:
        cells, new = read_rows(arguments.new, **how)
    except ValueError as error:
        if not how.pop("text_column") or "`text_column`" not in str(error):
            raise
        cells, new = read_rows(arguments.new, **how)  # only the first file calls its text so
    texts = encode_new(new["text"])
    guesses = classifier.predict(texts), classifier.predict_proba(texts)
    _show_predictions(cells, new, *guesses, level, arguments.output, classifier.classes_)


def training_set(arguments: Namespace) -> tuple[pd.DataFrame, str, list[str], list[str]]:
    """The corpus, and the names of the level to learn, of all the levels, and of the controls."""
    known = hswlm.read_corpus(arguments.file, arguments.levels, **reading_of(arguments))
    spelt = {column_key(name): name for name in [*known, *(arguments.levels or [])]}
    level = spelt.get(column_key(arguments.level), arguments.level)
    if not (levels := arguments.levels) and level not in (levels := _usual_levels(known)):
        levels = [level]
    require_columns(known, [level])
    if arguments.controls is not None:
        controls = [spelt.get(column_key(name), name) for name in arguments.controls]
        return known, level, levels, list(require_columns(known, controls))
    if "period" not in known or "period" in levels:
        return known, level, levels, []
    if known["period"].hasnans or known.groupby("period")[level].nunique().max() < 2:
        why = "some rows have none" if known["period"].hasnans else f"each has only one {level}"
        warnings.warn(f"Pooled the periods, since {why}.", stacklevel=1)
        return known, level, levels, []
    return known, level, levels, ["period"]


def label(arguments: Namespace) -> None:
    check_writable(arguments.output, TABLES, [arguments.file, arguments.pages, arguments.cabinets])
    how = reading_of(arguments)
    if column_key(arguments.label) not in ("period", "status") and not arguments.where:  # no dates
        how.update(cabinets=None, columns=how["columns"] | {"date": None})
    cells, table = read_rows(arguments.file, [column_key(arguments.label), "topic", "label"], **how)
    column = column_key(arguments.label or ("topic" if "topic" in table else "label"))
    if arguments.pages and not arguments.label and column not in table:
        table[column] = None  # descriptions alone will do
    labels = _labels(require_columns(table, [column])[column])
    pages = None
    if arguments.pages:
        topics = {page.stem.casefold(): page.stem for page in arguments.pages.glob("*.txt")}
        named = {topic.casefold(): topic for topic in labels.dropna()}
        titles = {named.get(key, title): title for key, title in topics.items() if key != "readme"}
        pages = hswlm.topic_pages(titles, arguments.pages)
    model = hswlm.GraphTLM(pages).fit(table["text"], labels)
    guesses = model.transduction_, model.label_distributions_
    _show_predictions(cells, table, *guesses, column, arguments.output)


def _usual_levels(documents: pd.DataFrame) -> list[str]:
    return hswlm.default_levels(documents) if possible_levels(documents) else []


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


def _show_predictions(
    cells: pd.DataFrame,
    documents: pd.DataFrame,
    best: Any,
    probabilities: Any,
    name: str,
    output: Path | None,
    classes: Any = (),
) -> None:
    """Add the likeliest label, its probability and those of ``classes``, given any evidence."""
    columns = {"": best, "_probability": probabilities.max(axis=1).round(3)}
    found = pd.DataFrame(columns, documents.index).add_prefix(f"predicted_{name}")
    if output and len(classes):
        names = [f"probability_{each}" for each in classes]
        found = found.join(pd.DataFrame(probabilities.round(3), documents.index, names))
    found = found[best != ""]
    if blank := len(documents) - len(found):
        note = "Gave no label to {n} texts, for lack of a word that points to one."
        warnings.warn(counted(note, blank), stacklevel=1)
    if output:
        write_beside(cells, found, output)
        return
    shown = found.reindex(documents.index).astype(object).fillna("").values
    for (guess, probability), text in zip(shown, documents["text"].fillna(""), strict=True):
        print(one_line(guess), probability, one_line(text[:200])[:70], sep="\t")
