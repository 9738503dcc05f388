"""An explorer for JupyterLab: pick a node, move α, click a word."""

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
from ..estimation.hierarchical.model import HSWLM
from ..evaluation.words import node_name
from .export import render

_WORDS = 20


class Explorer(widgets.VBox):
    """A node's significant words, and its commonest words that were explained away.

    The text is counted once; each move only estimates the models again.
    """

    def __init__(
        self, documents: pd.DataFrame, levels: Sequence[str] | None = None, alpha: float = 0.005
    ) -> None:
        documents = as_frame(documents)
        levels = list(levels or default_levels(documents))
        by_period = "period" in documents and not is_blank(documents["period"]).all()
        documents = without_gaps(documents, levels, report := Report(), by_period)
        if documents.empty:
            raise ValueError(report.why_empty())
        report.tell()
        parts = documents.groupby("period") if by_period else [("all", documents)]
        self._documents = {str(period): part for period, part in parts}
        self._counts = {
            period: count(require_columns(part, ["text"])["text"], part[levels])
            for period, part in self._documents.items()
        }
        self.period = widgets.Dropdown(options=list(self._counts), description="Period")
        self.node = widgets.Dropdown(description="Node")
        self.alpha = widgets.FloatLogSlider(alpha, min=-4, max=0, step=0.1, description="α")
        self.kept, self.lost = (widgets.Select(rows=_WORDS, layout={"width": "12em"}) for _ in "kl")
        self.detail = widgets.HTML(layout={"flex": "1", "margin": "0 1em"})
        lists = [
            widgets.VBox([widgets.Label(title), words]).add_class(f"hswlm-{name}")
            for title, name, words in [
                ("Significant", "kept", self.kept),
                ("Explained away", "lost", self.lost),
            ]
        ]
        controls = widgets.HBox([self.period, self.node, self.alpha])
        super().__init__([controls, widgets.HBox([*lists, self.detail])])
        self.period.observe(self._change_period, "value")
        self.alpha.observe(self._refit, "value")
        self.node.observe(self._list_words, "value")
        for words in self.kept, self.lost:
            words.observe(self._explain, "value")
        self._change_period()

    def _change_period(self, _: Any = None) -> None:
        self.model = HSWLM(self.alpha.value).fit(self._counts[self.period.value])
        paths = sorted(self.model, key=lambda path: tuple(map(str, path)))
        node = self.node.value if self.node.value in paths else paths[min(1, len(paths) - 1)]
        self.node.options = [("\u2003" * len(p) + node_name(p[-1:]), p) for p in paths]
        self.node.value = node
        self._list_words()

    def _refit(self, _: Any) -> None:
        self.model = HSWLM(self.alpha.value).fit(self._counts[self.period.value])
        self._list_words()

    def _list_words(self, _: Any = None) -> None:
        if self.node.value not in self.model.tree_.numbers:  # the options are being replaced
            return
        words = self._evidence = self.model.evidence(self.node.value)
        for shown, kept in (self.kept, True), (self.lost, False):
            shown.value = None
            shown.options = list(words.index[(words["probability"] > 0) == kept][:_WORDS])
        size = (words["probability"] > 0).sum()
        self.detail.value = f"The model keeps {size:,} of {len(words):,} terms. Click a word."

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
        text = (
            f"{node_name(self.node.value)}, α = {self.alpha.value:.3g}\n"
            f"Significant: {' '.join(self.kept.options[:10])}\n"
            f"Explained away: {' '.join(self.lost.options[:10])}"
        )
        still = {"text/plain": text, "text/html": f"<pre>{escape(text)}</pre>"}
        return super()._repr_mimebundle_(**options) | still
