"""Period and status, from a speech's date and party."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ..plumbing.files import DATA
from ..plumbing.frames import as_frame, column_key
from .dates import LAST_DAY, with_dates
from .notices import Report
from .options import Cabinets, Options
from .tables import read_table

_COLUMNS = ["period", "start", "end", "parties"]
_SIDES = {
    "government": "government governing gov govt coalition coalitie regering koalition regierung",
    "opposition": "opposition opp oppositie",
}


@cache
def shipped() -> dict[str, pd.DataFrame]:
    """The package's own tables, by two-letter country code."""
    table = pd.read_csv(DATA / "cabinets.csv", dtype="str")
    others = pd.read_csv(DATA / "other_parties.csv", dtype="str", index_col="country")["parties"]
    return {
        str(country): _checked(rows, None).assign(others=others[country])
        for country, rows in table.groupby("country")
    }


def read_cabinets(source: Cabinets, dayfirst: bool | None, report: Report) -> pd.DataFrame:
    """A country's shipped table, or the user's: columns period, start, end and parties."""
    if not isinstance(source, str | os.PathLike):
        return _checked(as_frame(source), dayfirst)
    if (country := str(source).upper().replace("UK", "GB")) in shipped():
        return shipped()[country]
    if not (path := Path(source).expanduser()).is_file():
        raise ValueError(
            f"Expected `cabinets` as a file or one of {list(shipped())}, got {source!r}."
        )
    frames = read_table(path, Options(columns={"text": "parties"}), report)
    return _checked(pd.concat(frames), dayfirst)


def with_status(frame: pd.DataFrame, own: pd.DataFrame | None, report: Report) -> pd.DataFrame:
    """Period and status from the user's table, or else from the country's shipped one.

    ``report.seats`` counts the rows by country, cabinet, party and the status that they state.
    """
    if missing := {"date", "party"} - set(frame.columns):
        raise ValueError(
            f"`cabinets` needs the corpus to have {sorted(missing)}. Name them in `columns`."
        )
    if own is not None and "status" in frame and "stated_status" not in frame:
        frame = frame.assign(stated_status=frame["status"])
    given = frame.reindex(columns=["period", "status", "stated_status"]).astype("str")
    stated = side_of(given["stated_status"])
    found = pd.DataFrame(index=frame.index, columns=["period", "status"], dtype="str")
    tables = shipped() if own is None else {"": own}
    for country, rows in frame.groupby("country") if own is None else [("", frame)]:
        if (table := tables.get(str(country))) is None:
            continue
        seats = rows[["party"]].assign(cabinet=_cabinet_of(rows, table), stated=stated.fillna(""))
        seats = seats[seats["cabinet"] >= 0]
        found.loc[seats.index, "period"] = table["period"].to_numpy()[seats["cabinet"]]
        governs, known = governing(table), known_parties(table)
        for (cabinet, party, says), at in seats.groupby(
            ["cabinet", "party", "stated"]
        ).groups.items():
            report.seats[country, cabinet, party, says] += len(at)
            side = any(party_key(party) in spellings for spellings in governs[cabinet].values())
            # A parliament's own status stands for a party that our table has never heard of.
            side |= own is None and says == "government" and party_key(party) not in known
            found.loc[at, "status"] = "government" if side else "opposition"
    if own is None:
        found = given[found.columns].fillna(found)
    found["status"] = found["status"].fillna(stated)
    note = "The cabinets give {n} rows another status than the corpus does (see stated_status)."
    report.notes[note] += (stated.notna() & (stated != found["status"])).sum()
    for name, lacks in ("period", "date"), ("status", "date and party"):
        note = f"No {name} is known for {{n}} rows: no table of `cabinets` covers their {lacks}."
        report.notes[note] += found[name].isna().sum()
    return frame.assign(**found)


def side_of(status: pd.Series) -> pd.Series:
    """A corpus's own word for a status as "government", "opposition" or missing."""
    sides = {word: side for side, words in _SIDES.items() for word in words.split()}
    return status.astype("str").str.strip().str.lower().map(sides).astype("str")


def governing(table: pd.DataFrame) -> list[dict[str, set[str]]]:
    """For each cabinet, each of its parties with the keys of its spellings."""
    return [_parties(cell) for cell in table["parties"].fillna("")]


def known_parties(table: pd.DataFrame) -> set[str]:
    """The keys of every party that a table names."""
    cells = ";".join(table.reindex(columns=["parties", "others"]).stack().dropna().unique())
    return set().union(*_parties(cells).values())


def party_key(name: str) -> str:
    """A party's name, less its letter case and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def _parties(cell: str) -> dict[str, set[str]]:
    names = filter(None, map(str.strip, re.split("[;,]", cell)))
    return {name: set(map(party_key, name.split("|"))) for name in names}


def _checked(table: pd.DataFrame, dayfirst: bool | None) -> pd.DataFrame:
    table = table.rename(columns=column_key)
    if missing := set(_COLUMNS) - set(table.columns):
        raise ValueError(f"The table of `cabinets` lacks the columns {sorted(missing)}.")
    table = table[_COLUMNS].apply(lambda c: c.convert_dtypes().astype("str").str.strip())
    table = table.mask((table == "") | (table == "NA") & (table.columns == "end")).dropna(how="all")
    both = pd.DataFrame({"date": [*table["start"], *table["end"]]}, dtype="str")
    days = next(with_dates([both], dayfirst))
    table["start"], table["end"] = np.split(days["date"].to_numpy(), 2)
    table[LAST_DAY] = days[LAST_DAY].to_numpy()[len(table) :]
    # A cabinet may have a row for each party.
    cabinets = table.fillna({"parties": ""}).groupby(
        ["start", "period", "end", LAST_DAY], dropna=False
    )
    table = cabinets["parties"].agg(";".join).reset_index()
    if table.empty or table[["period", "start"]].isna().any(axis=None):
        raise ValueError("Every cabinet needs a period and a start.")
    wrong = (table["end"] > table["start"].shift(-1)) | (table[LAST_DAY] < table["start"])
    wrong |= table["start"].duplicated()
    for period in table["period"][wrong]:
        raise ValueError(f"The cabinet {period!r} ends before it starts, or overlaps the next.")
    return table


def _cabinet_of(speeches: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """Each speech's row of the table, or -1. A changeover day goes to the new cabinet."""

    def on(days: pd.Series) -> np.ndarray:
        row = table["start"].searchsorted(days, side="right") - 1
        over = days.to_numpy() > table[LAST_DAY].to_numpy()[row]
        return np.where(over | days.isna(), -1, row)

    first = on(speeches["date"])
    for start, end in speeches[["date", LAST_DAY]][first != on(speeches[LAST_DAY])][:1].values:
        raise ValueError(
            f"A date gives no day, and there was no single cabinet from {str(start)[:10]} to "
            f"{str(end)[:10]}. Give full dates, or a period and a status in place of `cabinets`."
        )
    return first
