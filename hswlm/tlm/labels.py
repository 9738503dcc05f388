"""From a user's labels and descriptions to a matrix of documents by topics."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..classifier.classes import check_classes, given_labels


def without_markers(labels: Any) -> pd.Series:
    """Labels with ``None`` for none. So is -1, unless a blank says that among numbered classes."""
    given = given_labels(labels)
    numbered = pd.to_numeric(given.dropna(), errors="coerce").notna().all()
    if given.hasnans and numbered:
        return given
    return given.where(~given.isin([-1, "-1", "-1.0"]), None)


def labels_for(labels: Any, documents: int) -> pd.Series:
    """A label or ``None`` for each document, by position."""
    given = without_markers([None] * documents if labels is None else labels)
    if len(given) != documents:
        raise ValueError(f"Expected a label for each of {documents} texts, got {len(given)}.")
    return given


def check_order(texts: Any, labels: Any) -> None:
    """Labels are matched by position, as in scikit-learn. Say so if their index would not agree."""
    if isinstance(texts, pd.Series) and isinstance(labels, pd.Series):
        own, theirs = texts.index, labels.index
        if not own.equals(theirs) and len(own) == len(theirs) and own.isin(theirs).all():
            warnings.warn(
                "The texts and the labels have the same index in another order, and are matched by "
                "position. To match them by index, pass labels.loc[texts.index].",
                stacklevel=3,
            )


def read_labels(labels: Any, descriptions: Any, documents: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted topics, and a row for each document: one-hot if labelled, zeros if not."""
    if descriptions is not None and not (
        isinstance(descriptions, Mapping) and all(isinstance(t, str) for t in descriptions.values())
    ):
        raise TypeError(
            f"Expected descriptions as a dict of topic: text, got {descriptions!r:.60}."
        )
    given = labels_for(labels, documents).dropna()
    topics = list(dict.fromkeys([*given, *(descriptions or {})]))
    if not topics:
        raise ValueError(
            "There are no labels and no descriptions. Label a document of each topic, "
            "or pass descriptions={topic: text about it}."
        )
    if len({isinstance(topic, str) for topic in topics}) > 1:
        raise ValueError(f"Expected topics that are all strings or all numbers, got {topics[:9]}.")
    labelled = set(given)
    spelt = {str(topic).casefold(): topic for topic in labelled}
    for topic in topics:
        if topic not in labelled and (near := spelt.get(str(topic).casefold())):
            raise ValueError(f"The description of {topic!r} should be named {near!r}, as labelled.")
    check_classes(topics, "labels, apart from blanks and -1")
    if len(labelled) > max(100, 0.9 * documents):
        raise ValueError(
            f"Nearly all {documents:,} texts have a label of their own. Are these identifiers?"
        )
    classes = np.array(sorted(topics), dtype=object if isinstance(topics[0], str) else None)
    y = np.zeros((documents, len(classes)))
    y[given.index, pd.Index(classes).get_indexer(given)] = 1
    return classes, y
