import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import norm
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.svm import LinearSVC

from hswlm import HSWLMClassifier
from hswlm.classifier.ridge import ridge
from hswlm.classifier.weighting import lead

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
        for s in range(16)
    )
    guesses = (fitted(rows, "party").predict(test["text"]) for rows in shuffled)
    scores = [balanced_accuracy_score(test["party"], guess) for guess in guesses]
    assert np.mean(scores) == pytest.approx(1 / 6, abs=0.07)


def test_it_is_a_scikit_learn_estimator(train, test):
    classifier = fitted(train)
    expected = classifier.predict(test["text"])
    assert (pickle.loads(pickle.dumps(classifier)).predict(test["text"]) == expected).all()
    assert clone(classifier).get_params() == classifier.get_params()
    mixed = train.sample(frac=1, random_state=0)
    search = GridSearchCV(
        HSWLMClassifier("status"), {"penalty": [0.5, 2]}, cv=2, error_score="raise"
    )
    assert search.fit(mixed["text"], mixed[LEVELS]).best_score_ > 0.6


def test_explain_names_the_planted_words(train, test):
    table = fitted(train).explain(test["text"][0], n=3)
    assert table["predicted"][0] == "government" and table["term"][0] == "agree"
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


@pytest.mark.parametrize("rows", [300, 3000])
def test_the_solver_agrees_with_liblinear(rows):
    rng = np.random.default_rng(0)
    x = sparse.random_array((rows, 60), density=0.3, format="csr", rng=rng)
    label, weight = x[:, :3].toarray().argmax(axis=1), rng.uniform(0.5, 2, rows)
    variance = np.cov(x.toarray().T, aweights=weight, ddof=0).trace()
    svm = LinearSVC(C=1 / (4 * variance), intercept_scaling=100, dual=False, tol=1e-9)
    svm.fit(x, label, weight)  # its targets are -1 and 1, and ours 0 and 1
    coef, intercept = ridge(x, label, weight, 2.0)
    np.testing.assert_allclose(coef, svm.coef_ / 2, atol=0.01)
    np.testing.assert_allclose(intercept, (svm.intercept_ + 1) / 2, atol=0.01)


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 3))
def test_a_lead_is_what_its_definition_says(seed, classes, strata):
    rng = np.random.default_rng(seed)
    cells = [(s, c) for s in range(strata) for c in range(classes)]
    stratum, label = np.repeat(cells, rng.integers(1, 3, len(cells)), axis=0).T
    mean, size = rng.integers(4, size=(len(label), 1)) * 1.0, rng.integers(1, 30, len(label)) * 1.0
    slack, best = norm.ppf(len(size) / (len(size) + 1)) / np.sqrt(size), 0
    for c in range(classes):
        gaps, precisions, worst = [], [], []
        for s in range(strata):
            own, rival = (stratum == s) & (label == c), (stratum == s) & (label != c)
            ours, theirs = (np.average(mean[x, 0], weights=size[x]) for x in (own, rival))
            gaps.append(ours - theirs)
            precisions.append(1 / (1 / size[own].sum() + 1 / size[rival].sum()))
            worst.append((mean[:, 0] + slack)[own].min() - (mean[:, 0] - slack)[rival].max())
        gap = min(np.average(gaps, weights=precisions), *worst)
        best = max(best, gap * np.sqrt(sum(precisions)))
    assert lead(mean, size, label, stratum) == pytest.approx([best], abs=1e-9)


@pytest.fixture
def swap():
    """Two parties swap office. Left says "scandal" in only one of the periods."""
    words = {"Left": "wages", "Right": "taxes", "in": "proud", "out": "shame"}
    rows = [
        (
            period,
            status,
            party,
            f"{party}{n}",
            "chair " * (5 + n % 3) + f"{words[party]} {words[status]}",
        )
        for period, sides in enumerate([["in", "out"], ["out", "in"]])
        for party, status in zip(["Left", "Right"], sides, strict=True)
        for n in range(30)
    ]
    table = pd.DataFrame(rows, columns=["period", *LEVELS, "text"])
    table.loc[(table["party"] == "Left") & (table["period"] == 1), "text"] += " scandal"
    return table


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(("level", "own"), [("party", "wages taxes"), ("status", "proud shame")])
def test_a_term_must_hold_in_every_period(swap, level, own, frame):
    classifier = HSWLMClassifier(level, max_pairs=0)
    classifier.fit(swap["text"], swap[[level, "member"]], frame(swap[["period"]]))
    weights = pd.Series(classifier.weights_, classifier.terms_)
    assert set(weights.index[weights > weights.max() / 20]) == set(own.split())


def test_paths_alone_keep_a_speakers_two_statuses_apart(swap):
    classifier = fitted(swap)
    guesses = classifier.predict(["wages scandal proud chair", "taxes shame chair"])
    assert guesses.tolist() == ["in", "out"]


def test_bad_controls(swap):
    one = swap[swap["period"] == 0]
    with pytest.raises(ValueError, match="'status' cannot be told apart from the level 'party'"):
        HSWLMClassifier().fit(one["text"], one[["party", "member"]], one[["status"]])
    with pytest.raises(ValueError, match="each of 60 texts, got 120"):
        HSWLMClassifier().fit(one["text"], one["party"], swap[["period"]])
    with pytest.warns(UserWarning, match=r"Left out 1 row \(no period"):
        HSWLMClassifier().fit(one["text"], one["party"], one[["period"]].shift())


@pytest.mark.parametrize("level", ["status", "party"])
def test_confidence_follows_accuracy_at_every_length(parliament, level):
    new = parliament["member"].isin(parliament["member"].unique()[::3])
    known, speeches = parliament[~new], parliament[new]
    classifier = HSWLMClassifier(level).fit(known["text"], known[LEVELS], known[["period"]])
    sure = []
    for words in 10, 50, 200:
        texts = speeches["text"].str.split().str[:words].str.join(" ")
        sure.append(classifier.predict_proba(texts).max(axis=1).mean())
        assert sure[-1] == pytest.approx(classifier.score(texts, speeches[level]), abs=0.08)
    assert sure[0] + 0.1 < sure[-1]


def test_labels_that_mean_nothing_get_no_confidence(train, test):
    labels = np.random.default_rng(0).integers(2, size=len(train))
    classifier = HSWLMClassifier().fit(train["text"], labels)
    assert classifier.predict_proba(test["text"]).max(axis=1).mean() < 0.6


@given(st.lists(st.tuples(st.text("ab ", max_size=40), st.sampled_from("xyz")), max_size=6))
def test_any_tiny_training_set_gives_probabilities(rows):
    texts, labels = zip(*rows, ("a", "x"), ("a b", "y"), strict=True)
    chances = HSWLMClassifier().fit(texts, labels).predict_proba([*texts, "a b " * 500])
    assert (chances >= 0).all() and chances.sum(axis=1) == pytest.approx(1)
