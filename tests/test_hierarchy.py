from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hswlm
from hswlm import HSWLM, parsimonize

LEVELS = ["status", "party", "member"]
documents = st.lists(
    st.tuples(
        st.lists(st.sampled_from("AB"), max_size=3),
        st.lists(st.sampled_from("uvwxyz"), max_size=12),
    ),
    min_size=1,
    max_size=12,
).filter(lambda rows: any(words for _, words in rows))


def fit(rows, **settings):
    paths = pd.DataFrame([(*path, None, None, None)[:3] for path, _ in rows], columns=LEVELS)
    return HSWLM(**settings).fit([words for _, words in rows], paths)


def node_by_node(rows, alpha):
    """The paper's procedure, written plainly over dense arrays."""
    nodes = sorted({tuple(p[:d]) for p, _ in rows for d in range(len(p) + 1)}, key=len)
    theta = {}
    for node in nodes:
        said = Counter(w for p, words in rows if tuple(p[: len(node)]) == node for w in words)
        theta[node] = np.array([said[w] for w in "uvwxyz"]) / max(said.total(), 1)
    nodes = [node for node in nodes if theta[node].any()]
    for node in nodes:
        for depth in range(len(node)):
            theta[node] = parsimonize(theta[node], theta[node[:depth]], alpha)
    for node in reversed(nodes):
        for depth in range(3, len(node), -1):
            layer = [theta[n] for n in nodes if len(n) == depth and n[: len(node)] == node]
            if layer:
                rest = [np.prod(1 - np.delete(layer, i, 0), axis=0) for i in range(len(layer))]
                b = (np.array(layer) * rest).sum(axis=0)
                theta[node] = parsimonize(theta[node], b if b.sum() > 1e-9 else layer[0], alpha)
    return theta


@given(documents, st.sampled_from([0.13, 0.47, 1.0]))
def test_any_ragged_tree_matches_the_papers_order(rows, alpha):
    model = fit(rows, alpha=alpha)
    expected = node_by_node(rows, alpha)
    assert set(model) == set(expected)
    for node, theta in expected.items():
        assert model[node].reindex(list("uvwxyz"), fill_value=0).to_numpy() == pytest.approx(
            theta, abs=1e-6
        )


@given(documents, st.randoms(), st.sampled_from(["exact", "em"]))
def test_row_order_does_not_matter(rows, random, solver):
    first = fit(rows, solver=solver)
    second = fit(random.sample(rows, len(rows)), solver=solver)
    assert first.top_terms(None).equals(second.top_terms(None))
    for node in first:
        assert first[node].empty or first[node].sum() == pytest.approx(1)
    assert hswlm.separation(first)["separation"].between(0, 1).all()


def test_a_tiny_tree_by_hand():
    # The root starts at x 1/2, y 3/8, z 1/8, and with α = 1/2, p = max(0, s·f − b).
    # A: f = (1/4, 3/4, 0); with y alone s = (1 + 3/8) / (3/4), and s/4 < 1/2, so x goes.
    # B: f = (3/4, 0, 1/4); s = 1 + 5/8, so p = (23/32, 0, 9/32).
    # Equation 5 gives (23/32, 1, 9/32) / 2; for the root s = 2, so p = (41/64, 1/4, 7/64).
    model = HSWLM(0.5).fit(["x y y y", "x x x z"], pd.DataFrame({"party": ["A", "B"]}))
    assert model["A"].to_dict() == pytest.approx({"y": 1})
    assert model["B"].to_dict() == pytest.approx({"x": 23 / 32, "z": 9 / 32})
    assert model[()].to_dict() == pytest.approx({"x": 41 / 64, "y": 1 / 4, "z": 7 / 64})


@pytest.mark.parametrize("solver", ["exact", "em"])
def test_planted_words_are_found_at_their_level(solver):
    rng = np.random.default_rng(0)
    paths = [(s, f"{s}{p}", f"{s}{p}{m}") for s in "go" for p in "abc" for m in "wxyz"]
    texts = [rng.choice(["all", *path], 3000, p=[0.7, 0.1, 0.1, 0.1]).tolist() for path in paths]
    model = HSWLM(solver=solver).fit(texts, pd.DataFrame(paths, columns=LEVELS))
    assert [model[node].index[0] for node in model] == [
        node[-1] if node else "all" for node in model
    ]


def test_both_solvers_agree_on_a_tree(parliament):
    counts = hswlm.count(parliament["text"][:600], parliament[LEVELS][:600]).prune(min_count=60)
    exact = HSWLM(0.5).fit(counts)
    slow = HSWLM(0.5, solver="em", em_steps=5000, em_threshold=1e-30, em_tol=1e-10).fit(counts)
    assert abs(exact.models_ - slow.models_).max() < 1e-3


