"""A number for the paper's two kinds of separation."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..counts.table import links
from . import sparse_models
from .fitted import Hierarchy


def separation(model: Hierarchy) -> pd.DataFrame:
    """How far each node's model is from the mean model of its siblings, ancestors and descendants.

    The measure is total variation, 1 − Σ min(p, q): 0 for equal models, 1 if they share no term.
    Siblings give horizontal separation; the other two give vertical. Nodes without words are
    left out, and a node with no relatives of a kind has no row for that kind.
    """
    tree, theta = model.tree_, model.models_
    size = len(tree.nodes)
    children = links(tree.up[1:], np.arange(1, size), (size, size))
    descendants = generation = children
    while (generation := generation @ children).nnz:
        descendants = descendants + generation
    has_words = (np.diff(theta.indptr) > 0).astype(float)

    def sums(relatives: sparse.csr_array, row: np.ndarray | None = None) -> np.ndarray:
        return sparse_models.look_up((relatives @ theta).sorted_indices(), theta, row)

    above, up = np.zeros(theta.nnz), tree.up
    ancestor = up
    while (ancestor >= 0).any():  # one generation at a time, so the root is never copied to all
        above += sparse_models.look_up(theta, theta, ancestor.clip(0)) * sparse_models.spread(
            theta, ancestor >= 0
        )
        ancestor = np.where(ancestor >= 0, up[ancestor], -1)
    siblings = ((children @ has_words)[up] - 1) * (up >= 0)
    totals = {
        "siblings": (sums(children, up.clip(0)) - theta.data, siblings),
        "ancestors": (above, descendants.T @ has_words),
        "descendants": (sums(descendants), descendants @ has_words),
    }
    tables = []
    for name, (total, number) in totals.items():
        shared = np.minimum(theta.data, total / sparse_models.spread(theta, number.clip(1)))
        apart = (1 - sparse_models.refill(theta, shared).sum(axis=1)).clip(0, 1)
        table = tree.nodes.assign(level=tree.level_names(), relatives=name, separation=apart)
        tables.append(table[(number > 0) & (has_words > 0)])
    return pd.concat(tables, ignore_index=True)
