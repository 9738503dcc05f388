"""The hierarchy: which nodes there are, and who is above whom."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from ..corpus.levels import in_hierarchy
from ..corpus.options import OTHER_NAMES
from ..counts.table import add_rows, require_columns
from ..plumbing.frames import as_frame, column_key, is_blank
from ..plumbing.messages import suggest

MAX_DEPTH = 200
_SPEAKERS = ["member", *OTHER_NAMES["member"]]
_RESULT_COLUMNS = {"term", "probability", "count"}


class Tree:
    """The nodes named by a table of paths that skip no level, numbered by depth and then by name.

    ``nodes`` has one row for each node and one column for each level; the root's row is all
    missing. ``home`` is the node of each row of ``paths``, and ``depth`` that of each node.
    """

    def __init__(self, paths: pd.DataFrame) -> None:
        paths = check_paths(paths)
        self.levels = list(paths.columns)
        self.home = np.zeros(len(paths), np.int64)
        self.starts = [0, 1]  # the nodes of depth d are starts[d] up to starts[d + 1]
        self.parents = [np.array([-1])]  # by depth, as positions within the depth above
        examples = [np.array([0])]
        for level in self.levels:
            code, names = pd.factorize(paths[level], sort=True)
            deep = np.flatnonzero(code >= 0)
            if not len(deep):
                break
            key = (self.home[deep] - self.starts[-2]) * len(names) + code[deep]
            keys, first, node = np.unique(key, return_index=True, return_inverse=True)
            self.home[deep] = self.starts[-1] + node
            self.parents.append(keys // len(names))
            self.starts.append(self.starts[-1] + len(keys))
            examples.append(deep[first])
        self.depth = np.repeat(np.arange(len(self.parents)), np.diff(self.starts))
        labels = paths.iloc[np.concatenate(examples)].reset_index(drop=True)
        self.nodes = labels.where(np.arange(len(self.levels)) < self.depth[:, None])

    def span(self, depth: int) -> slice:
        """The nodes of one depth."""
        return slice(self.starts[depth], self.starts[depth + 1])

    def depth_of(self, level: str) -> int:
        require_columns(self.nodes, [level])
        return self.levels.index(level) + 1

    def level_names(self) -> pd.Series:
        """The level of each node."""
        return pd.Series(["root", *self.levels]).iloc[self.depth].reset_index(drop=True)

    def ancestor(self, depth: int, above: int) -> np.ndarray:
        """For each node at ``depth``, its ancestor's position among the nodes at ``above``."""
        position = np.arange(len(self.parents[depth]))
        for d in range(depth, above, -1):
            position = self.parents[d][position]
        return position

    def below(self, number: int, level: str) -> np.ndarray:
        """The nodes of a level that are at or below a node, or the one that is above it."""
        depth, own = self.depth_of(level), self.depth[number]
        if depth < own:
            return np.array([self.numbers[self.paths[number][:depth]]])
        if depth >= len(self.parents):
            return np.array([], int)
        return self.starts[depth] + np.flatnonzero(
            self.ancestor(depth, own) == number - self.starts[own]
        )

    def accumulate(self, counts: csr_array) -> list[csr_array]:
        """By depth, each node's counts of all text at or below it."""
        layers: list[csr_array] = []
        for depth in reversed(range(len(self.parents))):
            size = len(self.parents[depth])
            own = np.where(self.depth[self.home] == depth, self.home - self.starts[depth], -1)
            if not layers:
                layers.append(add_rows(counts, own, size))
                continue
            here = own >= 0
            below = vstack([layers[0], counts[here]]) if here.any() else layers[0]
            layers.insert(0, add_rows(below, np.append(self.parents[depth + 1], own[here]), size))
        return layers

    @cached_property
    def up(self) -> np.ndarray:
        """Every node's parent; the root's is -1."""
        below = (parents + self.starts[d] for d, parents in enumerate(self.parents[1:]))
        return np.concatenate([[-1], *below])

    @cached_property
    def paths(self) -> list[tuple[Any, ...]]:
        """Every node's path; the root's is ``()``."""
        rows = self.nodes.to_numpy(object).tolist()
        return [tuple(row[:depth]) for row, depth in zip(rows, self.depth, strict=True)]

    @cached_property
    def numbers(self) -> dict[tuple[Any, ...], int]:
        return {path: number for number, path in enumerate(self.paths)}

    def find(self, node: Any) -> int:
        """The number of a node, given as its path."""
        path = tuple(node) if isinstance(node, tuple | list) else (node,)
        if path in self.numbers:
            return self.numbers[path]
        name = str(path[-1]).casefold()
        namesakes = [p for p in self.paths[1:] if str(p[-1]).casefold() == name]
        hint = suggest(path, namesakes[:12] or self.paths[1:])
        raise KeyError(f"There is no node {path!r}. {hint}")


def check_paths(paths: Any) -> pd.DataFrame:
    """Paths as a DataFrame in which a blank label is missing."""
    paths = as_frame(paths).reset_index(drop=True)
    if not len(paths):
        raise ValueError("Expected at least one document with a path, got none.")
    if not 1 <= paths.shape[1] <= MAX_DEPTH:
        raise ValueError(f"Expected 1 to {MAX_DEPTH} levels, got {paths.shape[1]}.")
    if paths.columns.has_duplicates:
        raise ValueError(f"Expected levels with different names, got {list(paths.columns)}.")
    if taken := _RESULT_COLUMNS.intersection(paths.columns):
        raise ValueError(f"Results have a column {taken.pop()!r}: give that level another name.")
    return paths.apply(_labels)


def speaker_level(levels: list[Any], speaker: str | None = None) -> Any:
    """The level that holds the speakers: the one named, or else ``member`` if there is one."""
    names = _SPEAKERS if speaker is None else [column_key(speaker)]
    level = next((level for level in levels if column_key(level) in names), None)
    if level is None and speaker is not None:
        raise ValueError(
            f"`speaker` must be a level, and {speaker!r} is none. {suggest(speaker, levels)}"
        )
    return level


def placed(paths: pd.DataFrame) -> np.ndarray:
    """Which paths have a place in the tree. A warning tells of any that skip a level."""
    named = paths.notna().to_numpy()
    if not (named[:, 1:] & ~named[:, :-1]).any():
        return np.ones(len(paths), bool)
    return paths.index.isin(in_hierarchy(paths, list(paths.columns)).index)


def _labels(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    if pd.api.types.infer_dtype(column) in ("integer", "floating", "boolean"):
        return column.convert_dtypes()  # 2010 stays 2010 beside a missing label
    return column.mask(is_blank(column))
