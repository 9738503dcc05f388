"""The TLM estimator."""

import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from ..classifier.classes import accuracy, decide, given_labels
from ..plumbing.estimators import check_at_least, settings_of
from ..plumbing.messages import suggest
from . import latent
from .collection import Collection, prepare
from .labels import read_labels
from .senses import RULES


class TLM(ClassifierMixin, BaseEstimator):
    """Ifrim and Weikum's Transductive Latent Model: topics emit WordNet concepts, which emit words.

    The slides fix ``features`` and ``steps``. The other defaults are our own.

    Parameters
    ----------
    descriptions : a text about each topic, such as its encyclopaedia page. Any may be left out,
        and a described topic needs no labelled document.
    steps : steps of MAP-EM. Zero classifies with the priors alone.
    a, b : how many observations the priors of P[f|c] and of P[c|t] are worth.
    features : the size of the vocabulary.
    window : a context reaches this many features to each side.
    topic_terms : how many of its labelled terms a topic's context takes, by mutual information.
    senses : "best", or "first", "random" or "none" for an ablation.

    Attributes
    ----------
    classes_ : the topics, sorted.
    transduction_ : a topic for each fitted text. Labelled texts keep their labels, and a text
        without evidence gets "", or -1 among numbers.
    telling_ : which features are evidence, by being linked to a label or a description.
    label_distributions_ : their probabilities, texts by topics.
    p_t_, p_ct_, p_ft_ : P[t], P[c|t] and P[f|t], with a column for each topic.
    collection_ : the work that does not depend on labels. Later fits to the same texts reuse it.
    """

    def __init__(
        self,
        descriptions: Mapping[Any, str] | None = None,
        *,
        steps: int = 1,
        a: float = 1.0,
        b: float = 1.0,
        features: int = 10_000,
        window: int = 5,
        topic_terms: int = 50,
        senses: str = "best",
    ) -> None:
        self.descriptions = descriptions
        self.steps = steps
        self.a = a
        self.b = b
        self.features = features
        self.window = window
        self.topic_terms = topic_terms
        self.senses = senses

    def fit(self, texts: Any, labels: Any = None) -> Self:
        """Learn from all the texts, and label those whose label is blank, ``None``, NaN or -1."""
        self._check_settings()
        return self._fit(prepare(texts, self.features, self.window), labels)

    def _fit(self, collection: Collection, labels: Any) -> Self:
        self.classes_, y = read_labels(labels, self.descriptions, len(collection))
        self.collection_, self.settings_ = collection, settings_of(self)
        self.concepts_ = collection.concepts(self.senses)
        pages = collection.count([(self.descriptions or {}).get(t, "") for t in self.classes_])
        n = collection.counts.T @ y
        if len(blank := self.classes_[n.sum(axis=0) + pages.sum(axis=1) == 0]):
            message = f"No label or description of {blank.tolist()} has a word of the collection."
            if len(blank) == len(self.classes_):
                raise ValueError(message)
            warnings.warn(message, stacklevel=2)

        topics = normalize(self._labelled_terms(n, y), axis=0) + normalize(pages).T.toarray()
        p0_fc = latent.feature_prior(collection.contexts, self.concepts_.contexts)
        p0_ct = latent.concept_prior(self.concepts_.contexts, topics)
        self.p_ft_, self.p_ct_ = latent.map_em(n, p0_fc, p0_ct, self.a, self.b, self.steps)
        documents = y.sum(axis=0).clip(1)  # a topic that is only described counts as one
        self.p_t_ = documents / documents.sum()

        known = y.any(axis=1, keepdims=True)
        self.label_distributions_ = np.where(known, y, self._transduce(y, pages))
        self.telling_ = self._linked(n.sum(axis=1) + pages.sum(axis=0) > 0)
        evidence = y.any(axis=1) | self._evidence()
        self.label_distributions_[~evidence] = self.p_t_
        self.transduction_ = decide(self.classes_, self.label_distributions_, evidence)
        return self

    def predict_proba(self, texts: Any) -> np.ndarray:
        """P[t|d] for new texts, with the columns in the order of ``classes_``."""
        return self._judge(texts)[0]

    def predict(self, texts: Any) -> np.ndarray:
        """Each new text's likeliest topic. One without evidence gets "", or -1 among numbers."""
        probabilities, evidence = self._judge(texts)
        return decide(self.classes_, probabilities, evidence)

    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """Accuracy on the texts that have a label."""
        return self._score(self.predict(texts), labels, sample_weight)

    def _evidence(self) -> np.ndarray:
        return self.collection_.counts @ self.telling_ > 0

    def _score(self, guesses: np.ndarray, labels: Any, sample_weight: Any) -> float:
        truth = given_labels(labels)
        if not pd.Index(self.classes_).isin([-1, "-1"]).any():
            truth = truth.where(~truth.isin([-1, "-1"]), None)
        return accuracy(truth, guesses, sample_weight)

    def _judge(self, texts: Any) -> tuple[np.ndarray, np.ndarray]:
        """New texts' probabilities, and which hold evidence. The others get P[t]."""
        check_is_fitted(self)
        counts = self.collection_.count(texts)
        evidence = counts @ self.telling_ > 0
        found = self._posterior(counts) if counts.shape[0] else np.empty((0, len(self.classes_)))
        return np.where(evidence[:, None], found, self.p_t_), evidence

    def word_senses(self, word: str) -> pd.DataFrame:
        """A word's WordNet senses, the best fit first. It is empty if WordNet lacks the word."""
        check_is_fitted(self)
        term, every = self.collection_.terms[self.collection_.find(word)], self.concepts_.candidates
        senses = every[every.index == term].set_index("sense")
        return senses.sort_values(["chosen", "similarity"], ascending=False, kind="stable")

    def top_concepts(self, n: int = 10) -> pd.DataFrame:
        """Each topic's ``n`` most telling concepts, with P[c|t].

        The rank is by P[c|t]·log(P[c|t] / its mean over topics), which passes over shared concepts.
        """
        check_is_fitted(self)
        p = self.p_ct_
        telling = p * np.log(p / p.mean(axis=1, keepdims=True))
        concept = np.argsort(-telling.round(12), axis=0, kind="stable")[:n].T
        topic = np.arange(len(self.classes_)).repeat(concept.shape[1])
        table = self.concepts_.table.iloc[concept.ravel()].reset_index(drop=True)
        table = table.assign(topic=self.classes_[topic], probability=p[concept.ravel(), topic])
        return table[["topic", "sense", "probability", "gloss"]]

    def explain(self, text: str) -> pd.DataFrame:
        """The words behind a decision: what each adds to the winner's lead over the runner-up.

        The topics' columns hold each word's score, and ``evidence`` is their difference.
        """
        return self._explain(text, self.predict_proba([text])[0])

    def _explain(self, text: str, probabilities: np.ndarray) -> pd.DataFrame:
        order = np.argsort(-probabilities, kind="stable")
        counts = self.collection_.count([text])
        scores = self._word_scores(counts)[:, np.resize(order, 2)]
        table = pd.DataFrame(
            np.c_[counts.data, scores, scores[:, 0] - scores[:, 1]],
            self.collection_.terms[counts.indices],
            ["count", *self.classes_[np.resize(order, 2)], "evidence"],
        )
        return table.iloc[np.argsort(-table.iloc[:, -1].round(9), kind="stable")]

    def _labelled_terms(self, n: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The labelled half of context(t): its best terms, weighted by mutual information."""
        known = np.flatnonzero(y.any(axis=1))
        merit = latent.mutual_information(self.collection_.counts[known].sign(), y[known])
        rest = np.lexsort((-n, -merit.round(12)), axis=0)[self.topic_terms :]
        np.put_along_axis(merit, rest, 0, axis=0)
        return merit

    def _linked(self, seeds: np.ndarray) -> np.ndarray:
        """The features that some chain of shared documents or concepts ties to the given ones."""
        uses = sparse.vstack([self.collection_.counts, self.concepts_.contexts], format="csr")
        size = uses.shape[1]
        starts = np.r_[np.zeros(size, uses.indptr.dtype), uses.indptr]  # the features come first
        graph = sparse.csr_array((uses.data, uses.indices, starts), shape=(len(starts) - 1,) * 2)
        part = connected_components(graph, directed=False)[1][:size]
        return np.isin(part, part[seeds])

    def _transduce(self, y: np.ndarray, pages: sparse.csr_array) -> np.ndarray:
        return self._posterior(self.collection_.counts)

    def _posterior(self, counts: sparse.csr_array) -> np.ndarray:
        return softmax(latent.log_joint(counts, self.p_ft_, self.p_t_), axis=1)

    def _word_scores(self, counts: sparse.csr_array) -> np.ndarray:
        return counts.data[:, None] * np.log(self.p_ft_[counts.indices] + latent.TINY)

    def _check_settings(self) -> None:
        check_at_least(self, steps=0, features=1, window=0, topic_terms=0)
        for name in "a", "b":
            if not (isinstance(value := getattr(self, name), Real) and 0 < float(value) < np.inf):
                raise ValueError(f"Expected a positive, finite {name}, got {value!r}.")
        if self.senses not in RULES:
            raise ValueError(f"There is no senses={self.senses!r}. {suggest(self.senses, RULES)}")
