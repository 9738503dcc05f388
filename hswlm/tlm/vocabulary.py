"""Which feature each word counts as: its English lemma, or in any language, itself."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpus.nltk_data import available
from ..counts.table import add_rows
from ..counts.tokenizing import encode_new
from ..counts.tokens import tokenize
from ..counts.word_order import EncodedTexts
from ..plumbing.messages import suggest
from .wordnet import NO_WORD, STOP_WORDS, lemmas, wordnet

_STOP_SHARE, _KNOWN_SHARE = 0.25, 0.75  # of the running words, past which a collection is English
# Another language's stop words lie in this share of the text, and are spread so evenly.
_GLUE, _EVEN = 0.5, 0.75
_HEAD = 0.12  # if the ten commonest words make up less, the stop words are gone already
_FEW_WORDS = 5000  # in less text than this, the commonest words may be its subject


class Vocabulary:
    """The features, and the ``lemma`` of each English form, if WordNet is used."""

    def __init__(self, terms: pd.Index, lemma: pd.Series | None) -> None:
        self.terms, self.lemma = terms, lemma

    def features_of(self, words: pd.Index) -> np.ndarray:
        """The feature that each word counts as, or -1."""
        return self.terms.get_indexer(words if self.lemma is None else lemmas(words, self.lemma))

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


def wordnet_helps(words: EncodedTexts) -> bool:
    """Whether WordNet is installed, and some texts are English, with or without stop words."""
    if not available("wordnet"):
        return False
    if _share(words, words.terms.isin(STOP_WORDS)) > _STOP_SHARE:
        return True
    known = wordnet().lemmas(words.terms).isin(wordnet().senses["lemma"].unique())
    return _share(words, words.terms.isin(STOP_WORDS) | known) > _KNOWN_SHARE


def content_words(words: EncodedTexts, counts: sparse.csr_array) -> pd.Series:
    """Each word itself, or missing for a number, a lone letter or a stop word."""
    dropped = words.terms.isin(STOP_WORDS)
    if _share(words, dropped) <= _STOP_SHARE:
        dropped = np.isin(np.arange(len(dropped)), _function_words(words, counts))
    return pd.Series(words.terms).mask(dropped | words.terms.str.fullmatch(NO_WORD))


def _function_words(words: EncodedTexts, counts: sparse.csr_array) -> np.ndarray:
    """Of running text, the commonest words that are spread about as evenly as by chance."""
    order, total = np.argsort(-words.uses, kind="stable"), words.uses.sum()
    if total < _FEW_WORDS or words.uses[order[:10]].sum() < _HEAD * total:
        return order[:0]
    common = order[words.uses[order].cumsum() < _GLUE * total]
    lengths, texts = np.unique(words.lengths(), return_counts=True)
    expected = texts @ -np.expm1(-np.outer(lengths, words.uses[common] / total))
    return common[np.bincount(counts.indices)[common] > _EVEN * expected]


def _share(words: EncodedTexts, which: Any) -> float:
    """Of the uses of words that are not numbers."""
    uses = words.uses * ~words.terms.str.fullmatch(r"[\d.,]*")
    return uses[np.asarray(which)].sum() / max(uses.sum(), 1)
