"""Reading the models: word lists, their sizes, their stability and their changes."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from ..base.messages import progress
from ..counting.counts import Counts
from ..estimation.hierarchical.model import HSWLM
from .members import Members


def word_lists(model: HSWLM, n: int = 8) -> pd.Series:
    """The top words of each node above the lowest level, as one line."""
    depth = model.tree_.depth
    wanted = depth < max(depth.max(), 2)
    paths = [model.tree_.paths[number] for number in np.flatnonzero(wanted)]
    lines = {
        node_name(path): " ".join(model[path].index[:n]) for path in sorted(paths, key=node_name)
    }
    return pd.Series(lines, name="top words", dtype="str").rename_axis("node")


def outline(model: HSWLM, n: int = 7, branches: int = 3, depth: int = 2) -> pd.DataFrame:
    """The top of the tree, in reading order: each node's name, depth and top words.

    Under each node only the ``branches`` children with most text are shown.
    """
    tree, sizes = model.tree_, model.counts_.sum(axis=1)

    def walk(number: int) -> Iterator[tuple[str, int, str]]:
        path = tree.paths[number]
        yield node_name(path[-1:]), len(path), " ".join(model[path].index[:n])
        if len(path) < min(depth, len(tree.levels)):
            children = tree.below(number, tree.levels[len(path)])
            for child in children[np.argsort(-sizes[children], kind="stable")[:branches]]:
                yield from walk(child)

    return pd.DataFrame(walk(0), columns=["node", "depth", "top words"])


def node_name(path: tuple) -> str:
    return " / ".join(map(str, path)) or "(root)"


def largest_node(counts: Counts, depth: int) -> tuple:
    """The path of the node with most words at a depth, or at the deepest there is."""
    nodes = counts.group(list(counts.rows.columns[:depth]))
    return tuple(nodes.rows.iloc[nodes.matrix.sum(axis=1).argmax()].dropna())


def model_sizes(counts: Counts, alphas: Iterable[float]) -> pd.DataFrame:
    """For each α and level, the median number of terms in a node's model."""
    tables = []
    for alpha in progress(alphas, "Fitting"):
        model = HSWLM(alpha).fit(counts)
        sizes = pd.Series(np.diff(model.models_.indptr), name="terms")
        medians = sizes.groupby(model.tree_.level_names().rename("level"), sort=False).median()
        tables.append(medians.reset_index().assign(alpha=alpha))
    return pd.concat(tables, ignore_index=True)


def stability(
    counts: Counts, alpha: float = 0.005, n: int = 20, resamples: int = 20, seed: int = 0
) -> pd.DataFrame:
    """For the top words of every inner node: in what share of resamples they stay in the top.

    A resample draws each parent's lowest nodes (a party's members) again, with replacement.
    """
    counts, rng = counts.group(), np.random.default_rng(seed)
    inner = list(counts.rows.columns[:-1])

    def top(sample: Counts) -> pd.DataFrame:
        words = HSWLM(alpha).fit(sample).top_terms(n, levels=inner)
        return words[[*inner, "term"]]

    families = counts.rows.groupby(inner, dropna=False).indices.values()
    draws = [
        top(counts[np.concatenate([rng.choice(rows, len(rows)) for rows in families])])
        for _ in progress(range(resamples), "Resampling")
    ]
    share = (pd.concat(draws).value_counts(dropna=False) / resamples).reset_index(name="stability")
    return top(counts).merge(share, how="left").fillna({"stability": 0.0})


def entering_government(members: Members, alpha: float = 0.005, n: int = 50) -> pd.DataFrame:
    """For each party that enters government, the top words that it keeps, gains and loses.

    A word is kept if it is among the top ``n`` before and after. It is gained or lost if it is
    among them on one side, and not in the party's model at all on the other.
    """
    fits = {period: HSWLM(alpha).fit(members.of(period)) for period in members.periods}
    rows = []
    for earlier, later in pairwise(members.periods):
        for party in members.rows["party"].drop_duplicates().sort_values():
            out, into = ("opposition", party), ("government", party)
            if out in fits[earlier].tree_.numbers and into in fits[later].tree_.numbers:
                before, after = fits[earlier][out].index, fits[later][into].index
                changes = {
                    "keeps": after[:n].intersection(before[:n], sort=False),
                    "gains": after[:n].difference(before, sort=False),
                    "loses": before[:n].difference(after, sort=False),
                }
                rows += [(party, later, k, " ".join(w[:8]), len(w)) for k, w in changes.items()]
    return pd.DataFrame(rows, columns=["party", "period", "change", "first words", "words"])
