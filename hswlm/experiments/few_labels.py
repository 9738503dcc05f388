"""The slides' protocol: label a small share of a collection, and score the rest."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import f1_score

from ..baselines import classifiers
from ..counts.table import require_columns
from ..plumbing.messages import progress, suggest
from ..tlm.collection import Collection, prepare
from ..tlm.graph_tlm import GraphTLM
from ..tlm.labels import read_labels
from ..tlm.tlm import TLM

Method = TLM | Callable[[Collection, np.ndarray], np.ndarray]


def methods(
    names: Iterable[str] | None = None, descriptions: Mapping[Any, str] | None = None
) -> dict[str, Method]:
    """The named methods (by default all): the slides' six, two stronger baselines, and ours."""
    known: dict[str, Method] = {
        "NB": classifiers.naive_bayes,
        "ILM": classifiers.inductive_latent_model,
        "ISVM": classifiers.inductive_svm,
        "TSVM": classifiers.transductive_svm,
        "SGT": classifiers.spectral_graph_transducer,
        "TLM": TLM(descriptions),
        "NB-EM": classifiers.naive_bayes_em,
        "LSA-LR": classifiers.lsa_logistic,
        "GraphTLM": GraphTLM(descriptions),
    }
    names = list(known if names is None else names)
    for name in names:
        if name not in known:
            raise ValueError(f"There is no method {name!r}. {suggest(name, known)}")
    return {name: known[name] for name in names}


def texts_of(documents: pd.DataFrame) -> pd.Series:
    """Each document's text, after its title if the table has titles."""
    text = require_columns(documents, ["text"])["text"].fillna("")
    return documents["title"].fillna("") + "\n" + text if "title" in documents else text


def hide_labels(topics: Any, share: float, seed: int = 0) -> pd.Series:
    """Keep the label of one random document of each topic, then fill the share at random.

    The other labels become ``None``. Under one seed, a larger share only adds labels.
    """
    topics = pd.Series(topics)
    if not 0 <= share < 1:
        raise ValueError(f"Expected a labelled share in [0, 1), such as 0.01 for 1%, got {share}.")
    if topics.hasnans:
        raise ValueError(
            f"Expected a topic for every document, but {topics.isna().sum()} lack one."
        )
    order = np.random.default_rng(seed).permutation(len(topics))
    order = order[np.argsort(topics.iloc[order].duplicated().to_numpy(), kind="stable")]
    shown = order[: max(round(share * len(topics)), topics.nunique())]
    return topics.astype(object).where(np.isin(np.arange(len(topics)), shown), None)


def guess(method: Method, texts: Any, labels: Any) -> np.ndarray:
    """A method's topic for every text. All must guess, even where a text holds no evidence."""
    if isinstance(method, TLM):
        return method.fit(texts, labels).classes_[method.label_distributions_.argmax(axis=1)]
    classes, y = read_labels(labels, None, len(labels))
    return classes[method(prepare(texts), y).argmax(axis=1)]


def score(topics: Any, labels: Any, guesses: Any) -> dict[str, float]:
    """Micro- and macro-averaged F1, in percent, over the documents whose label was hidden."""
    hidden = pd.isna(np.asarray(labels))
    if not hidden.any():
        raise ValueError("Every document is labelled, so none is left to score.")
    truth, guess = np.split(pd.factorize(np.r_[topics, guesses])[0], 2)
    seen = np.intersect1d(truth, np.r_[truth[hidden], guess[hidden]])  # a blank guess is no topic
    return {
        f"{average}_f1": 100 * f1_score(truth[hidden], guess[hidden], labels=of, average=average)
        for average, of in [("micro", None), ("macro", seen)]
    }


def learning_curves(
    documents: pd.DataFrame,
    methods: Mapping[str, Method],
    shares: Iterable[float],
    splits: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Score each method at each labelled share, all on the same splits: a row for each fit.

    ``documents`` needs the columns ``text`` and ``topic``. The splits' seeds start at ``seed``.
    """
    topics, texts = require_columns(documents, ["topic"])["topic"], texts_of(documents)
    if topics.nunique() < 2:
        raise ValueError(f"Expected two topics or more, got {topics.nunique()}.")
    collection, rows = prepare(texts), []
    plan = list(product(shares, range(seed, seed + splits), methods))
    for share, split, name in progress(plan, "Fitting"):
        labels = hide_labels(topics, share, split)
        guesses = guess(methods[name], collection, labels)
        fit = {"method": name, "share": share, "split": split, "labelled": labels.count()}
        rows.append(fit | score(topics, labels, guesses))
    return pd.DataFrame(rows)


def summarize(scores: pd.DataFrame, by: Iterable[str] = ("method", "share")) -> pd.DataFrame:
    """The mean micro-F1 over splits, and the half-width of its 95% t-interval."""
    groups = scores.groupby(list(by), sort=False)["micro_f1"]
    margin = groups.sem() * stats.t.ppf(0.975, groups.size() - 1)
    return pd.DataFrame({"micro_f1": groups.mean(), "margin": margin}).reset_index()


def table_of(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean micro-F1 as the slides print it: a row for each share, a column for each method."""
    table = scores.pivot_table("micro_f1", "share", "method", sort=False)
    return table.rename(index=lambda share: f"{100 * share:g}%")
