"""Finding the sentences that use a word."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd
import regex

from ..base.frames import as_frame
from .counts import require_columns
from .text import Tokenizer, encode_new
from .tokens import normalize, tokenize

# A full stop after an initial or a title such as "Mr." does not end a sentence.
_SENTENCE_END = regex.compile(
    r"(?<=[.!?…؟।][\"'”’)]?)(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St)\.)\s+(?!\p{Ll})|(?<=[。！？])|\n\s*\n"
)


def sentences(
    documents: pd.DataFrame, term: str, n: int | None = 10, tokenizer: Tokenizer | None = None
) -> pd.DataFrame:
    """The first ``n`` sentences that hold a term (all, for ``None``), with their documents' labels.

    ``documents`` needs a ``text`` column. A sentence holds the term if counting finds it there.
    """
    documents = as_frame(documents)
    texts = require_columns(documents, ["text"])["text"]
    found = list(islice(_search(texts, term, tokenizer), n))
    labels = documents.drop(columns="text").iloc[[row for row, _ in found]]
    return labels.assign(sentence=pd.array([sentence for _, sentence in found], dtype="str"))


def _search(texts: pd.Series, term: str, tokenizer: Tokenizer | None) -> Iterator[tuple[int, str]]:
    spellings = {term, normalize(term)}
    for start in range(0, len(texts), 2000):
        counts = encode_new(texts.iloc[start : start + 2000], tokenizer).count()
        uses = counts.matrix @ counts.terms.isin(spellings)
        for row in start + uses.nonzero()[0]:
            text = texts.iloc[row]
            if not isinstance(text, str):  # a token list has no sentences
                yield row, " ".join(text)
                continue
            for sentence in _SENTENCE_END.split(text):
                if not spellings.isdisjoint((tokenizer or tokenize)(sentence)):
                    yield row, " ".join(sentence.split())
