"""From a linear model's scores to probabilities that reflect a text's length."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy import ndarray
from scipy import optimize, special
from sklearn.preprocessing import normalize

from ..counts.word_order import EncodedTexts, excerpts

LENGTHS = np.array([8, 32, 128, 512, 2048])  # each stands for texts of half to twice as many words
_EXCERPTS, _WORDS = 1000, 300_000  # at most, of each length
_FEW = 100  # with fewer whole texts of a length, longer ones are cut
_SHARPNESS = 6.0  # turns scores into log-odds where there is nothing to learn that from
_PRIOR = np.log([_SHARPNESS, 100, 0.5])  # a guess at sharpness, half and power
_FIRMNESS = np.array([1, 0.25, 4])  # the precision of that guess
_CHANGE = 0.15  # error that no length averages out, since new texts come from other debates


class Drift(NamedTuple):
    """How scores shift in short texts, from which most terms are absent: lengths by classes."""

    log_words: ndarray
    shift: ndarray

    @classmethod
    def measure(cls, shift: ndarray, words: ndarray, band: ndarray) -> Self:
        """From excerpts' scores less their speakers'. It fades to nothing at twice the longest."""
        share = normalize(band == np.unique(band)[:, None], "l1") if len(band) else np.zeros((0, 0))
        knots = np.maximum.accumulate(share @ np.log(np.maximum(words, 1)))
        end = knots.max(initial=0) + np.log(2)
        return cls(np.append(knots, end), np.vstack([share @ shift, np.zeros(shift.shape[1])]))

    def at(self, words: ndarray) -> ndarray:
        size = np.log(np.maximum(words, 1))
        shares = [np.interp(size, self.log_words, knot) for knot in np.eye(len(self.shift))]
        return np.column_stack(shares) @ self.shift


@dataclass(frozen=True)
class Calibration:
    """Log-odds for n words: (scores − drift) · slope, where the slope grows with n.

    1 / slope = ((n + half) / n) ** power / sharpness + change. By default it is constant.
    """

    drift: Drift | None = None
    sharpness: float = _SHARPNESS
    half: float = 0
    power: float = 1
    change: float = 0

    def __call__(self, scores: ndarray, words: ndarray) -> ndarray:
        noise = (1 + self.half / np.maximum(words, 1)) ** self.power / self.sharpness + self.change
        return (scores - self.drift.at(words) if self.drift else scores) / noise[:, None]


def sample(
    texts: EncodedTexts, speaker: ndarray, label: ndarray
) -> tuple[EncodedTexts, ndarray, ndarray]:
    """Short texts from all classes alike, each one's speaker, and its band among ``LENGTHS``.

    An interjection is unlike a cutting from a speech, so we cut only if too few texts are short.
    """
    rng, words, drawn = np.random.default_rng(0), texts.lengths(), []
    # The draw must not depend on the order of the rows, so texts are sorted by their content.
    sums = [
        np.add.reduceat(flat, at[:-1], dtype=int) for flat, at in map(texts.flat, texts.batches())
    ]
    order = np.lexsort([np.concatenate(sums), speaker])
    for band, length in enumerate(LENGTHS):
        fit = order[words[order] >= length / 2]
        whole = words[fit] < 2 * length
        fit = fit[whole] if whole.sum() >= _FEW else fit
        chance = 1 / np.bincount(label[fit])[label[fit]]
        number = min(_WORDS // length, _EXCERPTS, 8 * len(fit))
        which = rng.choice(fit, number, p=chance / chance.sum()) if number else fit
        size = np.where(words[which] < 2 * length, words[which], length)
        drawn.append([which, rng.integers(words[which] - size + 1), size, np.full(number, band)])
    which, start, size, bands = np.hstack(drawn)
    return excerpts(texts, which, start, size), speaker[which], bands


def calibrate(
    scores: ndarray, words: ndarray, label: ndarray, weight: ndarray, drift: Drift
) -> Calibration:
    """The likeliest calibration, given held-out speakers' scores without their drift.

    A weak prior decides what a few speakers cannot.
    """
    n, own = np.maximum(words, 1), scores[np.arange(len(label)), label]

    def loss(logs: ndarray) -> tuple[float, ndarray]:
        sharpness, half, power = np.exp(logs)
        share = n / (n + half)
        slope = sharpness * share**power
        total = special.logsumexp(slope[:, None] * scores, axis=1)
        expected = (np.exp(slope[:, None] * scores - total[:, None]) * scores).sum(axis=1)
        by_log = np.stack([np.ones(len(n)), power * (share - 1), power * np.log(share)])
        away = logs - _PRIOR
        gradient = by_log @ (weight * slope * (expected - own)) + _FIRMNESS * away
        return weight @ (total - slope * own) + _FIRMNESS @ away**2 / 2, gradient

    best = optimize.minimize(loss, _PRIOR, jac=True, bounds=[(-5, 5), (-5, 15), (-3, 1)]).x
    sharpness, half, power = np.exp(best).tolist()
    return Calibration(drift, sharpness, half, power, _CHANGE / scores.shape[1])
