"""Who is compared with whom in a tree, and who counts as a speaker."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import special

from ..counts.lexicon import TEXT
from ..counts.table import add_rows, distinct_rows, links
from ..counts.tally import Tally
from ..plumbing.messages import progress
from ..plumbing.parallel import in_threads
from . import placement
from .permutation import q_values
from .rates import Items
from .siblings import Siblings
from .tree import Tree, speaker_level


class Family(NamedTuple):
    """Siblings' ``rows`` of a tally, and the ``item`` of each. The rest is as for ``Items``."""

    rows: ndarray
    item: ndarray
    words: ndarray
    children: ndarray  # their nodes
    child: ndarray
    person: ndarray
    stratum: ndarray
    parts: list[ndarray]
    unit: Any  # the level that is the evidence, or None for the texts
    by_texts: bool  # whether the children are the speakers themselves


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

    def each(self) -> list[tuple[int, int]]:
        """Every family, as its head and its depth. A node without rivals is one, of depth -1."""
        spoken = np.setdiff1d(np.concatenate(self.nodes), [-1])
        alone = self.heads[spoken] < 0
        heads = np.where(alone, spoken, self.heads[spoken])
        depths = np.where(alone, -1, self.tree.depth[spoken])
        return list(map(tuple, np.unique([heads, depths], axis=1).T.tolist()))

    def of_all(self, fdr: float, spare: int) -> pd.DataFrame:
        """The judged evidence that lists need at ``fdr`` or under, with some ``spare`` terms.

        It also has the terms that fail in one of their parts, which their rates do not show.
        """

        def family(head: int, depth: int) -> pd.DataFrame:
            table = self._unrivalled(head) if depth < 0 else self._compared(head, depth, None)
            wanted = np.array(table["reason"] == placement.PARTIAL)
            wanted[placement.best(placement.at_rate(table, fdr), spare).index] = True
            return table[wanted & ((depth < 0) | (self.heads[table["node"]] == head))]

        heads, depths = zip(*self.each(), strict=True)
        each: Any = map if self.tally.texts.nnz > 10_000_000 else in_threads  # a family is a copy
        tables = progress(each(family, heads, depths), "Testing", len(heads))
        return pd.concat(tables, ignore_index=True)

    def of_node(self, node: int, fdr: float) -> pd.DataFrame:
        """The judged evidence for every term that a node uses."""
        head, depth = self.heads[node], self.tree.depth[node]
        table = self._unrivalled(node) if head < 0 else self._compared(head, depth, node)
        return placement.at_rate(table, fdr)

    def rates(self, node: ndarray, term: ndarray) -> pd.DataFrame:
        """The speakers and rates of some (node, term) pairs, without any test."""
        width, tables = len(self.tally.counts.terms), []
        wanted = node * np.int64(width) + term
        for head, depth in self.each():
            if depth < 0 and head in node:
                tables.append(self._unrivalled(head))
            elif (own := (self.heads[node] == head) & (self.tree.depth[node] == depth)).any():
                tables.append(self._rates(self.family(head, depth), wanted[own]))
        table = pd.concat(tables)
        table.index = table["node"] * np.int64(width) + table["term"]
        return table.reindex(wanted, columns=["speakers", *placement.RATES]).reset_index(drop=True)

    def family(self, head: int, depth: int) -> Family:
        """The nodes of a depth under a head, ready to be compared."""
        witnesses = min(max(self.speaker or 0, depth + 1), len(self.labels) - 1)  # their depth
        rows = self.rows(head)
        rows = rows[self.nodes[depth][rows] >= 0]
        children, child = np.unique(self.nodes[depth][rows], return_inverse=True)
        stratum = np.unique(self.stratum[rows], return_inverse=True)[1]
        parts = [control[rows] for control in self.controls]
        if depth + 1 < witnesses:  # a status's parts are its parties too
            parts.append(self.nodes[depth + 1][rows] + 1)
        item, first = _runs(keys := [child, self._persons(rows, witnesses), stratum, *parts])
        words = np.bincount(item, self.tally.words[rows])
        child, person, stratum, *parts = (key[first] for key in keys)
        unit = None if witnesses == depth else [*self.tree.levels, None][witnesses - 1]
        return Family(
            rows, item, words, children, child, person, stratum, parts, unit, witnesses == depth
        )

    def rows(self, node: int) -> ndarray:
        """The tally's rows at or below a node."""
        order, nodes = self._sorted[self.tree.depth[node]]
        return order[slice(*nodes.searchsorted([node, node + 1]))]

    def _persons(self, rows: ndarray, depth: int) -> ndarray:
        """Each row's speaker, by the name at a depth. One node's nameless rows are one speaker."""
        label = self.labels[depth][rows]
        return np.unique(np.where(label < 0, -1 - self.tree.home[rows], label), False, True)[1]

    def _items(self, f: Family) -> Items:
        uses, texts, which = self.tally.counts.matrix, self.tally.texts, np.arange(len(f.words))
        if len(f.words) < len(f.rows):
            uses, texts = (add_rows(m[f.rows], f.item, len(f.words)) for m in (uses, texts))
        else:
            which[f.item] = f.rows
        return Items(uses, texts, which, f.words, f.child, f.person, f.stratum)

    def _compared(self, head: int, depth: int, only: int | None) -> pd.DataFrame:
        f = self.family(head, depth)
        siblings = Siblings(self._items(f), f.parts, f.by_texts)
        table = siblings.evidence(None if only is None else int(f.children.searchsorted(only)))
        table["node"] = f.children[table.pop("child")]
        return placement.judge(table, f.unit is None)

    def _rates(self, f: Family, wanted: ndarray) -> pd.DataFrame:
        items, width = self._items(f), len(self.tally.counts.terms)
        columns = np.flatnonzero(np.isin(items.terms, wanted % width))
        terms = items.terms[columns]
        t, _ = items.rates(
            items.uses[:, columns],
            items.texts[:, columns],
            lambda child, column: np.isin(f.children[child] * width + terms[column], wanted),
        )
        return pd.DataFrame(t | {"node": f.children[t["child"]], "term": terms[t["term"]]})

    def _unrivalled(self, node: int) -> pd.DataFrame:
        """A node's commonest terms. The root establishes those that most speakers use."""
        rows, uses = self.rows(node), self.tally.counts.matrix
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
        failures = {placement.ALONE: node > 0, placement.MINORITY: ~most}
        return pd.DataFrame({"node": node, "term": term, "count": count}).assign(
            speakers=speakers,
            texts=(np.bincount(rows, minlength=uses.shape[0]).astype(np.int32) @ self.tally.texts)[
                term
            ],
            top_share=top[term] / count,
            rate=1000 * count / self.tally.words[rows].sum(),
            **dict.fromkeys(placement.RATES[1:], np.nan),
            q=q,
            reason=placement.reasons(failures),
            sure=count.astype(float),
            weight=count.astype(float),
        )


def _runs(keys: list[ndarray]) -> tuple[ndarray, ndarray]:
    """Number the distinct combinations of some keys in order; and the first place of each."""
    order = np.lexsort(keys[::-1])
    new = np.append(True, np.diff(np.array(keys)[:, order]).any(axis=0))
    number = np.empty_like(order)
    number[order] = new.cumsum() - 1
    return number, order[new]
