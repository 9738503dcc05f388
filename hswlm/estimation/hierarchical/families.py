"""Who is compared with whom in a tree, and who counts as a speaker."""

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import special
from scipy.sparse import csr_array, vstack

from ...counting.counts import add_rows, distinct_rows, links
from ...counting.lexicon import TEXT
from ...counting.tally import Tally
from . import placement
from .contrasts import q_values
from .rates import Items
from .siblings import Siblings
from .tree import Tree, speaker_level


class Families:
    """A tally, arranged so that the children of any node can be compared."""

    def __init__(self, tally: Tally, speaker: str | None) -> None:
        tree = Tree(tally.counts.rows[tally.levels])
        rows, speaker = tally.counts.rows, speaker_level(tree.levels, speaker)
        self.tally, self.tree, self._totals = tally, tree, tally.counts.matrix.sum(axis=0)
        self.speaker = None if speaker is None else tree.depth_of(speaker)
        self.groups = len(tree.levels) if self.speaker is None else self.speaker - 1  # their depth
        self.stratum = distinct_rows(rows[tally.controls])[0]
        self.controls = [pd.factorize(rows[name], sort=True)[0] for name in tally.controls]
        # By depth: each row's label, and its node, or -1 where its path has ended.
        labels = [*tree.levels, *[TEXT] * (TEXT in rows)]
        self.labels = [tree.home * 0, *(pd.factorize(rows[name], sort=True)[0] for name in labels)]
        self.nodes: list[ndarray] = []
        node = tree.home
        for depth in reversed(range(len(tree.levels) + 1)):
            here = tree.depth[node] == depth
            self.nodes.insert(0, np.where(here, node, -1))
            node = np.where(here, tree.up[node], node)
        self._sorted = [(order := np.argsort(n, kind="stable"), n[order]) for n in self.nodes]

    def rows_of(self, node: int) -> ndarray:
        """The rows with any words at or below a node."""
        order, nodes = self._sorted[self.tree.depth[node]]
        rows = order[slice(*nodes.searchsorted([node, node + 1]))]
        return rows[self.tally.words[rows] > 0]

    def parents(self) -> ndarray:
        """The nodes that have a child with any words."""
        nodes = np.concatenate([nodes[self.tally.words > 0] for nodes in self.nodes])
        return np.unique(self.tree.up[nodes[nodes > 0]])

    def witnesses(self, depth: int) -> int:
        """The depth of the nodes that are the evidence for those at ``depth``."""
        if self.speaker is not None and depth < self.speaker:
            return self.speaker
        return min(depth + 1, len(self.labels) - 1)

    def persons(self, rows: ndarray, depth: int) -> ndarray:
        """Each row's speaker, by name. The nameless rows of one node are one speaker."""
        label = self.labels[self.witnesses(depth)][rows]
        return np.unique(np.where(label < 0, -1 - self.tree.home[rows], label), False, True)[1]

    def of_node(self, node: int, fdr: float) -> pd.DataFrame:
        """The evidence for every term that a node uses."""
        if node and len(self.rows_of(node)):
            return self.evidence(self.tree.up[node], fdr, node)
        return self.root(fdr).iloc[: 0 if node else None]

    def evidence(self, parent: int, fdr: float, only: int | None = None) -> pd.DataFrame:
        """The judged evidence for a node's children, or for all the terms of one of them."""
        depth, rows = self.tree.depth[parent] + 1, self.rows_of(parent)
        rows = rows[self.nodes[depth][rows] >= 0]
        children, child = np.unique(self.nodes[depth][rows], return_inverse=True)
        person, stratum = self.persons(rows, depth), np.unique(self.stratum[rows], False, True)[1]
        parts = [control[rows] for control in self.controls]
        if depth + 1 < self.witnesses(depth):  # a status's parts are its parties too
            parts.append(self.nodes[depth + 1][rows] + 1)
        item, first = _runs([child, person, stratum, *parts])
        uses, texts = (
            m[rows[first]] if len(first) == len(rows) else add_rows(m[rows], item, len(first))
            for m in (self.tally.counts.matrix, self.tally.texts)
        )
        labels = [x[first] for x in (child, person, stratum, *parts)]
        words, by_texts = np.bincount(item, self.tally.words[rows]), self.witnesses(depth) == depth
        of_texts = by_texts or self.witnesses(depth) > len(self.tree.levels)
        rest = self.tally.words.sum() - words.sum()
        if len(children) == 1:  # all other text stands in for siblings, in a stratum of its own
            others = csr_array(np.ones((1, len(words)), uses.dtype)) @ uses
            others.data = np.maximum(self._totals[others.indices] - others.data, 0)
            uses, texts = vstack([uses, others]), vstack([texts, others])
            words, labels = (
                np.append(words, max(rest, 1)),
                [np.append(x, x.max() + 1) for x in labels],
            )
        siblings = Siblings(Items(uses, texts, words, *labels[:3]), labels[3:], by_texts)
        table = siblings.evidence(None if only is None else int(children.searchsorted(only)))
        table = table[table["child"] < len(children)]
        table = placement.judge(table.assign(node=children[table.pop("child")]), fdr, of_texts)
        if len(children) == 1 and rest < 1:
            table[["others_rate", "ratio", "ratio_low", "ratio_high"]] = np.nan
        return table

    def root(self, fdr: float) -> pd.DataFrame:
        """The evidence for the root, whose words are those that most speakers use."""
        rows, uses = self.rows_of(0), self.tally.counts.matrix
        size = (person := self.persons(rows, 0)).max() + 1
        by_person = links(person, rows, (size, uses.shape[0])) @ uses
        count, top = self._totals, np.zeros(uses.shape[1], by_person.dtype)
        np.maximum.at(top, by_person.indices, by_person.data)
        speakers = np.bincount(by_person.indices, minlength=len(count))
        most = np.flatnonzero(speakers > size / 2)
        q = np.ones(len(count))
        q[most] = q_values(special.bdtrc(speakers[most] - 1, size, 0.5), len(count))
        table = pd.DataFrame({"node": 0, "term": np.arange(len(count)), "count": count})
        return table.assign(
            speakers=speakers,
            texts=self.tally.texts.sum(axis=0),
            top_share=top / count,
            rate=1000 * count / self.tally.words.sum(),
            q=q,
            reason=placement.reasons(
                {placement.MINORITY: speakers <= size / 2, placement.CHANCE: q > fdr}
            ),
            weight=count,
        )


def _runs(keys: list[ndarray]) -> tuple[ndarray, ndarray]:
    """Number the distinct combinations of some keys in order; and the first place of each."""
    order = np.lexsort(keys[::-1])
    new = np.append(True, np.diff(np.array(keys)[:, order]).any(axis=0))
    number = np.empty_like(order)
    number[order] = new.cumsum() - 1
    return number, order[new]
