"""From the evidence to lists: the verdict on each term, its rank, and the level that keeps it."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .siblings import FEWEST, FOLD
from .tree import Tree

ALONE = "no sibling to compare with"
FEW_SPEAKERS = f"used by under {FEWEST} speakers"
FEW_TEXTS = f"used in under {FEWEST} texts"
SELDOM = f"under {FOLD} times the others' rate"
ONE_SPEAKER = "mostly one speaker's"
PARTIAL = "not shared by all its parts"
CHANCE = "could be chance"
ELSEWHERE = "belongs to another level"
OVERLAP = "overlaps a listed term"
MINORITY = "not used by most speakers"
DISPLACED = [ELSEWHERE, OVERLAP]
# The checks in their order, each with the reasons that it can give.
CHECKS = {
    "siblings": [ALONE],
    "speakers": [FEW_SPEAKERS, FEW_TEXTS, MINORITY],
    "rate": [SELDOM],
    "top speaker": [ONE_SPEAKER],
    "parts": [PARTIAL],
    "chance": [CHANCE],
    "level": [ELSEWHERE],
    "phrases": [OVERLAP],
}
REASONS = pd.CategoricalDtype(["", *chain(*CHECKS.values())])
RATES = ["rate", "rate_low", "rate_high", "others_rate", "ratio", "ratio_low", "ratio_high"]
EVIDENCE = ["count", "speakers", "texts", "top_share", *RATES, "q"]
COLUMNS = ["term", "probability", *EVIDENCE, "tentative", "reason"]


def reasons(failures: dict[str, Any]) -> pd.Categorical:
    """Each row's first failure, or a blank."""
    codes = np.select(
        np.broadcast_arrays(*failures.values()), REASONS.categories.get_indexer(list(failures)), 0
    )
    return pd.Categorical.from_codes(codes, dtype=REASONS)


def judge(evidence: pd.DataFrame, of_texts: bool) -> pd.DataFrame:
    """Add which check each term fails, but for chance, and its weight if it is ``sure`` or not.

    A term that speakers or texts support weighs more the surer, the more distinctive and the more
    widely used it is. Any other comes after those, by a score that takes each use for evidence.
    """
    e = evidence
    failures = {
        ALONE: ~e.pop("compared"),
        FEW_TEXTS if of_texts else FEW_SPEAKERS: ~e.pop("enough"),
        SELDOM: ~e.pop("often"),
        ONE_SPEAKER: ~e.pop("spread"),
        PARTIAL: ~e.pop("everywhere"),
    }
    supported = (e["z"] > 2) & ~failures[ONE_SPEAKER] & ~failures[PARTIAL]
    tested = e.pop("z").clip(0.1) * np.log(e["ratio_low"].clip(1.05, np.e)) * np.sqrt(e["speakers"])
    lift, count = np.log(e["ratio"].clip(1)), e["count"].astype(float)
    rough = np.sqrt((count * (lift - 1 + np.exp(-lift))).clip(0)) * lift.clip(0, 2)
    return e.assign(
        reason=reasons(failures),
        sure=tested,
        weight=tested.where(
            supported, -1 / (1 + rough) - (failures[PARTIAL] | failures[SELDOM]) - (e["count"] < 2)
        ),
    )


def at_rate(table: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """Judged evidence at a false discovery rate: a blank reason now means established."""
    reason = table["reason"].mask((table["reason"] == "") & (table["q"] > fdr), CHANCE)
    return table.assign(reason=reason, weight=table["weight"].mask(reason == "", table["sure"]))


def best(table: pd.DataFrame, tentative: int) -> pd.DataFrame:
    """Each node's established terms and its best other ones, in that order."""
    table = table[table["reason"] != MINORITY]
    later = (table["reason"] != "").to_numpy()
    keys = {"run": 2 * table["node"] + later, "weight": -table["weight"], "term": table["term"]}
    order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()
    run = keys["run"].to_numpy()[order]
    rank = np.arange(len(run)) - run.searchsorted(run)
    return table.iloc[order[~later[order] | (rank < tentative)]]


def one_level(table: pd.DataFrame, tree: Tree, groups: int) -> pd.DataFrame:
    """Leave each term to one node on any path down the tree.

    That is the highest node that established it, unless a group below it, at a depth of at most
    ``groups``, stands out more from its siblings. The root gives way to any group, and to a speaker
    who surely uses the term three times as often as the others do.
    """
    node, term, low = (table[name].to_numpy() for name in ("node", "term", "ratio_low"))
    held, width = (table["reason"] == "").to_numpy(), term.max(initial=0) + 1
    holders = pd.Index(node[held] * width + term[held])
    pairs, above = [], node
    while (above := tree.up[above].clip(0)).any():
        found = holders.get_indexer(above * width + term)
        below = np.flatnonzero((found >= 0) & (above > 0))
        pairs.append((below, np.flatnonzero(held)[found[below]]))
    taken = np.isin(term, term[held & (node > 0) & ((tree.depth[node] <= groups) | (low >= 3))])
    lost = np.where(node == 0, taken, ~taken & np.isin(term, term[held & (node == 0)]))
    for below, over in pairs:
        lost[
            over[
                held[below] & (tree.depth[node[below]] <= groups) & (low[below] > 1.01 * low[over])
            ]
        ] = True
    for below, over in reversed(pairs):
        lost[below[~lost[over]]] = True
    only_child = np.bincount(tree.up[1:], minlength=len(tree.up))[tree.up[node]] == 1
    reason = table["reason"].mask(lost, ELSEWHERE)
    return table.assign(reason=reason.mask(lost & only_child & (node > 0), ALONE))


def finished(table: pd.DataFrame, tentative: int) -> pd.DataFrame:
    """The lists in their order, with probabilities. Displaced terms follow, for ``evidence``."""
    displaced = table["reason"].isin(DISPLACED)
    table = pd.concat([best(table[~displaced], tentative), table[displaced & (table["q"] < 1)]])
    table = table.sort_values("node", kind="stable", ignore_index=True)
    weight = table.pop("weight").where(table["reason"] == "", 0.0)
    table["probability"] = (weight / weight.groupby(table["node"]).transform("sum")).fillna(0.0)
    return table.reindex(columns=["node", "term", "probability", *EVIDENCE, "reason"])
