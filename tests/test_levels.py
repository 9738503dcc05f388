"""One rule for rows that skip a level, wherever a hierarchy is built."""

import warnings

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hswlm

LEFT_OUT = r"Left out 1 row \(no party\)"


@pytest.fixture
def chaired(toy):
    return pd.concat([toy, pd.DataFrame({"member": ["Chair"], "text": ["order"]})])


@pytest.mark.parametrize(
    "words",
    [
        lambda d: hswlm.HSWLM().fit(d["text"], d[["party", "member"]]).terms_,
        lambda d: hswlm.HSWLM().fit(hswlm.count(d["text"], d[["party", "member"]])).terms_,
        lambda d: hswlm.HSWLMClassifier().fit(d["text"], d[["party", "member"]]).terms_,
        lambda d: hswlm.Explorer(d).model.terms_,
        lambda d: hswlm.count(hswlm.in_hierarchy(d)["text"]).terms,
    ],
)
def test_the_chair_is_left_out_and_counted(chaired, words):
    with pytest.warns(UserWarning, match=LEFT_OUT):
        found = words(chaired)
    assert "wages" in found and "order" not in found


@pytest.mark.parametrize("arguments", [["terms", "a.csv"], ["classify", "a.csv", "a.csv"]])
def test_so_it_is_in_the_commands(chaired, command, arguments):
    chaired.to_csv("a.csv", index=False)
    code, _, error = command(*arguments)
    assert code == 0 and "Left out 1 row (no party)" in error


def test_a_row_without_a_period_is_reported_where_periods_part_the_rows(toy, command):
    dated = toy.assign(period=["2019", "2019", "2019", None])
    dated.to_csv("a.csv", index=False)
    assert "opéra" in hswlm.Explorer(dated).model.terms_
    _, out, error = command("terms", "a.csv", "--by-period")
    assert out.count("==") == 2 and "Dee" not in out and "(no period)" in error
    assert "Dee" in command("terms", "a.csv")[1]


@settings(max_examples=30)
@given(st.lists(st.tuples(*[st.sampled_from(["", "a", "b"])] * 3), max_size=8))
def test_every_row_is_counted_or_reported_and_streaming_agrees(tmp_path_factory, paths):
    levels, path = ["status", "party", "member"], tmp_path_factory.mktemp("levels") / "a.csv"
    pd.DataFrame([*paths, ("a",) * 3], columns=levels).assign(text="word").to_csv(path, index=False)
    with warnings.catch_warnings(record=True, action="always") as whole:
        documents = hswlm.in_hierarchy(hswlm.read_corpus(path))
    with warnings.catch_warnings(record=True, action="always") as streamed:
        counts = hswlm.count_corpus(path)
    assert len(documents) + hswlm.left_out(documents)["rows"].sum() == len(paths) + 1
    assert counts.matrix.sum() == len(documents)
    assert [str(w.message) for w in whole] == [str(w.message) for w in streamed]
