"""A corpus's hierarchy: its levels, and the one rule for rows that have no place in it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..plumbing.frames import as_frame, is_blank
from ..plumbing.messages import suggest
from .notices import Report

_HIERARCHIES = [["party", "president", "address"], ["status", "party", "member"]]


def default_levels(documents: pd.DataFrame) -> list[str]:
    """The columns that hold a corpus's hierarchy, from the top down, if their names show it.

    A column without a single label is no level.
    """
    documents = as_frame(documents)
    used = [name for name in possible_levels(documents) if documents[name].notna().any()]
    known = ([name for name in levels if name in used] for levels in _HIERARCHIES)
    folders = [name for name in used if name.startswith("level_")]
    lone = sorted({"topic", "file"}.intersection(used))[-1:]
    if levels := max(known, key=len) or folders or lone:
        return levels
    raise ValueError(f"Set `levels`, from the top down, among {list(documents.columns)}.")


def possible_levels(documents: pd.DataFrame) -> list[str]:
    """The columns from which ``default_levels`` chooses."""
    named = "|".join([r"level_\d+|topic|file", *_HIERARCHIES[0], *_HIERARCHIES[1]])
    return [name for name in documents if re.fullmatch(named, str(name))]


def in_hierarchy(
    documents: pd.DataFrame,
    levels: Sequence[str] | None = None,
    period: str | None = None,
    *,
    by_period: bool = False,
) -> pd.DataFrame:
    """The documents that have a place in a hierarchy, in one period if that is given.

    A row that skips a level is left out, and ``by_period``, one without a period. A warning says
    so, and ``left_out`` counts it.
    """
    documents, report = as_frame(documents), Report()
    levels = list(levels or default_levels(documents))
    kept = without_gaps(documents, levels, report, by_period or period is not None)
    if kept.empty:
        raise ValueError(report.why_empty())
    report.tell()
    kept = kept.copy(deep=False) if period is None else kept[in_period(kept, period)]
    for reason, party, rows in pd.DataFrame(documents.attrs.get("left_out", {})).values:
        report.dropped[reason, party] += rows
    kept.attrs["left_out"] = report.table().to_dict("list")
    return kept


def in_period(rows: pd.DataFrame, period: str) -> pd.Series:
    """Which rows are of a period, or an error that lists the periods."""
    require_levels(rows, ["period"])
    periods = rows["period"].astype("str")
    if not (chosen := periods == str(period)).any():
        hint = suggest(period, periods.dropna().unique())
        raise ValueError(f"There is no period {period!r}. {hint}")
    return chosen


def without_gaps(
    frame: pd.DataFrame,
    levels: Sequence[str],
    report: Report,
    by_period: bool = False,
    sizes: pd.Series | None = None,
) -> pd.DataFrame:
    """Leave out the rows that skip a level, or that lack the period by which rows are parted.

    A path may end early: its document then belongs to an inner node.
    """
    require_levels(frame, ["period"] * by_period + list(levels))
    if by_period:
        frame = report.drop(frame, is_blank(frame["period"]), "no period", sizes)
    if not levels:
        return frame
    blank = np.column_stack([is_blank(frame[level]) for level in levels])
    first = np.where(blank.any(axis=1), blank.argmax(axis=1), len(levels))
    skips = (~blank).sum(axis=1) > first
    weights = np.ones(len(frame), int) if sizes is None else sizes[frame.index].to_numpy()
    note = "Only the root counts the {n} rows with no label at any level."
    report.notes[note] += weights[blank.all(axis=1)].sum()
    for depth in np.unique(first[skips]):
        report.drop(frame, skips & (first == depth), f"no {levels[depth]}", sizes)
    return frame[~skips] if skips.any() else frame


def see_shapes(frame: pd.DataFrame, names: Sequence[str], report: Report) -> None:
    """Tally rows by party and by which labels they have, which is all that the rule looks at."""
    present = frame[list(names)].notna().set_axis(range(len(names)), axis=1)
    party = frame["party"].fillna("") if "party" in frame else ""
    tally = present.assign(party=party).value_counts()
    for (*has, party), rows in tally.items():
        report.shapes[party, *(name for name, yes in zip(names, has, strict=True) if yes)] += rows


def report_gaps(shapes: Report, levels: Sequence[str], by_period: bool) -> Report:
    """What ``without_gaps`` would report for the rows that ``see_shapes`` tallied."""
    rows = [dict.fromkeys(names, "x") | {"party": p or None} for p, *names in shapes.shapes]
    frame = pd.DataFrame(rows).reindex(columns=list(dict.fromkeys(["party", "period", *levels])))
    without_gaps(frame, levels, report := Report(), by_period, pd.Series(shapes.shapes.values()))
    return report


def require_levels(frame: pd.DataFrame, levels: Sequence[str]) -> None:
    for level in (level for level in levels if level not in frame):
        hint = f"{suggest(level, frame.columns)} If it has another name, set `columns`."
        if level in ("status", "period") and "date" in frame:
            hint = "Set `cabinets` to derive it from date and party."
        raise ValueError(f"There is no column {level!r}. {hint}")
