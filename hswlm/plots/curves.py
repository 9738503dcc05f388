"""Pictures of classification from a few labels."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..experiments.few_labels import summarize
from .style import axes, colours, plain


def plot_learning_curves(scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Mean micro-F1 against the labelled share, with 95% intervals if there are several splits."""
    ax, means = axes(ax), summarize(scores)
    colour = colours(means["method"])
    for name, curve in means.sort_values("share", kind="stable").groupby("method", sort=False):
        x, y, margin = 100 * curve["share"], curve["micro_f1"], curve["margin"]
        width = 2.5 if name in ("TLM", "GraphTLM") else 1.2
        ax.plot(x, y, marker="o", ms=4, lw=width, color=colour[name], label=plain(name))
        ax.fill_between(x, y - margin, y + margin, color=colour[name], alpha=0.12, lw=0)
    shares = np.unique(100 * means["share"])
    ax.set(xscale="log", xlabel="labelled share of the documents (%)", ylabel="micro-F1 (%)")
    shares = shares[np.diff(np.log(shares), prepend=-np.inf) > 0.3]  # labels must not collide
    ax.set_xticks(shares, [f"{share:g}" for share in shares])
    ax.minorticks_off()
    ax.legend(ncols=2, loc="lower right")
    return ax
