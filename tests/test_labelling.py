"""The hour with thirty labels: choosing, trusting, counting and keeping."""

import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hswlm
from hswlm.corpus import nltk_data
from hswlm.counts import embedding
from hswlm.experiments import ask
from hswlm.tlm import collection
from hswlm.tlm.auditing import accuracy_of, shares_of

SIZES = {"cats": 300, "dogs": 150, "fish": 40, "bees": 10}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def stories():
    """Simulated texts of four topics, with a few copies, and with vectors that show the topic."""
    rng, topic = np.random.default_rng(0), np.repeat(list(SIZES), list(SIZES.values()))
    words = (
        [
            *(f"{t}{n}" for n in rng.integers(30, size=8)),
            *(f"w{n}" for n in rng.integers(200, size=12)),
        ]
        for t in topic
    )
    table = pd.DataFrame({"text": list(map(" ".join, words)), "truth": topic})
    table = pd.concat([table, table[::50]]).sample(frac=1, random_state=0, ignore_index=True)
    return table.assign(year=2000 + table.index % 2)


def vectors_for(topics):
    noise = np.random.default_rng(0).normal(0, 0.1, (len(topics), topics.nunique()))
    return pd.get_dummies(topics).to_numpy() + noise


def test_suggestions_find_every_class_and_never_repeat(stories):
    texts, first = stories["text"], hswlm.suggest_texts(stories["text"])
    assert set(stories["truth"][first]) >= {"cats", "dogs", "fish"}
    assert set(ask(texts, stories["truth"], 20)) == {*SIZES, None}
    labels = stories["truth"].where(stories["truth"].eq("cats") & (stories.index < 40))
    assert set(stories["truth"][hswlm.suggest_texts(texts, labels, 4)]) >= {"dogs", "fish"}
    rest = hswlm.suggest_texts(texts, labels, 1000, skip=[499])
    assert sorted(texts[rest]) == sorted(set(texts) - {*texts[labels.notna()], texts[499]})


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.booleans())
@pytest.mark.filterwarnings("ignore:The labels do not show")
def test_row_order_changes_nothing(stories, seed, embedded):
    rng = np.random.default_rng(seed)
    labels = stories["year"].where(
        rng.random(len(stories)) < 0.05
    )  # noise, so every guess is close
    vectors = rng.normal(size=(len(stories), 5)) if embedded else None
    found = []
    for order in np.arange(len(stories)), rng.permutation(len(stories)):
        data = stories["text"][order], labels[order]
        own = vectors[order] if embedded else None
        model, back = hswlm.GraphTLM().fit(*data, own), np.argsort(order)
        chosen = data[0].iloc[hswlm.suggest_texts(*data, embeddings=own)].tolist()
        found.append((model.transduction_[back].tolist(), chosen, model.label_distributions_[back]))
    assert found[0][:2] == found[1][:2]
    np.testing.assert_allclose(found[0][2], found[1][2], atol=1e-4)


def test_embeddings_tell_what_words_cannot(stories):
    side = pd.Series(np.random.default_rng(1).choice(["for", "against"], len(stories)))
    vectors, texts = vectors_for(side), stories["text"]
    model = hswlm.GraphTLM().fit(texts, ask(texts, side, 10, vectors), embeddings=vectors)
    assert np.mean(model.transduction_ == side) > 0.95
    assert model.predict(["unknown words", ""], embeddings=[[0, 1], [0, 1]]).tolist() == ["for", ""]
    assert model.score(texts, side, embeddings=vectors) > 0.95
    assert len(model.explain(texts[0], vectors[0]))
    for wrong, message in (
        (None, "embeddings of 2 numbers"),
        ([[1, 2, 3]], "got 3"),
        ([[np.nan, 1]], "NaN"),
    ):
        with pytest.raises(ValueError, match=message):
            model.predict(["w1"], wrong)


def test_it_knows_an_easy_task_from_a_hopeless_one(stories):
    texts, gaps = stories["text"], []
    with warnings.catch_warnings(action="error"):
        model = hswlm.GraphTLM().fit(texts, ask(texts, stories["truth"]))
    assert np.mean(model.transduction_ == stories["truth"]) > 0.99
    assert model.label_distributions_.max(axis=1).mean() > 0.92
    with pytest.warns(UserWarning, match="always guessing") as told:
        for seed in range(10):
            coin = np.random.default_rng(seed).choice(["heads", "tails"], len(texts))
            model = hswlm.GraphTLM().fit(texts, np.where(stories.index < 30, coin, None))
            gaps.append(
                model.predict_proba(texts[30:]).max(axis=1).mean()
                - np.mean(model.transduction_[30:] == coin[30:])
            )
    assert len(told) >= 8 and abs(np.mean(gaps)) < 0.08


