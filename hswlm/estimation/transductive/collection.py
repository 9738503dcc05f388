"""Everything about a collection that does not depend on its labels, each part built once."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ...base.messages import suggest
from ...counting.counts import add_rows, links
from ...counting.sequences import Sequences
from ...counting.text import encode, encode_new
from ...counting.tokens import tokenize
from .graph import Space
from .senses import Concepts
from .wordnet import wordnet


class Collection:
    """Texts as features, contexts, concepts and a neighbour graph.

    Attributes
    ----------
    words : the tokenised texts.
    terms : the features: the lemmas with the highest collection frequency × idf, in sorted order.
    counts : sparse matrix of n(f, d), documents by features.
    all_counts : the same over every lemma.
    """

    def __init__(self, texts: Any, features: int = 10_000, window: int = 5) -> None:
        self.words: Sequences = encode(texts)
        self.features, self.window = features, window
        lemma, lemmas = pd.factorize(wordnet().lemmas(self.words.terms), sort=True)
        uses = add_rows(self.words.count().matrix.T.tocsr(), lemma, len(lemmas))
        if not uses.nnz:
            raise ValueError("The texts have no words, apart from stop words and numbers.")
        tf_idf = uses.sum(axis=1) * np.log((1 + len(self)) / np.diff(uses.indptr).clip(1))
        best = np.argsort(-tf_idf, kind="stable")[: min(features, np.count_nonzero(tf_idf))]
        self.terms = pd.Index(lemmas[np.sort(best)], name="term")
        self.all_counts = uses.T.tocsr().astype(float)
        self.counts = self.all_counts[:, np.sort(best)]
        self._concepts: dict[str, Concepts] = {}

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} documents, {len(self.terms):,} features>"

    def features_of(self, words: pd.Index) -> np.ndarray:
        """The feature that each word counts as, or -1."""
        return self.terms.get_indexer(wordnet().lemmas(words))

    def find(self, word: str) -> int:
        """The feature that one word counts as, in any form or letter case."""
        found = self.features_of(pd.Index(tokenize(word), dtype="str"))
        if len(found) != 1 or found[0] < 0:
            hint = suggest(word, self.terms)
            raise KeyError(f"The `word` {word!r} is not one of the features. {hint}")
        return int(found[0])

    def count(self, texts: Any) -> sparse.csr_array:
        """n(f, d) for other texts."""
        counts = encode_new(texts).count()
        uses = add_rows(counts.matrix.T.tocsr(), self.features_of(counts.terms), len(self.terms))
        return uses.T.tocsr().astype(float)

    @cached_property
    def contexts(self) -> sparse.csr_array:
        """context(f): the features in a window around each use of f, itself included.

        Each row has unit length. No window spans two documents.
        """
        feature, size = self.features_of(self.words.terms), len(self.terms)
        after = sparse.csr_array((size, size), dtype=np.int32)
        for words, starts in map(self.words.flat, self.words.batches()):
            f, document = feature[words], np.arange(len(starts) - 1).repeat(np.diff(starts))
            f, document = f[f >= 0], document[f >= 0]
            for gap in range(1, self.window + 1):
                near = document[gap:] == document[:-gap]
                after += links(f[:-gap][near], f[gap:][near], (size, size))
        return normalize(after + after.T + sparse.diags_array(self.counts.sum(axis=0)))

    def concepts(self, senses: str = "best") -> Concepts:
        """One concept for each feature, chosen by the given rule."""
        if senses not in self._concepts:
            self._concepts[senses] = Concepts(self.terms, self.contexts, senses)
        return self._concepts[senses]

    @cached_property
    def space(self) -> Space:
        """The documents as points and as a graph."""
        return Space(self.counts)


def prepare(texts: Any, features: int = 10_000, window: int = 5) -> Collection:
    """The ``Collection`` of some texts. The last two are remembered, by their content."""
    if isinstance(texts, Collection):
        if (texts.features, texts.window) == (features, window):
            return texts
        texts = texts.words
    texts = list(texts) if isinstance(texts, Iterator) else texts
    slot = _slot(joblib.hash(texts), features, window)
    if not slot:
        slot.append(Collection(texts, features, window))
    return slot[0]


@lru_cache(maxsize=2)
def _slot(*key: object) -> list[Collection]:
    return []
