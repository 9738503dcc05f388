"""What the TLM notebooks say about their default runs and about the kept tables."""

import json
import re

import nbformat
import pandas as pd
import pytest

import hswlm
from hswlm.corpus.nltk_data import available
from hswlm.experiments import kept
from hswlm.experiments.few_labels import (
    learning_curves,
    methods,
    summarize,
    table_of,
    texts_of,
)
from hswlm.plumbing.files import NOTEBOOKS
from hswlm.runner.results import recorded_in

SLIDES_METHODS = ["NB", "ILM", "ISVM", "TSVM", "SGT", "TLM"]
needs_wordnet = pytest.mark.skipif(not available("wordnet"), reason="no NLTK data")


def outputs(name):
    cells = nbformat.read(NOTEBOOKS / f"tlm_{name}.ipynb", 4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


def printed(name):
    return "\n".join(o.get("text") or o["data"].get("text/plain", "") for o in outputs(name))


def recorded(name, index):
    rows = recorded_in(json.loads((NOTEBOOKS / f"tlm_{name}.ipynb").read_bytes()))
    return pd.DataFrame(rows).pivot_table("value", index, "measure", sort=False)


def numbers(text, start):
    line = re.findall(rf"^{start} +([-\d. ]+)$", text, re.MULTILINE)[-1]
    return [float(number) for number in line.split()]


def tables(name):
    return {collection: table_of(rows) for collection, rows in kept(name).groupby("collection")}


def test_introduction():
    text, curve = printed("1_introduction"), recorded("1_introduction", "share")
    assert len(re.findall(r"(money|river) .*\. +NaN +\1$", text, re.MULTILINE)) == 6
    assert numbers(text, "micro_f1:")[0] > numbers(text, "macro_f1:")[0] + 10
    assert numbers(text, "7") == [0, 0, 0, 4]
    assert sum(sorted(numbers(text, "documents"))[-2:]) / 8025 == pytest.approx(0.75, 0.05)
    lead = curve["TLM"] - curve["NB"]
    assert lead.iloc[0] > 0 > lead.iloc[-1]


def test_related_work():
    text, real = printed("2_related_work"), recorded("2_related_work", "method")
    bent, *cuts = numbers(text, r"right \(%\)")
    assert "\n100%\n" in text and bent < 90 and cuts[0] == cuts[2] == 100 and cuts[1] > 90
    f1 = real["micro_f1"]
    assert abs(f1[["words and WordNet", "PLSA"]] - f1["words"]).max() < real["margin"]["words"]
    assert f1["mincut"] < 50 and f1.idxmax() == "SGT"
    river = recorded("2_related_work", "text")
    assert river["NB"].iloc[[3, 7]].tolist() == pytest.approx([0.5, 0.5])
    assert river["EM"].iloc[3] < 0.5 < river["EM"].iloc[7]


def test_model():
    text, f1 = printed("3_model"), recorded("3_model", "method")
    banking, takeovers = numbers(text, "merger")
    assert takeovers / banking == pytest.approx(4, 0.1)
    assert re.search(r"^term +interest .*rate .*pct .*company", text, re.MULTILINE)
    assert re.search(r"interest.n.05 +[\d.]+ +True.*\ninterest.n.04 ", text)
    assert re.search(r"05 +\(law\) a right or legal share.*\n.*04 +a fixed charge", text)
    assert re.search(r"^crude .*madagascar", text, re.MULTILINE)
    topics, uses = re.search(r"^ +(acq .*trade)\ninterest +(.*)", text, re.MULTILINE).groups()
    uses = pd.Series(map(float, uses.split()), topics.split())
    assert uses.idxmax() == "money-fx" and uses["interest"] == uses.nlargest(2).min()
    assert "sugar.n.01" in text and "agrees on 100.0%" in text
    assert numbers(text, ".*along the graph:")[0] - f1["micro_f1"]["TLM"] == pytest.approx(5, abs=1)
    assert (f1.loc["GraphTLM"] > f1.loc["TLM"]).all()


def test_the_quick_runs():
    assert recorded("4_experiments", "share").idxmax(axis=1).eq("GraphTLM").all()
    senses = recorded("5_conclusion", "split")
    assert senses["change"].abs().max() < 1.2 and senses["best"].max() - senses["best"].min() > 3


def test_the_kept_tables_follow_the_protocol():
    splits = kept("scores").groupby(["collection", "share", "method"])["split"].nunique()
    assert len(splits) == 3 * 6 * 9 and set(splits) == {10, 30}
    assert len(kept("slides")) == 3 * 6 * 6


def test_experiments():
    ours, theirs = tables("scores"), tables("slides")["Reuters"].iloc[0]
    first = pd.DataFrame({name: table.iloc[0] for name, table in ours.items()})
    six, reuters, arxiv = first.loc[SLIDES_METHODS], ours["Reuters"], ours["arXiv"]
    assert six.idxmax().to_dict() == {"Reuters": "TLM", "Wikipedia": "TLM", "arXiv": "SGT"}
    assert (six["Reuters"] - theirs)[["NB", "TSVM"]].round().tolist() == [14, 23]
    assert six["Reuters"].nlargest(2).index[1] == "TSVM" == six["Wikipedia"].idxmin()
    assert 0 < six["Reuters"]["TLM"] - six["Reuters"]["NB"] < 5
    assert six["arXiv"].iloc[3:].min() > six["arXiv"].iloc[:3].max() + 10
    assert (arxiv["SGT"] > arxiv["TLM"]).all() and arxiv.max(axis=None) < 83
    assert (ours["Wikipedia"].iloc[-1] - six["Wikipedia"]).idxmin() == "TLM"
    assert all(table.idxmax(axis=1).eq("GraphTLM").all() for table in ours.values())
    assert reuters["GraphTLM"].iloc[0] > reuters["TLM"].iloc[-1] == pytest.approx(89, abs=0.5)
    assert (first.loc["TLM"] > first.loc["ILM"]).all()
    assert (first.loc["GraphTLM"] - first.loc["TLM"]).between(6, 8.5).all()
    close = summarize(kept("scores").query("collection == 'arXiv' and method == 'GraphTLM'"))
    assert ((arxiv["GraphTLM"] - arxiv["SGT"]).to_numpy() < close["margin"])[2:].all()


def test_conclusion():
    runs = kept("ablations").set_index(["collection", "split", "method"])["micro_f1"].unstack()
    paired = (runs - runs[runs.columns.str.split(":").str[0]].to_numpy()).filter(like=":").stack()
    moved = summarize(paired.rename("micro_f1").reset_index(), ["collection", "method"])
    moved = moved.rename(columns={"micro_f1": "change"})
    by = moved.pivot_table("change", "method", "collection")
    assert by.loc["TLM: P[t] for every word"].lt(-20).sum() == 2
    assert by.loc["TLM: P[t] for every word", "Wikipedia"] == 0
    assert by.loc[["TLM: no topic pages", "TLM: no EM", "TLM: three EM steps"]].max(axis=None) < 0
    assert by.loc["TLM: no topic pages"].idxmax() == "Reuters"
    assert by.loc["TLM: random sense"].abs().max() < 1
    assert by.loc["TLM: no WordNet senses"].min() > -3
    assert by.loc["TLM: no WordNet senses", "arXiv"] >= 0
    assert by.loc["TLM: parsimonious terms"].max() < 0.5
    assert by.filter(like="GraphTLM", axis=0).idxmin().eq("GraphTLM: no TLM").all()
    joined = moved[moved["method"] == "GraphTLM: parsimonious terms"]
    assert (joined["change"].abs() < joined["margin"]).all()

    cut = kept("selections").pivot_table("micro_f1", ["collection", "selection"], "method")
    lead = cut["GraphTLM"] - cut[["NB-EM", "LSA-LR"]].max(axis=1)
    assert lead["arXiv"].abs().max() < 1 and lead.drop("arXiv").min() > 2


@needs_wordnet
def test_the_kept_scores_are_what_the_code_gives(shared):
    folder = shared / "corpora" / "topics"
    documents = pd.read_parquet(folder / "arxiv_3.parquet")
    pages = hswlm.topic_pages(documents["topic"].unique(), folder / "pages" / "arxiv_3")
    fresh = learning_curves(documents, methods(None, pages), [0.01], splits=1)
    stored = kept("scores").query("collection == 'arXiv' and share == 0.01 and split == 0")
    assert fresh["micro_f1"].tolist() == pytest.approx(stored["micro_f1"].tolist(), abs=0.2)


@needs_wordnet
def test_without_labels_most_geography_goes_to_politics(shared):
    folder = shared / "corpora" / "topics"
    documents = pd.read_parquet(folder / "wikipedia_7.parquet")
    pages = hswlm.topic_pages(documents["topic"].unique(), folder / "pages" / "wikipedia_7")
    guesses = hswlm.GraphTLM(pages).fit(texts_of(documents)).transduction_
    assert (guesses[documents["topic"] == "Geography"] == "Politics").mean() > 0.5


def test_chosen_labels():
    runs = kept("chosen")
    means = runs.pivot_table("accuracy", "method", ["labels", "collection"]).dropna(axis=1)
    ours, gain = means.loc["GraphTLM"], means["chosen"] - means["random"]
    assert gain.min(axis=None) > 0 and gain.loc["GraphTLM", "Reuters"] == pytest.approx(9, abs=0.5)
    assert (ours > means.filter(like="Embeddings", axis=0).max()).all()
    assert (means.loc["GraphTLM with embeddings"] - ours).abs().max() < 1.2
    warned = runs.groupby(runs["collection"] == "German status")["warned"].sum() / 100
    assert warned.tolist() == [0, 18] and runs.filter(like="covered").mean().min() > 90
