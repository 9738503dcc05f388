"""The dot plot of nodes' terms, laid out in inches for a journal's column."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.markers import CARETLEFT
from matplotlib.textpath import text_to_path

from ..hierarchy.listing import Listed, each_node, listing
from ..plumbing.defaults import COLUMN
from ..plumbing.messages import one_line
from .fonts import fonts_for, told_already
from .style import PAPER, plain

_TALLEST = 150
_SIZE, _LINE, _TICKS, _KEY, _FOOT, _PLOT = 7, 0.125, 0.24, 0.34, 0.14, 1.2
_SURE: dict[str, Any] = {"color": "#0173b2", "marker": "o", "ms": 3.6, "ls": "none"}
_TENTATIVE: dict[str, Any] = _SURE | {"color": "#c77c0e", "mfc": "white", "mew": 0.8}
_OTHERS: dict[str, Any] = _SURE | {"color": "0.35", "marker": "|", "ms": 5}
_BEYOND: dict[str, Any] = _OTHERS | {"marker": CARETLEFT, "ms": 3.2, "clip_on": False}
_RATES = ["rate", "rate_low", "rate_high", "others_rate"]


class _Panel(NamedTuple):
    title: list[str]  # its lines
    labels: list[list[str]]
    terms: pd.DataFrame

    @property
    def height(self) -> float:
        return _LINE * (len(self.title) + 0.3 + max(sum(map(len, self.labels)), 1)) + _TICKS


def plot_terms(
    terms: Any, n: int | None = None, nodes: Sequence[str] | None = None, width: float = COLUMN
) -> Figure:
    """Each node's terms, as rates with 95% intervals beside the others' rate. A panel is a node.

    Parameters
    ----------
    terms : a fitted model, or a table from its ``top_terms``.
    n : terms a node: by default 10 of a model's, and all of a table's.
    nodes : nodes' names or paths, or levels. By default a model gives the levels above its lowest.
    width : in inches. Each 3.35 of them hold one column of panels.
    """
    return next(pages(listing(terms, n, nodes), width, np.inf))


def pages(table: pd.DataFrame, width: float, height: float) -> Iterator[Figure]:
    """The dot plot of a ``listing``, as figures of at most some height that share their axis."""
    if not 2.5 <= width <= 50:
        raise ValueError(f"Expected a `width` of 2.5 to 50 inches, got {width}.")
    listed = list(each_node(table))
    layout = _Layout(listed, width)
    panels, step = list(map(layout.panel, listed)), layout.columns
    sheets: list[list[list[_Panel]]] = [[]]
    for row in (panels[start : start + step] for start in range(0, len(panels), step)):
        if sheets[-1] and _height([*sheets[-1], row]) > height:
            sheets.append([])
        sheets[-1].append(row)
    if max(map(_height, sheets)) > _TALLEST:
        raise ValueError(
            f"{len(panels):,} nodes with {len(table):,} terms do not fit in one picture. Choose "
            "fewer with `nodes` or `top`, or write a .pdf, which has pages."
        )
    return map(layout.draw, sheets)


def _height(rows: list[list[_Panel]]) -> float:
    return _KEY + sum(max(panel.height for panel in row) for row in rows) + _FOOT


class _Layout:
    """What all panels share. A long phrase wraps, and a longer word widens the figure."""

    def __init__(self, listed: list[Listed], width: float) -> None:
        self.every = every = pd.concat([node.terms for node in listed])
        labels, titles = [one_line(t) for t in every["term"]], [node.title for node in listed]
        self.fonts = fonts_for([*labels, *titles])
        self.bold = self.fonts["axes.titleweight"]
        self.inches = cache(self._inches)
        self.columns = max(1, min(int(width / COLUMN + 0.2), len(listed)))
        widest = max(map(self.inches, labels), default=0)
        word = max(map(self.inches, " ".join(labels).split()), default=0)
        self.room = max(word, min(widest, 0.42 * width / self.columns))
        word = max(self.inches(word, self.bold) for word in " ".join(titles).split())
        self.column = max(width / self.columns, self.room + _PLOT + 0.3, word + 0.1)
        rates = every.reindex(columns=_RATES).astype(float)
        least, most = (rates["rate"].min(), rates["rate"].max()) if len(rates) else (1, 1)
        ends = np.nanmin(rates.where(rates > 0), initial=least), np.nanmax(rates, initial=most)
        ends = np.log10(
            np.clip(ends, least / 10, most * 4)
        )  # one far rate must not squeeze the rest
        self.ends = ends + np.array([-1, 1]) * max(0.12, (1.1 - np.ptp(ends)) / 2)
        self.beyond = (rates["others_rate"] < 10 ** self.ends[0]).any()

    def _inches(self, text: str, weight: str = "normal") -> float:
        font = FontProperties(family=self.fonts["font.family"], weight=weight, size=_SIZE)
        with told_already():
            return 1.03 * text_to_path.get_text_width_height_descent(text, font, False)[0] / 72

    def _wrapped(self, text: str, room: float, weight: str = "normal") -> list[str]:
        lines: list[str] = []
        for word in text.split() if self.inches(text, weight) > room else [text]:
            if lines and self.inches(f"{lines[-1]} {word}", weight) <= room:
                word = f"{lines.pop()} {word}"
            lines.append(word)
        return lines

    def panel(self, node: Listed) -> _Panel:
        labels = [self._wrapped(one_line(term), self.room) for term in node.terms["term"]]
        return _Panel(self._wrapped(node.title, self.column - 0.1, self.bold), labels, node.terms)

    def draw(self, rows: list[list[_Panel]]) -> Figure:
        size, top = np.array([self.columns * self.column, _height(rows)]), _height(rows) - _KEY
        with plt.style.context(["default", PAPER, self.fonts]):
            figure, last = plt.figure(figsize=tuple(size), dpi=130), {}
            for row in rows:
                for number, panel in enumerate(row):
                    left, title = number * self.column, plain("\n".join(panel.title))
                    figure.text(
                        (left + 0.04) / size[0], top / size[1], title, weight=self.bold, va="top"
                    )
                    tall = panel.height - _TICKS - _LINE * (len(panel.title) + 0.3)
                    corner = left + self.room + 0.1, top - panel.height + _TICKS
                    box = np.array([corner, (self.column - self.room - 0.27, tall)]) / size
                    last[number] = figure.add_axes(tuple(box.ravel()), label=title)
                    self._dots(panel, last[number])
                top -= max(panel.height for panel in row)
            for ax in last.values():
                ax.set_xlabel(
                    "uses in 1,000 words (log scale), 95% interval", labelpad=2, loc="right"
                )
            self._key(figure)
        return figure

    def _dots(self, panel: _Panel, ax: Axes) -> None:
        lines = np.array(list(map(len, panel.labels)), float)
        terms = panel.terms.reindex(columns=_RATES)
        rates, y = np.log10(terms.astype(float).where(terms > 0)), lines.cumsum() - lines / 2
        ax.plot(rates["others_rate"].clip(upper=self.ends[1]), y, **_OTHERS)
        beyond = y[terms["others_rate"] < 10 ** self.ends[0]]
        ax.plot(np.full(len(beyond), self.ends[0]), beyond, **_BEYOND)
        for style, own in (
            (_SURE, ~panel.terms["tentative"]),
            (_TENTATIVE, panel.terms["tentative"]),
        ):
            ax.hlines(
                y[own], rates["rate_low"][own], rates["rate_high"][own], style["color"], lw=0.8
            )
            ax.plot(rates["rate"][own], y[own], **style)
        decades = np.ptp(self.ends) * 0.36 / (self.column - self.room - 0.27)  # between ticks
        digits = [1, 3] if decades < 0.5 else [1]
        ticks = np.outer(10.0 ** (np.ceil(decades) * np.arange(-9, 4)), digits).ravel()
        ticks = ticks[(self.ends[0] <= np.log10(ticks)) & (np.log10(ticks) <= self.ends[1])]
        ax.set_xticks(np.log10(ticks), [np.format_float_positional(t, 9, trim="-") for t in ticks])
        ax.set_yticks(y, [plain("\n".join(label)) for label in panel.labels], linespacing=1)
        ax.set(xlim=self.ends, ylim=(max(lines.sum(), 1), 0))
        if not len(y):
            ax.text(self.ends.mean(), 0.5, "no terms", ha="center", va="center", color="0.35")

    def _key(self, figure: Figure) -> None:
        tested, tentative = "q" in self.every, self.every["tentative"]
        kinds = {
            "established" if tested else "the node's rate": (_SURE, not tentative.all()),
            "tentative": (_TENTATIVE, tentative.any()),
            "the others' rate": (_OTHERS, True),
            "theirs is lower, or 0": (_BEYOND, self.beyond),
        }
        keys = [Line2D([], [], label=name, **style) for name, (style, on) in kinds.items() if on]
        columns = len(keys) if figure.get_figwidth() > 4.5 else 2
        figure.legend(handles=keys, loc="upper center", ncols=columns, borderaxespad=0)
