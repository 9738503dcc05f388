"""The GraphTLM estimator: our extension of TLM."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_scalar

from .latent import TINY
from .refinement import correction, discriminant, propagation, spread, unit, word_model
from .tlm import TLM

# How many guessed documents a label is worth, and how many labels a description is as a seed.
LABEL, DESCRIPTION = 15, 2
# The weights of the parts of a round's scores, and the power that sharpens its guesses.
WORDS, POINTS, SIZES, ERRORS, SHARPEN = 2, 30, 2, 100, 1.5


class GraphTLM(TLM):
    """TLM's guess and label propagation, refined by self-training on a graph of the documents.

    Parameters
    ----------
    descriptions, features, senses : as for ``TLM``.
    rounds : rounds of self-training. Each refits two linear models to the current guesses.
    smoothing : the share of a document's vote that comes from its neighbours, in [0, 1).
    tlm_weight, propagation_weight : the say of TLM and of label propagation in the first guess.

    Attributes
    ----------
    The same as ``TLM``'s. ``p_ct_`` and ``p_ft_`` describe the TLM that makes the first guess.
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
    ) -> None:
        super().__init__(descriptions, features=features, senses=senses)
        self.rounds = rounds
        self.smoothing = smoothing
        self.tlm_weight = tlm_weight
        self.propagation_weight = propagation_weight

    def _transduce(self, y: np.ndarray, pages: sparse.csr_array) -> np.ndarray:
        counts, space = self.collection_.counts, self.collection_.space
        known, words, points = y.sum(axis=1, keepdims=True) > 0, normalize(counts), space.points

        def vote(scores: np.ndarray) -> np.ndarray:
            own = np.where(known, LABEL * y, softmax(scores, axis=1))
            return spread(space.graph, own, self.smoothing, 6) + 1e-6

        # The first guess: TLM, and how near the graph puts each topic's labels and description.
        on_words = np.log(self.p_ft_ + TINY)
        on_words *= self.tlm_weight / unit(words @ on_words)
        on_points, bias = np.zeros((points.shape[1], y.shape[1])), np.log(self.p_t_)
        seeds = y + DESCRIPTION * space.neighbours(space.place(pages)).T.toarray()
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
        return normalize(votes, "l1")

    def _posterior(self, counts: sparse.csr_array) -> np.ndarray:
        """A new text joins the graph: its own vote, and those of its fitted neighbours."""
        space = self.collection_.space
        points = space.place(counts)
        scores = normalize(counts) @ self.on_words_ + points @ self.on_points_ + self.bias_
        own, theirs = softmax(scores, axis=1), space.neighbours(points) @ self.votes_
        smoothing = self.settings_.smoothing
        return normalize((1 - smoothing) * own + smoothing * theirs, "l1")

    def _word_scores(self, counts: sparse.csr_array) -> np.ndarray:
        space, f = self.collection_.space, counts.indices
        moves = space.tf_idf.transform(counts).toarray()[0, f, None] * space.axes[f]
        moves /= np.linalg.norm(moves.sum(axis=0)) + TINY
        return normalize(counts).data[:, None] * self.on_words_[f] + moves @ self.on_points_

    def _check_settings(self) -> None:
        super()._check_settings()
        check_scalar(self.rounds, "rounds", Integral, min_val=0)
        for name, limit in ("smoothing", 1), ("tlm_weight", np.inf), ("propagation_weight", np.inf):
            if not (isinstance(value := getattr(self, name), Real) and 0 <= float(value) < limit):
                raise ValueError(f"Expected {name} in [0, {limit}), got {value!r}.")
