"""A corpus that is counted once, to be fitted as a whole or a period at a time."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.notices import Report, losses
from ..counts.lexicon import TEXT
from ..counts.quotes import Quotes
from ..counts.table import distinct_rows, places
from ..counts.tally import Tally
from ..plumbing.estimators import settings_of, unfitted
from ..plumbing.frames import as_frame, column_key, in_time_order
from ..plumbing.messages import counted
from .families import Families
from .model import HSWLM
from .robust import RobustHSWLM
from .tallying import tally_corpus
from .tree import check_paths

Model = HSWLM | RobustHSWLM


class Study:
    """The counts of a table or file, and an unfitted ``model`` that holds the settings.

    Attributes
    ----------
    parts : the tally's rows in each period, and under ``None`` all of them, unless ``by_period``.
    documents : the documents, or an even sample. A sample has its text only if ``quoting``.
    depth : how many levels were asked for; the speakers may have been added below them.
    notes : whatever reading left out or changed.
    """

    def __init__(
        self,
        corpus: Any,
        levels: Sequence[str] | None,
        model: Model,
        controls: Sequence[str] | None = None,
        period: str | None = None,
        by_period: bool = False,
        quoting: bool = True,
        **how: Any,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"Expected `model` as a RobustHSWLM or an HSWLM, got {model!r:.40}.")
        model.check_settings()
        self.model, self.paper, self.period = unfitted(model), isinstance(model, HSWLM), period
        self._quoting, self._tested = quoting, dict[Any, Any]()
        if isinstance(corpus, Model):
            raise TypeError("Expected a corpus, for its sentences: pass the model as `model`.")
        if isinstance(corpus, str | os.PathLike):
            self.source, earlier = Path(corpus).resolve().name, []
        else:
            corpus = as_frame(corpus)
            self.source, earlier = corpus.attrs.get("source", "a table"), _left_out_of(corpus)
        if by_period and levels and not isinstance(levels, str):
            levels = [name for name in levels if column_key(name) != "period"]
        plain = RobustHSWLM(phrases=False, mask_names=False, tokenizer=model.tokenizer)
        self.counting = settings_of(plain if self.paper else model)
        try:
            with warnings.catch_warnings(record=True, action="always") as told:
                self.tally, self.documents = tally_corpus(
                    self.counting, corpus, levels, controls, period, how, quoting, by_period
                )
        finally:
            for warning in told:
                warnings.warn(warning.message, stacklevel=3)
        self.notes = earlier + [str(w.message) for w in told if w.category is UserWarning]
        rows, self.depth = self.tally.counts.rows, len(levels or self.tally.levels)
        dated = [c for c in self.tally.controls + self.tally.apart if column_key(c) == "period"]
        periods = rows.groupby(dated[0]).indices if dated else {}
        if dated and self.documents.attrs["whole"]:
            order = in_time_order(self.documents[dated[0]], self.documents.get("date"))
        else:
            order = in_time_order(pd.Series(list(periods)))
        periods = {period: periods[period] for period in order if period in periods}
        self.parts: dict[Any, np.ndarray] = {} if by_period else {None: np.arange(len(rows))}
        if by_period or (quoting and len(periods) > 1):
            self.parts |= {p: at for p, at in periods.items() if self.tally.words[at].any()}

    def part(self, period: Any) -> Tally:
        return self.tally if period is None else self.tally[self.parts[period]]

    def families(self, period: Any) -> Families:
        """Who is compared with whom in a period. Its rows are that part's."""
        return Families(self.part(period), self.counting.speaker)

    def fitted(self, period: Any, **settings: Any) -> Any:
        """The model of a period."""
        model = unfitted(self.model, **settings)
        if not self.paper:
            return model.fit_tested(*self.tested(period, model))
        return model.fit(self.part(period).counts.group(self.tally.levels[: self.depth]))

    def tested(self, period: Any, model: RobustHSWLM) -> tuple[Families, pd.DataFrame]:
        """A period's evidence. A study for quoting keeps it, for any lower false discovery rate."""
        fdr, tested = self._tested.get(key := (period, model.tentative), (0, None))
        if fdr < model.fdr:
            tested = model.test(self.part(period).pooled())
            self._tested |= {key: (model.fdr, tested)} if self._quoting else {}
        return tested

    def terms(self, period: Any, model: Model, n: int) -> pd.DataFrame:
        """The top terms of a period's model, with their rates."""
        table = model.top_terms(n)
        if not self.paper:
            return table
        families, paths = self.families(period), table[model.tree_.levels].to_numpy(object)
        node = [families.tree.numbers[tuple(path[pd.notna(path)])] for path in paths]
        rates = families.rates(np.array(node), places(table["term"], self.tally.counts.terms))
        return pd.concat([table, rates], axis=1)

    def quotes(self) -> tuple[Quotes, np.ndarray, np.ndarray]:
        """The texts, grouped by their labels; and the group of each row, and of each text."""
        rows = self.tally.counts.rows
        names = [name for name in rows if name != TEXT]
        tables = [check_paths(table[names]) for table in (rows, self.documents)]
        if TEXT in rows and self.documents.attrs["whole"]:  # a row is a text, in the same order
            tables = [t.assign(**{TEXT: t.groupby(names, dropna=False).cumcount()}) for t in tables]
        both = pd.concat(tables)
        group, labels = distinct_rows(both)
        of_row, of_text = group[: len(rows)], group[len(rows) :]
        of_text = np.where(np.isin(of_text, of_row), of_text, -1)
        spaced = self.model.tokenizer is None
        return Quotes(self.documents["text"], of_text, len(labels), spaced), of_row, of_text


def _left_out_of(table: pd.DataFrame) -> list[str]:
    """What reading left out of a table, and what its user has since."""
    lost = pd.DataFrame(table.attrs.get("left_out", Report().table()))
    since = table.attrs.get("rows", 0) - lost["rows"].sum() - len(table)
    return [*losses(lost), *[counted("Left out {n} rows (after reading).", since)] * int(since > 0)]


def model_of(model: Model | None, alpha: float | None) -> Model:
    """The model that holds the settings. An α stands for the paper's."""
    if model is not None and alpha is not None:
        raise ValueError("Expected `alpha` or `model`, got both: give the model its α.")
    if model is not None:
        return model
    return RobustHSWLM() if alpha is None else HSWLM(alpha)
