"""Bringing every format's batches to one shape."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..plumbing.frames import column_key, is_blank
from ..plumbing.messages import suggest
from . import parlspeech
from .cabinets import with_status
from .conditions import meeting
from .dates import LAST_DAY, with_dates
from .grids import Frames
from .notices import Report
from .options import OTHER_NAMES, Options
from .parties import renamed

_LABELS = ["period", "status", "party", "member", "role", "speaker_id"]
# What programs write for a missing value. It can be a party's name, but none of these things.
PLACEHOLDERS = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "\\N"]
_UNKNOWN = [*PLACEHOLDERS, "unknown", "Unknown", "UNKNOWN", "-", "?"]
_MISSING = dict.fromkeys(["text", "member", "date"], PLACEHOLDERS)
_MISSING |= dict.fromkeys(["status", "period"], _UNKNOWN)


def tidy(
    frames: Frames, options: Options, cabinets: pd.DataFrame | None, report: Report
) -> Iterator[pd.DataFrame]:
    """A part's batches with standard columns, dates, period and status, less unusable rows.

    A row's index stays its position among the part's rows.
    """
    cleaned = (_cleaned(frame, options, report) for frame in _numbered(frames))
    for frame in with_dates(cleaned, options.dayfirst):
        if options.between:
            frame = report.drop(frame, ~frame["date"].between(*options.between), "out of the dates")
        if parliament := _is_parliament(frame):
            chair = frame["chair"].astype("str").str.lower() == "true"
            frame = report.drop(frame.drop(columns="chair"), chair, "chair")
            frame = report.drop(frame, frame["party"].isna() & (not options.keep_all), "no party")
        frame = renamed(frame, options)
        if cabinets is not None or (parliament and "date" in frame):
            frame = with_status(frame, cabinets, report)
        yield meeting(frame.drop(columns=LAST_DAY, errors="ignore"), options.where, report)


def _numbered(frames: Frames) -> Frames:
    start = 0
    for frame in filter(len, frames):
        yield frame.set_axis(pd.RangeIndex(start, start := start + len(frame)))


def _is_parliament(frame: pd.DataFrame) -> bool:
    return {"chair", "country", "party"} <= set(frame.columns)


def _cleaned(frame: pd.DataFrame, options: Options, report: Report) -> pd.DataFrame:
    headers = _extra_headers(frame)
    frame = report.drop(_with_columns(frame, options, report), headers, "a further header")
    frame = _with_labels(frame, options, report)
    if pattern := options.remove:
        text = frame["text"].map(lambda t: pattern.sub(" ", t), na_action="ignore").astype("str")
        report.notes["Took what `remove` matches out of {n} texts."] += (
            text.notna() & (text != frame["text"])
        ).sum()
        frame = frame.assign(text=text.mask(is_blank(text)))
    return frame if options.keep_empty else report.drop(frame, frame["text"].isna(), "no text")


def _extra_headers(frame: pd.DataFrame) -> np.ndarray:
    """The header again, where files were joined, or the rows of questions in a survey's export."""
    again = np.full(len(frame), frame.shape[1] > 1)
    for name, column in frame.items():
        again &= column.dtype == "str" and again.any() and (column == name).to_numpy()
    top = frame.iloc[:3, :1].astype("str").iloc[:, 0].str.startswith('{"ImportId"')
    return again | (frame.index <= top[top].index.max() if top.any() else False)


def _with_columns(frame: pd.DataFrame, options: Options, report: Report) -> pd.DataFrame:
    source = frame.attrs.get("file", "The corpus")
    frame = frame.rename(columns=column_key)
    for number in (frame.columns == "").nonzero()[0]:
        if number and not is_blank(frame.iloc[:, number]).all():  # the first holds row names
            report.notes[f"Column {number + 1} of {source} has no name, and was not read."] += 1
    given = frame = frame.loc[:, frame.columns != ""]
    for twice in frame.columns[frame.columns.duplicated()]:
        raise ValueError(f"In {source}, two columns are called {twice!r}.")
    for name, column in options.columns.items():
        if column is None:
            frame = frame.drop(columns=name, errors="ignore")
        elif column_key(column) not in given:
            option = "text_column" if name == "text" else "columns"
            hint = suggest(column, given.columns)
            raise ValueError(f"{source} has no column {column!r}. {hint} Check `{option}`.")
        else:
            frame = frame.assign(**{name: given[column_key(column)]})
    if "member" not in frame and (found := [n for n in OTHER_NAMES["member"] if n in frame]):
        frame = frame.assign(member=frame[found[0]])
    text = _text_column(given, options, source)
    return frame if text == "text" else frame.assign(text=given[text]).drop(columns=text)


def _text_column(frame: pd.DataFrame, options: Options, source: str) -> str:
    found = [name for name in options.text_names if name in frame]
    if not found:
        raise ValueError(
            f"In {source}, no column is called 'text' among {list(frame)[:30]}. Set `text_column`"
            + (
                ", or pass its folder if it lists text files."
                if "file" in str(list(frame))
                else "."
            )
        )
    if len(found) > 1 and found[0] != "text":
        raise ValueError(f"In {source}, any of {found} could be the text. Set `text_column`.")
    sample = frame[found[0]].iloc[:200].astype("str").str[:100]
    numbers = sample[~is_blank(sample)].str.fullmatch(r"[-\d.,\s]+")
    if "text" not in options.columns and len(numbers) > 1 and numbers.all():
        raise ValueError(f"In {source}, {found[0]!r} holds only numbers. Set `text_column`.")
    return found[0]


def _with_labels(frame: pd.DataFrame, options: Options, report: Report) -> pd.DataFrame:
    """Labels and text as strings, where a blank is missing; rows that are all blank go."""
    if frame["text"].dtype == object and frame["text"].map(pd.api.types.is_list_like).any():
        raise ValueError("Expected text in the column 'text', got lists.")
    columns = {}
    for name, column in frame.items():
        label = name in (*_LABELS, *options.levels, "text")
        if label or pd.api.types.infer_dtype(column) == "string":
            if column.dtype != "str":
                column = column.astype(object).convert_dtypes().astype("str")  # 2010.0 is "2010"
            missing = column.isin([*options.missing, *_MISSING.get(str(name), [])])
            if (missing := missing | is_blank(column)).any():
                column = column.mask(missing)
        elif options.missing:
            column = column.mask(column.convert_dtypes().astype("str").isin(options.missing))
        columns[name] = column
    frame = parlspeech.standardize(pd.DataFrame(columns, copy=False))
    for name in {"party", *options.levels} & set(frame.columns) - {"text"}:
        for word in frame[name][frame[name].isin(PLACEHOLDERS)].unique():
            note = f"Took {word!r} as a name in {name!r}. If it means none, add it to `missing`."
            report.notes[note] += not _is_parliament(frame)
    return frame[used] if not (used := frame.notna().any(axis=1)).all() else frame
