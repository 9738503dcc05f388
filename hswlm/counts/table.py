"""The table of word counts that every model starts from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..plumbing.frames import as_frame
from ..plumbing.messages import suggest
from .tokens import normalize


class Counts:
    """A sparse matrix of counts, with a term for each column and labels for each row.

    Parameters
    ----------
    matrix : sparse or dense matrix, rows by terms
    terms : the word of each column
    rows : DataFrame of labels (party, member, ...) with one row for each row of the matrix
    """

    def __init__(self, matrix: Any, terms: Any, rows: pd.DataFrame | None = None) -> None:
        self.matrix = sparse.csr_array(matrix)
        ready = isinstance(terms, pd.Index) and terms.name == "term" and terms.dtype == "str"
        self.terms = (
            terms if ready else pd.Index(terms, dtype="str", name="term")
        )  # keeps its hashes
        blank = pd.DataFrame(index=range(len(self)))
        self.rows = blank if rows is None else rows.reset_index(drop=True)
        if self.matrix.shape != (len(self.rows), len(self.terms)):
            raise ValueError(
                f"Expected a matrix of {len(self.rows)} rows by {len(self.terms)} terms, "
                f"got shape {self.matrix.shape}."
            )
        values = self.matrix.data
        if values.size and not 0 <= values.min() <= values.max() < np.inf:
            raise ValueError("Counts must be finite and not negative.")
        if self.terms.hasnans:
            raise ValueError(
                "A term is missing. If the words 'NA', 'nan' or 'null' were read as missing, "
                "read the file with keep_default_na=False."
            )
        if self.terms.has_duplicates:
            column, self.terms = pd.factorize(self.terms)
            self.matrix = add_rows(self.matrix.T.tocsr(), column, len(self.terms)).T.tocsr()

    @classmethod
    def from_table(cls, table: pd.DataFrame, term: str = "term", count: str = "count") -> Counts:
        """Counts from a long table; its other columns label the rows."""
        require_columns(table := as_frame(table), [term, count])
        row, rows = distinct_rows(table.drop(columns=[term, count]))
        column, terms = pd.factorize(table[term], sort=True, use_na_sentinel=False)
        cells = (pd.to_numeric(table[count]).to_numpy(), (row, column))
        return cls(sparse.coo_array(cells, shape=(len(rows), len(terms))), terms, rows)

    @classmethod
    def stack(cls, parts: Sequence[Counts]) -> Counts:
        """The rows of several tables, one under another, over their joint sorted vocabulary."""
        column, terms = pd.factorize(parts[0].terms.append([p.terms for p in parts[1:]]), sort=True)
        columns = np.split(column.astype(np.int32), np.cumsum([len(p.terms) for p in parts]))
        blocks = [
            sparse.csr_array(
                (p.matrix.data, new[p.matrix.indices], p.matrix.indptr),
                shape=(len(p), len(terms)),
            )
            for p, new in zip(parts, columns, strict=False)
        ]
        return cls(sparse.vstack(blocks), terms, pd.concat([p.rows for p in parts]))

    @classmethod
    def total(cls, parts: Iterable[Counts]) -> Counts:
        """Add up a stream of tables, holding little more than the result in memory."""
        held: list[Counts] = []
        for part in parts:
            held.append(part)
            if sum(p.matrix.nnz for p in held[1:]) > max(held[0].matrix.nnz, 4_000_000):
                held = [cls.stack(held)]  # frees the parts before grouping needs room
                held = [held[0].group()]
        if not held:
            raise ValueError("There is nothing to count: the corpus has no documents.")
        held = [cls.stack(held)]
        return held[0].group()

    def __add__(self, other: Counts) -> Counts:
        """Add the rows whose labels agree. Tables without labels are stacked."""
        return self.total([self, other])

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __getitem__(self, which: Any) -> Counts:
        """The rows picked by a mask, positions or a slice."""
        at = np.atleast_1d(np.arange(len(self))[which])
        return Counts(self.matrix[at], self.terms, self.rows.iloc[at])

    def __repr__(self) -> str:
        by = f" by {', '.join(map(str, self.rows.columns))}" if self.rows.shape[1] else ""
        words = f"{self.matrix.sum():,.0f} words, {len(self.terms):,} terms"
        return f"<Counts: {words}, {len(self):,} rows{by}>"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.terms)

    def group(self, by: Sequence[str] | None = None) -> Counts:
        """Add up the rows that agree on the columns ``by`` (by default, on all)."""
        rows = self.rows if by is None else require_columns(self.rows, by)
        if not rows.shape[1]:
            return Counts(self.matrix, self.terms, rows)
        group, rows = distinct_rows(rows)
        return Counts(add_rows(self.matrix, group, len(rows)), self.terms, rows)

    def frequencies(self) -> pd.Series:
        """Each term's count over all rows, commonest first."""
        total = pd.Series(self.matrix.sum(axis=0), self.terms, name="count")
        return total.sort_values(ascending=False, kind="stable")

    def prune(self, stop_words: Iterable[str] | None = None, min_count: float = 0) -> Counts:
        """Drop stop words, in any letter case, and terms seen fewer than ``min_count`` times."""
        keep = ~self.terms.isin(stop_list(stop_words))
        if min_count:
            keep &= self.matrix.sum(axis=0) >= min_count
        return self if keep.all() else Counts(self.matrix[:, keep], self.terms[keep], self.rows)

    def over(self, terms: pd.Index) -> sparse.csr_array:
        """The matrix over another vocabulary; words outside it are left out."""
        new = terms.get_indexer(self.terms)
        old = np.flatnonzero(new >= 0)
        return self.matrix @ links(old, new[old], (len(self.terms), len(terms)))


