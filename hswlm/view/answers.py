"""The questions that the view asks. The kernel answers them live, and a report in advance."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ..hierarchy.siblings import FEWEST, FOLD
from ..hierarchy.study import Study
from ..plumbing.estimators import unfitted
from .coverage import Coverage
from .findings import VERDICTS, findings

_SENTENCES = 30


class Answers:
    """Plain data about a study, for each of some ``values`` of α or of the false discovery rate.

    Nodes are numbered as in the whole corpus's tree, periods as in the study's parts, and rows as
    in its tally. ``setting`` is one of the values.
    """

    def __init__(self, study: Study, top: int, depth: int | None, values: Sequence[float]) -> None:
        for name, number in ("top", top), ("depth", 1 if depth is None else depth):
            if not isinstance(number, int | np.integer) or number < 1:
                raise ValueError(f"Expected `{name}` of 1 or more, got {number!r}.")
        self.study, self.name = study, "alpha" if study.paper else "fdr"
        self.setting = float(getattr(study.model, self.name))
        self.values = sorted({self.setting, *values})
        self.whole, self.periods = study.families(None), list(study.parts)
        self.tree, self.depth = self.whole.tree, min(depth or study.depth, study.depth)
        self.found = dict(
            zip(self.values, findings(study, self.tree, self.values, top), strict=True)
        )
        self.vocabulary = study.tally.counts.terms
        self.uses, self.texts = study.tally.counts.matrix.tocsc(), study.tally.texts.tocsc()
        self.coverage = Coverage(study)
        self.totals = self.uses.sum(axis=0)
        self.quotes, self.group, of_text = study.quotes()
        row = np.zeros(of_text.max() + 2 + self.group.max(), int)
        row[self.group] = np.arange(len(self.group))
        self._row, self._dates = row[of_text], _dates(study.documents)

    def about(self) -> dict[str, Any]:
        """The tree, the rows, and who is compared with whom in each period."""
        study, tree, whole = self.study, self.tree, self.whole
        return {
            "title": f"Significant words of {study.source}",
            "summary": f"{self.coverage.sizes[None]}. {self.coverage.ministers}",
            "levels": list(map(str, tree.levels)),
            "depth": self.depth,
            "speaker": whole.speaker,
            "names": [str(path[-1]) if path else "Everyone" for path in tree.paths],
            "parents": tree.up.tolist(),
            "start": self.start(),
            "rows": {
                "node": tree.home.tolist(),
                "stratum": whole.stratum.tolist(),
                "words": study.tally.words.tolist(),
            },
            "periods": [self._period(period) for period in self.periods],
            "paper": study.paper,
            "values": self.values,
            "setting": self.setting,
            "verdicts": ["", *VERDICTS.values()],
            "masked": study.tally.lexicon.names.tolist(),
            "spaced": study.model.tokenizer is None,
            "phrases": study.counting.phrases,
            "fewest": FEWEST,
            "fold": FOLD,
        }

    def start(self) -> int:
        """The node to open with: of those just above the speakers, the one with most terms."""
        tree = self.tree
        depth = np.clip((self.whole.speaker or len(tree.levels)) - 1, 1, self.depth)
        terms = self.found[self.setting].established[: len(tree.depth)]
        return int(np.argmax((tree.depth == depth) * (1 + terms)))

    def period_name(self, period: Any) -> str:
        return self.coverage.span if period is None else str(period)

    def terms(self, setting: float, period: int, node: int) -> dict[str, Any]:
        """A node's list, as terms with the reason why they are tentative."""
        found, place = self.found[setting], period * len(self.tree.depth) + node
        own = found.lists.iloc[slice(*found.lists["place"].searchsorted([place, place + 1]))]
        listed = zip(self.vocabulary[own["term"]], own["reason"], strict=True)
        return {"listed": list(listed), "established": int(found.established[place])}

    def listed(self, setting: float, period: int, node: int) -> dict[str, Any]:
        """The same, with the terms' records."""
        own = self.terms(setting, period, node)
        return own | {"records": self.words(setting, [term for term, _ in own["listed"]])}

    def words(self, setting: float, terms: Sequence[str]) -> list[list | None]:
        """Each term's record, if it was counted."""
        columns = self.vocabulary.get_indexer(terms)
        records = self.records(setting, columns[columns >= 0])
        return [next(records) if column >= 0 else None for column in columns]

    def records(self, setting: float, columns: np.ndarray) -> Iterator[list]:
        """The rows that use each term, their uses, those beyond a text's first, and its verdicts.

        Rows and places are given as steps, which compress well.
        """
        uses, texts = self.uses[:, columns], self.texts[:, columns]
        verdicts = self.found[setting].verdicts[:, columns]
        fields = [
            (_steps(uses), uses),
            (uses.data, uses),
            (uses.data - texts.data, uses),
            (_steps(verdicts), verdicts),
            (verdicts.data, verdicts),
        ]
        lists = [(values.tolist(), matrix.indptr.tolist()) for values, matrix in fields]
        return ([x[ends[n] : ends[n + 1]] for x, ends in lists] for n in range(len(columns)))

    def complete(self, start: str) -> list[str]:
        """The commonest terms that start so."""
        alike = np.flatnonzero(self.vocabulary.str.startswith(start))
        return self.vocabulary[alike[np.argsort(-self.totals[alike], kind="stable")[:8]]].tolist()

    def sentences(self, term: str, rows: Sequence[int]) -> list[list]:
        """Sentences that may hold a term, from as many of some rows as can be."""
        return list(
            map(
                self.credited,
                self.search(
                    term, self.vocabulary.get_indexer([term])[0], np.array(rows, int), _SENTENCES
                ),
            )
        )

    def search(
        self, term: str, column: int, rows: np.ndarray | None, n: int
    ) -> list[tuple[int, str]]:
        """The rows that use a counted term most come first.

        Without ``rows``, it is those with the highest rate, where it is found soonest.
        """
        if column >= 0:
            own = slice(*self.uses.indptr[column : column + 2])
            users, uses = self.uses.indices[own], self.uses.data[own]
            uses = uses / self.study.tally.words[users] if rows is None else uses
            users = users[np.argsort(-uses, kind="stable")]
            rows = (
                users
                if rows is None
                else users[np.bincount(rows, minlength=len(self.group))[users] > 0]
            )
        groups = dict.fromkeys(self.group[rows].tolist())
        finds = (islice(self.quotes.find(term, group), n) for group in groups)
        started = list(islice((chain([first], f) for f in finds if (first := next(f, None))), n))
        return list(islice(filter(None, chain.from_iterable(zip_longest(*started))), n))

    def credited(self, found: tuple[int, str]) -> list:
        """A sentence, after a row that has its labels, and its date."""
        return [int(self._row[found[0]]), self._dates[found[0]], found[1]]

    def covered(self, setting: float, period: int) -> dict[str, Any]:
        model = unfitted(self.study.model, **{self.name: setting})
        return {
            "facts": list(self.coverage.facts(model).items()),
            "methods": self.coverage.methods(model, self.periods[period]),
        }

    def _period(self, period: Any) -> dict[str, Any]:
        at, families = self.study.parts[period], self.study.families(period)
        node = np.array([self.tree.numbers[path] for path in families.tree.paths])

        def plain(head: int, depth: int) -> dict[str, Any]:
            f = families.family(head, depth)
            return {
                "nodes": node[f.children[families.heads[f.children] == head]].tolist(),
                "rows": at[f.rows].tolist(),
                "child": node[f.children[f.child[f.item]]].tolist(),
                "person": f.person[f.item].tolist(),
                "span": np.maximum(f.words, np.median(f.words))[f.item].tolist(),
                "unit": f.unit and (f.unit if str(f.unit).isalpha() else "speaker"),
            }

        compared = [
            plain(head, depth) for head, depth in families.each() if 0 < depth <= self.depth
        ]
        return {
            "name": self.period_name(period),
            "pooled": period is None,
            "rows": at.tolist(),
            "families": compared,
        }


def _steps(matrix: Any) -> np.ndarray:
    """The indices of a sparse matrix, each less the one before it in its column."""
    steps, firsts = (
        np.diff(matrix.indices, prepend=0),
        matrix.indptr[:-1][np.diff(matrix.indptr) > 0],
    )
    steps[firsts] = matrix.indices[firsts]
    return steps


def _dates(documents: pd.DataFrame) -> np.ndarray:
    """Each text's date, or else its year or period."""
    known = documents.filter(["date", "year", "period"]).reset_index(drop=True)
    dates = pd.Series(index=known.index, dtype="str")
    for _, column in known.items():
        number, values = pd.factorize(column)
        spelt = [
            f"{v:%Y-%m-%d}" if hasattr(v, "day") else str(v).removesuffix(".0") for v in values
        ]
        dates = dates.fillna(pd.Series(np.array([*spelt, None], object)[number], dtype="str"))
    return dates.fillna("").to_numpy(object)
