"""Controls: labels such as the period, within which groups are compared."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from ..counts.table import distinct_rows
from ..plumbing.frames import as_frame, is_blank
from ..plumbing.messages import counted


class ConfoundedError(ValueError):
    """A control leaves no two nodes of a level to compare."""


def as_controls(controls: Any, size: int) -> pd.DataFrame:
    """Controls as a DataFrame of ``size`` rows, by position, in which a blank is missing."""
    if controls is None or (isinstance(controls, list | tuple) and not controls):
        return pd.DataFrame(index=range(size))
    names = [controls] if isinstance(controls, str) else controls
    if isinstance(names, list) and len(names) < min(size, 4):
        raise TypeError(f"Expected controls as a table, such as corpus[{names!r}].")
    if not hasattr(type(controls), "columns") and np.ndim(controls) == 1:
        controls = {getattr(controls, "name", None) or "control": list(controls)}
    frame = as_frame(controls).reset_index(drop=True)
    if len(frame) != size:
        raise ValueError(f"Expected a row of controls for each of {size} texts, got {len(frame)}.")
    if frame.columns.has_duplicates:
        raise ValueError(f"Expected controls with different names, got {list(frame.columns)}.")
    return frame.apply(lambda column: column.mask(is_blank(column))) if frame.shape[1] else frame


def controlled(controls: pd.DataFrame) -> np.ndarray:
    """Which rows have every control. A warning tells of the others, which are no group."""
    for name, missing in controls.isna().sum().items():
        if missing == len(controls):
            raise ValueError(f"The control {name!r} is empty.")
        if missing:
            warnings.warn(counted(f"Left out {{n}} rows (no {name}).", missing), stacklevel=3)
    return controls.notna().all(axis=1).to_numpy()


def default_controls(rows: pd.DataFrame, levels: list[str]) -> list[str]:
    """The period, if there are several and it can be told apart from the levels."""
    if "period" not in rows or "period" in levels or rows["period"].nunique() < 2:
        return []
    dated = rows[[*levels, "period"]].dropna(subset="period").drop_duplicates()
    try:
        check_design(dated[levels], dated[["period"]])
    except ConfoundedError:
        note = "No period has two groups to compare, so a group's words may just be its period's."
        warnings.warn(note, stacklevel=2)
        return []
    return ["period"]


def check_design(paths: pd.DataFrame, controls: pd.DataFrame) -> None:
    """Refuse controls that hide a level. The lowest of several may be hidden: it has no groups."""
    for name in set(paths).intersection(controls):
        raise ConfoundedError(
            f"The control {name!r} cannot be told apart from the level {name!r}. Leave it out of "
            "`controls`, or of `levels`."
        )
    for depth in range(1, max(paths.shape[1], 2)) if controls.shape[1] else []:
        check_separable(paths.iloc[:, :depth], controls)


def check_separable(paths: pd.DataFrame, controls: pd.DataFrame) -> None:
    """Refuse controls that never put two siblings of the last level of ``paths`` side by side."""
    level, named = paths.columns[-1], paths.iloc[:, -1].notna().to_numpy()
    paths, controls = paths[named].reset_index(drop=True), controls[named].reset_index(drop=True)

    def compares(names: list[Any]) -> bool:
        cell, cells = distinct_rows(pd.concat([paths.iloc[:, :-1], controls[names]], axis=1))
        return len(pd.DataFrame({0: cell, 1: paths[level]}).drop_duplicates()) > len(cells)

    if compares(list(controls)) or not compares([]):
        return
    names = [name for name in controls if not compares([name])][:1] or list(controls)
    raise ConfoundedError(
        f"The control {' with '.join(map(repr, names))} cannot be told apart from the level "
        f"{level!r}: no {' and '.join(map(str, names))} has two values of {level!r} to compare. "
        f"Leave {'it' if len(names) == 1 else 'one'} out of `controls`, or add texts that differ."
    )
