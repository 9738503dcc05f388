"""What every classifier means by a label, by no label, and by accuracy."""

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd

from ..plumbing.frames import is_blank

MAX_CLASSES = 2000


def given_labels(labels: Any) -> pd.Series:
    """One column of labels, by position, with ``None`` for a missing or blank one."""
    if np.ndim(labels) != 1:
        raise ValueError(
            f"Expected one column or list of labels, got {np.ndim(labels)} dimensions."
        )
    if isinstance(labels, np.ndarray) and labels.dtype.kind == "U":  # NumPy made a string of NaN
        labels = np.where(labels == "nan", "", labels)
    given = pd.Series(labels.tolist() if hasattr(labels, "tolist") else list(labels), dtype=object)
    return given.where(~is_blank(given), None)


def check_classes(classes: Any, what: str = "labels") -> None:
    if len(classes) < 2:
        raise ValueError(f"Expected two or more different {what}, got only {list(classes)}.")
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"Expected at most {MAX_CLASSES:,} different {what}, got {len(classes):,}. "
            "Is this a column of identifiers?"
        )


def decide(classes: np.ndarray, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Each text's best class, or a blank if it holds no evidence.

    The blank is of the labels' kind, so that scikit-learn's metrics count it as an error: "" among
    strings and -1 among numbers (or one below the lowest class, if -1 is one).
    """
    best = classes[scores.argmax(axis=1)]
    if evidence.all():
        return best
    if classes.dtype.kind in "biuf":
        return np.where(evidence, best.astype(np.result_type(best, np.int8)), _blank(classes))
    return np.where(evidence, best, "" if isinstance(classes[0], str) else np.array(None))


def _blank(numbers: np.ndarray) -> float:
    return numbers.min() - 1 if -1 in numbers.tolist() else -1


def accuracy(truth: pd.Series, guesses: Sized, weight: Any = None) -> float:
    """The share of the labelled texts that are guessed right."""
    if len(truth) != len(guesses):
        raise ValueError(f"Expected a label for each of {len(guesses)} texts, got {len(truth)}.")
    if not (known := truth.notna().to_numpy()).any():
        raise ValueError("No text has a label, so there is nothing to score.")
    right = truth.to_numpy(object)[known] == np.asarray(guesses, object)[known]
    return float(np.average(right, weights=None if weight is None else np.asarray(weight)[known]))
