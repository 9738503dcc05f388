"""Making sure that no party sits in opposition only because it is spelt another way."""

import re

import pandas as pd

from ..plumbing.messages import some
from .cabinets import governing, known_parties, party_key, shipped
from .notices import Report
from .options import Options


def renamed(frame: pd.DataFrame, options: Options) -> pd.DataFrame:
    """The parties under the names that the user maps them to."""
    names = {party_key(str(old)): str(new) for old, new in options.parties.items() if new}
    if not names or "party" not in frame:
        return frame
    new = {party: names.get(party_key(party), party) for party in frame["party"].dropna().unique()}
    return frame.assign(party=frame["party"].map(new).astype("str"))


def check_spellings(own: pd.DataFrame | None, options: Options, report: Report) -> None:
    """Stop if a whole corpus gives reason to think that a governing party went unmatched."""
    seats = pd.DataFrame(list(report.seats), columns=["country", "cabinet", "party", "stated"])
    seats["key"] = seats["party"].map(party_key)
    settled = {party_key(str(name)) for name, new in options.parties.items() if not new}
    doubts: dict[str, str] = {}
    for country, rows in seats.groupby("country"):
        table = shipped()[str(country)] if own is None else own
        for doubt, period in _doubts(rows, table, settled, trusted=own is None):
            doubts.setdefault(doubt, period)
        new = rows["party"][
            ~rows["key"].isin(known_parties(table) | settled) & rows["stated"].eq("")
        ]
        report.notes[f"Counted as opposition, since no cabinet has them: {_listed(new)}."] += len(
            new
        )
    if doubts:
        raise ValueError(
            " ".join(f"In {period!r}, {doubt}." for doubt, period in list(doubts.items())[:5])
            + " Use `parties` to map the corpus's spelling to the table's, or to map a name that "
            "is right as it stands to nothing. In a table, join one party's spellings with |."
        )


def _doubts(
    seats: pd.DataFrame, table: pd.DataFrame, settled: set[str], trusted: bool
) -> list[tuple[str, str]]:
    """What looks wrong, with its period. A ``trusted`` corpus may put new names in government."""
    doubts, known, cabinets = [], known_parties(table), governing(table)
    for number, rows in seats.groupby("cabinet"):
        period, parties = table["period"][number], cabinets[number]
        out = rows[~rows["key"].isin(settled.union(*parties.values()))]
        claims = out["stated"] == "government"
        # If nobody governs, any name is suspect, unless the table lists the opposition too.
        vouched = "others" in table or len(out) < len(rows)
        unknown = (out["stated"] != "opposition") & ~out["key"].isin(known)
        for name, keys in parties.items():
            beside = seats["cabinet"].isin(seats["cabinet"][seats["key"].isin(keys)])
            if keys & settled or keys & set(rows["key"]):
                continue
            # Two names that speak in one period are not two spellings of one party.
            maybe = unknown if vouched or beside.any() else out["stated"] != "opposition"
            if (suspects := claims | maybe & ~out["key"].isin(seats["key"][beside])).any():
                names = _listed(out["party"][suspects])
                doubts.append((f"no speech has the party {name!r}, but some have {names}", period))
        for party in out["party"][unknown & ~(claims & trusted)].unique():
            like = [s for name in parties for s in name.split("|") if _words(s) < _words(party)]
            if like:
                doubts.append((f"{party!r} looks like the governing party {like[0]!r}", period))
            elif (claims & (out["party"] == party)).any():
                doubt = f"the corpus puts {party!r} in government, and the table has only"
                doubts.append((f"{doubt} {_listed(pd.Series(list(parties)))}", period))
    return doubts


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))


def _listed(names: pd.Series) -> str:
    return some(list(map(repr, sorted(set(names)))), 20)
