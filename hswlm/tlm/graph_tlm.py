"""The GraphTLM estimator: our extension of TLM."""

import warnings
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from ..classifier.classes import decide
from ..counts.embedding import embed
from ..counts.tokenizing import encode_new
from ..plumbing.estimators import check_at_least
from .auditing import accuracy_of, shares_of
from .collection import as_embeddings, prepare
from .labels import check_order, read_labels
from .latent import TINY
from .refinement import correction, discriminant, propagation, spread, unit, word_model
from .tlm import TLM
from .trust import FEWEST, estimated_accuracy, power_for, tempered

# How many guessed documents a label is worth, and how many labels a description is as a seed.
LABEL, DESCRIPTION = 15, 2
# The weights of the parts of a round's scores, and the power that sharpens its guesses.
WORDS, POINTS, SIZES, ERRORS, SHARPEN = 2, 30, 2, 100, 1.8


class GraphTLM(TLM):
    """TLM's guess and label propagation, refined by self-training on a graph of the documents.

    It takes any language. WordNet is used only if it is installed and the texts are English.

    Parameters
    ----------
    descriptions, features, senses : as for ``TLM``.
    rounds : rounds of self-training. Each refits two linear models to the current guesses.
    smoothing : the share of a document's vote that comes from its neighbours, in [0, 1).
    tlm_weight, propagation_weight : the say of TLM and of label propagation in the first guess.
    encoder : a model of the Hugging Face hub, or a folder, with which to embed all texts.

    Attributes
    ----------
    The same as ``TLM``'s. ``p_ct_`` and ``p_ft_`` describe the TLM that makes the first guess.
    labelled_, accuracy_ : which texts had a label; and the rough accuracy, with its interval.
    """

    def __init__(
        self,
        descriptions: Mapping[Any, str] | None = None,
        *,
        rounds: int = 4,
        smoothing: float = 0.65,
        tlm_weight: float = 4.0,
        propagation_weight: float = 2.0,
        features: int = 10_000,
        senses: str = "best",
        encoder: str | None = None,
    ) -> None:
        super().__init__(descriptions, features=features, senses=senses)
        self.rounds = rounds
        self.encoder = encoder
        self.smoothing = smoothing
        self.tlm_weight = tlm_weight
        self.propagation_weight = propagation_weight

    def fit(self, texts: Any, labels: Any = None, embeddings: Any = None) -> Self:
        """Learn from all the texts, and label those whose label is blank, ``None``, NaN or -1.

        ``embeddings`` are any vectors, one for each text. New texts then need theirs too. It warns
        if the labels do not show it to be better than always guessing the commonest topic.
        """
        self._check_settings()
        check_order(texts, labels)
        texts = list(texts) if isinstance(texts, Iterator) else texts
        collection = prepare(texts, self.features, self.window, english=None)
        if embeddings is None and self.encoder is not None:
            read_labels(labels, self.descriptions, len(collection))  # refused before any embedding
            embeddings = embed(texts, self.encoder)
        self.space_ = collection.space_with(as_embeddings(embeddings, len(collection)))
        self._fit(collection, labels)
        topic = self.classes_[self.p_t_.argmax()]
        cautious = np.average(self.accuracy_[:2], weights=[3, 2])  # the low end would cry wolf
        if self.labelled_.sum() >= FEWEST and cautious <= self.p_t_.max():
            warnings.warn(
                f"The labels do not show that this is better than always guessing {str(topic)!r}, "
                f"which is {self.p_t_.max():.0%} of them: its accuracy is about "
                f"{self.accuracy_[0]:.0%}. Label more, or audit it.",
                stacklevel=2,
            )
        return self

    def predict_proba(self, texts: Any, embeddings: Any = None) -> np.ndarray:
        """Calibrated probabilities for new texts, with the columns in the order of ``classes_``."""
        return self._judge(texts, embeddings)[0]

    def predict(self, texts: Any, embeddings: Any = None) -> np.ndarray:
        """Each new text's likeliest topic. One without evidence gets "", or -1 among numbers."""
        probabilities, evidence = self._judge(texts, embeddings)
        return decide(self.classes_, probabilities, evidence)

    def score(
        self, texts: Any, labels: Any, sample_weight: Any = None, embeddings: Any = None
    ) -> float:
        """Accuracy on the texts that have a label."""
        return self._score(self.predict(texts, embeddings), labels, sample_weight)

    def explain(self, text: str, embedding: Any = None) -> pd.DataFrame:
        """What each word adds to the winner's lead. An embedding's own part is not shown."""
        vectors = None if embedding is None else [embedding]
        return self._explain(text, self.predict_proba([text], vectors)[0])

    def accuracy(self, audit: Any = None) -> pd.Series:
        """The share of the unlabelled texts that it gets right, with a 95% interval.

        ``audit`` has a label or a blank for each fitted text: the true labels of a random sample
        that ``fit`` did not get. Without it, this is a rough estimate. ``commonest`` is what always
        guessing the commonest topic would score.
        """
        check_is_fitted(self)
        return accuracy_of(self._guesses(), self.labelled_, audit, self.accuracy_, self.p_t_.max())

    def shares(self, audit: Any = None, by: Any = None) -> pd.DataFrame:
        """Each topic's share of the fitted texts, with a 95% interval, also ``by`` a column.

        ``guessed`` counts the labels and guesses. An ``audit``, as for ``accuracy``, corrects that
        for the model's errors. Without one, the interval allows for all of them, and is wide.
        """
        error = 1 - self.accuracy(audit)["low"]
        return shares_of(self._guesses(), self.labelled_, audit, by, self.classes_, error)

    def _guesses(self) -> pd.Series:
        guesses = pd.Series(self.transduction_, dtype=object)
        return guesses.where(guesses.isin(self.classes_), None)

    def _judge(self, texts: Any, embeddings: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """A new text joins the graph: its own vote, and those of its fitted neighbours."""
        check_is_fitted(self)
        texts, space = list(texts) if isinstance(texts, Iterator) else texts, self.space_
        counts = self.collection_.count(words := encode_new(texts))
        if not len(words):
            return np.empty((0, len(self.classes_))), np.zeros(0, bool)
        if embeddings is None and self.settings_.encoder is not None:
            embeddings = embed(texts, self.settings_.encoder)
        vectors = as_embeddings(embeddings, len(words))
        if (size := 0 if vectors is None else vectors.shape[1]) != len(space.centre):
            wanted = (
                f"embeddings of {len(space.centre)} numbers" if space.turn.size else "no embeddings"
            )
            raise ValueError(f"Expected {wanted}, as in the fit, got {size or 'none'}.")
        points, smoothing = space.place(counts, vectors), self.settings_.smoothing
        scores = normalize(counts) @ self.on_words_ + points @ self.on_points_ + self.bias_
        own, theirs = softmax(scores, axis=1), space.neighbours(points) @ self.votes_
        found = tempered((1 - smoothing) * own + smoothing * theirs, self.power_)
        evidence = (counts @ self.telling_ > 0) | (words.lengths() > 0) & bool(size)
        return np.where(evidence[:, None], found, self.p_t_), evidence

    def _evidence(self) -> np.ndarray:
        embedded = (self.collection_.words.lengths() > 0) & bool(self.space_.turn.size)
        return super()._evidence() | embedded

    def _calibrated(self, y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Estimate the accuracy, from samples that owe nothing to the order of the rows."""
        space, self.labelled_ = self.space_, y.sum(axis=1) > 0
        key = space.node * y.shape[1] + y.argmax(axis=1)

        def sample(which: np.ndarray, most: int) -> np.ndarray:
            rows = np.flatnonzero(which)[np.unique(key[which], return_index=True)[1]]
            return np.random.default_rng(0).permutation(rows)[:most]

        known, others = sample(self.labelled_, 1000), sample(~self.labelled_, 3000)
        judged = others if len(others) >= FEWEST else np.append(others, known)
        points = space.smoothed[space.node[known]], space.smoothed[space.node[judged]]
        self.accuracy_ = estimated_accuracy(points[0], y[known], points[1], probabilities[judged])
        self.power_ = (
            power_for(probabilities[others], self.accuracy_[0]) if judged is others else 1.0
        )
        return tempered(probabilities, self.power_)

    def _transduce(self, y: np.ndarray, pages: sparse.csr_array) -> np.ndarray:
        counts, space = self.collection_.counts, self.space_
        known, words, points = y.sum(axis=1, keepdims=True) > 0, normalize(counts), space.points

        def vote(scores: np.ndarray) -> np.ndarray:
            own = np.where(known, LABEL * y, softmax(scores, axis=1))
            return spread(space.graph, own, self.smoothing, 6) + 1e-6

        # The first guess: TLM, and how near the graph puts each topic's labels and description.
        on_words = np.log(self.p_ft_ + TINY)
        on_words *= self.tlm_weight / unit(words @ on_words)
        on_points, bias = np.zeros((points.shape[1], y.shape[1])), np.log(self.p_t_)
        seeds = y + DESCRIPTION * space.neighbours(space.place(pages)).toarray().T
        near = propagation(space.graph, seeds, known)
        votes = vote(words @ on_words + bias + self.propagation_weight * near)

        # Self-training. Trust starts low, so that early mistakes can still be undone.
        for trust in np.linspace(0, 1, self.rounds + 1)[1:]:
            r = np.where(known, LABEL * y, normalize(votes**SHARPEN, "l1")) + TINY
            on_words = word_model(counts, r)
            on_words *= WORDS / unit(words @ on_words)
            on_points, bias = discriminant(points, r)
            scale = trust * POINTS / unit(points @ on_points + bias)
            on_points = scale * on_points
            bias = scale * bias + np.log(self.p_t_) + trust * SIZES * np.log(r.mean(axis=0))
            scores = words @ on_words + points @ on_points + bias
            votes = vote(scores + trust * ERRORS * correction(space.graph, scores, y))

        self.on_words_, self.on_points_, self.bias_, self.votes_ = on_words, on_points, bias, votes
        return self._calibrated(y, normalize(votes, "l1"))

    def _word_scores(self, counts: sparse.csr_array) -> np.ndarray:
        space, f = self.space_, counts.indices
        moves = space.weighted(counts).toarray()[0, f, None] * space.axes[f]
        moves /= np.linalg.norm(moves.sum(axis=0)) + TINY
        return (
            normalize(counts).data[:, None] * self.on_words_[f]
            + moves @ self.on_points_[: moves.shape[1]]
        )

    def _check_settings(self) -> None:
        super()._check_settings()
        check_at_least(self, rounds=0)
        for name, limit in ("smoothing", 1), ("tlm_weight", np.inf), ("propagation_weight", np.inf):
            if not (isinstance(value := getattr(self, name), Real) and 0 <= float(value) < limit):
                raise ValueError(f"Expected {name} in [0, {limit}), got {value!r}.")
