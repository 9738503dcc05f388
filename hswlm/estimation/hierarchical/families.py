"""Who is compared with whom in a tree, and who counts as a speaker."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import special

from ...base.messages import progress
from ...base.threads import in_threads
from ...counting.counts import add_rows, distinct_rows, links
from ...counting.lexicon import TEXT
from ...counting.tally import Tally
from . import placement
from .contrasts import q_values
from .rates import Items
from .siblings import Siblings
from .tree import Tree, speaker_level


class Families:
    """A tally, arranged so that any node can be compared with its siblings.

    An only child is compared with its nearest cousins. ``heads`` holds the ancestor that they
    share, or -1 for a node that has none, and for one without words.
    """

    def __init__(self, tally: Tally, speaker: str | None) -> None:
        rows = tally.counts.rows
        self.tally, self.tree = tally, (tree := Tree(rows[tally.levels]))
        speaker = speaker_level(tree.levels, speaker)
        self.speaker = None if speaker is None else tree.depth_of(speaker)
        self.groups = len(tree.levels) if self.speaker is None else self.speaker - 1  # their depth
        self.stratum = distinct_rows(rows[tally.controls])[0]
        self.controls = [pd.factorize(rows[name], sort=True)[0] for name in tally.controls]
        # By depth: each row's label, and its node, or -1 if it has no words or its path has ended.
        labels = [*tree.levels, *[TEXT] * (TEXT in rows)]
        self.labels = [tree.home * 0, *(pd.factorize(rows[name], sort=True)[0] for name in labels)]
        self.nodes: list[ndarray] = []
        node = tree.home
        for depth in reversed(range(len(tree.levels) + 1)):
            here = tree.depth[node] == depth
            self.nodes.insert(0, np.where(here & (tally.words > 0), node, -1))
            node = np.where(here, tree.up[node], node)
        self._sorted = [(order := np.argsort(n, kind="stable"), n[order]) for n in self.nodes]
        self.heads = np.full(len(tree.depth), -1)
        for nodes in (np.unique(nodes[nodes > 0]) for nodes in self.nodes):
            above = tree.up[nodes]
            while len(nodes) > 1 and (alone := self.heads[nodes] < 0).any():
                found = alone & (np.bincount(above)[above] > 1)
                self.heads[nodes[found]], above = above[found], tree.up[above].clip(0)

    def of_all(self, fdr: float, spare: int) -> Iterable[pd.DataFrame]:
        """The judged evidence for every node's established terms, and for some ``spare`` ones."""

        def family(head: int, depth: int) -> pd.DataFrame:
            if depth < 0:
                return placement.best(self._unrivalled(head, fdr), spare)
            table = self._compared(head, depth, fdr, None)
            own = self.heads[table["node"]] == head
            return placement.best(table if own.all() else table[own], spare)

        spoken = np.setdiff1d(np.concatenate(self.nodes), [-1])
        alone = self.heads[spoken] < 0
        jobs = (
            np.where(alone, spoken, self.heads[spoken]),
            np.where(alone, -1, self.tree.depth[spoken]),
        )
        heads, depths = np.unique(jobs, axis=1)
        each: Any = map if self.tally.texts.nnz > 10_000_000 else in_threads  # a family is a copy
        return progress(each(family, heads, depths), "Testing", len(heads))

    def of_node(self, node: int, fdr: float) -> pd.DataFrame:
        """The judged evidence for every term that a node uses."""
        if self.heads[node] < 0:
            return self._unrivalled(node, fdr)
        return self._compared(self.heads[node], self.tree.depth[node], fdr, node)

    def _rows(self, node: int) -> ndarray:
        order, nodes = self._sorted[self.tree.depth[node]]
        return order[slice(*nodes.searchsorted([node, node + 1]))]

    def _persons(self, rows: ndarray, depth: int) -> ndarray:
        """Each row's speaker, by the name at a depth. One node's nameless rows are one speaker."""
        label = self.labels[depth][rows]
        return np.unique(np.where(label < 0, -1 - self.tree.home[rows], label), False, True)[1]

    def _compared(self, head: int, depth: int, fdr: float, only: int | None) -> pd.DataFrame:
        witnesses = min(max(self.speaker or 0, depth + 1), len(self.labels) - 1)  # their depth
        rows = self._rows(head)
        rows = rows[self.nodes[depth][rows] >= 0]
        children, child = np.unique(self.nodes[depth][rows], return_inverse=True)
        stratum = np.unique(self.stratum[rows], return_inverse=True)[1]
        parts = [control[rows] for control in self.controls]
        if depth + 1 < witnesses:  # a status's parts are its parties too
            parts.append(self.nodes[depth + 1][rows] + 1)
        item, first = _runs(keys := [child, self._persons(rows, witnesses), stratum, *parts])
        uses, texts, which = self.tally.counts.matrix, self.tally.texts, rows[first]
        if len(first) < len(rows):
            uses, texts = (add_rows(matrix[rows], item, len(first)) for matrix in (uses, texts))
            which = np.arange(len(first))
        child, person, stratum, *parts = (key[first] for key in keys)
        words = np.bincount(item, self.tally.words[rows])
        items = Items(uses, texts, which, words, child, person, stratum)
        siblings = Siblings(items, parts, by_texts=witnesses == depth)
        table = siblings.evidence(None if only is None else int(children.searchsorted(only)))
        table["node"] = children[table.pop("child")]
        return placement.judge(table, fdr, witnesses == depth or witnesses > len(self.tree.levels))

    def _unrivalled(self, node: int, fdr: float) -> pd.DataFrame:
        """A node's commonest terms. The root establishes those that most speakers use."""
        rows, uses = self._rows(node), self.tally.counts.matrix
        person = self._persons(rows, self.speaker or len(self.labels) - 1)
        size = person.max(initial=-1) + 1
        by_person, top = (
            links(person, rows, (size, uses.shape[0])) @ uses,
            np.zeros(uses.shape[1], uses.dtype),
        )
        np.maximum.at(top, by_person.indices, by_person.data)
        term = np.flatnonzero(top)
        count, speakers = by_person.sum(axis=0)[term], np.bincount(by_person.indices)[term]
        most, q = (speakers > size / 2) & (node == 0), np.ones(len(term))
        q[most] = q_values(special.bdtrc(speakers[most] - 1, size, 0.5), len(term))
        failures = {placement.ALONE: node > 0, placement.MINORITY: ~most, placement.CHANCE: q > fdr}
        return pd.DataFrame({"node": node, "term": term, "count": count}).assign(
            speakers=speakers,
            texts=(np.bincount(rows, minlength=uses.shape[0]).astype(np.int32) @ self.tally.texts)[
                term
            ],
            top_share=top[term] / count,
            rate=1000 * count / self.tally.words[rows].sum(),
            **dict.fromkeys(["others_rate", "ratio", "ratio_low", "ratio_high"], np.nan),
            q=q,
            reason=placement.reasons(failures),
            weight=count.astype(float),
        )


def _runs(keys: list[ndarray]) -> tuple[ndarray, ndarray]:
    """Number the distinct combinations of some keys in order; and the first place of each."""
    order = np.lexsort(keys[::-1])
    new = np.append(True, np.diff(np.array(keys)[:, order]).any(axis=0))
    number = np.empty_like(order)
    number[order] = new.cumsum() - 1
    return number, order[new]
