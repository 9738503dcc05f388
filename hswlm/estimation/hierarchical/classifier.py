"""Classifying texts with the significant words of a hierarchy."""

import threading
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from ...base.frames import as_frame
from ...base.messages import suggest
from ...base.threads import in_threads
from ...counting.counts import Counts, distinct_rows, links, require_columns, stop_list
from ...counting.pairs import common_pairs, count_pairs
from ...counting.sequences import Sequences
from ...counting.text import Tokenizer, encode, encode_new
from ...counting.tokens import tokenize
from ..classes import accuracy, check_classes, decide, given_labels
from ..settings import settings_of
from .model import HSWLM
from .ridge import ridge
from .tree import check_paths, placed
from .weighting import significance

_PAIRED_WORDS = 2000  # pairs are made of this many of the most widely used words
_MAX_GROUPS = 10_000  # each has a dense row of features
_SHARPNESS = 6.0  # turns scores into probabilities


class SeededSVC(LinearSVC):
    """liblinear has one random generator for all threads, so fits take turns to keep their seed."""

    _turn = threading.Lock()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        with self._turn:
            return super().fit(X, y, sample_weight)


class HSWLMClassifier(ClassifierMixin, BaseEstimator):
    """Predict one level of a hierarchy from text, with features weighted by HSWLM.

    Parameters
    ----------
    level : the column of ``paths`` to predict.
    form : "ridge", ours, or "paper", a linear SVM on counts × θ / θ_collection without pairs.
    alpha, stages, tokenizer, stop_words : as for ``HSWLM``.
    max_words, max_pairs : how many words, and pairs of neighbouring words, are features. Those
        used by the most speakers are kept.
    penalty : the strength of regularisation.

    Attributes
    ----------
    classes_, terms_ : the labels and the features.
    weights_, coef_ : each feature's weight, and each class's coefficients on weighted features.
    """

    def __init__(
        self,
        level: str = "party",
        *,
        form: str = "ridge",
        alpha: float = 0.07,
        stages: str = "both",
        max_words: int = 8000,
        max_pairs: int = 12000,
        penalty: float = 1.0,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[str] | None = None,
    ) -> None:
        self.level = level
        self.form = form
        self.alpha = alpha
        self.stages = stages
        self.max_words = max_words
        self.max_pairs = max_pairs
        self.penalty = penalty
        self.tokenizer = tokenizer
        self.stop_words = stop_words

    def fit(self, texts: Any, paths: Any) -> Self:
        """Learn from speeches or whole members: texts that share a path are one speaker.

        ``paths`` has one column a level, from the top down, or is just the labels.
        """
        if self.form not in (forms := ["ridge", "paper"]):
            raise ValueError(f"There is no form={self.form!r}. {suggest(self.form, forms)}")
        paths = check_paths(_as_paths(paths, self.level))
        labels = require_columns(paths, [self.level])[self.level]
        check_classes(labels.dropna().unique().tolist(), what := f"values of {self.level!r}")
        sequences = encode(texts, self.tokenizer)
        if len(paths) != len(sequences):
            raise ValueError(
                f"Expected a path for each of {len(sequences)} texts, got {len(paths)}."
            )
        usable = placed(paths) & labels.notna().to_numpy() & (sequences.lengths() > 0)
        if not usable.all():
            sequences, paths, labels = sequences[usable], paths[usable], labels[usable]
        check_classes(classes := np.asarray(pd.factorize(labels, sort=True)[1]), what)
        speaker, speakers = _speakers(paths, self.level)
        self.classes_, self.settings_ = classes, settings_of(self)
        ignored = stop_list(self.stop_words)
        if self.form == "ridge":  # a party's name is no sign of a status: the party will move
            between = speakers.columns[speakers.columns.get_loc(self.level) + 1 : -1]
            for name in pd.unique(paths[between[:1]].dropna().to_numpy().ravel()):
                ignored += tokenize(str(name))
        counts = self._choose_features(sequences, speaker, ignored)
        label = speakers[self.level].to_numpy()
        if self.form == "paper":
            self._fit_svm(counts, speakers, label)
        else:
            self._fit_ridge(counts, speakers, label)
        return self

    def _choose_features(
        self, texts: Sequences, speaker: np.ndarray, ignored: list[str]
    ) -> sparse.csr_array:
        words = texts.count(pd.DataFrame({"speaker": speaker})).prune(ignored)
        chosen = _widely_used(words, self.max_words)
        if not len(chosen):
            raise ValueError("No words are left to learn from: all were dropped.")
        self.words_ = words.terms[chosen]
        wanted = self.max_pairs if self.form == "ridge" else 0
        paired = self.words_[~self.words_.str.contains(" ")][: _PAIRED_WORDS if wanted else 0]
        candidates = common_pairs(texts, paired, 2 * wanted)
        pairs = count_pairs(texts, candidates, speaker)
        kept = _widely_used(pairs, wanted)
        self.pairs_, self.terms_ = candidates[kept], self.words_.append(pairs.terms[kept])
        both = sparse.hstack([words.matrix[:, chosen], pairs.matrix[:, kept]])
        return both.tocsc().tocsr().astype(float)  # the quickest way to sort each row's columns

    def _class_models(self, counts: sparse.csr_array, speakers: pd.DataFrame) -> np.ndarray:
        """Each class's HSWLM; a class under several parents gets the mean of its nodes."""
        numbers = np.arange(counts.shape[1]).astype(str)  # a user's token may be spelt as a pair
        model = HSWLM(self.alpha, stages=self.stages).fit(Counts(counts, numbers, speakers))
        nodes = model.tree_.span(model.tree_.depth_of(self.level))
        label = model.nodes_[self.level][nodes].to_numpy(int)
        of_class = links(label, np.arange(len(label)), (len(self.classes_), len(label)))
        return normalize((of_class @ model.models_[nodes]).toarray(), "l1")

    def _fit_svm(self, counts: sparse.csr_array, speakers: pd.DataFrame, label: np.ndarray) -> None:
        self.weights_ = self._class_models(counts, speakers).max(axis=0) / counts.sum(axis=0)
        svm = SeededSVC(C=1 / self.penalty, class_weight="balanced", random_state=0)
        svm.fit(self._features(counts), label)
        sides = np.array([[-0.5], [0.5]]) if len(self.classes_) == 2 else np.full((1, 1), 0.5)
        self.coef_, self.intercept_ = sides * svm.coef_, sides[:, 0] * svm.intercept_

    def _fit_ridge(
        self, counts: sparse.csr_array, speakers: pd.DataFrame, label: np.ndarray
    ) -> None:
        group = distinct_rows(speakers.iloc[:, :-1])[0]
        if group.max() >= _MAX_GROUPS:
            raise ValueError(
                f"Expected at most {_MAX_GROUPS:,} nodes above the lowest level, got "
                f"{group.max() + 1:,}. Is one of the levels a column of identifiers?"
            )
        # Square roots make a model prefer what many speakers say to what one says often.
        damped = _raised(counts, 0.5)
        # A party that dominates its side loses even its own name to it, so we add a little of the
        # model that it would have directly under the root, and less of the collection's.
        trees = [speakers] + [speakers.loc[:, self.level :]] * (speakers.columns[0] != self.level)
        theta, *lifted = in_threads(lambda tree: self._class_models(damped, tree), trees)
        theta += 0.1 * sum(lifted) + 0.02 * counts.sum(axis=0) / counts.sum()
        features = _usage(counts)
        self.weights_ = significance(theta, features, label, group)
        features.data *= self.weights_[features.indices]
        balance = compute_sample_weight("balanced", label)
        centre = balance @ features / len(label)
        variance = (features.data**2).sum() / len(label) - (2 * features.mean(0) - centre) @ centre
        self.coef_, self.intercept_ = ridge(
            features, label, balance, self.penalty * (variance or 1)
        )

    def _features(self, counts: sparse.csr_array) -> sparse.csr_array:
        paper = self.settings_.form == "paper"
        weighted = counts.copy() if paper else _usage(counts)
        weighted.data *= self.weights_[weighted.indices]
        return normalize(weighted) if paper else weighted

    def _transform(self, texts: Any) -> sparse.csr_array:
        check_is_fitted(self)
        sequences = encode_new(texts, self.settings_.tokenizer)
        if not len(sequences):
            raise ValueError("Expected at least one text to classify, got none.")
        parts = sequences.count().over(self.words_), count_pairs(sequences, self.pairs_).matrix
        return self._features(sparse.hstack(parts, dtype=float))

    def _scores(self, features: sparse.csr_array) -> np.ndarray:
        has_evidence = features.sum(axis=1)[:, None] > 0
        return (features @ self.coef_.T + self.intercept_) * has_evidence

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``; equal if no word is known."""
        return special.softmax(_SHARPNESS * self._scores(self._transform(texts)), axis=1)

    def predict(self, texts: Any) -> np.ndarray:
        """The likeliest label of each text. One without evidence gets "", or -1 among numbers."""
        features = self._transform(texts)
        return decide(self.classes_, self._scores(features), features.sum(axis=1) > 0)

    def score(self, texts: Any, paths: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled texts, against ``paths`` or plain labels."""
        guesses, level = self.predict(texts), self.settings_.level
        labels = require_columns(_as_paths(paths, level), [level])[level]
        return accuracy(given_labels(labels), guesses, sample_weight)

    def explain(self, text: Any, n: int = 10) -> pd.DataFrame:
        """The ``n`` terms of one text that did most to put its class ahead of the runner-up."""
        features = self._transform(text if isinstance(text, Sequences) else [text])[[0]]
        best, second = np.argsort(-self._scores(features)[0], kind="stable")[:2]
        lead = features.data * (self.coef_[best] - self.coef_[second])[features.indices]
        table = pd.DataFrame({"term": self.terms_[features.indices], "contribution": lead})
        table = table.assign(predicted=self.classes_[best], rather_than=self.classes_[second])
        return table.nlargest(n, "contribution").reset_index(drop=True)


