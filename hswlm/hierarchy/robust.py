"""RobustHSWLM: each node's words, with its speakers as the evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpus.sources import Source
from ..counts.table import stop_list
from ..counts.tally import Tally
from ..counts.tokenizing import Tokenizer
from ..counts.tokens import tokenize
from ..plumbing.estimators import check_at_least, check_is_fitted, settings_of
from . import placement
from .families import Families
from .fitted import Hierarchy
from .fragments import no_fragments
from .tallying import counting_settings, tally_corpus, tally_texts
from .tracing import story


class RobustHSWLM(Hierarchy):
    """A sparse language model for each node of a hierarchy, of the terms that its speakers share.

    Parameters
    ----------
    fdr : the share of a node's established terms that may be expected to be chance.
    speaker : the level whose nodes are the evidence. By default it is ``member``, or else the
        level below each node, or else the texts.
    phrases : find phrases of up to four words too.
    mask_names, mask_parties : leave out the names of the speakers, and those of the parties.
    tentative : how many terms that are not established to keep for each node's table.
    tokenizer, stop_words, min_count : as for ``HSWLM``.

    Attributes
    ----------
    terms_, nodes_ : the vocabulary, and a DataFrame of the nodes' paths.
    models_, counts_ : sparse matrices, nodes by terms, of probabilities and of raw counts.
    controls_, masked_ : the controls' names, and the terms that were taken for names.
    settings_ : the settings as they were at the time of ``fit``.
    """

    def __init__(
        self,
        fdr: float = 0.1,
        *,
        speaker: str | None = None,
        phrases: bool = True,
        mask_names: bool = True,
        mask_parties: bool = False,
        tentative: int = 50,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[str] | None = None,
        min_count: int = 1,
    ) -> None:
        self.fdr = fdr
        self.speaker = speaker
        self.phrases = phrases
        self.mask_names = mask_names
        self.mask_parties = mask_parties
        self.tentative = tentative
        self.tokenizer = tokenizer
        self.stop_words = stop_words
        self.min_count = min_count

    def fit(self, texts: Any, paths: Any = None, controls: Any = None) -> Self:
        """Find every node's terms in strings, token lists, ``Counts``, or a result of ``count``.

        ``paths`` has one column a level, from the top down, and ``controls`` one for each label
        within which nodes are compared, such as the period. Without ``paths``, ``Counts`` bring
        their own, and ``controls`` may be the names of some of their columns.
        """
        self.check_settings()
        if isinstance(texts, Tally) and (paths is not None or controls is not None):
            raise TypeError("These counts bring their own paths and controls: pass them alone.")
        tally = texts if isinstance(texts, Tally) else self.count(texts, paths, controls)
        return self.fit_tested(*self.test(tally))

    def test(self, tally: Tally) -> tuple[Families, pd.DataFrame]:
        """The slow half of ``fit``. Its result serves ``fit_tested`` at this ``fdr`` or under."""
        for name, value in tally.settings.items():
            if value != getattr(self, name):
                raise ValueError(f"These counts were made with {name}={value!r}: count again.")
        tally = tally.without(self._dropped(tally))
        if not tally.counts.matrix.nnz:
            raise ValueError("No words are left: the texts are empty, or all words were dropped.")
        families = Families(tally, self.speaker)
        return families, families.of_all(self.fdr, 2 * self.tentative + 20)

    def fit_tested(self, families: Families, tested: pd.DataFrame) -> Self:
        """The quick half of ``fit``: from the evidence to the lists."""
        table = placement.best(placement.at_rate(tested, self.fdr), 2 * self.tentative + 20)
        table = placement.one_level(table, families.tree, families.groups)
        table = no_fragments(table, families.tally.counts.terms, families.tally.lexicon.phrases)
        return self._hold(families, placement.finished(table, self.tentative))

    def count(self, texts: Any, paths: Any = None, controls: Any = None) -> Tally:
        """Count words and phrases once, for several fits. The arguments are those of ``fit``."""
        tally = tally_texts(settings_of(self), texts, paths, controls)
        return replace(tally, settings=counting_settings(self))

    def count_corpus(
        self,
        source: Source,
        levels: Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        period: str | None = None,
        **how: Any,
    ) -> Tally:
        """``count`` for files of any size. The other arguments are ``hswlm.count_corpus``'s.

        ``controls`` are names of columns: by default the period, if that can serve. If ``levels``
        lack the speakers' column, it is added below them. A corpus of over 200 million
        characters is read twice, and its phrases are those of an even sample.
        """
        self.check_settings()
        tally = tally_corpus(settings_of(self), source, levels, controls, period, how)[0]
        return replace(tally, settings=counting_settings(self))

    def __getitem__(self, node: Any) -> pd.Series:
        """A node's established terms with their probabilities, descending. It may be empty."""
        listed = self._listed(node)
        return listed["probability"][listed["reason"] == ""]

    def tentative_terms(self, node: Any) -> pd.Series:
        """A node's best terms that are not established, each with the reason, best first."""
        reasons = self._listed(node)["reason"]
        return reasons[~reasons.isin(["", *placement.DISPLACED])]

    def top_terms(self, n: int | None = 20, levels: Iterable[str] | None = None) -> pd.DataFrame:
        """Each node's ``n`` best terms (all, for ``None``), with the evidence for them.

        Where fewer are established, ``tentative`` ones follow, with the ``reason`` why they are no
        more. ``levels`` keeps only the nodes of those levels.
        """
        check_is_fitted(self)
        top = self.listed_[~self.listed_["reason"].isin(placement.DISPLACED)]
        if levels is not None:
            top = top[self._of_levels(levels)[top["node"]]]
        if n is not None:
            if n < 1:
                raise ValueError(f"Expected at least 1 term for each node, got {n}.")
            top = top.groupby("node").head(n)
        paths = self.nodes_.iloc[top["node"]].reset_index(drop=True)
        return pd.concat([paths, self._shown(top).reset_index()], axis=1)

    def evidence(self, node: Any) -> pd.DataFrame:
        """Every term that a node uses, with the evidence, and why it is not established."""
        listed, number = self._listed(node), self.tree_.find(node)
        rest = self.families_.of_node(number, self.settings_.fdr)
        rest = self._shown(rest.assign(probability=0.0)).drop(listed.index)
        rest = rest.sort_index().sort_values("count", ascending=False, kind="stable")
        rest["reason"] = rest["reason"].replace("", placement.ELSEWHERE)
        return pd.concat([listed, rest]).drop(columns="tentative")

    def trace(self, node: Any, term: str) -> pd.DataFrame:
        """What each check found about a term at a node, up to the one that lost it."""
        check_is_fitted(self)
        if self.masked_.isin(tokenize(term)).any() and term not in self.terms_:
            return story("taken for a name")
        column = self._column(term)
        term, evidence = self.terms_[column], self.evidence(node)
        if term not in evidence.index:
            return story("never used")
        holders = self.listed_[self.listed_["term"] == column]
        paths = (self.tree_.paths[n] for n in holders["node"][holders["reason"] == ""])
        path = self.tree_.paths[self.tree_.find(node)]
        kin = [p for p in paths if p != path and p[: len(path)] == path[: len(p)]]
        return story(evidence.loc[term], kin)

    def check_settings(self) -> None:
        """Raise the error that ``fit`` would, before any text is read."""
        if not (isinstance(self.fdr, Real) and 0 < self.fdr < 1):
            raise ValueError(f"Expected `fdr` between 0 and 1, got {self.fdr!r}.")
        check_at_least(self, tentative=0, min_count=0.0)

    @property
    def counts_(self) -> sparse.csr_array:  # type: ignore[override]
        return sparse.vstack(self.tree_.accumulate(self.families_.tally.counts.matrix))

    def _listed(self, node: Any) -> pd.DataFrame:
        check_is_fitted(self)
        number = self.tree_.find(node)
        span = self.listed_["node"].searchsorted([number, number + 1])
        return self._shown(self.listed_.iloc[slice(*span)])

    def _shown(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(tentative=table["reason"] != "", reason=table["reason"].astype("str"))
        return table.reindex(columns=placement.COLUMNS[1:]).set_axis(self.terms_[table["term"]])

    def _dropped(self, tally: Tally) -> np.ndarray:
        stops, phrases = set(stop_list(self.stop_words)), tally.lexicon.phrases
        edged = [p for p in phrases if not stops.isdisjoint([p.split(" ")[0], p.split(" ")[-1]])]
        dropped = tally.counts.terms.isin([*stops, *edged])
        return dropped | (self.min_count > 1 and tally.counts.matrix.sum(axis=0) < self.min_count)

    def _hold(self, families: Families, listed: pd.DataFrame) -> Self:
        tally, self.families_, self.listed_ = families.tally, families, listed
        self.settings_, self.tree_, self.terms_ = (
            settings_of(self),
            families.tree,
            tally.counts.terms,
        )
        self.controls_, self.masked_ = tally.controls, tally.lexicon.names
        held, shape = listed[listed["reason"] == ""], (len(self.nodes_), len(self.terms_))
        self.models_ = sparse.csr_array((held["probability"], (held["node"], held["term"])), shape)
        return self
