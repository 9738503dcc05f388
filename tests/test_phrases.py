"""Phrases, and the names that are masked."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import spoken

import hswlm
from hswlm.counts.lexicon import Lexicon
from hswlm.counts.tally import Tally

NAMES = ["Kauder", "Oppermann", "Gysi", "Trittin", "Lindner", "Nahles"]


def fit(corpus, **settings):
    return hswlm.RobustHSWLM(**settings).fit(corpus["text"], corpus[["party", "member"]])


def renamed(corpus, names):
    return corpus.replace({"member": dict(zip(corpus["member"].unique(), names, strict=False))})


def test_a_phrase_comes_without_its_fragments():
    def habits(row):
        yield "partij w0 w1 arbeid", row.party == "A"
        yield "Hartz-IV", row.party == "A"
        yield "thanks. Friends", row.party == "A"

    listed = set(fit(spoken(habits))["A"].index)
    assert listed == {"partij w0 w1 arbeid", "hartz iv", "thanks", "friends"}
    assert "hartz" in fit(spoken(habits), phrases=False)["A"]


def test_a_word_beats_a_phrase_that_holds_few_of_its_uses():
    def habits(row):
        yield from [(phrase, row.party == "A") for phrase in ["liberal"] * 4 + ["liberal club"]]

    listed = set(fit(spoken(habits))["A"].index)
    assert "liberal" in listed and "liberal club" not in listed


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "b,"]), max_size=15), min_size=1))
def test_phrases_are_counted_within_texts_and_punctuation(texts):
    lexicon, texts = Lexicon.of(["a a", "a b c", "b c a b"]), [" ".join(text) for text in texts]
    counted = lexicon.count(hswlm.encode(texts), pd.DataFrame({"all": [0] * len(texts)}))
    tally = Tally.unpack(counted, lexicon)
    for phrase in lexicon.phrases:
        uses = [sum(text.startswith(phrase, i) for i in range(len(text))) for text in texts]
        here = tally.counts.terms == phrase
        assert (tally.counts.matrix @ here).sum() == sum(uses)
        assert (tally.texts @ here).sum() == np.count_nonzero(uses)
    assert tally.words.sum() == sum(len(text.split()) for text in texts)


def test_names_are_masked_but_not_the_words_that_are_spelt_like_them():
    def habits(row):
        yield "as Smith's friend", row.party == "A"
        yield "Smith", row.party == "A"
        yield "green", row.party == "B"
        yield "dear Green", row.party == "C"

    corpus = renamed(spoken(habits), ["Ann Smith", "Bob Green"])
    model = fit(corpus, phrases=False)
    assert {"smith", "smith's"} <= set(model.masked_) and "smith" not in model.terms_
    assert "green" in model["B"] and "green" not in model["C"]
    assert model.trace("A", "Smith")["finding"].tolist() == ["taken for a name"]
    assert "smith" in fit(corpus, mask_names=False, phrases=False)["A"]


@pytest.mark.parametrize("case", [str.title, str.lower])
def test_titles_tell_names_from_nouns_where_case_cannot(case):
    def habits(row):
        yield from [(f"Kollege {name}", row.party == "A") for name in NAMES]
        yield "Kraft", row.party == "B"

    corpus = renamed(spoken(habits), [*NAMES, "Eva Kraft"])
    model = fit(corpus.assign(text=corpus["text"].map(case)))
    assert "kraft" in model["B"] and list(model["A"].index) == ["kollege"]


def test_in_counts_a_name_that_nearly_everyone_uses_is_a_word():
    corpus = renamed(
        spoken(lambda row: [("gysi", row.party == "A"), ("will", True)]), ["Will Gysi"]
    )
    model = hswlm.RobustHSWLM().fit(hswlm.count(corpus["text"], corpus[["party", "member"]]))
    assert "will" in model[()] and "gysi" not in model.terms_


def test_parties_names_are_masked_on_request():
    corpus = spoken(lambda row: [("Grünen", row.party == "A"), ("Klima", row.party == "A")])
    corpus = corpus.replace({"party": {"A": "Grüne"}})
    assert "grünen" in fit(corpus)["Grüne"]
    model = fit(corpus, mask_parties=True)
    assert "klima" in model["Grüne"] and "grünen" not in model.terms_


def test_the_conventions(shared):
    model = fit(hswlm.read_corpus(shared / "corpora/conventions/us_conventions_2012.csv"))
    assert "middle class" in model["democrat"].index[:5] and "unemployment" in model["republican"]
    assert not {"middle", "class", "obama", "barack"} & set(model["democrat"].index)
    assert {"washington", "white house"} <= set(model.terms_) and "romney" not in model.terms_
