"""How often a model is right, judged without a random sample, and probabilities that agree.

Cross-validation cannot tell: thirty labels are too few, and chosen ones lie far apart on purpose.
Instead, accuracy is put between chance and what the texts' clusters allow, according to how well
the labels follow those clusters. The constants were fitted to runs on twelve problems.
"""

import numpy as np
from numpy import ndarray
from scipy import optimize
from scipy.special import expit, softmax

_SOFTNESS = 0.2  # of the labels' vote on one another
_FOLLOW = -1.07, 3.0, 0.75  # the log-odds that labels follow the clusters: prior, slope, threshold
_CEILING = -0.59, 1.21, 0.47  # from one, the model's confidence, and nearness to the labels
_WORTH = 70  # that guess counts for this many labels that are each left out and predicted
_MARGIN = 0.14, 2.2  # in standard deviations of one text: a part that stays, and one that shrinks
FEWEST = 10  # texts from which anything is judged


def estimated_accuracy(
    labelled: ndarray, y: ndarray, others: ndarray, probabilities: ndarray
) -> tuple[float, float, float]:
    """An estimate and its interval, from the labelled points, and the others with their guesses."""
    confidence, n = probabilities.max(axis=1).mean(), len(y)
    if n < 2:
        return float(confidence), 0.0, 1.0
    size, cosine = y.sum(axis=0), (labelled @ labelled.T).astype(float)
    paired = y @ size > 1  # a topic's only label cannot be predicted from the others
    near = others @ labelled.T
    weight = np.sqrt(np.bincount(near.argmax(axis=1), minlength=n) + 0.2 * len(near) / n)
    weight *= paired / weight.mean()  # a label that stands for more texts counts for more

    prior = (size - y) / (n - 1)
    lift = softmax(cosine / _SOFTNESS - 1e3 * np.eye(n), axis=1) @ y - prior
    follow = _FOLLOW[0] + _FOLLOW[1] * weight @ (lift * (y - prior - _FOLLOW[2] * lift)).sum(axis=1)
    follow += 2 / (1 + paired.sum())  # with no labels to compare, they get the benefit of the doubt
    chance, ceiling = 1 / len(size), np.dot(_CEILING, [1, confidence, near.max(axis=1).mean()])
    guess = chance + expit(follow) * (np.clip(ceiling, chance, 1) - chance)

    inverse = np.linalg.inv(cosine + 1 + np.eye(n))  # ridge regression, leaving each label out
    right = (y - inverse @ y / inverse.diagonal()[:, None]).argmax(axis=1) == y.argmax(axis=1)
    estimate = (_WORTH * guess + weight @ right) / (_WORTH + weight.sum())
    margin = max(np.sqrt(estimate * (1 - estimate)), 0.2)
    margin *= _MARGIN[0] + _MARGIN[1] / np.sqrt(paired.sum() + 8)
    return float(estimate), float(max(estimate - margin, 0)), float(min(estimate + margin, 1))


def tempered(probabilities: ndarray, power: float) -> ndarray:
    """Sharper or flatter probabilities, in the same order."""
    return softmax(power * np.log(probabilities + 1e-300), axis=1)


def power_for(probabilities: ndarray, accuracy: float) -> float:
    """The power at which the mean confidence is the given accuracy, as nearly as it can be."""

    def gap(log_power: float) -> float:
        return abs(tempered(probabilities, np.exp(log_power)).max(axis=1).mean() - accuracy)

    return float(np.exp(optimize.minimize_scalar(gap, bounds=(-4, 1), method="bounded").x).round(6))
