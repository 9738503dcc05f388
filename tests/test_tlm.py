"""TLM and GraphTLM as a user meets them, and the protocol that compares them with their rivals."""

import pickle
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import hswlm
from hswlm.corpus.nltk_data import available
from hswlm.corpus.reuters import reuters
from hswlm.experiments.few_labels import (
    hide_labels,
    learning_curves,
    methods,
    score,
    summarize,
    texts_of,
)
from hswlm.experiments.toys import toy_sentences
from hswlm.plumbing.files import DATA
from hswlm.tlm.collection import Collection

pytestmark = pytest.mark.skipif(
    not (available("wordnet") and available("reuters")), reason="no NLTK data"
)
both = pytest.mark.parametrize("Model", [hswlm.TLM, hswlm.GraphTLM])
TEXTS, TOPICS, LABELS = (toy_sentences()[column].tolist() for column in ["text", "topic", "label"])


@both
@pytest.mark.parametrize(
    ("first", "second", "blank"),
    [
        ("b", "a", None),
        ("a", "b", np.nan),
        ("a", "b", -1),
        ("a", "b", ""),
        ("a", "b", " "),
        (-1, 1, None),
        (0, 1, -1),
        (7, 2, None),
        (0.5, 1, np.nan),
    ],
)
@pytest.mark.parametrize("kind", [list, np.array, lambda x: pd.Series(x, range(8, 0, -1))])
def test_labels_of_any_kind(Model, first, second, blank, kind):
    model = Model().fit(kind(TEXTS), kind([first, *[blank] * 3, second, *[blank] * 3]))
    assert model.transduction_.tolist() == [first] * 4 + [second] * 4
    assert model.predict(["a trout", "mortgages"]).tolist() == [second, first]


@both
def test_descriptions_stand_in_for_some_labels_or_all(Model):
    about = {"money": "Loans earn interest.", "river": "A stream of water."}
    assert Model(about).fit(TEXTS).transduction_.tolist() == TOPICS
    assert Model(about).fit(TEXTS, ["money", *[None] * 7]).transduction_.tolist() == TOPICS
    with pytest.warns(UserWarning, match="space"):
        assert np.isfinite(Model(about | {"space": "Comets."}).fit(TEXTS).p_ft_).all()


@both
def test_only_labelled_texts_are_scored(Model):
    for labels in LABELS, [0, -1, -1, -1, 1, -1, -1, -1]:
        assert Model().fit(TEXTS, labels).score(TEXTS, labels) == 1
    assert Model().fit(TEXTS, LABELS).score(["loan", "qq", "heron"], ["money", "river", ""]) == 0.5


@both
def test_a_text_without_evidence_gets_the_prior_and_no_label(Model):
    model = Model().fit([*TEXTS, "qxzv blorpt", None], ["money", "money", *LABELS[2:], None, None])
    assert model.transduction_[-3:].tolist() == ["river", "", ""]
    assert model.predict(["blorpt", "zeppelin", "loan"]).tolist() == ["", "", "money"]
    np.testing.assert_allclose(model.label_distributions_[-2:], [[2 / 3, 1 / 3]] * 2)
    np.testing.assert_allclose(model.predict_proba(["zeppelin", ""]), [[2 / 3, 1 / 3]] * 2)
    assert model.predict([]).shape == (0,) and model.explain("zeppelin").empty


@both
@pytest.mark.parametrize(
    "texts",
    [
        ["кошка собака мышь", "деньги банк кредит", "кошка и мышь", "банк даёт кредит"],
        ["de kat en de hond", "de rente op het geld", "een kat of hond", "geld kost rente"],
        [["猫", "狗"], ["钱", "银行"], ["猫"], ["银行"]],
    ],
)
def test_other_languages(Model, texts):
    assert Model().fit(texts, [0, 1, -1, -1]).transduction_.tolist() == [0, 1, 0, 1]


@both
@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(["bank", "river", "loan", "xqz", "the", "ёж"]), max_size=4),
            st.sampled_from([None, "a", "b", "c"]),
        ),
        max_size=8,
    )
)
@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:No label or description")
def test_any_small_collection_gives_distributions(Model, rows):
    texts, labels = zip((["bank"], "a"), (["loan"], "b"), *rows, strict=True)
    model = Model().fit([" ".join(words) for words in texts], labels)
    for p in model.label_distributions_, model.predict_proba(["river loan", "ёж"]):
        assert (p >= 0).all()
        np.testing.assert_allclose(p.sum(axis=1), 1)
    assert all(new == old for new, old in zip(model.transduction_, labels, strict=True) if old)


