"""The top of a hierarchy, with each node's words."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes

from .style import FIXED, axes, colours, plain


def plot_tree(outline: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """An ``outline`` as a tree. A branch has one colour, unless a party has its own."""
    lines = [textwrap.wrap(words, 50) or [""] for words in outline["top words"]]
    ax = axes(ax, (6.4, 0.2 + sum(0.1 + 0.16 * len(own) for own in lines)))
    colour = colours(outline["node"][(outline["depth"] == 1) | outline["node"].isin(FIXED)])
    parents, y = {-1: (0.0, "0.2")}, 0.0
    for node, depth, words in zip(outline["node"], outline["depth"], lines, strict=True):
        x, (top, inherited) = 0.03 * depth, parents[depth - 1]
        parents[depth] = y, colour.get(node, inherited)
        if depth:
            ax.plot([x - 0.03, x - 0.03, x], [top, y, y], color="0.7", lw=1, zorder=1)
        ax.scatter(x, y, s=100 - 22 * min(depth, 3), color=parents[depth][1], zorder=2)
        name = plain(node if len(node) < 23 else node[:21] + "…")
        ax.text(x + 0.02, y, name, va="center", size=9, weight="bold" if depth < 2 else "normal")
        for line in words:
            ax.text(0.39, y, plain(line), va="center", size=9, style="italic", color="0.25")
            y += 1
        y += 0.6
    ax.set(xlim=(-0.015, 1), ylim=(y - 0.8, -0.8))
    ax.set_axis_off()
    return ax
