"""Thirty labels, drawn or chosen: how accurate each method gets, and how well it knows that."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from ..plumbing.messages import progress
from ..tlm.choosing import audit_texts, suggest_texts
from ..tlm.collection import prepare
from ..tlm.graph import Space
from ..tlm.graph_tlm import GraphTLM
from ..tlm.labels import read_labels
from ..tlm.refinement import propagation


def ask(texts: Any, topics: Any, n: int = 30, embeddings: Any = None) -> np.ndarray:
    """The labels of ``n`` suggested texts, asked for ten at a time. ``topics`` plays the reader."""
    topics = np.asarray(topics, object)
    labels = np.full(len(topics), None, object)
    for done in range(0, n, 10):
        chosen = suggest_texts(texts, labels, min(10, n - done), embeddings)
        labels[chosen] = topics[chosen]
    return labels


def with_few_labels(
    texts: Any, topics: Any, n: int = 30, embeddings: Any = None, draws: int = 10, seed: int = 0
) -> pd.DataFrame:
    """Each method's accuracy on the unlabelled rest of some random nine-tenths of the texts.

    Every method is tried with random labels and with suggested ones. Those that use the
    ``embeddings`` all get the same suggestions. GraphTLM's rows also say how far to trust it.
    """
    texts, topics, rows = pd.Series(list(texts)), np.asarray(topics, object), []
    for draw in progress(range(seed, seed + draws), "Draws"):
        kept = np.random.default_rng(draw).permutation(len(texts))[: round(0.9 * len(texts))]
        own, truth = prepare(texts.iloc[kept], english=None), topics[kept]
        drawn = truth.copy()
        drawn[n:] = None
        for vectors in [None] if embeddings is None else [None, np.asarray(embeddings)[kept]]:
            for how, labels in ("random", drawn), ("chosen", ask(own, truth, n, vectors)):
                for method, found in _methods(own, truth, labels, vectors, draw):
                    rows.append({"method": method, "labels": how, "draw": draw} | found)
    return pd.DataFrame(rows)


def _methods(
    texts: Any, truth: np.ndarray, labels: np.ndarray, vectors: Any, seed: int
) -> Iterator[tuple[str, dict[str, float]]]:
    rest = pd.isna(labels)

    def scored(guesses: np.ndarray) -> dict[str, float]:
        return {"accuracy": 100 * np.mean(guesses[rest] == truth[rest])}

    with warnings.catch_warnings(record=True, action="always") as told:
        model = GraphTLM().fit(texts, labels, vectors)
    found = scored(model.transduction_) | {"warned": 100.0 * any("always" in str(w) for w in told)}
    found["confidence"] = 100 * model.label_distributions_[rest].max(axis=1).mean()
    audit = np.full(len(truth), None, object)
    rows = audit_texts(truth, labels, 50, seed=seed)
    audit[rows] = truth[rows]
    for name, given in ("rough", None), ("audited", audit):
        _, low, high, *_ = 100 * model.accuracy(given)
        shares = model.shares(given).set_index("topic")
        true = pd.Series(truth).value_counts(normalize=True)[shares.index]
        found[f"{name} accuracy covered"] = 100.0 * (low <= found["accuracy"] <= high)
        found[f"{name} shares covered"] = 100 * true.between(shares["low"], shares["high"]).mean()
        found[f"{name} accuracy width"] = high - low
    if vectors is None:
        yield "GraphTLM", found
        return
    yield "GraphTLM with embeddings", found
    logistic = LogisticRegression(C=100, class_weight="balanced", max_iter=1000)
    points, (classes, y) = normalize(vectors), read_labels(labels, None, len(labels))
    logistic.fit(points[~rest], y[~rest].argmax(axis=1))
    yield "Embeddings, logistic regression", scored(classes[logistic.predict(points)])
    empty = np.zeros(0)
    graph = Space(
        empty, empty, empty, empty, normalize(points - points.mean(axis=0)), np.arange(len(y))
    ).graph
    reach = propagation(graph, y, ~rest[:, None]) + np.log(y.sum(axis=0))
    yield "Embeddings, label propagation", scored(classes[reach.argmax(axis=1)])
