"""Testing which terms are one sibling's and not the others'."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import special
from scipy.sparse import csc_array, hstack

from ..counts.table import links
from ..plumbing.parallel import spans
from .permutation import Comparison, holding, presence, q_values, trends
from .rates import Items, Table, burst
from .sparse_models import distinct

FEWEST = 3  # speakers, or else texts, that must use a term
FOLD = 1.5  # a node must use its term this many times as often as the others do
_WINDOW = 0.25  # a term is looked for in a stretch of text that holds this many uses on average
_SLACK = 5  # the second test's p-value may be this many times the first's
_LIKELY, _FIRM, _CLEAR = 1.645, 2.326, 3.09  # z at p = 0.05, 0.01 and 0.001
_CHECKS = ["enough", "often", "spread", "everywhere"]


class Siblings:
    """The children of one node, to be compared.

    Each of ``parts`` numbers the items, by period for instance; a child's term must hold in every
    part. With ``by_texts`` the children are speakers, and their texts are the evidence.
    """

    def __init__(self, items: Items, parts: Sequence[ndarray], by_texts: bool) -> None:
        self.items, self.by_texts = items, by_texts
        self.testable = not by_texts and items.speakers.max() >= FEWEST
        if self.testable:
            shape = len(items.child), len(items.speakers)
            self.children = links(np.arange(shape[0]), items.child, shape).tocsc()
            self.parts = [self._split(part) for part in parts]

    def _split(self, part: ndarray) -> tuple[ndarray, csc_array]:
        """The parts with enough speakers, of children with several: their child, and items."""
        items, size = self.items, part.max() + 1
        at = np.flatnonzero(items.matched)
        key, cell = np.unique(items.child[at] * size + part[at], return_inverse=True)
        voices = links(items.voice[at], cell, (len(items.of_voice), len(key)))
        large = np.bincount(voices.indices, minlength=len(key)) >= FEWEST
        large &= np.bincount(key // size, large)[key // size] > 1
        return key[large] // size, links(at, cell, (len(part), len(key))).tocsc()[:, large]

    def evidence(self, only: int | None = None) -> pd.DataFrame:
        """A row for each term that child ``only`` uses, or for each child's likelier terms."""
        items, blocks = self.items, []
        # Terms of like frequency share a window, which is never longer than the typical item.
        halvings = np.log2(items.rate * items.typical / _WINDOW).round().clip(-1, 8) * self.testable
        wanted = items.uses.sum(axis=0) > (items.too_few.min() if only is None else 0)
        for step in np.unique(halvings[wanted]) if wanted.any() else [0]:
            columns = np.flatnonzero(wanted & (halvings == step))
            window = items.typical / 2 ** max(step, 0)
            cuts = spans(len(columns), np.diff(items.uses.indptr)[columns].sum() // 300_000)
            blocks += [(columns[span], window) for span in cuts]
        found = [self._block(columns, window, only) for columns, window in blocks]
        t = {name: np.concatenate([t.pop(name) for t, _ in found]) for name in list(found[0][0])}
        tests, p, t["q"] = sum(tests for _, tests in found), t.pop("p"), np.ones(len(t["term"]))
        least = FOLD if self.by_texts else 1  # everyone differs a little in nearly every word
        passed = np.flatnonzero(
            np.all([t["ratio_low"] > least, *(t[name] for name in _CHECKS)], axis=0)
        )
        for own in pd.Series(passed).groupby(t["child"][passed]).indices.values():
            t["q"][passed[own]] = q_values(p[passed[own]], tests)
        return pd.DataFrame(t | {"compared": items.compared[t["child"]]}, copy=False)

    def _block(self, columns: ndarray, window: float, only: int | None) -> tuple[Table, float]:
        """The evidence on some terms, with weighted p-values, and the sum of their weights."""
        items, rate = self.items, self.items.rate[columns]
        uses, texts = items.uses[:, columns], items.texts[:, columns]
        t, users = items.rates(uses, texts, None if only is None else lambda c, _: c == only)
        size, users = len(t["term"]), texts.sum(axis=0) if self.by_texts else users
        usable = users >= FEWEST
        t["enough"] = t["texts" if self.by_texts else "speakers"] >= FEWEST
        t["often"] = t["ratio"] >= FOLD
        t["spread"] = t["top_share"] <= (1 + items.loudest / items.size)[t["child"]] / 2
        t["everywhere"], t["z"], t["p"] = np.ones(size, bool), np.zeros(size), np.ones(size)
        at = np.flatnonzero(
            t["enough"] & t["often"] & items.compared[t["child"]] & (t["ratio_low"] > 1)
        )
        if len(at) and self.by_texts:
            self._test_texts(t, at, users)
        elif len(at):
            self._test_speakers(t, at, uses, usable, window, rate)
        # A term too rare for a typical speaker to use can show little, so it gets less of the
        # error that is allowed. These weights know nothing of who uses a term.
        priority = usable * -np.expm1(-2 * rate * items.typical)
        t["p"][at] /= priority[t["term"][at]]
        t["term"] = items.terms[columns[t["term"]]]
        del t["their_count"]
        return t, priority.sum()

    def _test_texts(self, t: Table, at: ndarray, texts: ndarray) -> None:
        """Two binomial tests, of the child's share of the texts with a term, and of its bursts.

        The second sees more where nearly every text has the term. Either may pass, at half the p.
        """
        items, child, count, theirs = (
            self.items,
            t["child"][at],
            t["count"][at],
            t["their_count"][at],
        )
        size, own, bursts = items.size[child], t["texts"][at], burst(t)[at]
        odds = np.where(theirs > 0, count / t["ratio"][at], size)
        odds /= np.where(theirs > 0, theirs, items.size.sum() - size)
        by_bursts = special.betainc(count / bursts, theirs / bursts + 1, odds / (1 + odds))
        odds *= items.brevity[child]
        by_texts = special.betainc(own, texts[t["term"][at]] - own + 1, odds / (1 + odds))
        t["p"][at] = 2 * np.minimum(by_bursts, by_texts)
        t["z"][at] = -special.ndtri(t["p"][at].clip(1e-300, 0.5))

    def _test_speakers(
        self, t: Table, at: ndarray, uses: csc_array, usable: ndarray, window: float, rate: ndarray
    ) -> None:
        """One test that allows for the items' lengths, one that does not, and one of the parts."""
        items, ones = self.items, np.ones(uses.shape[0])
        words = items.words[uses.indices]
        seen = holding(uses, presence(uses.data, words, window))
        model = trends(seen[:, usable], np.minimum(items.words / window, 1), items.words)
        columns, term = distinct(t["term"][at], len(rate))
        careful = Comparison(seen[:, columns], items.stratum, items.person, *model)
        z = careful.z(self.children, t["child"][at], term)
        t["p"][at], at, term = special.ndtr(-z), at[z > _LIKELY], term[z > _LIKELY]
        if not len(at):
            return
        columns, own = distinct(t["term"][at], len(rate))
        uses = uses[:, columns]
        usual = items.words[uses.indices] * rate[columns].repeat(np.diff(uses.indptr))
        damped = holding(uses, uses.data / (uses.data + usual))
        plain = Comparison(damped, items.stratum, items.person, ones, ones)
        t["z"][at] = plain.z(self.children, t["child"][at], own)
        t["p"][at] = np.maximum(t["p"][at], special.ndtr(-t["z"][at]) / _SLACK)
        at, term = at[t["z"][at] > _LIKELY], term[t["z"][at] > _LIKELY]
        t["everywhere"][at] = self._everywhere(careful, t["child"][at], term)

    def _everywhere(self, comparison: Comparison, child: ndarray, term: ndarray) -> ndarray:
        """Whether a term holds without any one part, and no part clearly goes without it."""
        owner = np.concatenate([child[:0], *(owner for owner, _ in self.parts)])
        owns = links(owner, np.arange(len(owner)), (self.children.shape[1], len(owner)))
        row, which = owns[child].nonzero()
        if not len(row):
            return np.ones(len(child), bool)
        part, whole = hstack([part for _, part in self.parts], "csc"), self.children[:, owner]
        groups = comparison.apart_from(
            hstack([whole - part, part, part], "csc"), hstack([part, whole - part, whole], "csc")
        )
        which = (which + len(owner) * np.arange(3)[:, None]).ravel()
        without, alone, lead = comparison.z(groups, which, np.tile(term[row], 3)).reshape(3, -1)
        fails = (without < _LIKELY) | ((lead < -_CLEAR) & (alone < _FIRM))
        return np.bincount(row, fails, len(child)) == 0
