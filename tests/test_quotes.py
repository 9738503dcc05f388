"""The quick search for sentences."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import hswlm
from hswlm.counts.quotes import Quotes

WORDS = [
    "tax",
    "Tax,",
    "taxes",
    "„TAX“",
    "café",
    "cafe\u0301.",
    "İl",
    "x" * 300,
    "ta\xadx",
    "\n",
    "語",
]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join), min_size=1, max_size=5)


@given(TEXTS, st.sampled_from(["tax", "café", "il"]))
def test_it_finds_the_texts_that_counting_does(texts, term):
    group = np.arange(len(texts)) % 3 - 1
    quotes = Quotes(pd.Series(texts), group, 2, True)
    for own in 0, 1:
        found = list(quotes.find(term, own))
        users = {n for n in np.flatnonzero(group == own) if term in hswlm.tokenize(texts[n])}
        assert {n for n, _ in found} == users == {n for n, _ in found[: len(users)]}
        assert all(term in hswlm.tokenize(sentence) for _, sentence in found)


def test_a_long_sentence_is_cut_around_the_word():
    texts = pd.Series(
        ["First. Mr. Roe wants a tax cut. Last.", "word " * 99 + "tax-cut" + " more" * 99]
    )
    short, long = (s for _, s in Quotes(texts, np.zeros(2, int), 1, True).find("tax cut", 0))
    assert short == "Mr. Roe wants a tax cut."
    assert set(long.split()) == {"…", "word", "tax-cut", "more"} and len(long) < 520


def test_words_need_no_spaces_with_a_tokeniser():
    quotes = Quotes(pd.Series(["你好。我们减税了。再见。"]), np.zeros(1, int), 1, False)
    assert list(quotes.find("减税", 0)) == [(0, "我们减税了。")]
