"""The command that scores speakers, and the summary that it prints."""

import warnings
from argparse import Namespace

import pandas as pd

import hswlm

from ..export.publishing import FIGURES, FOR_PAPERS, write_figures
from ..export.spreadsheets import TABLES, write_table
from ..hierarchy.tree import speaker_level
from ..plumbing.frames import in_time_order
from ..plumbing.messages import counted, one_line
from .arguments import check_writable
from .classify import training_set

_ENOUGH = 500  # words; with fewer, a score falls to chance, which is no change of mind
_WIDEST = 12  # more classes or periods than this make no readable table


def score(arguments: Namespace) -> None:
    output = arguments.output
    check_writable(output, [*TABLES, *FOR_PAPERS], [arguments.file, arguments.cabinets])
    if arguments.speakers and not (output and output.suffix.lower() in FIGURES):
        raise ValueError("--speakers names speakers in a plot: give such an --output.")
    known, level, levels, controls = training_set(arguments)
    if "role" in known and "role" not in [*levels, *controls]:
        if (cabinet := known["role"].astype("str").str.lower() == "minister").any():
            note = counted("Left out {n} rows spoken for the cabinet.", cabinet.sum())
            warnings.warn(f"{note} To score them, add role to `controls`.", stacklevel=1)
        known = known[~cabinet]
    if speaker_level(levels) is None and "member" in known and known["member"].notna().any():
        levels = [*levels, "member"]
    table = hswlm.score_speakers(known["text"], known[levels], known[controls], level=level)
    if output and output.suffix.lower() not in FIGURES:
        write_table(table.round(4), output)
    if "period" in table:
        order = in_time_order(known["period"], known.get("date"))
        table["period"] = pd.Categorical(table["period"], order, ordered=True)
    if output and output.suffix.lower() in FIGURES:
        over = next((name for name in controls if name not in levels), "period")
        over = "period" if "period" in table else over
        write_figures([hswlm.plot_scores(table, arguments.speakers, over=over)], output)
    speaker = table.columns[table.columns.get_loc("words") - 1]
    when = [name for name in controls if name not in levels]
    items = _against_own_class(table, level)
    if alone := items.loc[items["own"].isna(), speaker].nunique():
        note = f"Could not compare {{n}} speakers with their own {level}: no one else was in it."
        warnings.warn(counted(note, alone), stacklevel=1)
    items = items.dropna(subset="own")
    items["when"] = items[when].astype("str").agg(", ".join, axis=1) if when else "all"
    items["who"] = items[speaker].astype("str")
    print(
        f"Scored {table[speaker].nunique():,} speakers ({speaker}), each by a model that never saw "
        f"them.\nA score is the probability of a {level}, in percent, with a 95% interval."
    )
    _show(f"Mean score for their own {level}", _means(items, level, when), index=True)
    _show(f"Most unlike their own {level}", _unlike(items, level, when).head(arguments.top))
    if when:
        _show(
            f"Largest changes in the score for their own {level}",
            _changes(items, level, speaker, when).head(arguments.top),
        )
    every = f"all {len(table):,} scores"
    every = "a plot of the scores" if output and output.suffix.lower() in FIGURES else every
    print(f"\nWrote {every} to {output}." if output else f"\nUse --output to write {every}.")


def _against_own_class(table: pd.DataFrame, level: str) -> pd.DataFrame:
    """A row for each speaker in each period: their own class's score, and the best rival's."""
    is_own = table["class"] == table[level]
    item = table.groupby("class").cumcount()
    own = table[is_own].rename(columns={"score": "own"}).set_index(item[is_own].to_numpy())
    rivals = table.assign(item=item)[~is_own].sort_values("score", ascending=False, kind="stable")
    best = rivals.drop_duplicates("item").set_index("item")
    return own.assign(rival=best["class"], theirs=best["score"], at_least=best["low"])


def _means(items: pd.DataFrame, level: str, when: list[str]) -> pd.DataFrame:
    means = items.sort_values(when).pivot_table("own", level, "when", sort=False).sort_index()
    if means.shape[1] > _WIDEST:
        means = items.groupby(level)["own"].mean().to_frame("all")
    largest = means.index.isin(items[level].value_counts().index[: 2 * _WIDEST])
    shown = means[largest].apply(_percent).rename(index=one_line, columns=one_line)
    return shown.rename_axis(index=None, columns=None)


def _unlike(items: pd.DataFrame, level: str, when: list[str]) -> pd.DataFrame:
    """Those who sound like another class even at the kindest ends of the intervals."""
    clear = items.assign(gap=items["at_least"] - items["high"]).query("gap > 0")
    clear = clear.sort_values("gap", ascending=False, kind="stable")
    columns = {"speaker": clear["who"]} | ({", ".join(when): clear["when"]} if when else {})
    return pd.DataFrame(
        columns
        | {level: clear[level], "words": clear["words"].map("{:,}".format)}
        | {"own score": _interval(clear)}
        | {"sounds like": clear["rival"].astype("str") + " " + _percent(clear["theirs"])}
    )


def _changes(items: pd.DataFrame, level: str, speaker: str, when: list[str]) -> pd.DataFrame:
    """Speakers who stayed in their class, and whose intervals in two successive periods part."""
    now = items[items["words"] >= _ENOUGH].sort_values(when, kind="stable")
    before = now.groupby([speaker, level, *when[1:]]).shift()
    gap = (now["low"] - before["high"]).combine(before["low"] - now["high"], max)
    order = gap[gap > 0].sort_values(ascending=False, kind="stable").index
    now, before = now.loc[order], before.loc[order]
    ends = {"from": before, "to": now}
    return pd.DataFrame(
        {"speaker": now["who"], level: now[level]}
        | {name: end["when"].astype("str") + ": " + _interval(end) for name, end in ends.items()}
    )


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map("{:.0%}".format, na_action="ignore").astype("str").fillna("").str.rstrip("%")


def _interval(items: pd.DataFrame) -> pd.Series:
    return (
        _percent(items["own"]) + " (" + _percent(items["low"]) + "-" + _percent(items["high"]) + ")"
    )


def _show(title: str, table: pd.DataFrame, index: bool = False) -> None:
    text = table.map(one_line).to_string(index=index) if len(table) else "None that is clear."
    print(f"\n{one_line(title)}\n{text}")
