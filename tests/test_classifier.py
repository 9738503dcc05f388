import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score

from hswlm import HSWLMClassifier
from hswlm.estimation.hierarchical.ridge import ridge

LEVELS = ["status", "party", "member"]


@pytest.fixture(scope="module")
def train(parliament):
    return parliament[parliament["period"] == "period 2"]


@pytest.fixture(scope="module")
def test(parliament):
    """Whole members, after government and opposition have changed places entirely."""
    later = parliament[parliament["period"] == "period 3"]
    return later.groupby(LEVELS)["text"].agg(" ".join).reset_index()


def fitted(rows, level="status", **settings):
    return HSWLMClassifier(level, **settings).fit(rows["text"], rows[LEVELS])


@pytest.mark.parametrize("form", ["ridge", "paper"])
def test_status_survives_a_complete_swap(train, test, form):
    classifier = fitted(train, form=form)
    assert classifier.score(test["text"], test[LEVELS]) > 0.85
    probabilities = classifier.predict_proba(test["text"])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (
        classifier.classes_[probabilities.argmax(axis=1)] == classifier.predict(test["text"])
    ).all()


@pytest.mark.parametrize("form", ["ridge", "paper"])
def test_a_score_does_not_depend_on_the_other_texts(train, test, form):
    classifier = fitted(train, "party", form=form)
    alone = [classifier.predict_proba([text])[0] for text in test["text"][:4]]
    assert classifier.predict_proba(test["text"])[:4] == pytest.approx(np.array(alone))


def test_speeches_in_any_order_or_whole_members(train, test):
    scores = fitted(train).predict_proba(test["text"])
    assert fitted(train[::-1]).predict_proba(test["text"]) == pytest.approx(scores)
    members = train.groupby(LEVELS)["text"].agg(" ".join).reset_index()
    assert abs(fitted(members).predict_proba(test["text"]) - scores).max() < 0.1


def test_shuffled_training_labels_score_at_chance(train, test):
    members = train.groupby(LEVELS)["text"].agg(" ".join).reset_index()
    shuffled = (
        members.assign(text=members["text"].sample(frac=1, random_state=s).values)
        for s in range(12)
    )
    scores = [fitted(rows, "party").score(test["text"], test["party"]) for rows in shuffled]
    assert np.mean(scores) == pytest.approx(1 / 6, abs=0.07)


def test_it_is_a_scikit_learn_estimator(train, test):
    classifier = fitted(train)
    expected = classifier.predict(test["text"])
    assert (pickle.loads(pickle.dumps(classifier)).predict(test["text"]) == expected).all()
    assert clone(classifier).get_params() == classifier.get_params()
    mixed = train.sample(frac=1, random_state=0)
    search = GridSearchCV(
        HSWLMClassifier("status"), {"alpha": [0.05, 0.5]}, cv=2, error_score="raise"
    )
    assert search.fit(mixed["text"], mixed[LEVELS]).best_score_ > 0.6


def test_explain_names_the_planted_words(train, test):
    table = fitted(train).explain(test["text"][0], n=3)
    assert table["predicted"][0] == "government" and table["term"][0].startswith("government")
    assert table["contribution"].is_monotonic_decreasing


def test_small_and_odd_training_sets(toy):
    classifier = HSWLMClassifier().fit(toy["text"][1:], toy[["party", "member"]][1:])
    assert classifier.predict(["wages", "taxes"]).tolist() == [
        "Left",
        "Right",
    ]  # Left has one member
    assert classifier.predict_proba([None, "unheard"]).tolist() == [[0.5, 0.5]] * 2
    numbered = HSWLMClassifier("n").fit(["a", "b", "c"], pd.DataFrame({"n": [10, 20, None]}))
    assert numbered.predict(["b"]).tolist() == [20]
    phrases = HSWLMClassifier().fit([["a b", "a", "b", "a", "b"], ["c"]], toy[["party"]][1:3])
    assert phrases.predict([["c"]]).tolist() == ["Right"]
    with pytest.raises(ValueError, match=r"two or more.*\['Left'\]"):
        HSWLMClassifier().fit(toy["text"][:2], toy[["party"]][:2])
    with pytest.raises(ValueError, match="Did you mean 'party'"):
        HSWLMClassifier("partij").fit(toy["text"], toy[["party"]])


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical, pl.Series])
def test_plain_labels_and_a_blank_is_none(kind):
    texts = ["wages", "taxes", "taxes", "taxes"]
    classifier = HSWLMClassifier().fit(texts, kind(["Left", "Right", "", " "]))
    assert classifier.classes_.tolist() == ["Left", "Right"]
    assert classifier.score(texts, kind(["Left", "Left", "", " "])) == 0.5


def test_polars_frames(train, test):
    frame = pl.from_pandas(train)
    classifier = HSWLMClassifier("status").fit(frame["text"], frame[LEVELS])
    expected = fitted(train).predict_proba(test["text"])
    assert classifier.predict_proba(pl.Series(test["text"])) == pytest.approx(expected)
    assert classifier.score(frame["text"], frame[LEVELS]) > 0.5
    with pytest.raises(TypeError, match="one column"):
        classifier.predict(frame[["text"]])


@pytest.mark.parametrize(
    ("labels", "blank"), [(["a", "b"], ""), ([3, 7], -1), ([-1, 1], -2), ([True, False], -1)]
)
def test_cross_validation_counts_a_text_without_evidence_as_wrong(labels, blank):
    texts, labels = ["wages", "taxes"] * 4 + ["wages", "otters"], labels * 5
    assert cross_val_predict(HSWLMClassifier(), texts, labels).tolist() == [*labels[:-1], blank]
    assert cross_val_predict(HSWLMClassifier(), texts, labels, method="predict_proba").shape == (
        10,
        2,
    )
    assert cross_val_score(HSWLMClassifier(), texts, labels, scoring="accuracy").mean() == 0.9


def test_cross_validation_with_paths(train):
    mixed = train.sample(frac=1, random_state=0)
    guesses = cross_val_predict(HSWLMClassifier(), mixed["text"], mixed[LEVELS], cv=2)
    assert (guesses == mixed["party"]).mean() > 0.6


def test_identifiers_are_refused_before_any_text_is_read():
    with pytest.raises(ValueError, match="at most 2,000.*got 50,000"):
        HSWLMClassifier(tokenizer=lambda text: 1 / 0).fit(["word"] * 50_000, range(50_000))


def test_later_settings_do_not_change_a_fit(train, test):
    classifier = fitted(train)
    expected = classifier.predict_proba(test["text"])
    classifier.set_params(form="paper", tokenizer=list, level="party")
    assert (classifier.predict_proba(test["text"]) == expected).all()


def test_many_rows_get_the_same_ridge_solution():
    rng = np.random.default_rng(0)
    x = sparse.random_array((3000, 60), density=0.1, format="csr", rng=rng)
    label, weight = x[:, :3].toarray().argmax(axis=1), rng.uniform(0.5, 2, 3000)
    expected = Ridge(2.0).fit(x.toarray(), np.eye(3)[label], weight)
    coef, intercept = ridge(x, label, weight, 2.0)
    np.testing.assert_allclose(coef, expected.coef_, atol=0.01)
    np.testing.assert_allclose(intercept, expected.intercept_, atol=0.01)
