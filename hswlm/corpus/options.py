"""How to read a corpus. Commands and notebooks take the same options under the same names."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pandas as pd

from ..plumbing.frames import column_key
from ..plumbing.messages import suggest
from .conditions import Condition, conditions

Cabinets: TypeAlias = str | os.PathLike[str] | pd.DataFrame
BATCH_CHARACTERS = 32_000_000
OTHER_NAMES = {
    "text": ["speech", "speech_text", "speechtext", "content", "body"],
    "member": ["speaker", "speaker_name", "mp"],
}
READING = "text_column columns cabinets parties dayfirst encoding missing remove where".split()  # noqa: SIM905


@dataclass(frozen=True)
class Options:
    """The arguments of ``read_corpus``, checked, with column names in lower case."""

    levels: Sequence[str] = ()
    columns: Mapping[str, str | None] = field(default_factory=dict)
    cabinets: Cabinets | None = None
    parties: Mapping[str, str | None] = field(default_factory=dict)
    dayfirst: bool | None = None
    encoding: str | None = None
    missing: Sequence[str] = ()
    remove: re.Pattern[str] | None = None
    where: Sequence[Condition] = ()
    keep_empty: bool = False
    keep_all: bool = False  # keep speakers without a party too, since they are to be labelled
    between: tuple[str, str] | None = None  # the first and last date to keep
    raw: bool = False  # give the cells as they are, to write them back
    batch: int = field(default_factory=lambda: BATCH_CHARACTERS)

    @classmethod
    def of(cls, levels: Sequence[str] | None = None, **how: Any) -> "Options":
        for name in how.keys() - {*READING, "keep_empty"}:
            raise TypeError(f"There is no reading option {name!r}. {suggest(name, READING)}")
        how = {name: value for name, value in how.items() if value is not None}
        for name, kind in ("columns", Mapping), ("parties", Mapping), ("dayfirst", bool):
            if name in how and not isinstance(how[name], kind):
                expected = "True or False" if kind is bool else "a dict"
                raise TypeError(f"Expected `{name}` as {expected}, got {how[name]!r}.")
        how["columns"] = {column_key(k): v or None for k, v in how.get("columns", {}).items()}
        if text := how.pop("text_column", None):
            how["columns"]["text"] = text
        how["where"] = conditions(how.get("where") or [])
        missing = how.get("missing", [])
        how["missing"] = list(
            map(str, missing if pd.api.types.is_list_like(missing) else [missing])
        )
        try:
            how["remove"] = re.compile(how["remove"]) if how.get("remove") else None
        except re.error as error:
            raise ValueError(f"`remove` is no regular expression: {error}.") from error
        return cls(list(spellings(levels)), **how)

    @property
    def text_names(self) -> list[str]:
        named = self.columns.get("text")
        return [column_key(named)] if named else ["text", *OTHER_NAMES["text"]]


def reading_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The reading options among a notebook's parameters: ``reading_options(locals())``."""
    return {name: parameters[name] for name in READING if parameters.get(name) is not None}


def spellings(levels: Sequence[str] | None) -> dict[str, str]:
    """The user's spelling of each level, by the lower-case name that reading uses for it."""
    if isinstance(levels, str):
        raise TypeError(f"Expected a list of `levels`, got the string {levels!r}.")
    names = {column_key(level): level for level in levels or []}
    if len(names) < len(levels or []):
        raise ValueError(f"Expected `levels` with different names, got {levels}.")
    return names
