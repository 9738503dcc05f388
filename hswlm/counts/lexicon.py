"""What to count beside single words, and what not to count."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..plumbing.parallel import in_threads
from .names import inner_capitals, name_words, names_in_counts, names_in_texts
from .phrases import Phrasebook, find_phrases
from .table import Counts, distinct_rows, links, sum_rows
from .tokenizing import Tokenizer
from .word_order import EncodedTexts

TEXT = "(text)"  # the column that tells texts apart, where they stand in for speakers
MASKED = ""  # the term under which names are counted
TEXTS = 2**32  # one integer counts uses in its low half, and texts in its high half


@dataclass(frozen=True)
class Lexicon:
    """Phrases, the terms that are names, and those that are names if capitalised."""

    phrases: pd.Index
    names: pd.Index
    capitalised: pd.Index
    each_text: bool = False  # keep a row for each text, for want of speakers

    @classmethod
    def of(cls, phrases: Any = (), names: Any = (), capitalised: Any = ()) -> Lexicon:
        return cls(*(pd.Index(x, dtype="str", name="term") for x in (phrases, names, capitalised)))

    @classmethod
    def learn(
        cls,
        texts: EncodedTexts | Counts,
        speakers: pd.DataFrame,
        people: Any,
        parties: Any,
        phrases: bool,
        tokenizer: Tokenizer | None,
    ) -> Lexicon:
        """From texts and their speakers, and the labels of the people and parties to mask."""
        parties = name_words(parties, tokenizer)
        labels = name_words(people, tokenizer) + parties
        whole = [name[0] for name in parties if len(name) == 1]
        derived = texts.terms.str.startswith(tuple(word for word in whole if len(word) > 3))
        names, capitalised = texts.terms[texts.terms.isin(whole) | derived], texts.terms[:0]
        if isinstance(texts, Counts):
            by_speaker = Counts(texts.matrix, texts.terms, speakers).group()
            return cls.of(names=names.union(names_in_counts(by_speaker, labels)))
        if any(labels):
            more, capitalised = names_in_texts(texts, labels, speakers)
            names = names.union(more)
        return cls.of(
            find_phrases(texts, texts.terms.isin(names)) if phrases else (), names, capitalised
        )

    def count(self, texts: EncodedTexts, by: pd.DataFrame) -> Counts:
        """Counts for ``Tally.unpack``, one row for each distinct row of ``by``. They add up."""
        group, rows = distinct_rows(by)
        terms = texts.terms.append([self.phrases, pd.Index([MASKED], dtype="str", name="term")])
        book = Phrasebook(self.phrases, texts.terms)
        suspicion = texts.terms.isin(self.capitalised) + np.uint8(2) * texts.terms.isin(self.names)

        def batch(span: slice) -> tuple[np.ndarray, sparse.csr_array]:
            (words, starts), marks = texts.flat(span), texts.flat_marks(span)
            named = suspicion.take(words) + inner_capitals(marks) > 1
            words, size = np.where(named, np.int32(len(terms) - 1), words), len(starts) - 1
            at, phrase = book.locate(words, marks)
            shape, text = (size, len(terms)), starts.searchsorted(at, "right") - 1
            singles = sparse.csr_array((np.ones(len(words), np.int32), words, starts), shape)
            both = sparse.vstack([singles, links(text, len(texts.terms) + phrase, shape)])
            by_text = sum_rows(both, np.tile(np.arange(size), 2), size)
            by_text.data = by_text.data + np.int64(TEXTS)
            present, row = np.unique(group[span], return_inverse=True)
            return present, sum_rows(by_text, row, len(present))

        present, blocks = zip(*in_threads(batch, texts.batches()), strict=True)
        return Counts(
            sum_rows(sparse.vstack(blocks), np.concatenate(present), len(rows)), terms, rows
        )
