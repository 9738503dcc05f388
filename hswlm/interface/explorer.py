"""An explorer for JupyterLab: pick a node, move a setting, click a word."""

from collections.abc import Sequence
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from ..base.frames import as_frame, is_blank
from ..corpus.levels import default_levels, without_gaps
from ..corpus.report import Report
from ..counting.counts import require_columns
from ..counting.text import count
from ..estimation.hierarchical.controls import default_controls
from ..estimation.hierarchical.model import HSWLM
from ..estimation.hierarchical.robust import RobustHSWLM
from ..evaluation.words import node_name
from .export import render

_WORDS = 20
_ALL = "all periods"


class Explorer(widgets.VBox):
    """A node's significant terms, and its commonest words that belong elsewhere.

    The method is ``RobustHSWLM``, or the paper's ``HSWLM`` if ``alpha`` is given. The text is
    counted once; each move only estimates the models again.
    """

    def __init__(
        self,
        documents: pd.DataFrame,
        levels: Sequence[str] | None = None,
        alpha: float | None = None,
    ) -> None:
        documents = as_frame(documents)
        self._levels = levels = list(levels or default_levels(documents))
        dated = "period" in documents and "period" not in levels
        dated = dated and not is_blank(documents["period"]).all()
        documents = without_gaps(documents, levels, report := Report(), dated)
        if documents.empty:
            raise ValueError(report.why_empty())
        report.tell()
        require_columns(documents, ["text"])
        parts = documents.groupby("period") if dated else []
        self._documents = {str(period): part for period, part in parts}
        self._robust, self._counts = alpha is None, dict[str, Any]()
        if not dated or (self._robust and len(self._documents) > 1):
            self._documents = {_ALL: documents} | self._documents
        self.period = widgets.Dropdown(options=list(self._documents), description="Period")
        self.node = widgets.Dropdown(description="Node")
        self.alpha = widgets.FloatLogSlider(alpha or 1, min=-4, max=0, step=0.1, description="α")
        self.fdr = widgets.SelectionSlider(
            options=[0.001, 0.01, 0.05, 0.1, 0.2], value=0.1, description="FDR"
        )
        self.fdr.continuous_update = False
        self.kept, self.lost = (widgets.Select(rows=_WORDS, layout={"width": "17em"}) for _ in "kl")
        self.detail = widgets.HTML(layout={"flex": "1", "margin": "0 1em"})
        lists = [
            widgets.VBox([widgets.Label(title), words]).add_class(f"hswlm-{name}")
            for title, name, words in [
                ("Significant", "kept", self.kept),
                ("Explained away", "lost", self.lost),
            ]
        ]
        setting = self.fdr if self._robust else self.alpha
        controls = widgets.HBox([self.period, self.node, setting])
        super().__init__([controls, widgets.HBox([*lists, self.detail])])
        self.period.observe(self._refit, "value")
        setting.observe(self._refit, "value")
        self.node.observe(self._list_words, "value")
        for words in self.kept, self.lost:
            words.observe(self._explain, "value")
        self._refit()

    def _count(self, documents: pd.DataFrame) -> Any:
        texts, paths = documents["text"], documents[self._levels]
        if not self._robust:
            return count(texts, paths)
        return RobustHSWLM().count(
            texts, paths, documents[default_controls(documents, self._levels)]
        )

    def _refit(self, _: Any = None) -> None:
        if (period := self.period.value) not in self._counts:
            self._counts[period] = self._count(self._documents[period])
        model: Any = RobustHSWLM(self.fdr.value) if self._robust else HSWLM(self.alpha.value)
        self.model = model.fit(self._counts[period])
        paths = sorted(self.model, key=lambda path: tuple(map(str, path)))
        node = self.node.value if self.node.value in paths else paths[min(1, len(paths) - 1)]
        self.node.unobserve(self._list_words, "value")
        self.node.options = [("\u2003" * len(p) + node_name(p[-1:]), p) for p in paths]
        self.node.value = node
        self.node.observe(self._list_words, "value")
        self._list_words()

    def _list_words(self, _: Any = None) -> None:
        words = self._evidence = self.model.evidence(self.node.value)
        held = words["probability"] > 0
        kept = [(term, term) for term in words.index[held][:_WORDS]]
        note = f"The model keeps {held.sum():,} of {len(words):,} terms."
        if self._robust and len(kept) < _WORDS:
            spare = self.model.tentative_terms(self.node.value)[: _WORDS - len(kept)]
            kept += [(f"{term} (tentative)", term) for term in spare.index]
            note += "".join(f" The best of the rest are tentative: {why}." for why in spare[:1])
        self.kept.value = self.lost.value = None
        self.kept.options = kept
        others = words[~held].drop([term for _, term in kept], errors="ignore")
        self.lost.options = list(others["count"].nlargest(_WORDS).index)
        self.detail.value = f"{note} Click a word."

    def _explain(self, change: Any) -> None:
        if (term := change.new) is None:
            return
        (self.lost if change.owner is self.kept else self.kept).value = None
        node, documents = self.node.value, self._documents[self.period.value]
        self.detail.value = render(
            "word.html",
            term=term,
            count=self._evidence["count"][term],
            trace=self.model.trace(node, term).to_dict("records"),
            sentences=self.model.sentences(node, term, documents, 4)["sentence"],
        )

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The live widget, and its present words for views that have no kernel."""
        setting = f"FDR = {self.fdr.value}" if self._robust else f"α = {self.alpha.value:.3g}"
        text = (
            f"{node_name(self.node.value)}, {setting}\n"
            f"Significant: {', '.join(label for label, _ in self.kept.options[:10])}\n"
            f"Explained away: {', '.join(self.lost.options[:10])}"
        )
        still = {"text/plain": text, "text/html": f"<pre>{escape(text)}</pre>"}
        return super()._repr_mimebundle_(**options) | still
