"""Which texts to label next: those that best stand for the ones that no label stands for yet."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.special import softmax
from sklearn.utils.validation import check_scalar

from .collection import as_embeddings, prepare
from .labels import labels_for

_TARGETS, _CANDIDATES, _KNOWN = 4000, 2000, 5000  # past these numbers, a sample will do
_MOST = 1000
_SOFTNESS, _FLOOR = 0.1, 0.15  # of the labels' vote; and the weight of a text that they agree on


def suggest_texts(
    texts: Any, labels: Any = None, n: int = 10, embeddings: Any = None, *, skip: Any = ()
) -> ndarray:
    """The positions of the ``n`` texts that are most worth labelling next, best first.

    It needs no labels to start. It never gives a labelled text, a copy of one, one without words,
    or a position in ``skip``, so it may give fewer. The texts are no random sample: to measure
    anything, use ``audit_texts``.
    """
    check_scalar(n, "n", Integral, min_val=1, max_val=_MOST)
    collection = prepare(texts, english=None)
    space = collection.space_with(as_embeddings(embeddings, len(collection)))
    given = labels_for(labels, len(collection)).dropna()
    points, copies = space.smoothed, np.bincount(space.node)
    free = points.any(axis=1) & (np.bincount(space.node, collection.words.lengths()) > 0)
    free[space.node[given.index]] = free[space.node[np.asarray(skip, int)]] = False

    order = np.random.default_rng(len(given)).permutation(len(points))
    targets, candidates = order[:_TARGETS], order[free[order]][:_CANDIDATES]
    known = pd.DataFrame({"node": space.node[given.index], "label": given.astype("str")})
    known = known.sort_values(["node", "label"]).iloc[:: 1 + len(known) // _KNOWN]
    near = points[targets] @ points[known["node"]].T
    doubt = np.ones(len(targets))
    if len(known):
        votes = softmax(near / _SOFTNESS, axis=1) @ pd.get_dummies(known["label"]).to_numpy("f")
        doubt = _FLOOR + 1 - votes.max(axis=1)
    similarity = points[candidates] @ points[targets].T
    picks = herd(similarity, near.max(axis=1, initial=0), copies[targets] * doubt, n)
    return space.first[candidates[picks]]


def herd(similarity: ndarray, covered: ndarray, weight: ndarray, n: int) -> list[int]:
    """Greedily, the rows that most raise Σ weight · (a column's greatest similarity to a pick).

    ``covered`` is that similarity so far. A row's gain can only fall, so few are worked out again.
    """
    weight, picks = weight.astype(similarity.dtype), list[int]()
    gain = (similarity - covered).clip(0) @ weight
    while len(picks) < min(n, len(gain)):
        best = int(gain.argmax())
        gain[best] = (similarity[best] - covered).clip(0) @ weight
        if gain[best] >= gain.max():
            picks.append(best)
            covered, gain[best] = np.maximum(covered, similarity[best]), -1
    return picks


def audit_texts(
    texts: Any, labels: Any = None, n: int = 50, *, seed: int = 0, skip: Any = ()
) -> ndarray:
    """The positions of ``n`` unlabelled texts, drawn at random, less those in ``skip``.

    Label them all, keep their labels out of ``fit``, and pass them as ``audit`` to
    ``GraphTLM.accuracy`` and ``GraphTLM.shares``.
    """
    check_scalar(n, "n", Integral, min_val=1)
    free = labels_for(labels, len(texts)).isna().to_numpy(copy=True)
    free[np.asarray(skip, int)] = False
    order = np.random.default_rng([seed, 2006]).permutation(len(free))
    return order[free[order]][:n]
