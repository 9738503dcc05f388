"""Classifying texts by the terms that set the nodes of a hierarchy apart."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from ..counts.pairs import common_pairs, count_pairs
from ..counts.table import Counts, require_columns, stop_list, sum_rows
from ..counts.tokenizing import Tokenizer, encode_new
from ..counts.tokens import tokenize
from ..counts.word_order import EncodedTexts
from ..hierarchy.model import HSWLM
from ..plumbing.estimators import settings_of
from ..plumbing.messages import suggest
from .calibration import Calibration
from .classes import accuracy, decide, given_labels
from .linear import fit_calibrated, usage, weighted
from .training import as_paths, find_speakers, labelled

_PAIRED_WORDS = 2000  # pairs are made of this many of the most widely used words
_MAX_GROUPS = 10_000  # more suggest that a column holds identifiers


class HSWLMClassifier(ClassifierMixin, BaseEstimator):
    """Predict one level of a hierarchy from text, with terms weighted by the evidence for them.

    Parameters
    ----------
    level : the column of ``paths`` to predict.
    form : "ridge", ours, which weights a term by how far one class's speakers lead in it, or
        "paper", a linear SVM on counts × θ / θ_collection without pairs.
    alpha, stages : as for ``HSWLM``. Only the paper's form uses them.
    tokenizer, stop_words : as for ``HSWLM``.
    max_words, max_pairs : how many words, and pairs of neighbouring words, are features. Those
        used by the most speakers are kept.
    penalty : the strength of regularisation.

    Attributes
    ----------
    classes_, terms_ : the labels and the features.
    weights_, coef_ : each feature's weight, and each class's coefficients on weighted features.
    calibration_ : turns scores into log-odds, given the number of known words.
    """

    def __init__(
        self,
        level: str = "party",
        *,
        form: str = "ridge",
        alpha: float = 0.07,
        stages: str = "both",
        max_words: int = 8000,
        max_pairs: int = 24000,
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

    def fit(self, texts: Any, paths: Any, controls: Any = None) -> Self:
        """Learn from speeches or whole members: texts that share a path are one speaker.

        ``paths`` has one column a level, from the top down, or is just the labels. ``controls``
        has columns such as the period: classes are compared within each of their combinations,
        and a term counts only as far as it holds in all. Both are matched to the texts by position.
        """
        if self.form not in (forms := ["ridge", "paper"]):
            raise ValueError(f"There is no form={self.form!r}. {suggest(self.form, forms)}")
        if not self.penalty > 0:
            raise ValueError(f"Expected a penalty above 0, got {self.penalty!r}.")
        texts, paths, controls = labelled(texts, paths, controls, self.level, self.tokenizer)
        speaker, speakers, leaves = find_speakers(paths, controls, self.level, texts.lengths())
        self.classes_ = np.asarray(pd.factorize(paths[self.level], sort=True)[1])
        self.settings_, ignored = settings_of(self), stop_list(self.stop_words)
        if self.form == "paper":
            self._fit_svm(self._choose_features(texts, speaker, ignored).astype(float), leaves)
            return self
        if (parts := speakers.parts().max() + 1) > _MAX_GROUPS:
            raise ValueError(
                f"Expected at most {_MAX_GROUPS:,} nodes above the lowest level, counted in each "
                f"value of the controls, got {parts:,}. Is one of those columns an identifier?"
            )
        # A party's name is no sign of a status: the party will move.
        between = leaves.columns[leaves.columns.get_loc(self.level) + 1 : -1]
        for name in pd.unique(paths[between[:1]].dropna().to_numpy().ravel()):
            ignored += tokenize(str(name))
        rates = usage(self._choose_features(texts, speaker, ignored))
        model, self.calibration_ = fit_calibrated(
            rates, speakers, self.penalty, texts, speaker, self._usage
        )
        self.weights_, self.coef_, self.intercept_ = model
        return self

    def _choose_features(
        self, texts: EncodedTexts, speaker: np.ndarray, ignored: list[str]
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
        return both.tocsc().tocsr()  # the quickest way to sort each row's columns

    def _class_models(self, counts: sparse.csr_array, speakers: pd.DataFrame) -> np.ndarray:
        """Each class's HSWLM; a class under several parents gets the mean of its nodes."""
        numbers = np.arange(counts.shape[1]).astype(str)  # a user's token may be spelt as a pair
        model = HSWLM(self.alpha, stages=self.stages).fit(Counts(counts, numbers, speakers))
        nodes = model.tree_.span(model.tree_.depth_of(self.level))
        label = model.nodes_[self.level][nodes].to_numpy(int)
        return normalize(sum_rows(model.models_[nodes], label, len(self.classes_)).toarray(), "l1")

    def _fit_svm(self, counts: sparse.csr_array, speakers: pd.DataFrame) -> None:
        self.weights_ = self._class_models(counts, speakers).max(axis=0) / counts.sum(axis=0)
        svm = LinearSVC(C=1 / self.penalty, class_weight="balanced", dual=False)
        svm.fit(normalize(weighted(counts, self.weights_)), speakers[self.level].to_numpy())
        sides = np.array([[-0.5], [0.5]]) if len(self.classes_) == 2 else np.full((1, 1), 0.5)
        self.coef_, self.intercept_ = sides * svm.coef_, sides[:, 0] * svm.intercept_
        self.calibration_ = Calibration()

    def _count(self, texts: Any) -> sparse.csr_array:
        check_is_fitted(self)
        tokenizer = getattr(self.settings_, "tokenizer", self.tokenizer)  # a loaded model has none
        sequences = encode_new(texts, tokenizer)
        if not len(sequences):
            raise ValueError("Expected at least one text to classify, got none.")
        parts = sequences.count().over(self.words_), count_pairs(sequences, self.pairs_).matrix
        return sparse.hstack(parts)

    def _known_words(self, counts: sparse.csr_array) -> np.ndarray:
        return counts @ (np.arange(counts.shape[1]) < len(self.words_)).astype(np.int32)

    def _usage(self, texts: EncodedTexts) -> tuple[sparse.csr_array, np.ndarray]:
        return usage(counts := self._count(texts)), self._known_words(counts)

    def _features(self, counts: sparse.csr_array) -> sparse.csr_array:
        if self.settings_.form == "paper":
            return normalize(weighted(counts, self.weights_))
        return weighted(usage(counts), self.weights_)

    def _log_odds(self, counts: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Each class's log-odds, and whether each text holds any evidence."""
        features = self._features(counts)
        scores, evidence = features @ self.coef_.T + self.intercept_, features.sum(axis=1) > 0
        return self.calibration_(scores, self._known_words(counts)) * evidence[:, None], evidence

    def predict_proba(self, texts: Any) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``; equal if no word is known."""
        return special.softmax(self._log_odds(self._count(texts))[0], axis=1)

    def predict(self, texts: Any) -> np.ndarray:
        """The likeliest label of each text. One without evidence gets "", or -1 among numbers."""
        log_odds, evidence = self._log_odds(self._count(texts))
        return decide(self.classes_, log_odds, evidence)

    def score(self, texts: Any, paths: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled texts, against ``paths`` or plain labels."""
        guesses, level = self.predict(texts), self.settings_.level
        labels = require_columns(as_paths(paths, level), [level])[level]
        return accuracy(given_labels(labels), guesses, sample_weight)

    def explain(self, text: Any, n: int = 10) -> pd.DataFrame:
        """The ``n`` terms of one text that did most to put its class ahead of the runner-up."""
        counts = self._count(text if isinstance(text, EncodedTexts) else [text])[[0]]
        best, second = np.argsort(-self._log_odds(counts)[0][0], kind="stable")[:2]
        features = self._features(counts)
        lead = features.data * (self.coef_[best] - self.coef_[second])[features.indices]
        table = pd.DataFrame({"term": self.terms_[features.indices], "contribution": lead})
        table = table.astype({"contribution": float})
        table = table.assign(predicted=self.classes_[best], rather_than=self.classes_[second])
        return table.nlargest(n, "contribution").reset_index(drop=True)


def _widely_used(counts: Counts, n: int) -> np.ndarray:
    """The columns of the ``n`` terms that most rows use, widest first."""
    users = np.bincount(counts.matrix.indices, minlength=len(counts.terms))
    return np.argsort(-users, kind="stable")[: min(n, np.count_nonzero(users))]