@pytest.mark.parametrize(("error", "audited"), [(0.02, 30), (0.15, 50), (0.15, 200), (0.6, 50)])
def test_audited_intervals_cover_the_truth(error, audited):
    """Every error goes the same way, and one year has most of them."""
    rng, classes, year = (
        np.random.default_rng(0),
        np.array(["a", "b", "c"], object),
        np.arange(2000) % 2,
    )
    truth = pd.Series(rng.choice(classes, 2000, p=[0.65, 0.29, 0.06]), dtype=object)
    guesses, none = truth.mask(rng.random(2000) < error * (0.5 + year), "b"), np.zeros(2000, bool)
    true = [
        truth.value_counts(normalize=True)[classes],
        truth.groupby(year).value_counts(normalize=True).sort_index(),
    ]
    covered, estimates = [], []
    for seed in range(60):
        audit = truth.where(
            truth.index.isin(hswlm.audit_texts(truth, None, audited, seed=seed)), None
        )
        accuracy = accuracy_of(guesses, none, audit, None, 0)
        tables = [
            shares_of(guesses, none, audit, by, classes, 1 - accuracy["low"]) for by in (None, year)
        ]
        inside = [
            ((t["low"] <= x.to_numpy()) & (x.to_numpy() <= t["high"])).mean()
            for t, x in zip(tables, true, strict=True)
        ]
        covered.append([accuracy["low"] <= np.mean(truth == guesses) <= accuracy["high"], *inside])
        estimates.append(tables[0]["share"][1])
    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.mean(estimates) == pytest.approx(true[0]["b"], abs=0.025)


def test_an_audit_is_held_out_and_may_find_a_new_class(stories):
    labels = stories["truth"].where((stories.index < 30) & stories["truth"].ne("fish"))
    model = hswlm.GraphTLM().fit(stories["text"], labels)
    with pytest.raises(ValueError, match="had a label in the fit"):
        model.accuracy(labels)
    shares = model.shares(stories["truth"].where(labels.isna())).set_index("topic")
    true = stories["truth"].value_counts(normalize=True)[shares.index]
    assert shares["guessed"]["fish"] == 0 and np.allclose(shares[["share", "low", "high"]].T, true)


@pytest.fixture
def no_wordnet(monkeypatch):
    monkeypatch.setattr(nltk_data, "_copies", lambda name: iter(()))
    monkeypatch.setattr(collection, "wordnet", None)
    collection._suits_wordnet.cache_clear()
    yield
    collection._suits_wordnet.cache_clear()


def test_english_needs_no_wordnet(no_wordnet, command):
    texts = ["the loan of a bank", "the heron in a river", "it is a loan", "by the river"]
    pd.DataFrame({"text": texts, "label": ["money", "river", None, None]}).to_csv(
        "a.csv", index=False
    )
    assert command("label", "a.csv", "--output", "b.csv")[0] == 0
    assert pd.read_csv("b.csv")["predicted_label"].tolist() == ["money", "river"] * 2


def test_german_gets_no_english_senses():
    texts = [
        "Der Rat war für die Steuer",
        "Das Kind und der Hut",
        "Steuer im Rat",
        "Ein Hut fürs Kind",
    ]
    model = hswlm.GraphTLM().fit(texts, ["Politik", "Alltag", None, None])
    assert model.transduction_.tolist() == ["Politik", "Alltag"] * 2
    assert model.word_senses("Rat").empty and not model.top_concepts()["gloss"].any()


def test_the_loop_in_a_spreadsheet(command, stories):
    stories.to_csv("s.csv", index=False)

    def fill_in(name):
        table = pd.read_csv(name, dtype="str")
        asked = table["suggested"].notna() & table["label"].isna()
        assert table.filter(like="predicted")[asked].isna().all(axis=None)
        table.assign(label=table["label"].mask(asked, table["truth"])).to_csv(name, index=False)
        return asked.sum()

    assert "Fill in 'label' for the 10 rows" in command("label", "s.csv", "--suggest", 10)[1]
    assert (
        fill_in("s-1.csv") == 10
        and "roughly" in command("label", "s-1.csv", "--suggest", 5, "--audit", 40)[1]
    )
    assert "lacks labels for 40 rows" in command("label", "s-2.csv")[2] and fill_in("s-2.csv") == 45
    code, out, _ = command(
        "label", "s-2.csv", "--by", "Year", "--save", "m.parquet", "--output", "all.csv"
    )
    assert code == 0 and "Accuracy on 40 random texts: 100%" in out and "2001" in out
    assert hswlm.load("m.parquet").labelled_.sum() == 15
    table = pd.read_csv("all.csv")
    assert list(table) == [
        *stories,
        "label",
        "suggested",
        "predicted_label",
        "predicted_label_probability",
    ]
    assert table[list(stories)].equals(stories)
    Path("new.csv").write_text("text\ndogs1 dogs2\n")
    assert command("classify", "m.parquet", "new.csv")[1].startswith("dogs\t")


