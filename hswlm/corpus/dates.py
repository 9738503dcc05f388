"""Reading dates without guessing."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

LAST_DAY = "(last day)"  # a date such as 2010 or March 2010 is a stretch of days
_YEAR_LAST = re.compile(r"\D*(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\b")
_TIME = (
    r"T?\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp]\.?[Mm]\b\.?)?"
    r"( ?(Z|UTC|[A-Z]{1,3}T)\b)?( ?[+-]\d\d(:?\d\d)?\b)?"  # and its zone
)
_IGNORE = "or ignore the column through `columns`."


def with_dates(frames: Iterable[pd.DataFrame], dayfirst: bool | None) -> Iterator[pd.DataFrame]:
    """Parse the ``date`` column of one file's batches, and add ``LAST_DAY``.

    Whether 01/02/2010 has its day first is settled by the file's other dates, such as 13/02/2010;
    batches wait until it is.
    """
    waiting: list[pd.DataFrame] = []
    doubtful = None
    for frame in map(_without_times, frames):
        waiting.append(frame)
        for text in _spellings(frame):
            if match := _YEAR_LAST.match(text):
                first, second = int(match[1]), int(match[2])
                if len(match[3]) == 2:
                    raise ValueError(
                        f"The date {text!r} can be read two ways: write the full year, {_IGNORE}"
                    )
                if max(first, second) > 12:
                    if dayfirst not in (None, first > 12):
                        raise ValueError(
                            f"The date {text!r} does not have its {'day' if dayfirst else 'month'} "
                            "first, so the dates can be read two ways. Write them as 2010-02-01."
                        )
                    dayfirst = first > 12
                elif first != second:
                    doubtful = text
        if dayfirst is not None or not doubtful:
            yield from (_parsed(frame, bool(dayfirst)) for frame in waiting)
            waiting = []
    if waiting:
        raise ValueError(
            f"The date {doubtful!r} is ambiguous: it can be read two ways, day first or month "
            "first. Set `dayfirst`, or write dates as 2010-02-01."
        )


def _without_times(frame: pd.DataFrame) -> pd.DataFrame:
    if "date" not in frame or pd.api.types.is_datetime64_any_dtype(frame["date"]):
        return frame
    text = frame["date"].convert_dtypes().astype("str").str.replace(_TIME, "", regex=True)
    return frame.assign(date=text.str.strip(" ,").mask(frame["date"].eq("-")))


def _spellings(frame: pd.DataFrame) -> list[str]:
    if "date" not in frame or pd.api.types.is_datetime64_any_dtype(frame["date"]):
        return []
    return list(frame["date"].dropna().unique())


def _parsed(frame: pd.DataFrame, dayfirst: bool) -> pd.DataFrame:
    if "date" not in frame:
        return frame
    if pd.api.types.is_datetime64_any_dtype(frame["date"]):
        first = last = frame["date"].dt.tz_localize(None).dt.normalize()
    else:
        known = {text: _days(text, dayfirst) for text in _spellings(frame)}
        first, last = (frame["date"].map({t: d[end] for t, d in known.items()}) for end in (0, 1))
    days = {"date": first, LAST_DAY: last}
    return frame.assign(**{name: day.astype("datetime64[s]") for name, day in days.items()})


def _days(text: str, dayfirst: bool) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last day that a date can mean."""
    try:
        if match := _YEAR_LAST.match(text):
            day, month = (match[1], match[2]) if dayfirst else (match[2], match[1])
            stretch = pd.Period(pd.Timestamp(int(match[3]), int(month), int(day)), "D")
        elif re.fullmatch(r"1\d{12}|-?\d{5,7}00000", text):  # milliseconds, as pandas writes JSON
            stretch = pd.Period(pd.Timestamp(int(text), unit="ms"), "D")
        elif re.search(r"(?<!\d)\d{4}(\d{4})?(?!\d)", text):
            stretch = pd.Period(text)
        else:
            raise ValueError("it has no year")
        return stretch.start_time.normalize(), stretch.end_time.normalize()
    except ValueError as error:
        raise ValueError(
            f"Cannot read the date {text!r}: write it as 2010-02-01, {_IGNORE}"
        ) from error
