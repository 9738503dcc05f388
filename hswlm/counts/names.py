"""Telling names from the ordinary words that are spelt like them, without any list of either."""

from collections.abc import Iterable
from itertools import permutations

import numpy as np
import pandas as pd
from numpy import ndarray

from ..plumbing.parallel import in_threads
from .table import Counts, places
from .tokenizing import Tokenizer
from .tokens import tokenize
from .word_order import CAPITAL, STOP, EncodedTexts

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
    texts: EncodedTexts, names: list[list[str]], speakers: pd.DataFrame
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
    introduced = _in_full_names(forms.index, names, name, np.append(number, -1)[[before, after]])
    nouns = not 0 < capitals < _NOUNS  # whether a capital fails to tell a name from a noun
    introduced |= _titles(texts.uses, before[~also_word[name]], name[~also_word[name]], nouns)[
        before
    ]
    judged, only = (uses >= 10) & ~also_word, ~also_word
    if judged.sum() >= 5 and np.quantile(share(introduced)[judged], 0.75) > 3 * _INTRODUCED:
        only &= ~(judged & (share(introduced) < (_INTRODUCED if nouns else _INTRODUCED / 3)))
    elif not capitals:
        return names_in_counts(texts.count(speakers), names), forms.index[:0]
    sometimes = also_word & (uses[forms] > 0) & _plain(forms)
    return forms.index[only[forms] & ~also_word], forms.index[sometimes]


def _in_full_names(
    forms: pd.Index, names: list[list[str]], name: ndarray, beside: ndarray
) -> ndarray:
    """Which mentions stand beside another word of the same person's name."""
    place = dict(zip(forms, range(len(forms)), strict=True))
    pairs = [(place[a], place[b]) for words in names for a, b in permutations(words[:6], 2)]
    known = [a * len(forms) + b for a, b in pairs]
    before, after = (beside >= 0) & np.isin(name * np.int64(len(forms)) + beside, known)
    return before | after


def _titles(uses: ndarray, before: ndarray, name: ndarray, nouns: bool) -> ndarray:
    """Which terms often stand before a name, and before several; and a last entry, for no term.

    Where the names may be nouns, "often" must be more, or articles would pass for titles.
    """
    pairs, counts = np.unique((before * np.int64(2**32) + name)[before >= 0], return_counts=True)
    kinds, times = (np.bincount(pairs >> 32, x, len(uses)) for x in (None, counts))
    often = times > (0.1 if nouns else 0.01) * uses
    return np.append((kinds >= 5) & often & (nouns | (uses < 0.01 * uses.sum())), False)


def _plain(forms: pd.Series) -> ndarray:
    return (forms.to_numpy() == np.arange(len(forms))) | forms.index.str.endswith("'s")


def _forms(names: list[list[str]]) -> pd.Series:
    """Each word of a name, its genitives and its handle, with the position of the word itself."""
    words = sorted({word for name in names for word in name})
    spelt = [form.format(word) for form in ("{}", "{}s", "{}'s", "@{}") for word in words]
    forms = pd.Series(np.tile(np.arange(len(words)), 4), pd.Index(spelt, dtype="str"))
    return forms[~forms.index.duplicated()]


def _mentions(
    texts: EncodedTexts, span: slice, number: ndarray, step: ndarray
) -> tuple[ndarray, ...]:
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