def fitted(stories):
    texts, labels = stories["text"], stories["truth"].where(stories.index < 40)
    numbers = labels.map(dict(zip(SIZES, range(4), strict=True))).astype("Int64")
    yield hswlm.GraphTLM({0: "cats1", 7: "w3"}).fit(texts, numbers), {}
    vectors = vectors_for(stories["truth"])
    yield hswlm.GraphTLM().fit(texts, labels, vectors), {"embeddings": vectors[:21]}
    for form in "ridge", "paper":
        yield hswlm.HSWLMClassifier(form=form, stop_words={"w1"}).fit(texts, stories["truth"]), {}
    if nltk_data.available("wordnet"):
        yield hswlm.TLM().fit(texts, labels), {}


@pytest.mark.filterwarnings("ignore:The labels do not show")
def test_every_classifier_is_saved_whole(stories, tmp_path):
    new = [*stories["text"][:20], "nothing known"]
    for model, more in fitted(stories):
        hswlm.save(model, tmp_path / "m.parquet")
        hswlm.save(hswlm.load(tmp_path / "m.parquet"), tmp_path / "m.parquet")
        again = hswlm.load(tmp_path / "m.parquet")
        assert type(again) is type(model) and again.get_params().keys() == model.get_params().keys()
        assert again.predict(new, **more).tolist() == model.predict(new, **more).tolist()
        np.testing.assert_allclose(
            again.predict_proba(new, **more), model.predict_proba(new, **more)
        )
        if not more:
            pd.testing.assert_frame_equal(again.explain(new[0]), model.explain(new[0]))
        if isinstance(model, hswlm.GraphTLM):
            assert again.descriptions == model.descriptions and again.shares().equals(
                model.shares()
            )
    with pytest.raises(TypeError, match="estimators"):
        hswlm.save({}, tmp_path / "m.parquet")


def test_a_stored_classifier_opens_without_wordnet(no_wordnet):
    model = hswlm.load(Path(__file__).with_name("graph_tlm_version_2.parquet"))
    assert model.predict(["Two mortgages", "Canoes"]).tolist() == ["money", "river"]
    assert model.word_senses("banks")["chosen"].sum() == 1


@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra is not installed")
def test_an_encoder(command, monkeypatch):
    texts = ["The puppy barked.", "Shares fell sharply.", "A hound howls.", "Stock prices dropped."]
    pd.DataFrame({"text": texts, "label": ["pets", "money", None, None]}).to_csv(
        "a.csv", index=False
    )
    assert (
        command("label", "a.csv", "--encoder", MINILM, "--save", "m.parquet", "--output", "b.csv")[
            0
        ]
        == 0
    )
    assert pd.read_csv("b.csv")["predicted_label"].tolist() == ["pets", "money"] * 2
    Path("new.csv").write_text("text\nMy dog growls\n")
    assert command("classify", "m.parquet", "new.csv")[1].startswith("pets")
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(MINILM).save("local")
    vectors = hswlm.embed(texts, "local")
    assert "--encoder './nowhere'" in command("label", "a.csv", "--encoder", "./nowhere")[2]
    monkeypatch.setattr(embedding, "_model", None)  # from here on, only the cache can answer
    np.testing.assert_allclose(hswlm.embed(texts[::-1], MINILM)[::-1], vectors, atol=1e-5)


def test_yes_and_no_labels_are_saved_too(stories, tmp_path):
    labels = [topic == "cats" if n < 40 else None for n, topic in enumerate(stories["truth"])]
    model = hswlm.GraphTLM().fit([*stories["text"], ""], [*labels, None])
    hswlm.save(model, tmp_path / "m.parquet")
    assert hswlm.load(tmp_path / "m.parquet").transduction_.tolist() == model.transduction_.tolist()


def test_labels_in_another_order_get_a_warning(stories):
    with pytest.warns(UserWarning) as told:
        hswlm.GraphTLM().fit(stories["text"], stories["truth"][::-1])
    assert "matched by position" in str(told[0].message)


def test_slips_in_the_spreadsheet_are_named(command):
    Path("a.csv").write_text("text;label;suggested\ncat;pet;audit\nloan;money;audit\ncat food;;\n")
    assert "too few others" in command("label", "a.csv")[2]
    Path("b.csv").write_text("text;label;suggested\ncat;pet;\nloan;money;\ncat food;pte;audit\n")
    error = command("label", "b.csv", "--suggest", 5)[2]
    assert "'pte' is a class that was not taught" in error and "No row is left" in error
    assert Path("b-1.csv").read_text().startswith("text;label;suggested;")


def test_the_notebook_takes_a_files_own_labels_and_dates(command, stories):
    some = stories["truth"].where(stories.index < 30)
    dates = stories["year"].astype("str") + "-01-01"
    pd.DataFrame({"text": stories["text"], "Kind": some, "date": dates}).to_csv("a.csv")
    assert command("run", "label_your_own", "-pcorpus=a.csv", "-plabel=Kind", "-pby=year")[0] == 0
    assert set(pd.read_csv("runs/results.csv")["year"].dropna()) == {2000, 2001}
