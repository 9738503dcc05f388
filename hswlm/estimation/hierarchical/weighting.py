"""How much each term should count when a text is classified."""

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array, diags_array

from ...counting.counts import links


def significance(theta: ndarray, usage: csr_array, label: ndarray, group: ndarray) -> ndarray:
    """Each term's weight: ∛(θ · margin) · reach / spread, for the class where that is largest.

    ``theta`` holds each class's HSWLM, and ``usage`` each speaker's damped rates. A group is the
    node just above a speaker (a party). The margin is mostly the gap between a class's lowest
    group and the highest group of any other class, so a term scores only if the whole class
    uses it and no rival does. The spread is how much speakers differ within their classes.
    The reach discounts a term that hardly anyone uses.
    """
    group_mean, group_size = _means(usage, group)
    class_mean, class_size = _means(usage, label)
    squares = np.bincount(usage.indices, usage.data**2, usage.shape[1])
    spread = np.sqrt(np.maximum(squares - class_size @ class_mean**2, 0))
    spread += 0.1 * (np.median(spread) or 1)

    of_group = label[np.unique(group, return_index=True)[1]]
    few = group_size < 3  # too few speakers to judge a group by
    group_mean[few] = class_mean[of_group[few]]
    mine = [of_group == c for c in range(len(theta))]
    lowest = np.stack([group_mean[own].min(axis=0) for own in mine])
    highest = np.stack([group_mean[own].max(axis=0) for own in mine])
    second, first = np.partition(highest, -2, axis=0)[-2:]
    worst_gap = lowest - np.where(highest == first, second, first)

    votes = csr_array(np.stack(mine) * np.sqrt(group_size))
    total, weight = votes @ group_mean, votes.sum(axis=1)[:, None]
    mean_gap = total / weight - (total.sum(axis=0) - total) / (weight.sum() - weight)

    evidence = np.sqrt(class_size / (class_size + len(label)))[:, None]
    margin = np.maximum(0.75 * worst_gap + 0.25 * mean_gap, 0) * evidence / spread
    users = np.bincount(usage.indices, minlength=usage.shape[1])
    reach = users / (users + 0.03 * len(label))
    return np.cbrt((theta * margin).max(axis=0)) * reach / spread


def _means(matrix: csr_array, group: ndarray) -> tuple[ndarray, ndarray]:
    size = np.bincount(group)
    members = links(group, np.arange(len(group)), (len(size), len(group)))
    return (diags_array(1 / size) @ members @ matrix).toarray(), size
