"""Speakers' scores over time."""

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..counts.table import require_columns
from ..plumbing.frames import as_frame, in_time_order
from ..plumbing.messages import one_line, suggest
from .fonts import fonts_for
from .style import PAPER, plain

_COLOURS = ["#0173b2", "#d55e00", "#029e73", "#cc78bc", "#de8f05", "#56b4e9"]
_NAMED, _ENOUGH, _PANELS = 3, 500, 120


def plot_scores(
    scores: pd.DataFrame,
    speakers: Sequence[Any] | None = None,
    *,
    of: Any = None,
    over: str = "period",
    width: float = 7,
) -> Figure:
    """Each speaker's score from ``score_speakers`` as a line over time, in a panel for their group.

    Parameters
    ----------
    speakers : whom to name, with their intervals. By default, up to three in each panel: those
        who clearly moved, or with a single period those who score lowest.
    of : the class whose score to show. By default it is the speaker's own, unless the classes lie
        above the panels, as statuses do above parties: then it is the first class.
    over : the column that orders time.
    width : in inches.
    """
    table = as_frame(scores)
    require_columns(table, ["words", "class", "score", "low", "high"])
    if table.empty:
        raise ValueError("Expected a table of scores with at least one row.")
    labels = list(table.columns[: table.columns.get_loc("words")])
    group, who = labels[-2:]
    if over != "period":
        require_columns(table, [over])
    over = next((name for name in labels if str(name).lower() == over.lower()), "")
    classes = sorted(table["class"].unique())
    if of is None and not table[group].isin(classes).all():
        of = classes[0]
    if speakers is not None:
        speakers = [speakers] if isinstance(speakers, str) else list(dict.fromkeys(speakers))
    for name, column in [*[(of, "class")] * (of is not None), *((s, who) for s in speakers or [])]:
        if name not in set(table[column]):
            raise ValueError(
                f"There is no {column} {name!r}. {suggest(name, table[column].unique())}"
            )
    table = table[table["class"] == (table[group] if of is None else of)]
    times = in_time_order(when := table[over] if over else table["words"] * 0)
    table = table.assign(
        time=pd.Index(times).get_indexer(when), **(100 * table[["score", "low", "high"]])
    )
    # Under a second control a speaker has several scores at one time: the longest text stands.
    table = table.sort_values("words").drop_duplicates([group, who, "time"], keep="last")
    panels = dict(list(table.sort_values("time").groupby(group)))
    if len(panels) > _PANELS:
        raise ValueError(
            f"Expected at most {_PANELS} values of {group!r} to draw, got {len(panels)}."
        )
    ticks = [plain(one_line(t)) if over else "" for t in times]
    columns = max(1, min(round(width / 2.4), len(panels)))
    rows = -(-len(panels) // columns)
    fonts = fonts_for([*ticks, of, group, *table[who].unique(), *panels])
    with plt.style.context(["default", PAPER, fonts, {"axes.grid.axis": "y"}]):
        figure, grid = plt.subplots(
            rows,
            columns,
            squeeze=False,
            figsize=(width, 0.3 + 2 * rows),
            dpi=130,
            layout="constrained",
        )
        for ax, (name, own) in zip(grid.flat, panels.items(), strict=False):
            _panel(ax, own, who, _notable(own, who) if speakers is None else speakers, len(ticks))
            step = -(-len(ticks) * max(map(len, ticks), default=0) // 32) or 1
            ax.set_xticks(range(len(ticks))[::step], ticks[::step])
            ax.set_title(_wrapped(name), loc="left")
        for ax in grid.flat[len(panels) :]:
            ax.remove()
        shown = f"their own {group}" if of is None else of
        figure.supylabel(plain(one_line(f"probability of {shown} (%)")), size=8)
        note = (
            "Grey: each speaker. Black: their median. Coloured: named speakers, with 95% intervals."
        )
        figure.supxlabel(textwrap.fill(note, int(17 * width)), size=7, color="0.3")
    return figure


def _notable(scores: pd.DataFrame, who: Any) -> list[Any]:
    """All of a few; or those whose intervals part furthest, or at one time, lie lowest."""
    if scores[who].nunique() <= _NAMED:
        return list(scores[who].unique())
    enough = scores[scores["words"] >= _ENOUGH]
    each = (enough if len(enough) else scores).groupby(who)
    if scores["time"].nunique() < 2:
        return list(each["high"].min().nsmallest(_NAMED).index)
    moved = each["low"].max() - each["high"].min()
    return list(moved[moved > 0].nlargest(_NAMED).index)


def _panel(ax: Any, scores: pd.DataFrame, who: Any, named: Sequence[Any], times: int) -> None:
    if scores["score"].isna().all():
        ax.text(0.5, 0.75, "no other speaker to learn from", ha="center", transform=ax.transAxes)
        named = []
    lines = scores.pivot(index="time", columns=who, values="score").reindex(range(times))
    shift = pd.Series(np.linspace(-0.12, 0.12, lines.shape[1] + 2)[1:-1], lines.columns)
    x = lines.index.to_numpy()[:, None] + shift.to_numpy()
    ax.plot(x, lines, color="0.72", lw=0.4, marker=".", ms=2.5)
    ax.plot(lines.median(axis=1), color="black", lw=1.4, marker="_", ms=12, mew=1.4, zorder=3)
    for number, name in enumerate(name for name in named if name in lines):
        own = scores[scores[who] == name].set_index("time").reindex(range(times))
        reach = [(own["score"] - own["low"]).clip(0), (own["high"] - own["score"]).clip(0)]
        style = {"color": _COLOURS[number % len(_COLOURS)], "lw": 0.9, "elinewidth": 0.6, "ms": 3}
        ax.errorbar(
            own.index + shift[name],
            own["score"],
            reach,
            marker="o",
            label=f"\u200b{_wrapped(name)}",  # or a leading _ would hide it
            zorder=4,
            **style,
        )
    if ax.containers:
        ax.legend(loc="upper left", bbox_to_anchor=(0, -0.14), borderaxespad=0, labelspacing=0.2)
    ax.set(xlim=(-0.4, times - 0.6), ylim=(-3, 103), yticks=[0, 50, 100])


def _wrapped(name: Any) -> str:
    return plain(textwrap.fill(one_line(name), 28, break_long_words=False))
