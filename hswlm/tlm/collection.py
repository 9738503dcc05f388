"""Everything about a collection that does not depend on its labels, each part built once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_array

from ..counts.table import add_rows, links
from ..counts.tokenizing import encode
from ..counts.word_order import EncodedTexts
from .graph import Space
from .senses import Concepts
from .vocabulary import Vocabulary, content_words, wordnet_helps
from .wordnet import wordnet


class Collection(Vocabulary):
    """Texts as features, contexts, concepts and a neighbour graph.

    Attributes
    ----------
    words : the tokenised texts.
    english : whether WordNet gives the lemmas and senses. Otherwise a word stands for itself.
    terms : the features: the lemmas with the highest collection frequency × idf, in sorted order.
    counts : sparse matrix of n(f, d), documents by features.
    all_counts : the same over every lemma.
    """

    def __init__(
        self, texts: Any, features: int = 10_000, window: int = 5, english: bool = True
    ) -> None:
        self.words: EncodedTexts = encode(texts)
        self.features, self.window, self.english = features, window, english
        counts = self.words.count().matrix
        spelt = wordnet().lemmas(self.words.terms) if english else content_words(self.words, counts)
        lemma, lemmas = pd.factorize(spelt, sort=True)
        uses = add_rows(counts.T.tocsr(), lemma, len(lemmas))
        if not uses.nnz:
            raise ValueError("The texts have no words, apart from stop words and numbers.")
        tf_idf = uses.sum(axis=1) * np.log((1 + len(self)) / np.diff(uses.indptr).clip(1))
        best = np.argsort(-tf_idf, kind="stable")[: min(features, np.count_nonzero(tf_idf))]
        terms = pd.Index(lemmas[np.sort(best)], name="term")
        super().__init__(terms, wordnet().lemma if english else None)
        self.all_counts = uses.T.tocsr().astype(float)
        self.counts = self.all_counts[:, np.sort(best)]
        self._concepts: dict[str, Concepts] = {}
        self._joined: dict[str, Space] = {}

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Collection: {len(self):,} documents, {len(self.terms):,} features>"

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
            self._concepts[senses] = Concepts(self.terms, self.contexts, senses, self.english)
        return self._concepts[senses]

    @cached_property
    def space(self) -> Space:
        """The documents as points and as a graph."""
        return Space.of(self.counts)

    def space_with(self, embeddings: np.ndarray | None) -> Space:
        """The same, joined to embeddings. The last such space is remembered."""
        if embeddings is None:
            return self.space
        if (key := str(joblib.hash(embeddings))) not in self._joined:
            self._joined = {key: Space.of(self.counts, embeddings)}
        return self._joined[key]


def as_embeddings(embeddings: Any, texts: int) -> np.ndarray | None:
    """Any vectors, one for each text, as an array."""
    if embeddings is None:
        return None
    if isinstance(embeddings, str):
        raise TypeError("Expected `embeddings` as vectors: hswlm.embed(texts, name) makes them.")
    if isinstance(embeddings, pd.Series):  # of vectors
        embeddings = embeddings.tolist()
    embeddings = embeddings.toarray() if sparse.issparse(embeddings) else embeddings
    vectors = check_array(embeddings, dtype=float, input_name="embeddings", ensure_min_samples=0)
    if len(vectors) != texts:
        raise ValueError(f"Expected an embedding for each of {texts} texts, got {len(vectors)}.")
    return vectors


def prepare(
    texts: Any, features: int = 10_000, window: int = 5, english: bool | None = True
) -> Collection:
    """The ``Collection`` of some texts. The last two are remembered, by their content.

    If ``english`` is ``None``, the texts decide whether WordNet is used.
    """
    if isinstance(texts, Collection):
        words = texts.words
    else:
        texts = list(texts) if isinstance(texts, Iterator) else texts
        words = _encoded(_Hashed(joblib.hash(texts), texts))
    wanted = features, window, _suits_wordnet(words) if english is None else english
    if isinstance(texts, Collection) and (texts.features, texts.window, texts.english) == wanted:
        return texts
    return _collection(words, *wanted)


@dataclass(frozen=True)
class _Hashed:
    """Texts that are equal if their content is."""

    digest: str | None
    texts: Any = field(compare=False)


_encoded = lru_cache(2)(lambda hashed: encode(hashed.texts))
_suits_wordnet, _collection = lru_cache(2)(wordnet_helps), lru_cache(2)(Collection)
