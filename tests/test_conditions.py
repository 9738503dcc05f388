"""Keeping only some rows."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hswlm

ROWS = """Party,Role,year,date,text
Left,member,1999,13/01/1999,a
Left,Minister ,2000,14/10/2000 15:30,b
Right,member,2001,01/02/2001,c
Grün,,,,d
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.csv").write_text(ROWS, "utf-8")
    return tmp_path / "a.csv"


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("role=member", "ac"),
        (" ROLE == minister", "b"),
        ("role!=minister", "acd"),
        ("role=", "d"),
        ("party=left|GRU\u0308N", "abd"),
        (["party=Left", "party=Right"], "abc"),
        (["party=Left", "role=member"], "a"),
        (["year>1999", "year>2000"], "c"),
        ("year=2000", "b"),
        ("date<=2000-10-14", "ab"),
        ("date=2001-02-01", "c"),
        ({"year": [1999, 2001], "Role": "member"}, "ac"),
    ],
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_conditions(file, where, kept):
    corpus = hswlm.read_corpus(file, where=where)
    assert "".join(corpus["text"]) == kept
    assert hswlm.left_out(corpus)["rows"].sum() == 4 - len(kept)
    assert "".join(hswlm.count_corpus(file, where=where).terms) == kept


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("role", "as in role=member"),
        ("rol=member", "Did you mean 'role'"),
        ("role=membr", "Did you mean 'member'"),
        ("role!=minster", "No row has role=minster"),
        ("date<2001", "full date"),
        ("party>A", "numbers"),
    ],
)
def test_a_slip_is_an_error(command, file, where, message):
    code, out, error = command("terms", file, "--where", where)
    assert code == 1 and not out and message in error and "--where" in error


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_derived_column_can_be_asked_for(tmp_path):
    rows = {"party": ["VVD", "SP"], "date": "2011-01-15", "text": ["a", "b"]}
    pd.DataFrame(rows).to_csv(tmp_path / "a.csv", index=False)
    corpus = hswlm.read_corpus(tmp_path / "a.csv", cabinets="NL", where="status=opposition")
    assert corpus["text"].tolist() == ["b"]


def test_classify_filters_only_what_it_learns_from(command, toy):
    toy.to_csv("old.csv", index=False)
    toy[["text"]].to_csv("new.csv", index=False)
    code, out, error = command("classify", "old.csv", "new.csv", "--where", "member!=Bob")
    assert code == 0 and len(out.splitlines()) == 4 and "Left out 1 row (only member!=Bob" in error


@pytest.mark.filterwarnings("ignore:Left out")
@settings(max_examples=20)
@given(st.lists(st.sampled_from(["a", "A", "b", " b", ""]), max_size=6))
def test_a_condition_and_its_opposite_part_the_rows(tmp_path_factory, labels):
    path, labels = tmp_path_factory.mktemp("where") / "a.csv", ["a", "b", *labels]
    pd.DataFrame({"kind": labels, "text": [f"t{n}" for n in range(len(labels))]}).to_csv(path)
    parts = [hswlm.read_corpus(path, where=f"kind{sign}a")["text"] for sign in ("=", "!=")]
    assert sorted(pd.concat(parts)) == [f"t{n}" for n in range(len(labels))]
