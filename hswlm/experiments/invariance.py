"""Section 4.3: does an entity's model stay the same from period to period?"""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..counts.table import Counts
from ..hierarchy import sparse_models
from ..hierarchy.model import HSWLM
from ..hierarchy.robust import RobustHSWLM
from ..plumbing.messages import progress
from .members import Members

Models = dict[tuple[str, str], tuple[pd.Series, np.ndarray]]  # by level and kind, with their names


def _smooth(model: np.ndarray, collection: np.ndarray, smoothing: float) -> np.ndarray:
    """Jelinek-Mercer smoothing: ``smoothing`` is the collection's share."""
    return (1 - smoothing) * model + smoothing * collection


def _js_divergence(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Jensen-Shannon divergence in bits, between each row of ``p`` and each row of ``q``."""
    return np.nan_to_num(cdist(np.atleast_2d(p), np.atleast_2d(q), "jensenshannon")) ** 2 / np.log(
        2
    )


def divergences(
    members: Members,
    alpha: float = 0.005,
    smoothing: float = 0.5,
    seed: int = 0,
    robust: bool = False,
) -> pd.DataFrame:
    """The divergence between statuses' and parties' models of different periods, pair by pair.

    ``comparison`` is "same" for one entity in two periods, "different" for two entities, and
    "shuffled" for one entity after the members of each period were dealt to seats at random.
    ``robust`` adds RobustHSWLM's models of single words; an empty one is in no pair.
    """
    if len(members.periods) < 2:
        raise ValueError(f"Invariance needs two or more periods, got only {members.periods}.")
    if not 0 <= smoothing <= 1:
        raise ValueError(f"Expected smoothing from 0 to 1, got {smoothing}.")
    rng, tables = np.random.default_rng(seed), []
    for shuffled in progress([False, True], "Comparing"):
        fits = {}
        for period in members.periods:
            counts = members.of(period)
            order = rng.permutation(len(counts)) if shuffled else slice(None)
            dealt = Counts(counts.matrix[order], counts.terms, counts.rows)
            fits[period] = _models(dealt, alpha, smoothing, robust)
        for first, second in combinations(members.periods, 2):
            table = _compare(fits[first], fits[second]).assign(first=first, second=second)
            same = table["entity"] == table["other"]
            table["comparison"] = "shuffled" if shuffled else np.where(same, "same", "different")
            tables.append(table[same] if shuffled else table)
    return pd.concat(tables, ignore_index=True)


def contrast(table: pd.DataFrame) -> pd.DataFrame:
    """Mean divergences side by side, and how often an entity's nearest model is its own, in %."""
    by = ["level", "model"]
    means = table.pivot_table("divergence", by, "comparison")
    means = means.reindex(columns=["same", "different", "shuffled"]).rename_axis(columns=None)
    real, pair = table[table["comparison"] != "shuffled"], [*by, "first", "second", "entity"]
    real = real[(real["comparison"] == "same").groupby([real[c] for c in pair]).transform("any")]
    nearest = real.loc[real.groupby(pair)["divergence"].idxmin()]
    found = (nearest["comparison"] == "same").groupby([nearest[c] for c in by]).mean()
    return means.assign(recognised=100 * found)


def _models(counts: Counts, alpha: float, smoothing: float, robust: bool) -> Models:
    fit = HSWLM(alpha).fit(counts)
    standard = sparse_models.distributions(fit.counts_)
    kinds = {"standard": standard, "HSWLM": fit.models_}
    if robust:
        ours = RobustHSWLM(mask_names=False, tentative=0).fit(counts)
        kinds["RobustHSWLM"] = Counts(ours.models_, ours.terms_).over(fit.terms_)
    models = {}
    for (depth, level), (kind, matrix) in product([(1, "status"), (2, "party")], kinds.items()):
        own, names = (
            matrix[fit.tree_.span(depth)].toarray(),
            fit.nodes_[level][fit.tree_.span(depth)],
        )
        some = own.any(axis=1)
        models[level, kind] = names[some], _smooth(own[some], standard[[0]].toarray(), smoothing)
    return models


def _compare(first: Models, second: Models) -> pd.DataFrame:
    tables = []
    for (level, kind), (names, p) in first.items():
        others, q = second[level, kind]
        pairs = pd.MultiIndex.from_product([names, others], names=["entity", "other"])
        divergence = _js_divergence(p, q).ravel()
        tables.append(
            pairs.to_frame(index=False).assign(level=level, model=kind, divergence=divergence)
        )
    return pd.concat(tables, ignore_index=True)
