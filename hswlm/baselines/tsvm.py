"""Joachims's transductive SVM (1999), for two classes: labels are +1, -1, or 0 for unknown."""

import warnings
from typing import Any

import numpy as np
from numpy import ndarray
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC


def svm(x: Any, y: ndarray, cost: ndarray) -> LinearSVC:
    """A linear SVM with the hinge loss and a cost for each point."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return LinearSVC(loss="hinge", tol=0.1, random_state=0).fit(x, y, sample_weight=cost)


def tsvm(x: Any, y: ndarray, c: float = 1.0, stages: int = 6, switches: int = 5) -> LinearSVC:
    """The widest margin over all points, found by switching the guessed labels in pairs.

    The share of positives stays that of the labelled points. The guesses' cost rises to ``c``
    over the ``stages``, each of which makes up to ``switches`` rounds of switches.
    """
    known, unknown = np.flatnonzero(y), np.flatnonzero(y == 0)
    model = svm(x[known], y[known], np.full(len(known), c))
    if not len(unknown):
        return model
    ranked = unknown[np.argsort(-model.decision_function(x[unknown]), kind="stable")]
    guess = np.where(y == 0, -1, y)
    guess[ranked[: round(len(unknown) * np.mean(y[known] > 0))]] = 1
    for c_unknown in np.geomspace(c / 1000, c, stages):
        for _ in range(switches):
            model = svm(x, guess, np.where(y == 0, c_unknown, c))
            slack = 1 - guess * model.decision_function(x)
            worst = unknown[np.argsort(-slack[unknown], kind="stable")]
            plus, minus = worst[guess[worst] > 0], worst[guess[worst] < 0]
            plus, minus = plus[: len(minus)], minus[: len(plus)]
            # Switching such a pair lowers the objective.
            pays = (slack[plus] > 0) & (slack[minus] > 0) & (slack[plus] + slack[minus] > 2)
            if not pays.any():
                break
            guess[plus[pays]], guess[minus[pays]] = -1, 1
    return model
