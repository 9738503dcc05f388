"""The usual ways to list a group's words, as peers for RobustHSWLM.

Each takes the counts of items, and says which are the group's. It gives a score for each term
that passes its customary threshold, and zero for the others.
"""

import numpy as np
from numpy import ndarray
from scipy import special

from ..counts.table import Counts


def keyness(counts: Counts, own: ndarray) -> ndarray:
    """Dunning's G² on uses, at p < 0.0001."""
    ours, total = own @ counts.matrix, counts.matrix.sum(axis=0)
    return _above(_g2(ours, total, ours.sum() / total.sum()), 15.13)


def dirichlet_log_odds(counts: Counts, own: ndarray) -> ndarray:
    """Monroe, Colaresi and Quinn (2008), with a prior of 1,000 words, at z > 1.96."""
    uses, everyone = own @ counts.matrix, counts.matrix.sum(axis=0) + 1e-9
    prior = 1000 * everyone / everyone.sum()
    ours, theirs = uses + prior, everyone - uses + prior
    difference = np.log(ours / (ours.sum() - ours)) - np.log(theirs / (theirs.sum() - theirs))
    return _above(difference / np.sqrt(1 / ours + 1 / theirs), 1.96)


def dispersion_keyness(counts: Counts, own: ndarray) -> ndarray:
    """After Egbert and Biber (2019): G² on the items that use a term or do not, at p < 0.05."""
    used = (counts.matrix > 0).astype(np.int32)
    ours, total = own @ used, used.sum(axis=0)
    silent = _g2(own.sum() - ours, len(own) - total, own.mean())
    return _above(_g2(ours, total, own.mean()) - silent, 3.84)


def permuted_keyness(counts: Counts, own: ndarray, seed: int = 0) -> ndarray:
    """As R's keyperm (Mildenberger 2023): G², at p ≤ 0.0001 among 20,000 shuffles of speakers.

    A term leaves the race as soon as two shuffles have matched its score.
    """
    sides = Counts(counts.matrix, counts.terms, counts.rows[["member"]].assign(own=own)).group()
    own, words = sides.rows["own"].to_numpy(np.float32), sides.matrix.sum(axis=1)
    total, rng = sides.matrix.sum(axis=0), np.random.default_rng(seed)
    score = _g2(own @ sides.matrix, total, own @ words / words.sum())
    alive = np.flatnonzero(score > 3.84)
    matrix, matched = sides.matrix[:, alive].astype(np.float32).toarray(), np.zeros(len(alive))
    for shuffles in [50, 150, 800, *[1000] * 19]:
        dealt = rng.permuted(np.tile(own, (shuffles, 1)), axis=1)
        ours, share = dealt @ matrix, (dealt @ words / words.sum())[:, None]
        matched += (_g2(ours, total[alive], share) >= score[alive] - 1e-6).sum(axis=0)
        alive, matrix, matched = alive[matched < 2], matrix[:, matched < 2], matched[matched < 2]
    return np.where(np.isin(np.arange(len(score)), alive), score, 0)


def _g2(ours: ndarray, total: ndarray, share: ndarray | float) -> ndarray:
    """G² for a group that has a share of the text; negative if it uses the term less."""
    g2 = special.rel_entr(ours, total * share) + special.rel_entr(total - ours, total * (1 - share))
    return 2 * g2 * np.sign(ours - total * share)


def _above(score: ndarray, threshold: float) -> ndarray:
    return np.where(score > threshold, score, 0)
