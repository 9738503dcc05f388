"""Finding the sentences that use a word."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd
import regex

from ..plumbing.frames import as_frame
from .table import require_columns
from .tokenizing import Tokenizer, encode_new
from .tokens import normalize, tokenize

# A full stop after an initial or a title such as "Mr." does not end a sentence.
SENTENCE_END = regex.compile(
    r"(?<=[.!?…؟।][\"'”’)]?)(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St)\.)\s+(?!\p{Ll})|(?<=[。！？])|\n\s*\n"
)


def sentences(
    documents: pd.DataFrame, term: str, n: int | None = 10, tokenizer: Tokenizer | None = None
) -> pd.DataFrame:
    """The first ``n`` sentences that hold a word or phrase (all, for ``None``), with labels.

    ``documents`` needs a ``text`` column. A sentence holds the term if counting finds it there.
    """
    documents = as_frame(documents)
    texts = require_columns(documents, ["text"])["text"]
    found = list(islice(_search(texts, term, tokenizer), n))
    labels = documents.drop(columns="text").iloc[[row for row, _ in found]]
    return labels.assign(sentence=pd.array([sentence for _, sentence in found], dtype="str"))


def _search(texts: pd.Series, term: str, tokenizer: Tokenizer | None) -> Iterator[tuple[int, str]]:
    spellings = {term, normalize(term), " ".join((tokenizer or tokenize)(term)) or term}

    def holds(tokens: Iterable[str]) -> bool:
        line = "\0" + "\0".join(tokens) + "\0"
        return any(f"\0{s}\0" in line or f"\0{s}\0".replace(" ", "\0") in line for s in spellings)

    for start in range(0, len(texts), 2000):
        counts = encode_new(texts.iloc[start : start + 2000], tokenizer).count()
        uses = counts.matrix @ counts.terms.isin(spellings) > 0
        for words in (spelling.split(" ") for spelling in spellings):
            uses |= counts.over(pd.Index(set(words), dtype="str")).count_nonzero(axis=1) == len(
                set(words)
            )
        for row in start + uses.nonzero()[0]:
            text = texts.iloc[row]
            if not isinstance(text, str):  # a token list has no sentences
                yield from [(row, " ".join(text))] * holds(text)
                continue
            for sentence in SENTENCE_END.split(text):
                if holds((tokenizer or tokenize)(sentence)):
                    yield row, " ".join(sentence.split())
