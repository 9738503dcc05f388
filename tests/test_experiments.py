import runpy

import numpy as np
import pandas as pd
import pytest

from hswlm.base.files import DATA
from hswlm.counting.counts import Counts
from hswlm.evaluation import classification, invariance, scores
from hswlm.evaluation.members import Members, read_members

METHODS = classification.methods(0.07)
SVM = {"SVM": METHODS["SVM"]}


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


def test_changing_test_labels_changes_no_prediction(members):
    rows = members.rows.copy()
    later = rows["period"] != "period 1"
    rows.loc[later, ["status", "party"]] = rows.loc[later, ["status", "party"]].values[::-1]
    changed = Members(members.texts, Counts(members.counts.matrix, members.counts.terms, rows))
    split = np.flatnonzero(~later), np.flatnonzero(later)
    for method in METHODS.values():
        assert (method(members, *split, "party", []) == method(changed, *split, "party", [])).all()


def test_no_speaker_is_on_both_sides_of_a_fold(members):
    table = classification.within_periods(members, SVM)
    assert table["new"].all()
    assert (table["train"] == "All").sum() == 2 * len(members.rows)


def test_a_new_party_is_not_scored_and_one_period_is_named(parliament):
    without = parliament.query("not (period == 'period 1' and party == 'Hazel')")
    table = classification.across_periods(read_members(without), SVM).query("train == 'period 1'")
    assert "Hazel" not in set(table["truth"]) and (table["task"] == "status").sum() == 108
    single = read_members(parliament.query("period == 'period 1'"))
    with pytest.raises(ValueError, match="two or more"):
        classification.across_periods(single, SVM)
    with pytest.raises(ValueError, match="two or more"):
        invariance.divergences(single)


def test_each_period_is_held_out_once(members):
    table = classification.held_out_periods(members, SVM).query("task == 'party'")
    assert table["test"].value_counts().to_dict() == dict.fromkeys(members.periods, 54)
    newcomers = ~members.rows["member"].duplicated(keep=False)
    assert table["new"].sum() == newcomers.sum()


def test_masking_takes_the_names_only(members):
    assert {"alder", "000"} <= set(members.names()) and "alder3" not in members.names()


def test_scores_by_hand():
    right = {"ours": [True, True, True, False], "theirs": [True, False, False, False]}
    cell = {"task": "t", "train": 1, "test": 2, "member": list("abcd"), "truth": list("xxxy")}
    table = pd.concat(
        pd.DataFrame({**cell, "method": m, "right": r, "new": [False, False, True, True]})
        for m, r in right.items()
    )
    ours = scores.summary(table).loc["t", "ours"]
    assert ours[["accuracy", "balanced", "new speakers"]].tolist() == [75, 50, 50]
    assert ours["low"] < 75 < ours["high"]
    # Gains 0, 1, 1, 0 give t = √3 on three degrees of freedom.
    assert scores.t_tests(table, "ours", "theirs")["p"][0] == pytest.approx(0.0908, abs=1e-4)


def test_full_smoothing_makes_same_and_different_alike(members):
    table = invariance.contrast(invariance.divergences(members, smoothing=1))
    assert table["same"].to_numpy() == pytest.approx(table["different"].to_numpy())


def test_the_check_of_stored_tables_has_teeth():
    differences = runpy.run_path(DATA / "regenerate.py")["differences"]
    stored = pd.read_csv(DATA / "parliaments/dutch.csv")
    assert differences(stored, stored).empty and len(differences(stored[1:], stored)) == 1
    worse = stored.assign(value=stored["value"] - (stored["result"] == "ablation"))
    assert len(differences(worse, stored)) == 8
