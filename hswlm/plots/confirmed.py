"""How well each method's lists hold."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from .style import colours, plain


def plot_replication(scores: pd.DataFrame) -> Figure:
    """The share of each method's listed terms that new speakers confirm, with their number."""
    table = scores if "level" in scores else scores.reset_index()
    table = table if "corpus" in table else table.assign(corpus="This run's")
    methods, cells = list(table["method"].unique()), table.groupby(["corpus", "level"], sort=False)
    size = table["corpus"].nunique(), table["level"].nunique()
    figure, panels = plt.subplots(
        *size, figsize=(6.4, 0.4 + 2.2 * size[0]), sharex=True, sharey=True, squeeze=False
    )
    known = colours(["RobustHSWLM", "HSWLM"])
    for ax, ((corpus, level), rows) in zip(panels.flat, cells, strict=True):
        colour = [known.get(method.partition(",")[0], "0.7") for method in rows["method"]]
        bars = ax.barh(rows["method"].map(methods.index), rows["share confirmed"], color=colour)
        ax.bar_label(
            bars, rows["confirmed in a list"].map("{:.1f}".format), padding=2, size="small"
        )
        ax.set(title=plain(f"{corpus} {level}"), xlim=(0, 115), ylim=(len(methods) - 0.5, -0.5))
        ax.set_xticks([0, 50, 100])
        ax.set_yticks(range(len(methods)), methods)
        ax.grid(False, axis="y")
    figure.supxlabel("listed terms confirmed (%), and their number in a list", size="medium")
    return figure