@both
@pytest.mark.parametrize(
    ("options", "texts", "labels", "message"),
    [
        ({}, TEXTS, None, "no labels and no descriptions"),
        ({}, TEXTS, [-1] * 8, "no labels and no descriptions"),
        ({}, TEXTS, ["", " "] * 4, "no labels and no descriptions"),
        ({}, TEXTS, ["a", None] * 4, "two or more"),
        ({}, ["word"] * 2001, list(range(2001)), "at most 2,000"),
        ({}, ["word"] * 101, list(range(101)), "identifiers"),
        ({}, TEXTS, LABELS[:3], "each of 8 texts, got 3"),
        ({}, TEXTS, np.eye(8), "one column"),
        ({}, TEXTS, ["a", 1] * 4, "all strings or all numbers"),
        ({}, "one text", ["a"], "list of texts"),
        ({}, ["the", "12"], ["a", "b"], "no words"),
        ({}, [], [], "no words"),
        ({"descriptions": ["money"]}, TEXTS, LABELS, "dict of topic"),
        ({"descriptions": {"Money": "cash"}}, TEXTS, LABELS, "should be named 'money'"),
        ({"descriptions": {"a": "comets", "b": ""}}, TEXTS, None, "has a word of the collection"),
        ({"features": 0}, TEXTS, LABELS, "features"),
        ({"senses": "bets"}, TEXTS, LABELS, "Did you mean 'best'"),
    ],
)
def test_bad_input_names_its_cause(Model, options, texts, labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Model(**options).fit(texts, labels)


@pytest.mark.parametrize(
    "model", [hswlm.TLM(a=0), hswlm.TLM(b=np.nan), hswlm.TLM(steps=-1), hswlm.GraphTLM(smoothing=1)]
)
def test_bad_settings(model):
    with pytest.raises(ValueError, match="Expected|must be"):
        model.fit(TEXTS, LABELS)


@both
def test_scikit_learn_conventions(Model):
    with pytest.raises(NotFittedError):
        Model().predict(TEXTS)
    model = clone(Model(features=20)).fit(iter(TEXTS), LABELS)
    assert len(model.collection_.terms) == 20
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert cross_val_score(Model(), TEXTS, TOPICS, cv=4).mean() == 1


def test_another_split_reuses_the_collection_and_other_texts_do_not():
    texts = list(TEXTS)
    first = hswlm.GraphTLM().fit(texts, LABELS)
    second = hswlm.GraphTLM().fit(list(texts), TOPICS)
    assert second.collection_.space is first.collection_.space
    assert second.concepts_ is first.concepts_
    texts[0] += " zeppelin"
    assert "zeppelin" in hswlm.TLM().fit(texts, LABELS).collection_.terms


def test_contexts_stay_inside_the_window_and_the_document():
    collection = Collection(["ant the bee cat", "dog"], window=1)
    expected = [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    assert collection.contexts.sign().toarray().tolist() == expected


def test_the_collection_decides_the_sense():
    for text, gloss in [
        (
            "A bank is a financial institution for deposits, savings and credit.",
            "financial institution",
        ),
        ("A canoe by the sloping bank of the river water.", "sloping land"),
    ]:
        senses = hswlm.TLM().fit([text, "qq"], ["a", "b"]).word_senses("Banks")
        assert gloss in senses["gloss"].iloc[0] and senses["chosen"].sum() == 1
    with pytest.raises(KeyError, match="Did you mean 'river'"):
        hswlm.TLM().fit(TEXTS, LABELS).word_senses("rivver")


def test_the_evidence_adds_up_to_the_decision():
    model, text = hswlm.TLM().fit(TEXTS, LABELS), "A loan, a loan and a canoe."
    money, river = model.predict_proba([text])[0]
    assert model.explain(text)["evidence"].sum() == pytest.approx(np.log(money / river))
    assert "heron.n.02" in model.top_concepts(3).query("topic == 'river'")["sense"].tolist()
    evidence = hswlm.GraphTLM().fit(TEXTS, LABELS).explain(text)["evidence"]
    assert evidence["loan"] > 0 > evidence["canoe"]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=60), st.floats(0, 0.5), st.integers(0, 99))
def test_a_split_labels_every_topic_and_grows_with_the_share(topics, share, seed):
    few, more = hide_labels(topics, share, seed), hide_labels(topics, share + 0.3, seed)
    assert set(few.dropna()) == set(topics)
    assert few.count() == max(round(share * len(topics)), len(set(topics)))
    assert more[few.notna()].tolist() == few.dropna().tolist()


def test_only_hidden_labels_are_scored():
    found = score(list("aabb"), ["a", None, None, None], list("abbb"))
    assert found == pytest.approx({"micro_f1": 200 / 3, "macro_f1": 40})
    found = score(list("aabb"), [None] * 4, ["a", "a", "b", ""])
    assert found == pytest.approx({"micro_f1": 75, "macro_f1": 250 / 3})


@pytest.fixture(scope="module")
def three_topics():
    return reuters().query("topic in ['coffee', 'ship', 'sugar']")


def test_every_method_learns_under_the_one_protocol(three_topics):
    scores = learning_curves(three_topics, methods(), [0.1], splits=1)
    assert len(scores) == 9 and scores["labelled"].eq(38).all() and scores["micro_f1"].min() > 80
    with pytest.raises(ValueError, match="Did you mean 'SGT'"):
        methods(["SGTT"])


def test_every_ablation_runs(three_topics):
    ablations = runpy.run_path(DATA / "tlm/ablations.py")["ablations"]()
    scores = learning_curves(three_topics.iloc[:60], ablations, [0.1], splits=1)
    assert set(scores["method"]) == set(hswlm.experiments.kept("ablations")["method"])
    assert scores["micro_f1"].nunique() > 3


def test_reuters_from_32_labels():
    scores = learning_curves(reuters(), methods(["TLM", "GraphTLM"]), [0.004], splits=5)
    tlm, ours = summarize(scores)["micro_f1"]
    assert tlm > 79 and ours > 90


def test_graph_tlm_carries_over_to_new_texts():
    stories = reuters()
    old, new = stories.iloc[::2], stories.iloc[1::2]
    model = hswlm.GraphTLM().fit(texts_of(old), hide_labels(old["topic"], 0.02))
    assert model.score(texts_of(new), new["topic"]) > 0.9
    assert np.mean(model.predict(texts_of(old)) == model.transduction_) > 0.97
