"""A classifier's accuracy and shares, put for a reader."""

import pandas as pd


def accuracy_sentence(accuracy: pd.Series, remedy: str) -> str:
    """From ``GraphTLM.accuracy``. The ``remedy`` is how to get an audit."""
    estimate, low, high, commonest, audited = accuracy
    figures = f"{estimate:.0%} ({low:.0%} to {high:.0%})"
    doubt = f" That may be no better than always guessing the commonest class ({commonest:.0%})."
    if audited:
        return (
            f"Accuracy on {audited:.0f} random text{'s' * int(audited > 1)}: {figures}."
            + doubt * bool(low <= commonest and audited >= 10)
        )
    return f"Accuracy is roughly {figures}. To measure it, and to correct the shares, use {remedy}."


def share_table(shares: pd.DataFrame) -> pd.DataFrame:
    """From ``GraphTLM.shares``: percentages with their intervals, a row for each group."""
    percent = (100 * shares[["share", "low", "high", "guessed"]]).map("{:.0f}".format)
    cells = percent["share"] + " (" + percent["low"] + "-" + percent["high"] + ")"
    if shares.columns[0] == "topic":
        table = pd.DataFrame({"share": cells, "as guessed": percent["guessed"]})
        return table.set_axis(shares["topic"].tolist())
    group = shares.iloc[:, 0].astype("str").fillna("(none)")
    table = cells.set_axis([group, shares["topic"]]).unstack().reindex(group.unique())
    return table.rename_axis(index=None, columns=None)
