"""What reading left out or changed, and telling the user."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import pandas as pd

from ..plumbing.messages import counted, some

_NOT_LABELS = {"text", "id", "title", "file", "url", "speaker_id"}


@dataclass
class Report:
    """Tallies that add up over batches, files and processes."""

    dropped: Counter[tuple[str, str]] = field(default_factory=Counter)  # by reason and party
    notes: Counter[str] = field(default_factory=Counter)  # a remark's "{n}" stands for its tally
    encodings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by encoding and file
    seats: Counter[tuple] = field(default_factory=Counter)  # see cabinets.with_status
    shapes: Counter[tuple] = field(default_factory=Counter)  # see levels.see_shapes
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by column and label
    speakers: set[tuple[str, str]] = field(default_factory=set)  # names with their identifiers
    filtered: set[tuple[str, str]] = field(default_factory=set)  # see conditions.check_values

    def absorb(self, other: "Report") -> None:
        for name, tally in vars(other).items():
            getattr(self, name).update(tally)

    def drop(
        self, frame: pd.DataFrame, rows: Any, reason: str, sizes: pd.Series | None = None
    ) -> pd.DataFrame:
        """The frame without some rows, which are put on record. A row may stand for several."""
        if not rows.any():
            return frame
        gone = frame[rows].rename(columns=lambda name: str(name).casefold())
        parties = gone.loc[:, ~gone.columns.duplicated()].reindex(columns=["party"])["party"]
        for party, n in zip(
            parties.astype("str").fillna("(none)").str.strip(),
            repeat(1) if sizes is None else sizes[gone.index],
            strict=False,
        ):
            self.dropped[reason, party] += n
        return frame[~rows]

    def see_labels(self, frame: pd.DataFrame) -> None:
        for column in frame.select_dtypes("str").columns.difference(list(_NOT_LABELS)):
            uses = frame[column].value_counts(sort=False)
            self.spellings.update({(column, s): n for s, n in uses.items() if len(s) < 200})
        if {"member", "speaker_id"} <= set(frame.columns):
            pairs = frame[["member", "speaker_id"]].dropna().drop_duplicates()
            self.speakers.update(pairs.itertuples(index=False, name=None))

    def unify(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Give each label its commonest spelling, and tell namesakes apart."""
        if {"member", "speaker_id"} <= set(frame.columns):
            people = Counter(name for name, _ in self.speakers)
            shared = frame["member"].map(people).gt(1) & frame["speaker_id"].notna()
            known_as = frame["member"] + " (" + frame["speaker_id"] + ")"
            frame = frame.assign(member=frame["member"].mask(shared, known_as))
        usual: dict[tuple[str, str], str] = {}
        changes: dict[str, dict[str, str]] = {}
        for (column, label), _ in sorted(self.spellings.items(), key=lambda s: (-s[1], s[0])):
            clean = unicodedata.normalize("NFC", " ".join(label.split()))
            if column in frame and usual.setdefault((column, clean.casefold()), clean) != label:
                changes.setdefault(column, {})[label] = usual[column, clean.casefold()]
        for column, change in changes.items():
            frame = frame.assign(**{column: frame[column].map(change).fillna(frame[column])})
            pairs = some([f"{old!r} as {new!r}" for old, new in change.items()])
            _tell(f"In {column!r}, joined labels that differ in case or spaces: read {pairs}.")
        return frame

    def table(self) -> pd.DataFrame:
        """The rows left out, by reason and party."""
        rows = [(*why, n) for why, n in sorted(self.dropped.items())]
        return pd.DataFrame(rows, columns=["reason", "party", "rows"])

    def why_empty(self) -> str:
        """The error for a corpus that has no rows left."""
        reasons = self.table().groupby("reason")["rows"].sum()
        detail = ", ".join(f"{rows:,} ({reason})" for reason, rows in reasons.items())
        return f"No row is left. Left out: {detail}." if detail else "The corpus has no documents."

    def tell(self) -> None:
        for encoding in sorted({encoding for encoding, _ in self.encodings}):
            names = [name for used, name in self.encodings.elements() if used == encoding]
            _tell(f"Read {some(names)} as {encoding}. If letters look wrong, set `encoding`.")
        for sentence in losses(self.table()):
            _tell(sentence)
        for note, n in sorted((+self.notes).items()):
            _tell(counted(note, n))
        houses = sorted(label for column, label in self.spellings if column == "house")
        if len(houses) > 1:
            _tell(f"The corpus holds {' and '.join(houses)}; the column 'house' tells them apart.")


def losses(table: pd.DataFrame) -> Iterator[str]:
    """A sentence for each reason in a table of the rows left out."""
    for reason, group in table.groupby("reason"):
        parties = group.sort_values("rows", ascending=False, kind="stable")
        detail = some([f"{party} {n:,}" for party, n in parties[["party", "rows"]].values], 20)
        by_party = "" if set(parties["party"]) == {"(none)"} else f" By party: {detail}."
        yield counted(f"Left out {{n}} rows ({reason}).{by_party}", group["rows"].sum())


def _tell(message: str) -> None:
    warnings.warn(message, stacklevel=2)
