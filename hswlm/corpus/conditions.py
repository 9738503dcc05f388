"""Keeping only the rows that meet conditions such as ``role=member`` or ``date>=2010-10-14``."""

import operator
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ..plumbing.frames import column_key
from ..plumbing.messages import suggest
from .notices import Report

_CONDITION = re.compile(r"([^=<>!]+)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Condition(NamedTuple):
    column: str
    sign: str
    values: tuple[str, ...]  # any one of them will do

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{'|'.join(self.values)}"


def conditions(where: Any) -> list[Condition]:
    """From one condition as text, a list of them, or a dict from columns to a value or several."""
    if isinstance(where, Mapping):
        return [
            Condition(_key(name), "=", tuple(map(str, v if pd.api.types.is_list_like(v) else [v])))
            for name, v in where.items()
        ]
    found: dict[tuple, Condition] = {}
    for text in where if isinstance(where, list | tuple) else [where]:
        if not isinstance(text, str) or not (match := _CONDITION.fullmatch(text)):
            raise ValueError(f"Expected `where` as in role=member or year>=1990, got {text!r}.")
        values = tuple(value.strip() for value in match[3].split("|"))
        column, sign = _key(match[1]), match[2].replace("==", "=")
        key = (column, sign, len(found) * (sign in _ORDERS))  # party=A with party=B means either
        found[key] = Condition(column, sign, (found[key].values if key in found else ()) + values)
    return list(found.values())


def meeting(frame: pd.DataFrame, where: Sequence[Condition], report: Report) -> pd.DataFrame:
    """The rows that meet every condition. The others, and the labels seen, go on record."""
    verdicts = [_meets(frame, condition, report) for condition in where]
    for condition, met in zip(where, verdicts, strict=True):
        frame = report.drop(frame, ~met[frame.index], f"only {condition} is kept")
    return frame


def check_values(where: Sequence[Condition], report: Report) -> None:
    """Refuse a value that no row has, since a slip would keep or drop the wrong rows unseen."""
    for column, sign, values in where:
        known = sorted(label for name, label in report.filtered if name == column)
        for value in values if known and sign not in _ORDERS else []:
            if value and _key(value) not in set(map(_key, known)):
                hint = suggest(value, filter(None, known))
                hint = "Put | between alternatives." if "," in value else hint
                raise ValueError(f"No row has {column}={value}, which `where` names. {hint}")


def _meets(frame: pd.DataFrame, condition: Condition, report: Report) -> pd.Series:
    name, sign, values = condition
    if name not in frame:
        raise ValueError(f"There is no column {name!r} for `where`. {suggest(name, frame.columns)}")
    column = frame[name]
    dated = pd.api.types.is_datetime64_any_dtype(column)
    if sign in _ORDERS:
        bound = "|".join(values)
        try:
            if dated:
                return _ORDERS[sign](
                    column.dt.normalize(), pd.to_datetime(bound, format="%Y-%m-%d")
                )
            return _ORDERS[sign](pd.to_numeric(column).astype(float), float(bound))
        except (ValueError, TypeError) as error:
            kind = "a full date, as in 2010-10-14" if dated else "numbers on both sides"
            raise ValueError(f"In `where`, {condition} needs {kind}.") from error
    labels = column.dt.strftime("%Y-%m-%d") if dated else column.convert_dtypes().astype("str")
    seen = (labels := labels.fillna("")).unique()
    report.filtered.update((name, label) for label in seen)
    wanted = set(map(_key, values))
    return labels.isin([label for label in seen if _key(label) in wanted]) == (sign == "=")


def _key(label: object) -> str:
    return column_key(unicodedata.normalize("NFC", str(label)))