@pytest.mark.parametrize("solver", ["exact", "em"])
def test_a_chain_of_only_children_keeps_one_model(solver):
    paths = pd.DataFrame([["A"] * 50, ["B"] * 50])
    model = HSWLM(solver=solver).fit(["the x x x y y z", "the u v v"], paths)
    for depth in 1, 2, 25, 50:
        assert model[("A",) * depth].to_dict() == pytest.approx(
            {"x": 1 / 2, "y": 1 / 3, "z": 1 / 6}
        )


def test_one_name_under_two_parents_and_numbers_as_labels():
    paths = pd.DataFrame({"year": [2010, 2012, 2012, None], "party": ["A", "A", " ", None]})
    model = HSWLM().fit(["x", "y", "z", "w"], paths)
    assert list(model) == [(), (2010,), (2012,), (2010, "A"), (2012, "A")]
    assert list(model[2012, "A"].index) == ["y"]


def test_top_terms(toy_model):
    table = toy_model.top_terms(1)
    assert list(table) == ["party", "member", "term", "probability", "count"]
    assert table["term"].tolist() == [
        "chair",
        "wages",
        "taxes",
        "otters",
        "trains",
        "dikes",
        "opéra",
    ]
    assert table["count"].tolist() == [8, 4, 4, 1, 1, 1, 1]


def test_every_word_can_be_checked(toy, toy_model):
    assert toy_model.evidence("Left").loc["wages"].tolist() == [1, 4, 2]
    assert toy_model.evidence((), "party").loc["chair", "speakers"] == 2
    assert toy_model.sentences("Left", "otters", toy)["sentence"].tolist() == [
        "Wages, wages and otters."
    ]
    assert toy_model.sentences("Right", "otters", toy).empty
    for term, stage, against in (
        ("Chair", "specification", "the root"),
        ("otters", "generalization", "each member below"),
    ):
        lost = toy_model.trace("Left", term).query("fate == 'lost'")
        assert lost[["stage", "against"]].values.tolist() == [[stage, against]]
    assert toy_model.trace("Left", "opéra")["fate"][0] == "never used"
    with pytest.raises(KeyError, match="otters"):
        toy_model.trace("Left", "oters")


def test_separation(toy, toy_model):
    assert (hswlm.separation(toy_model)["separation"] == 1).all()
    plain = HSWLM(stages="none").fit(toy["text"], toy[["party", "member"]])
    left = hswlm.separation(plain).query("level == 'party' and party == 'Left'")
    assert left["separation"].tolist() == pytest.approx([1 / 2, 1 / 4, 0])


@pytest.mark.parametrize("anchored", [False, True])
def test_rounds_until_stable(parliament, anchored):
    model = HSWLM(0.1, "stable", anchored=anchored).fit(parliament["text"], parliament[LEVELS])
    moved = model.changes_["max change"]
    assert moved.iloc[-1] <= model.round_tol < moved.iloc[:-1].min()
    assert model.changes_["terms"].is_monotonic_decreasing != anchored


def test_stop_words_and_min_count(toy):
    model = HSWLM(stop_words={"Chair"}, min_count=2).fit(toy["text"], toy[["party"]])
    assert list(model.terms_) == ["and", "taxes", "wages"]


@pytest.mark.parametrize("node", [("Left", "Anne"), "ann", ("Right", "Ann")])
def test_an_unknown_node_lists_the_near_names(toy_model, node):
    with pytest.raises(KeyError, match=r"\('Left', 'Ann'\)"):
        toy_model[node]


@pytest.mark.parametrize(
    ("settings", "texts", "paths", "message"),
    [
        ({}, [None, "!"], {"a": ["x", "y"]}, "No words"),
        ({}, ["w"], {"a": ["x", "y"]}, "each of 1 texts, got 2"),
        ({}, [], {"a": []}, "got none"),
        ({}, ["w"], {"a": [None], "b": ["y"]}, r"No row is left.*no a\)"),
        ({}, ["w"], {"term": ["x"]}, "another name"),
        ({}, ["w"], dict.fromkeys(range(201), ["x"]), "1 to 200 levels"),
        ({"alpha": 2}, ["w"], {"a": ["x"]}, "alpha"),
        ({"solver": "exakt"}, ["w"], {"a": ["x"]}, "'exact'"),
        ({"rounds": 0}, ["w"], {"a": ["x"]}, "rounds"),
    ],
)
def test_errors_name_their_cause(settings, texts, paths, message):
    with pytest.raises(ValueError, match=message):
        HSWLM(**settings).fit(texts, pd.DataFrame(paths))


def test_dutch_parties_are_free_of_the_commonest_words(shared):
    counts = hswlm.count_corpus(
        shared / "corpora/parliaments/nl_tweedekamer.parquet", by_period=True
    )
    common = counts.frequencies().index[:100]
    for rows in counts.rows.groupby("period").indices.values():
        top = HSWLM().fit(counts[rows].group(LEVELS)).top_terms(20, ["party"])
        assert top["term"].isin(common).groupby(top["party"]).sum().max() <= 2
