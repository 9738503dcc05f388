"""The default classifier's model: weighted rates, a linear fit, and a check on unseen speakers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy.sparse import csr_array, vstack
from sklearn.preprocessing import normalize

from ..counts.word_order import EncodedTexts
from ..plumbing.messages import progress
from .calibration import LENGTHS, Calibration, Drift, calibrate, sample
from .ridge import ridge
from .training import Speakers, deal
from .weighting import significance

_DAMPING = 0.75  # a count is raised to this power, since a repeated term says less each time
_FOLDS = 4  # calibration sets aside a quarter of the speakers at a time
_ENOUGH, _MOST = 400, 20_000  # speakers that calibration holds out, and learns from


class Linear(NamedTuple):
    weights: ndarray
    coef: ndarray
    intercept: ndarray

    def scores(self, rates: csr_array) -> ndarray:
        return weighted(rates, self.weights) @ self.coef.T + self.intercept


def usage(counts: csr_array) -> csr_array:
    """Counts, damped and scaled to unit length."""
    data = np.power(counts.data, _DAMPING, dtype=np.float32)
    return normalize(csr_array((data, counts.indices, counts.indptr), counts.shape), copy=False)


def weighted(matrix: csr_array, weights: ndarray) -> csr_array:
    data = matrix.data * weights[matrix.indices]
    return csr_array((data, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def fit_linear(rates: csr_array, speakers: Speakers, penalty: float) -> Linear:
    """Weight the terms, and fit a model in which every class counts equally."""
    trust, label = speakers.trust(), speakers.label
    weights = significance(rates, trust, label, speakers.parts(), speakers.stratum)
    features = weighted(rates, weights := weights.astype(np.float32))
    features.eliminate_zeros()
    balanced = trust / np.bincount(label, trust)[label]
    penalty *= 2 / (label.max() + 1)  # in step with a class's share of the rows
    return Linear(weights, *ridge(features, label, balanced / balanced.mean(), penalty))


def fit_calibrated(
    rates: csr_array,
    speakers: Speakers,
    penalty: float,
    texts: EncodedTexts,
    speaker: ndarray,
    read: Callable[[EncodedTexts], tuple[csr_array, ndarray]],
) -> tuple[Linear, Calibration]:
    """A model of all the speakers, calibrated by how models without some of them score those.

    ``speaker`` says whose each text is, and ``read`` gives texts' rates and known words.
    """
    pieces, whose, band = sample(texts, speaker, speakers.label[speaker])
    short, words = read(pieces) if len(pieces) else (rates[:0], whose)
    # Some speakers are added, since very short texts yield no excerpt.
    chosen = np.union1d(whose, np.arange(0, len(speakers), 1 + len(speakers) // _ENOUGH // _FOLDS))
    at = np.searchsorted(chosen, whose)
    # The excerpts, and then all the words of each of their speakers.
    probes, whose = vstack([short, rates[chosen]]), np.append(whose, chosen)
    words = np.append(words, speakers.words[chosen])

    def probe(model: Linear, seen: ndarray) -> tuple[ndarray, Drift]:
        scores, mine = model.scores(probes), np.flatnonzero(seen[chosen[at]])
        shift = scores[mine] - scores[len(at) + at[mine]]
        return scores, Drift.measure(shift, words[mine], band[mine])

    scores = np.zeros((len(whose), speakers.label.max() + 1), np.float32)
    tested = np.zeros(len(whose), bool)
    for seen, held in progress(list(_splits(speakers)), "Calibrating"):
        found, drift = probe(fit_linear(rates[seen], speakers[seen], penalty), ~held)
        scores[held[whose]] = (found - drift.at(words))[held[whose]]
        tested |= held[whose]
    model = fit_linear(rates, speakers, penalty)
    drift = probe(model, np.ones(len(speakers), bool))[1]
    band, label = np.append(band, np.full(len(chosen), len(LENGTHS))), speakers.label[whose]
    rows = pd.DataFrame({"band": band, "label": label, "speaker": whose})[tested]
    # Each length counts for as many speakers as it has, which its classes share equally.
    by_band = rows.groupby("band").transform("nunique")
    weight = (
        by_band["speaker"] / by_band["label"] / rows.groupby(["band", "label"]).transform("size")
    )
    return model, calibrate(scores[tested], words[tested], label[tested], weight.to_numpy(), drift)


def _splits(speakers: Speakers) -> Iterator[tuple[ndarray, ndarray]]:
    """Speakers to learn from and to hold out, until enough have been. No class is ever emptied."""
    label, fold, done = speakers.label, deal(speakers.person, speakers.label, _FOLDS), 0
    for number in range(_FOLDS):
        held = (fold == number) & np.isin(label, label[fold != number])
        seen = ~held
        if seen.sum() > _MOST:
            seen &= np.random.default_rng(0).random(len(seen)) < _MOST / seen.sum()
            seen[np.flatnonzero(~held)[np.unique(label[~held], return_index=True)[1]]] = True
        if held.any() and done < _ENOUGH:
            done += held.sum()
            yield seen, held