def _as_paths(paths: Any, level: str) -> pd.DataFrame:
    """Plain labels are a hierarchy of one level."""
    if hasattr(type(paths), "columns") or isinstance(paths, dict) or np.ndim(paths) == 2:
        frame = as_frame(paths)
        return frame.set_axis([level], axis=1) if list(frame.columns) == [0] else frame
    return given_labels(paths).infer_objects().to_frame(level)


def _speakers(paths: pd.DataFrame, level: str) -> tuple[np.ndarray, pd.DataFrame]:
    """Each text's speaker, and the speakers' paths with labels as numbers.

    Where the paths are too few to be speakers, each text is its own.
    """
    numbered = paths.apply(lambda labels: pd.factorize(labels, sort=True)[0])
    speaker, speakers = distinct_rows(numbered)
    if len(speakers) > 20 and level != paths.columns[-1]:
        return speaker, speakers
    return distinct_rows(numbered.assign(**{"(text)": np.arange(len(paths))}))


def _widely_used(counts: Counts, n: int) -> np.ndarray:
    """The columns of the ``n`` terms that most rows use, widest first."""
    users = np.bincount(counts.matrix.indices, minlength=len(counts.terms))
    return np.argsort(-users, kind="stable")[: min(n, np.count_nonzero(users))]


def _usage(counts: sparse.csr_array) -> sparse.csr_array:
    """Counts, damped and scaled so that a text's length does not matter."""
    return normalize(_raised(counts, 0.75))


def _raised(matrix: sparse.csr_array, power: float) -> sparse.csr_array:
    """Like ``matrix.power``, without its costly sorting."""
    return sparse.csr_array(
        (matrix.data**power, matrix.indices.copy(), matrix.indptr), matrix.shape
    )
