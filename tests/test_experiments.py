import runpy

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hswlm
from hswlm import experiments, plots
from hswlm.experiments import invariance, read_members
from hswlm.plumbing.files import DATA


@pytest.fixture(scope="module")
def members(parliament):
    return read_members(parliament)


def test_the_protocol_picks_its_items():
    rows = [
        ("p", "s", party, f"{party}{n}", "member", "w " * 300) for party in "AB" for n in range(4)
    ] * 2
    rows += [
        ("p", "s", "A", "quiet", "member", "w"),
        ("p", "s", "A", "chief", "minister", "w " * 999),
    ]
    table = pd.DataFrame(
        rows[:7] + rows[8:], columns=["period", "status", "party", "member", "role", "text"]
    )
    assert read_members(table).rows["member"].tolist() == ["A0", "A1", "A2", "A3"]


def test_invariance_needs_two_periods(parliament):
    with pytest.raises(ValueError, match="two or more"):
        invariance.divergences(read_members(parliament.query("period == 'period 1'")))


def test_the_toy_is_the_simulated_parliament_in_small(parliament):
    planted, toy = experiments.planted_words(), experiments.toy_parliament()
    assert planted.index.is_unique and planted.index.str.isalpha().all()
    assert set(hswlm.tokenize(" ".join(parliament["text"]))) <= set(planted.index)
    for status, party, _, text in toy.to_numpy():
        owners = planted.loc[list(dict.fromkeys(text.split()))]
        assert owners["source"].tolist() == ["common", "status", "party", "member"]
        assert owners["owner"].tolist()[1:3] == [status, party]


@given(st.lists(st.text(max_size=5) | st.sampled_from(["SP", "Alder", "TLM"]), max_size=13))
def test_colours_are_distinct_and_owe_nothing_to_order(labels):
    found = plots.colours(labels)
    assert len(set(found.values())) == len(set(labels))
    assert plots.colours(labels[::-1]) == found


def test_our_own_names_keep_their_colour_in_any_company(parliament):
    seats = experiments.published("composition").groupby("corpus")["party"].unique()
    for names in [*seats, parliament["party"].unique(), experiments.methods()]:
        together = plots.colours([*names, "a stranger"])
        assert all(together[name] == plots.colours([name])[name] for name in names)


def test_full_smoothing_makes_same_and_different_alike(members):
    table = invariance.contrast(invariance.divergences(members, smoothing=1))
    assert table["same"].to_numpy() == pytest.approx(table["different"].to_numpy())


def test_the_check_of_stored_tables_has_teeth():
    differences = runpy.run_path(DATA / "regenerate.py")["differences"]
    stored = pd.read_csv(DATA / "parliaments/dutch.csv")
    assert differences(stored, stored).empty and len(differences(stored[1:], stored)) == 1
    worse = stored.assign(value=stored["value"] - (stored["result"] == "ablation"))
    assert len(differences(worse, stored)) == 8
