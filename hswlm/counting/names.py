"""Telling names from the ordinary words that are spelt like them, without any list of either."""

from collections.abc import Iterable
from itertools import permutations

import numpy as np
import pandas as pd
from numpy import ndarray

from ..base.threads import in_threads
from .counts import Counts, places
from .sequences import CAPITAL, STOP, Sequences
from .text import Tokenizer
from .tokens import tokenize

_LOWER = 0.1  # with this share of its uses in lower case, a name is also a word
_INTRODUCED = 0.15  # with a smaller share after a title or in a full name, it is mostly a word
_NOUNS = 0.15  # with this share of capitals in mid-sentence, a language gives them to nouns
_ENOUGH = 20_000  # of a commoner word, about this many uses are looked at
_WIDESPREAD = 0.75  # where nothing else tells, it is a word if this share of the speakers use it


def name_words(labels: Iterable[object], tokenizer: Tokenizer | None = None) -> list[list[str]]:
    """The words of each label. An initial is none, and nor is a numbered label's "Member"."""
    names = (list((tokenizer or tokenize)(str(label))) for label in labels)
    return [
        [word for word in name if len(word) > 1 and not word.isdecimal()]
        for name in names
        if not (name and name[-1].isdecimal())
    ]


def names_in_counts(by_speaker: Counts, names: list[list[str]]) -> pd.Index:
    """The terms that are names, as far as counts can tell."""
    forms = _forms(names).index
    used = by_speaker.over(forms) > 0
    ordinary = used.sum(axis=0) > _WIDESPREAD * len(by_speaker)
    return forms[~ordinary]


def names_in_texts(
    texts: Sequences, names: list[list[str]], speakers: pd.DataFrame
) -> tuple[pd.Index, pd.Index]:
    """The terms that are always names, and those that are names if capitalised in mid-sentence."""
    forms = _forms(names)
    number = places(texts.terms, forms.index)
    step = (texts.uses // _ENOUGH + 1).astype(np.int32) * (number >= 0)
    found = in_threads(lambda span: _mentions(texts, span, number, step), texts.batches())
    name, before, after, lower, cased = map(np.concatenate, zip(*found, strict=True))
    uses = np.bincount(name, minlength=len(forms))
    capitals = cased.sum() / max(texts.lengths().sum(), 1)

    def share(mentions: ndarray) -> ndarray:
        return np.bincount(name, mentions, len(forms)) / np.maximum(uses, 1)

    also_word = (share(lower) > _LOWER) & (capitals > 0)
    # A title is a word that often stands before a name, and before several different ones.
    follows = np.unique(
        np.column_stack([before, name])[(before >= 0) & ~also_word[name]] @ [2**32, 1],
        return_counts=True,
    )
    kinds, times = (np.bincount(follows[0] >> 32, x, len(number) + 1) for x in (None, follows[1]))
    title = (kinds >= 5) & (times > 0.1 * np.append(texts.uses, 0))
    place = dict(zip(forms.index, range(len(forms)), strict=True))
    full = [
        place[a] * len(forms) + place[b] for words in names for a, b in permutations(words[:6], 2)
    ]
    introduced = title[before]
    for neighbour in np.append(number, -1)[[before, after]]:
        introduced |= (neighbour >= 0) & np.isin(name * np.int64(len(forms)) + neighbour, full)
    judged = (uses >= 10) & ~also_word
    titled = judged.sum() >= 5 and np.median(share(introduced)[judged]) > 3 * _INTRODUCED
    only = ~also_word
    if titled and not 0 < capitals < _NOUNS:
        only &= ~(judged & (share(introduced) < _INTRODUCED))
    elif not capitals:
        return names_in_counts(texts.count(speakers), names), forms.index[:0]
    return forms.index[only[forms] & ~also_word], forms.index[
        also_word & (uses[forms] > 0) & _plain(forms)
    ]


def _plain(forms: pd.Series) -> ndarray:
    return (forms.to_numpy() == np.arange(len(forms))) | forms.index.str.endswith("'s")


def _forms(names: list[list[str]]) -> pd.Series:
    """Each word of a name, its genitives and its handle, with the position of the word itself."""
    words = sorted({word for name in names for word in name})
    spelt = [form.format(word) for form in ("{}", "{}s", "{}'s", "@{}") for word in words]
    forms = pd.Series(np.tile(np.arange(len(words)), 4), pd.Index(spelt, dtype="str"))
    return forms[~forms.index.duplicated()]


def _mentions(texts: Sequences, span: slice, number: ndarray, step: ndarray) -> tuple[ndarray, ...]:
    """Each use of a name word: which, its neighbours (-1 across a stop), and is it in lower case?

    Last, the number of capitals in mid-sentence.
    """
    words, marks = texts.flat(span)[0], texts.flat_marks(span)
    at = np.flatnonzero((step > 0).take(words))
    at = at[at % step[words[at]] == 0]
    before = np.where(marks[at - 1] & STOP, -1, words[at - 1])
    after = np.where(marks[at] & STOP, -1, words[(at + 1) % max(len(words), 1)])
    return (
        number[words[at]],
        before,
        after,
        marks[at] & CAPITAL == 0,
        inner_capitals(marks).sum(keepdims=True),
    )


def inner_capitals(marks: ndarray) -> ndarray:
    """Which words have a capital that is not just the start of a sentence."""
    return (marks & CAPITAL > 0) & (np.roll(marks, 1) & STOP == 0)
