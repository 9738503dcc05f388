"""Picking the part of a hierarchy that is worth showing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..counts.table import Counts
from ..hierarchy.model import HSWLM


def outline(model: HSWLM, n: int = 7, branches: int = 3, depth: int = 2) -> pd.DataFrame:
    """The top of the tree, in reading order: each node's name, depth and top words.

    Under each node only the ``branches`` children with most text are shown.
    """
    tree, sizes = model.tree_, model.counts_.sum(axis=1)

    def walk(number: int) -> Iterator[tuple[str, int, str]]:
        path = tree.paths[number]
        yield str(path[-1]) if path else "(root)", len(path), " ".join(model[path].index[:n])
        if len(path) < min(depth, len(tree.levels)):
            children = tree.below(number, tree.levels[len(path)])
            for child in children[np.argsort(-sizes[children], kind="stable")[:branches]]:
                yield from walk(child)

    return pd.DataFrame(walk(0), columns=["node", "depth", "top words"])


def largest_node(counts: Counts, depth: int) -> tuple:
    """The path of the node with most words at a depth, or at the deepest there is."""
    nodes = counts.group(list(counts.rows.columns[:depth]))
    return tuple(nodes.rows.iloc[nodes.matrix.sum(axis=1).argmax()].dropna())
