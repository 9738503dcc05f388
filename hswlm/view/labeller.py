"""Labelling in JupyterLab: a suggested text, and a button for each class."""

import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np

from ..counts.tokenizing import plain_texts
from ..tlm.choosing import audit_texts, suggest_texts
from ..tlm.collection import as_embeddings, prepare
from ..tlm.graph_tlm import GraphTLM
from ..tlm.labels import labels_for
from .answers_file import AnswersFile
from .verdicts import accuracy_sentence

_BATCH, _SHOWN = 10, 5000
_STYLE = "white-space: pre-wrap; overflow: auto; height: 14em; line-height: 1.45"
_LEARN, _AUDIT, _SKIP, _UNDONE = "learn", "audit", "skip", "undone"


class Labeller(widgets.VBox):
    """Ask for the labels of suggested texts, and then of a random audit.

    Parameters
    ----------
    texts, embeddings : as for ``GraphTLM.fit``.
    answers : a file to which each answer is added at once. If it exists, the work goes on from it.
    classes : the first buttons. More can be added while labelling.
    labels : any that are known already.

    Attributes
    ----------
    labels, audit : a label or ``None`` for each text: those to learn from, and the audit's.
    """

    def __init__(
        self,
        texts: Any,
        answers: str | os.PathLike[str],
        classes: Sequence[Any] = (),
        labels: Any = None,
        embeddings: Any = None,
    ) -> None:
        self._texts = plain_texts(texts)
        self._file = AnswersFile(answers, self._texts)
        self._given = labels_for(labels, len(self._texts)).map(str, na_action="ignore")
        self._vectors = as_embeddings(embeddings, len(self._texts))
        self._classes = list(map(str, [classes] if isinstance(classes, str) else classes))
        self._read()
        if lost := self._answers["label"].drop(self._file.keys, errors="ignore").count():
            note = (
                f"{lost} of the answers in {self._file.path.name} are for texts that are not here."
            )
            warnings.warn(f"{note} They are kept, but not used.", stacklevel=2)
        self._collection, self._queue = prepare(self._texts, english=None), list[int]()

        self._verdict = ""
        auditing = self._answers["purpose"][-1:].eq(_AUDIT).any()
        purposes = {"Teach it": _LEARN, "Audit it": _AUDIT}
        self._purpose = widgets.ToggleButtons(
            options=purposes, value=_AUDIT if auditing else _LEARN
        )
        self._text, self._status = widgets.HTML(), widgets.HTML()
        self._buttons = widgets.Box(layout={"flex_flow": "row wrap"})
        self._new = widgets.Text(placeholder="A new class, and Enter", continuous_update=False)
        self._skip = _button("Skip", lambda: self._answer(None))
        self._back = _button("Undo", self._undo)
        tools = widgets.Box([self._new, self._skip, self._back], layout={"flex_flow": "row wrap"})
        super().__init__([self._purpose, self._text, self._buttons, tools, self._status])
        self.add_class("hswlm-labeller").add_class("mathjax_ignore")
        self._purpose.observe(lambda _: self._show([]), "value")
        self._new.observe(self._add_class, "value")
        self._show([])

    def fit(self) -> GraphTLM:
        """The model of the labels so far. It has not seen the audit's."""
        return GraphTLM().fit(self._collection, self.labels, self._vectors)

    def _read(self) -> None:
        self._answers = (every := self._file.read())[every["purpose"] != _UNDONE]
        own = self._answers.reindex(self._file.keys).reset_index(drop=True)
        self._seen = np.flatnonzero(own["purpose"].notna())
        self._answered = own["label"].notna()
        own = own.mask(self._file.keys.duplicated(), axis=0)  # an answer counts once, not by copy
        audited = own["purpose"] == _AUDIT
        taught = own["label"].where(own["purpose"] == _LEARN, self._given).mask(audited)
        self.labels = taught.astype(object).where(taught.notna(), None)
        self.audit = own["label"].where(audited, None)
        self._classes = list(
            dict.fromkeys([*self._classes, *self._given.dropna(), *self._answers["label"].dropna()])
        )

    def _more(self) -> list[int]:
        """The next batch. An audit must take whatever is drawn, even a text that was skipped."""
        if self._purpose.value == _LEARN:
            return suggest_texts(
                self._collection, self.labels, _BATCH, self._vectors, skip=self._seen
            ).tolist()
        done = self._answered | (self._collection.words.lengths() == 0)
        return audit_texts(self._texts, self.labels, 1, skip=np.flatnonzero(done)).tolist()

    def _show(self, queue: list[int]) -> None:
        self._queue = queue or self._more()
        text = self._texts[self._queue[0]] if self._queue else "Nothing is left to label."
        shown = escape(text[:_SHOWN] + " …" * bool(text[_SHOWN:]))
        self._text.value = f'<div dir="auto" tabindex="0" style="{_STYLE}">{shown}</div>'
        if [button.description for button in self._buttons.children] != self._classes:
            self._buttons.children = [
                _button(name, partial(self._answer, name), "primary") for name in self._classes
            ]
        self._skip.disabled, self._back.disabled = (
            self._purpose.value == _AUDIT,
            not len(self._seen),
        )
        if (
            not queue
            and self.labels.nunique() > 1
            and (self.labels.count() >= _BATCH or self.audit.count())
        ):
            self._verdict = self._judged()
        self._status.value = (
            f'<div style="line-height: 1.45">{escape(f"{self!r} {self._verdict}")}</div>'
        )

    def _judged(self) -> str:
        with warnings.catch_warnings(record=True, action="always") as told:
            accuracy = self.fit().accuracy(self.audit)
        doubt = [str(warning.message) for warning in told if not self.audit.count()]
        return " ".join(doubt) or accuracy_sentence(accuracy, "“Audit it”")

    def _answer(self, label: str | None) -> None:
        if self._queue:
            self._file.add(self._queue[0], label, _SKIP if label is None else self._purpose.value)
            self._read()
            self._show(self._queue[1:])

    def _add_class(self, change: Any) -> None:
        if name := " ".join(change.new.split()):
            self._new.value = ""
            self._classes += [name] * (name.casefold() not in map(str.casefold, self._classes))
            self._show(self._queue)

    def _undo(self) -> None:
        """Take back the last answer, and show its text again."""
        here = self._answers[self._answers.index.isin(self._file.keys)]
        position = int(self._file.keys.eq(here.index[-1]).argmax())
        self._file.add(position, None, _UNDONE)
        self._read()
        self._purpose.value = _AUDIT if here["purpose"].iloc[-1] == _AUDIT else _LEARN
        self._show([position, *(n for n in self._queue if n != position)])

    def __repr__(self) -> str:
        counts = self.labels.value_counts().reindex(self._classes, fill_value=0)
        each = ", ".join(f"{name} {n}" for name, n in counts.items())
        return (
            f"Labelled: {counts.sum()}{f' ({each})' * bool(each)}. Audited: {self.audit.count()}."
        )


def _button(name: str, act: Callable[[], None], style: str = "") -> widgets.Button:
    button = widgets.Button(description=name, button_style=style, layout={"width": "auto"})
    button.on_click(lambda _: act())
    return button
