"""Pictures for the experiments of section 4."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import axes, colours, plain


def plot_composition(composition: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The paper's figure 3: each period's government and opposition, by party."""
    seats = composition.pivot_table("members", ["period", "status"], "party", "sum", fill_value=0)
    seats.index = [plain(f"{period}, {status}") for period, status in seats.index]
    colour = list(colours(seats.columns, "party").values())
    ax = axes(ax, (8, 1 + 0.42 * len(seats)))
    seats.rename(columns=plain).plot.barh(stacked=True, color=colour, width=0.8, ax=ax)
    ax.invert_yaxis()
    ax.set(xlabel="members")
    sns.move_legend(ax, "center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def plot_accuracy(summary: pd.DataFrame) -> Figure:
    """Each method's accuracy with its interval: a panel for each task, a mark for each corpus."""
    table = summary if "task" in summary else summary.reset_index()
    table = table if "corpus" in table else table.assign(corpus="this run")
    methods, corpora = list(table["method"].unique()), colours(table["corpus"], "corpus")
    size = (8, 1.2 + 0.36 * len(methods))
    figure, panels = plt.subplots(
        1, table["task"].nunique(), figsize=size, sharey=True, squeeze=False
    )
    for ax, (task, rows) in zip(panels[0], table.groupby("task", sort=False), strict=True):
        for number, (corpus, own) in enumerate(rows.groupby("corpus", sort=False)):
            y = own["method"].map(methods.index) + 0.25 * (number - (len(corpora) - 1) / 2)
            ax.hlines(y, own["low"], own["high"], color=corpora[corpus])
            ax.plot(own["accuracy"], y, "o", color=corpora[corpus], label=plain(corpus))
        ax.set(title=task, xlabel="accuracy across periods (%)", ylim=(len(methods) - 0.5, -0.5))
        ax.set_yticks(range(len(methods)), methods)
    if len(corpora) > 1:
        figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def plot_divergence(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The paper's figure 4: each entity's mean divergence from itself in other periods."""
    shown = table.assign(entity=table["entity"].map(plain))
    ax = axes(ax, (7, 1.2 + 0.33 * shown["entity"].nunique()))
    sns.barplot(shown, x="divergence", y="entity", hue="model", errorbar=None, ax=ax)
    ax.set(xlabel="Jensen-Shannon divergence between periods (bits)", ylabel="")
    sns.move_legend(ax, "center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax


def plot_stability(words: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How often each of one node's top words stays in the top when speakers are resampled."""
    ax = axes(ax, (6, 1 + 0.22 * len(words)))
    ax.barh(words["term"].map(plain), 100 * words["stability"])
    ax.set(xlabel="resamples in which it stays a top word (%)", xlim=(0, 100))
    ax.invert_yaxis()
    return ax


def plot_replication(scores: pd.DataFrame) -> Figure:
    """The share of each method's listed terms that new speakers confirm, with their number."""
    table = scores if "level" in scores else scores.reset_index()
    table = table if "corpus" in table else table.assign(corpus="This run's")
    methods, cells = list(table["method"].unique()), table.groupby(["corpus", "level"], sort=False)
    figure, panels = plt.subplots(
        1, len(cells), figsize=(2 + 2 * len(cells), 3), sharex=True, sharey=True, squeeze=False
    )
    ours = colours(["RobustHSWLM"], "method")["RobustHSWLM"]
    for ax, ((corpus, level), rows) in zip(panels[0], cells, strict=True):
        colour = [ours if method.startswith("Robust") else "0.65" for method in rows["method"]]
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