def stop_list(words: Iterable[str] | None) -> list[str]:
    """Stop words as given and as the tokeniser spells them."""
    if isinstance(words, str):
        raise TypeError(f"Expected a list of stop words, got the string {words!r}.")
    return [s for word in ([] if words is None else words) for s in (word, normalize(word))]


def places(words: Any, among: Any) -> np.ndarray:
    """Each word's position among some others, or -1. Quicker than a new Index's ``get_indexer``."""
    words, among = (pa.array(pd.array(x, dtype="str"), pa.large_string()) for x in (words, among))
    return np.asarray(pc.index_in(words, among).fill_null(-1))


def links(row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix that counts the given (row, column) pairs."""
    at = (row.astype(np.int32), column.astype(np.int32))
    return sparse.csr_array((np.ones(len(row), np.int32), at), shape=shape)


def sum_rows(matrix: sparse.csr_array, group: np.ndarray, groups: int) -> sparse.csr_array:
    """Add up the rows of each group, leaving each sum's columns in any order."""
    return links(group, np.arange(len(group)), (groups, len(group))) @ matrix


def add_rows(matrix: sparse.csr_array, group: np.ndarray, groups: int) -> sparse.csr_array:
    """Add up the rows of each group; group -1 is left out. The result has sorted columns."""
    row = np.flatnonzero(group >= 0)
    members = links(group[row], row, (groups, len(group)))
    if len(row) == groups and np.diff(members.indptr).all():  # only their order changes
        total = matrix[members.indices]
        total.eliminate_zeros()
    else:
        small = matrix.dtype == np.int32 and matrix.data.sum(dtype=np.int64) < 2**31
        total = (members if small else members.astype(np.int64)) @ matrix
        if total.nnz < 4_000_000:  # transposing twice sorts faster, but needs two more copies
            total = total.tocsc().tocsr()
    total.sum_duplicates()
    return total


def distinct_rows(frame: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Number a frame's distinct rows in sorted order, missing labels first."""
    group = np.zeros(len(frame), np.int64)
    for _, column in frame.items():
        code, labels = pd.factorize(column, sort=True)
        group = pd.factorize(group * (len(labels) + 1) + code + 1, sort=True)[0]
    first = np.unique(group, return_index=True)[1]
    return group, frame.iloc[first].reset_index(drop=True)


def require_columns(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The named columns, or an error that suggests the right name."""
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in frame.columns:
            raise ValueError(f"There is no column {name!r}. {suggest(name, frame.columns)}")
    return frame[names]
