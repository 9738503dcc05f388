"""What executed notebooks recorded, as one long table for their folder."""

import ast
import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from filelock import FileLock

from ..export.spreadsheets import write_table
from ..plumbing.files import RESULTS
from ..plumbing.messages import counted
from ..plumbing.outputs import LEDGER

SUMMARY = "results.csv"
_LAST = ["measure", "value", "error", "notebook"]


class Point(NamedTuple):
    """One execution of a notebook."""

    file: Path
    name: str
    values: dict[str, Any]
    defaults: dict[str, Any]
    rows: list[dict[str, Any]]

    @classmethod
    def read(cls, file: Path) -> "Point | None":
        """The point that a file holds, if it is a whole notebook that we executed."""
        try:
            notebook = json.loads(file.read_bytes())
            about = notebook["metadata"]["hswlm"]
            values, defaults = (ast.literal_eval(about[key]) for key in ("values", "defaults"))
        except (OSError, ValueError, KeyError, TypeError, SyntaxError):
            return None
        return cls(file, about["name"], values, defaults, recorded_in(notebook))


def recorded_in(notebook: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows that an executed notebook recorded."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    tables = filter(None, (output.get("metadata", {}).get(RESULTS) for output in outputs))
    return [dict(zip(t["columns"], row, strict=True)) for t in tables for row in t["data"]]


def failed(file: Path) -> Path:
    return file.with_suffix(".failed.ipynb")


def summarize(points: Sequence[Point], is_stale: Callable[[Point], bool]) -> pd.DataFrame:
    """The points' table. The folder's summary gets it too, after any other run's points."""
    folder, ours = points[0].file.parent, {point.file for point in points}
    with FileLock(folder / f"{LEDGER}.lock"):  # of two runs that end together, one sees both
        files = sorted(set(folder.glob("*.ipynb")) - ours - set(folder.glob("*.failed.ipynb")))
        found = list(filter(None, map(Point.read, files)))
        others = [point for point in found if not is_stale(point)]
        write_table(_table([*others, *points]), folder / SUMMARY)
    redone = [point.defaults | point.values for point in points]
    outdated = {
        repr(p.values) for p in found if is_stale(p) and p.defaults | p.values not in redone
    }
    for note, n in [
        (f"{SUMMARY} also holds {{n}} notebooks of other runs in its folder.", len(others)),
        (f"{SUMMARY} leaves out {{n}} points whose notebook or input changed.", len(outdated)),
    ]:
        if n:
            warnings.warn(counted(note, n), stacklevel=1)
    return _table(points)


def _table(points: Sequence[Point]) -> pd.DataFrame:
    names = dict.fromkeys(name for point in points for name in point.values)
    rows = []
    for point in points:
        settings = point.defaults | point.values
        shown = {name: _shown(settings[name]) for name in names if name in settings}
        for row in point.rows or [{}]:
            apart = {f"{k} (result)" if k in names else k: v for k, v in row.items()}
            rows.append(shown | apart | {"notebook": point.file.name})
    results = pd.DataFrame(rows)
    return results.reindex(columns=[*results.columns.difference(_LAST, sort=False), *_LAST])


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        value = [f"{key}={item or ''}" for key, item in value.items()]
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value
