"""What every fitted hierarchy of language models offers."""

import os
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..counts.concordance import sentences
from ..counts.table import require_columns
from ..counts.tokenizing import Tokenizer
from ..counts.tokens import normalize, tokenize
from ..plumbing.estimators import Estimator, check_is_fitted
from ..plumbing.frames import as_frame
from ..plumbing.messages import suggest
from .tree import Tree


class Hierarchy(Estimator):
    """A tree with a sparse language model at each node."""

    tokenizer: Tokenizer | None
    tree_: Tree
    terms_: pd.Index
    models_: sparse.csr_array
    counts_: sparse.csr_array
    settings_: SimpleNamespace

    @property
    def nodes_(self) -> pd.DataFrame:
        return self.tree_.nodes

    def __getitem__(self, node: Any) -> pd.Series:
        """A node's model: term to probability, descending. ``model[()]`` is the root's."""
        check_is_fitted(self)
        model = self.models_[[self.tree_.find(node)]]
        series = pd.Series(model.data, self.terms_[model.indices], name="probability")
        return series.sort_values(ascending=False, kind="stable")

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """The nodes' paths, from the root down."""
        check_is_fitted(self)
        return iter(self.tree_.paths)

    def sentences(
        self, node: Any, term: str, documents: pd.DataFrame, n: int | None = 10
    ) -> pd.DataFrame:
        """Sentences in which a node uses a term, from a table with the levels and a ``text``."""
        if isinstance(documents, str | os.PathLike):
            raise TypeError("Expected the documents as a table, such as hswlm.read_corpus gives.")
        path, documents = self.tree_.paths[self.tree_.find(node)], as_frame(documents)
        labels = require_columns(documents, self.tree_.levels[: len(path)])
        tokenizer = getattr(self.settings_, "tokenizer", self.tokenizer)  # a loaded model has none
        return sentences(documents[(labels == list(path)).all(axis=1)], term, n, tokenizer)

    def _of_levels(self, levels: Iterable[str]) -> np.ndarray:
        """Which nodes are of some levels."""
        levels = [levels] if isinstance(levels, str) else levels
        return np.isin(self.tree_.depth, [self.tree_.depth_of(level) for level in levels])

    def _column(self, term: str) -> int:
        for spelling in term, normalize(term), " ".join(tokenize(term)):
            if spelling in self.terms_:
                return int(self.terms_.get_loc(spelling))
        alike = self.terms_[self.terms_.str.startswith(normalize(term)[:2])]
        hint = suggest(term, alike) if len(alike) else ""
        raise KeyError(
            f"{term!r} is not in the vocabulary: no text has it, or it was dropped. {hint}"
        )
