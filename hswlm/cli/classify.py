"""The command that classifies new texts, and how predictions are shown."""

import warnings
from argparse import Namespace
from typing import Any

import pandas as pd

import hswlm

from ..corpus.levels import possible_levels
from ..corpus.reading import read_rows
from ..counts.table import require_columns
from ..counts.tokenizing import encode_new
from ..export.spreadsheets import TABLES, write_beside
from ..plumbing.frames import column_key
from ..plumbing.messages import counted, one_line
from ..storage.parquet import is_saved
from .arguments import check_saving, check_writable, reading_of, save_if_asked


def classify(arguments: Namespace) -> None:
    inputs = [arguments.file, arguments.new, arguments.cabinets]
    check_writable(arguments.output, TABLES, inputs)
    check_saving(arguments, inputs)
    how = reading_of(arguments)
    if is_saved(arguments.file):
        classifier = hswlm.load(arguments.file)
        level = getattr(classifier, "level", "label")
        if not hasattr(classifier, "predict"):
            raise ValueError(
                f"{arguments.file} holds word lists, and no classifier. --save one with "
                "hswlm classify or hswlm label."
            )
    else:
        known, level, levels, controls = training_set(arguments)
        classifier = hswlm.HSWLMClassifier(level).fit(known["text"], known[levels], known[controls])
    save_if_asked(classifier, arguments)
    text = how["columns"].get("text")
    how.update(cabinets=None, where=None, columns={"date": None}, text_column=text)
    try:
        cells, new = read_rows(arguments.new, **how)
    except ValueError as error:
        if not how.pop("text_column") or "`text_column`" not in str(error):
            raise
        cells, new = read_rows(arguments.new, **how)  # only the first file calls its text so
    texts = new["text"] if getattr(classifier, "encoder", None) else encode_new(new["text"])
    guesses = classifier.predict(texts), classifier.predict_proba(texts)
    found = predictions(new, *guesses, level, classifier.classes_)
    if arguments.output:
        write_beside(cells, found, arguments.output)
    else:
        print_predictions(new, found)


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


def _usual_levels(documents: pd.DataFrame) -> list[str]:
    return hswlm.default_levels(documents) if possible_levels(documents) else []


def predictions(
    documents: pd.DataFrame, best: Any, probabilities: Any, name: str, classes: Any = ()
) -> pd.DataFrame:
    """The likeliest label, its probability and those of ``classes``, given any evidence."""
    columns = {"": best, "_probability": probabilities.max(axis=1).round(3)}
    found = pd.DataFrame(columns, documents.index).add_prefix(f"predicted_{name}")
    if len(classes):
        names = [f"probability_{each}" for each in classes]
        found = found.join(pd.DataFrame(probabilities.round(3), documents.index, names))
    found = found[pd.Index(best).isin(classes) if len(classes) else best != ""]
    if blank := len(documents) - len(found):
        note = "Gave no label to {n} texts, for lack of a word that points to one."
        warnings.warn(counted(note, blank), stacklevel=1)
    return found


def print_predictions(documents: pd.DataFrame, found: pd.DataFrame) -> None:
    shown = found.iloc[:, :2].astype(object).reindex(documents.index).fillna("").values
    for (guess, probability), text in zip(shown, documents["text"].fillna(""), strict=True):
        print(one_line(guess), probability, one_line(text[:200])[:70], sep="\t")
