"""A classifier's training set: whose texts they are, and how the speakers are grouped."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy import ndarray

from ..counts.lexicon import TEXT
from ..counts.table import distinct_rows, require_columns
from ..counts.tokenizing import Tokenizer, encode
from ..counts.word_order import EncodedTexts
from ..hierarchy.controls import as_controls, check_separable, controlled
from ..hierarchy.tree import check_paths, placed
from ..plumbing.frames import as_frame
from .classes import check_classes, given_labels

_FEW_PATHS = 20  # so few are groups, and not speakers


@dataclass(frozen=True)
class Speakers:
    """For each speaker in each stratum of the controls, these numbers."""

    label: ndarray
    stratum: ndarray
    group: ndarray  # the node just above the speaker
    person: ndarray  # the same under every path and in every stratum
    words: ndarray

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, which: ndarray) -> Self:
        return type(self)(*(column[which] for column in vars(self).values()))

    def parts(self) -> ndarray:
        """Each speaker's group within their stratum, numbered by stratum and then by class."""
        return distinct_rows(pd.DataFrame({0: self.stratum, 1: self.label, 2: self.group}))[0]

    def trust(self) -> ndarray:
        """How much each counts, 1 on average. One of median length gets half the utmost."""
        trust = self.words / (self.words + np.median(self.words))
        return trust / trust.mean()


def deal(person: ndarray, label: ndarray, folds: int, seed: int = 0) -> ndarray:
    """Each row's fold. A person's rows stay together, and each class is spread over the folds."""
    _, first, person = np.unique(person, return_index=True, return_inverse=True)
    order = np.lexsort([np.random.default_rng(seed).random(len(first)), label[first]])
    return (np.argsort(order) % folds)[person]


def as_paths(paths: Any, level: str) -> pd.DataFrame:
    """Plain labels are a hierarchy of one level."""
    if hasattr(type(paths), "columns") or isinstance(paths, dict) or np.ndim(paths) == 2:
        frame = as_frame(paths)
        return frame.set_axis([level], axis=1) if list(frame.columns) == [0] else frame
    return given_labels(paths).infer_objects().to_frame(level)


def labelled(
    texts: Any, paths: Any, controls: Any, level: str, tokenizer: Tokenizer | None
) -> tuple[EncodedTexts, pd.DataFrame, pd.DataFrame]:
    """The texts that have words, a label and every control, with their paths and controls."""
    paths = check_paths(as_paths(paths, level))
    labels = require_columns(paths, [level])[level]
    check_classes(labels.dropna().unique().tolist(), what := f"values of {level!r}")
    sequences = encode(texts, tokenizer)
    if len(paths) != len(sequences):
        raise ValueError(f"Expected a path for each of {len(sequences)} texts, got {len(paths)}.")
    controls = as_controls(controls, len(paths))
    usable = placed(paths) & controlled(controls) & labels.notna().to_numpy()
    usable &= sequences.lengths() > 0
    if not usable.all():
        sequences = sequences[usable]
        paths, controls = (frame[usable].reset_index(drop=True) for frame in (paths, controls))
    check_classes(paths[level].unique().tolist(), what)
    if controls.shape[1]:
        check_separable(paths[[level]], controls)
    return sequences, paths, controls


def find_speakers(
    paths: pd.DataFrame, controls: pd.DataFrame, level: str, words: ndarray
) -> tuple[ndarray, Speakers, pd.DataFrame]:
    """Each text's speaker, the speakers, and their paths with labels as numbers.

    Where the paths are too few to be speakers, each text is its own.
    """
    numbered = paths.apply(lambda labels: pd.factorize(labels, sort=True)[0])
    if level == paths.columns[-1] or len(distinct_rows(numbered)[1]) <= _FEW_PATHS:
        numbered[TEXT] = np.arange(len(paths))
    group, stratum = distinct_rows(numbered.iloc[:, :-1])[0], distinct_rows(controls)[0]
    person = numbered.iloc[:, -1].to_numpy()
    speaker = distinct_rows(pd.DataFrame({0: group, 1: stratum, 2: person}))[0]
    first = np.unique(speaker, return_index=True)[1]
    columns = (column[first] for column in (numbered[level].to_numpy(), stratum, group, person))
    speakers = Speakers(*columns, words=np.bincount(speaker, words))  # type: ignore[misc]
    leaves = numbered.iloc[first].reset_index(drop=True)
    leaf = np.where(speakers.person < 0, -1, np.arange(len(first)))
    return speaker, speakers, leaves.assign(**{leaves.columns[-1]: leaf})
