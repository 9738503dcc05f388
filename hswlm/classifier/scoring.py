"""Scoring every speaker by a classifier that never saw them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from ..counts.table import distinct_rows
from ..counts.word_order import EncodedTexts, cut
from ..hierarchy.controls import ConfoundedError
from ..hierarchy.tree import speaker_level
from ..plumbing.messages import counted, progress
from .estimator import HSWLMClassifier
from .training import deal, labelled

_STRETCHES = 10  # a speaker's words are cut into so many, to see how much their score varies
_RESULTS = ["words", "class", "score", "low", "high"]


def score_speakers(
    texts: Any,
    paths: Any,
    controls: Any = None,
    *,
    level: str = "party",
    speaker: str | None = None,
    folds: int = 5,
    seed: int = 0,
    **settings: Any,
) -> pd.DataFrame:
    """How much each speaker talks like each class, to a model that saw none of their words.

    Parameters
    ----------
    texts, paths, controls : as for ``HSWLMClassifier.fit``. A speaker is scored once under each of
        their paths and in each value of the controls.
    level : the column of ``paths`` that holds the classes.
    speaker : the column that names the speakers: by default ``member``, or else the level below.
    folds, seed : speakers are dealt into folds at random, and each fold is scored by the others.
    settings : for ``HSWLMClassifier``.

    Returns
    -------
    A row for each of those and each ``class``: the controls, the path, the number of ``words``,
    and the class's probability as ``score``. ``low`` and ``high`` bound a 95% interval for how it
    would vary with other speeches of theirs. A class with no other speaker has no score.
    """
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise ValueError(f"Expected 2 or more folds, got {folds!r}.")
    classifier = HSWLMClassifier(level, **settings)
    texts, paths, controls = labelled(texts, paths, controls, level, classifier.tokenizer)
    levels = list(paths)
    below = levels[levels.index(level) + 1 :]
    if (speaker := speaker_level(below, speaker) or next(iter(below), None)) is None:
        raise ValueError(f"Expected a level below {level!r} that names the speakers, in `levels`.")
    paths = paths[levels[: levels.index(speaker) + 1]]
    labels = pd.concat([controls.drop(columns=paths.columns, errors="ignore"), paths], axis=1)
    if taken := [name for name in _RESULTS if name in labels]:
        raise ValueError(f"Results have a column {taken[0]!r}: give yours another name.")
    if not (named := paths[speaker].notna().to_numpy()).all():
        if not named.any():
            raise ValueError(f"No text has a {speaker}, so there is no one to score.")
        warnings.warn(counted(f"Left out {{n}} rows (no {speaker}).", (~named).sum()), stacklevel=2)
        texts, paths, controls, labels = texts[named], paths[named], controls[named], labels[named]

    item, items = distinct_rows(labels)
    joined, (label, classes) = texts.join(item), pd.factorize(items[level], sort=True)
    fold = deal(pd.factorize(items[speaker], sort=True)[0], label, folds, seed)
    found = np.full((3, len(items), len(classes)), np.nan)
    for number in progress(np.unique(fold), "Scoring speakers"):
        seen, held = fold[item] != number, np.flatnonzero(fold == number)
        if paths[level][seen].nunique() < 2:
            raise ValueError(
                f"Too few speakers: without {items[speaker][held[0]]!r}, there are no two values "
                f"of {level!r} to learn from."
            )
        try:
            classifier.fit(texts[seen], paths[seen], controls[seen])
        except ConfoundedError:  # the few who told the controls from the level are held out
            classifier.fit(texts[seen], paths[seen])
        known = classes.get_indexer(classifier.classes_)
        found[:, held[:, None], known] = _with_interval(classifier, joined[held])
    table = items.assign(words=joined.lengths()).loc[items.index.repeat(len(classes))]
    columns = dict(zip(_RESULTS[2:], found.reshape(3, -1), strict=True))
    table = table.assign(**{"class": np.tile(classes, len(items))}, **columns)
    return table.reset_index(drop=True)


def _with_interval(classifier: HSWLMClassifier, texts: EncodedTexts) -> np.ndarray:
    """Probabilities and their bounds: a jackknife that leaves out one stretch at a time."""
    n, score = _STRETCHES, classifier.predict_proba(texts)
    stretches = cut(texts, n)
    whose, place = np.divmod(np.arange(len(stretches)), n)
    rests = (stretches[place != i].join(whose[place != i]) for i in range(n))
    without = np.stack([classifier.predict_proba(rest) for rest in rests])
    error = np.sqrt((n - 1) * _logit(without).var(axis=0)) * stats.t.ppf(0.975, n - 1)
    low, high = (special.expit(_logit(score) + side * error) for side in (-1, 1))
    return np.stack([score, np.minimum(low, score), np.maximum(high, score)])


def _logit(probability: np.ndarray) -> np.ndarray:
    return special.logit(probability.clip(1e-12, 1 - 1e-12))
