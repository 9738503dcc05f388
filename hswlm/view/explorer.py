"""The view in JupyterLab, where the kernel answers it and the setting can be moved."""

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ..hierarchy.study import Model, Study, model_of
from ..plumbing.messages import suggest
from . import assets
from .answers import Answers
from .report import write_page

_STEPS = {"fdr": [0.001, 0.01, 0.05, 0.1, 0.2], "alpha": [0.001, 0.005, 0.02, 0.1, 0.5, 1.0]}
_QUESTIONS = {"about", "listed", "words", "complete", "sentences", "covered"}


class Explorer(anywidget.AnyWidget):
    """Browse a corpus's nodes, look up any word, and move the false discovery rate.

    The method is ``RobustHSWLM``, or the paper's ``HSWLM`` if ``alpha`` is given; or ``model``
    holds the settings. The other arguments are those of ``write_report``.

    ``period``, ``node``, ``word`` and ``setting`` follow the view, and the view follows them.
    """

    _esm, _css = assets.script("explorer"), assets.STYLE
    period = traitlets.Unicode().tag(sync=True)
    node: Any = traitlets.List(traitlets.CUnicode()).tag(sync=True)
    word = traitlets.Unicode().tag(sync=True)
    setting = traitlets.Float().tag(sync=True)

    def __init__(
        self,
        documents: Any,
        levels: Sequence[str] | None = None,
        alpha: float | None = None,
        *,
        model: Model | None = None,
        controls: Sequence[str] | None = None,
        top: int = 20,
        depth: int | None = None,
        **how: Any,
    ) -> None:
        study = Study(documents, levels, model_of(model, alpha), controls, **how)
        self._answers = answers = Answers(
            study, top, depth, _STEPS["alpha" if study.paper else "fdr"]
        )
        self._periods = [answers.period_name(period) for period in answers.periods]
        self._nodes = [[str(name) for name in path] for path in answers.tree.paths]
        self._fit: tuple[Any, Any] = None, None
        super().__init__(
            period=self._periods[0], node=self._nodes[answers.start()], setting=answers.setting
        )
        self.on_msg(self._answer)

    @property
    def model(self) -> Any:
        """The fitted model of the present period and setting."""
        answers, key = self._answers, (self.period, self.setting)
        if self._fit[0] != key:
            period = answers.periods[self._periods.index(self.period)]
            self._fit = key, answers.study.fitted(period, **{answers.name: self.setting})
        return self._fit[1]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the HTML report, at the present setting."""
        write_page(self._answers, self.setting, Path(path), overwrite)

    @traitlets.validate("period", "node", "setting")
    def _check(self, proposal: Any) -> Any:
        name, value = proposal["trait"].name, proposal["value"]
        known: Any = {"period": self._periods, "node": self._nodes, "setting": self._answers.values}
        if value not in known[name]:
            raise ValueError(f"There is no {name} {value!r}. {suggest(value, known[name])}")
        return value

    def _answer(self, _: Any, message: dict[str, Any], __: Any) -> None:
        reply = {"id": message["id"]}
        if message["question"] == "plotly":
            self.send(reply, [assets.plotly()])
        elif message["question"] in _QUESTIONS:
            try:
                reply["answer"] = getattr(self._answers, message["question"])(*message["details"])
            except Exception as error:  # or the view would wait for ever
                reply["error"] = repr(error)
            self.send(reply)

    def __repr__(self) -> str:
        period, node = self._periods.index(self.period), self._nodes.index(self.node)
        listed = self._answers.terms(self.setting, period, node)["listed"][:10]
        terms = ", ".join(term + " (tentative)" * bool(reason) for term, reason in listed)
        name = "α" if self._answers.study.paper else "FDR"
        path = " / ".join(self.node) or "(root)"
        return f"{path}, {self.period}, {name} = {self.setting:g}\n{terms}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """The live view, and its present terms for pages that have no kernel."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        still = f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'
        return data | {"text/plain": repr(self), "text/html": still}, metadata
