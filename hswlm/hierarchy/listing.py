"""Tables of nodes' terms: their levels, and the choice of nodes for a figure or a paper."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..counts.table import distinct_rows
from ..plumbing.estimators import check_is_fitted
from ..plumbing.frames import as_frame, column_key
from ..plumbing.messages import one_line, suggest
from .fitted import Hierarchy
from .model import HSWLM
from .robust import RobustHSWLM

ROOT = "root"


class Listed(NamedTuple):
    """A node's name, with those above it in brackets; its level; and its terms, if any."""

    title: str
    level: str
    terms: pd.DataFrame


def listing(terms: Any, n: int | None, nodes: Sequence[str] | str | None) -> pd.DataFrame:
    """The top terms and rates of some nodes, from a model or from a table like ``top_terms``'.

    By default a model gives the levels above its lowest, and a table all that it has.
    """
    if isinstance(terms, HSWLM | RobustHSWLM):
        check_is_fitted(terms)
        levels, n = terms.tree_.levels[: terms.tree_.depth.max()], n or 10
        table = terms.top_terms(n, rates=True) if isinstance(terms, HSWLM) else terms.top_terms(n)
        table, nodes = (
            with_every_node(table, terms),
            (levels[:-1] or levels or [ROOT]) if nodes is None else nodes,
        )
    elif "term" not in (table := as_frame(terms)) or not len(table):
        raise ValueError("Expected a fitted model, or a table of at least one term from top_terms.")
    table = chosen(with_level(table), nodes)
    return table if n is None else table.groupby(levels_of(table), dropna=False).head(n)


def with_every_node(table: pd.DataFrame, model: Hierarchy) -> pd.DataFrame:
    """With a blank row for each node that has no terms, so that none goes unmentioned."""
    return model.nodes_.merge(table, "left", model.tree_.levels)


def levels_of(table: pd.DataFrame) -> list[Any]:
    """The columns that hold the paths: those before ``term``, but for the level's name."""
    names = list(table.columns[: table.columns.get_loc("term")])
    named = len(names) > 1 and table[names[0]].isin([ROOT, *map(str, names[1:])]).all()
    return names[int(named) :]


def with_level(table: pd.DataFrame) -> pd.DataFrame:
    """With each row's level as its first column."""
    levels, name = levels_of(table), "level"
    if not levels:
        raise ValueError("Expected the levels' columns before the column 'term'.")
    if table.columns[0] != levels[0]:
        return table
    while name in table:
        name = f"node_{name}"
    level = np.array([ROOT, *map(str, levels)])[table[levels].notna().sum(axis=1)]
    return pd.concat([pd.Series(level, table.index, name=name), table], axis=1)


def chosen(table: pd.DataFrame, nodes: Any) -> pd.DataFrame:
    """The rows of the nodes that have one of some names, paths or levels."""
    if nodes is None:
        return table
    wanted = [nodes] if isinstance(nodes, str) else list(nodes)
    wanted = [
        n if isinstance(n, str) or np.isscalar(n) else "/".join(map(str, n)) or ROOT for n in wanted
    ]
    if not wanted:
        raise ValueError("Expected at least one name in `nodes`.")
    number, nodes = distinct_rows(table[[table.columns[0], *levels_of(table)]].astype("str"))
    known = []  # what each node answers to: its level, and every ending of its path
    for level, *labels in nodes.to_numpy(object):
        path = [name for name in labels if pd.notna(name) and level != ROOT]
        known.append(
            {column_key(n): n for n in [level, *("/".join(path[d:]) for d in range(len(path)))]}
        )
    names = {key: name for own in known for key, name in own.items()}
    for name in (name for name in wanted if column_key(name) not in names):
        raise ValueError(
            f"In `nodes`, {name!r} is no node and no level. {suggest(name, names.values())}"
        )
    keys = set(map(column_key, wanted))
    return table[np.array([not keys.isdisjoint(own) for own in known])[number]]


def each_node(table: pd.DataFrame) -> Iterator[Listed]:
    """The nodes of a table with rates, in its order."""
    if "rate" not in table:
        raise ValueError(
            "Expected terms with their rates: pass the model, or top_terms(rates=True)."
        )
    if "tentative" not in table:
        table = table.assign(tentative=False)
    for path, rows in table.groupby(levels_of(table), dropna=False, sort=False):
        names, level = [one_line(name) for name in path if pd.notna(name)], rows.iloc[0, 0]
        title = "Everyone" if level == ROOT else names.pop()
        terms = rows.dropna(subset="term").astype({"tentative": bool})
        yield Listed(title + f" ({', '.join(names)})" * bool(names), one_line(level), terms)
