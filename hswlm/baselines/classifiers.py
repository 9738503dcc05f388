"""The methods that TLM is compared with.

Each takes a ``Collection`` and a row for each document, one-hot if labelled and zeros if not, and
returns a score for each document and topic. The first five are the slides' rivals.
"""

from functools import lru_cache

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ..tlm.collection import Collection
from ..tlm.tlm import TLM
from .sgt import sgt, spectrum
from .tsvm import tsvm


def naive_bayes(collection: Collection, y: ndarray) -> ndarray:
    """Multinomial naive Bayes, over the features that the labelled documents use."""
    known = y.any(axis=1)
    counts = collection.counts[:, collection.counts[known].sum(axis=0) > 0]
    return MultinomialNB().fit(counts[known], y[known].argmax(axis=1)).predict_log_proba(counts)


def inductive_latent_model(collection: Collection, y: ndarray) -> ndarray:
    """TLM with features and contexts from the labelled documents alone, and no topic pages."""
    known = y.any(axis=1)
    model = TLM().fit(Collection(collection.words[known]), y[known].argmax(axis=1))
    return model.predict_proba(collection.words)


def inductive_svm(collection: Collection, y: ndarray) -> ndarray:
    """A linear SVM for each topic against the rest, on the tf-idf of the labelled documents."""
    known = y.any(axis=1)
    counts = collection.all_counts[:, collection.all_counts[known].sum(axis=0) > 0]
    x = TfidfTransformer(sublinear_tf=True).fit(counts[known]).transform(counts)
    models = (LinearSVC(random_state=0).fit(x[known], labels[known]) for labels in _signs(y))
    return np.column_stack([model.decision_function(x) for model in models])


def transductive_svm(collection: Collection, y: ndarray) -> ndarray:
    """A transductive SVM for each topic against the rest."""
    x = _tf_idf(collection)
    return np.column_stack([tsvm(x, labels).decision_function(x) for labels in _signs(y)])


def spectral_graph_transducer(collection: Collection, y: ndarray) -> ndarray:
    """A spectral graph transducer for each topic against the rest."""
    return np.column_stack([sgt(_spectrum(collection), labels) for labels in _signs(y)])


def naive_bayes_em(collection: Collection, y: ndarray, steps: int = 10) -> ndarray:
    """Naive Bayes refitted to its own guesses, with add-one smoothing (Nigam and others, 2000)."""
    r, known = y, y.any(axis=1, keepdims=True)
    for _ in range(steps + 1):
        p_ft = normalize(collection.counts.T @ r + 1, "l1", axis=0)
        scores = collection.counts @ np.log(p_ft) + np.log(r.sum(axis=0))
        r = np.where(known, y, softmax(scores, axis=1))
    return scores


def lsa_logistic(collection: Collection, y: ndarray) -> ndarray:
    """Logistic regression in GraphTLM's latent semantic space, with the topics weighted alike."""
    known, points = y.any(axis=1), collection.space.points
    model = LogisticRegression(C=100, class_weight="balanced", max_iter=1000)
    return model.fit(points[known], y[known].argmax(axis=1)).predict_proba(points)


def _signs(y: ndarray) -> ndarray:
    """For each topic: +1 for its labelled documents, -1 for the other labelled ones, else 0."""
    return (2 * y - y.sum(axis=1, keepdims=True)).T


def _tf_idf(collection: Collection) -> sparse.csr_array:
    return sparse.csr_array(
        TfidfTransformer(sublinear_tf=True).fit_transform(collection.all_counts)
    )


@lru_cache(maxsize=1)
def _spectrum(collection: Collection) -> ndarray:
    neighbours = min(100, max(1, len(collection) // 10))
    graph = kneighbors_graph(_tf_idf(collection), neighbours, mode="distance", metric="cosine")
    graph.data = 1 - graph.data
    return spectrum(graph)
