"""score_speakers, and the commands that write every class's probability."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hswlm

LEVELS = ["status", "party", "member"]


@pytest.fixture(scope="module")
def rebel(parliament):
    """A member of Alder in every period."""
    periods = parliament.query("party == 'Alder'").groupby("member")["period"].nunique()
    return periods.idxmax()


@pytest.fixture(scope="module")
def speeches(parliament, rebel):
    """In the last period the rebel uses Birch's words for Alder's."""
    turned = (parliament["member"] == rebel) & (parliament["period"] == "period 3")
    text = parliament["text"]
    words = hswlm.experiments.planted_words().groupby("owner").groups
    swap = {rf"\b{old}\b": new for old, new in zip(words["Alder"], words["Birch"], strict=True)}
    return parliament.assign(text=text.mask(turned, text.replace(swap, regex=True)))


def scored(rows, **how):
    return hswlm.score_speakers(rows["text"], rows[LEVELS], rows[["period"]], **how)


@pytest.fixture(scope="module")
def table(speeches):
    return scored(speeches)


def test_every_member_in_every_period_has_a_score_for_each_class(table):
    assert list(table) == ["period", *LEVELS, "words", "class", "score", "low", "high"]
    assert len(table) == 162 * 6 and (table["words"] == 2400).all()
    assert table.groupby(["period", "member"])["score"].sum().to_numpy() == pytest.approx(1)
    assert table.eval("0 <= low <= score <= high <= 1").all()


def test_the_rebel_is_found_in_the_right_period(table, rebel):
    strays = table[(table["score"] > 0.5) & (table["class"] != table["party"])]
    assert strays[["member", "period", "class"]].values.tolist() == [[rebel, "period 3", "Birch"]]


def test_no_model_saw_its_speaker_in_any_period():
    """Each member has private words and nothing else, so only a leak could tell their party."""
    rows = pd.DataFrame(
        [(p, "in", "AB"[n % 2], f"m{n}", f"own{n} " * 30) for p in "123" for n in range(30)],
        columns=["period", *LEVELS, "text"],
    )
    assert (scored(rows)["score"] == 0.5).all()


def test_intervals_are_as_wide_as_other_speeches_make_scores_vary(parliament):
    first = parliament.groupby(["period", "member"]).cumcount()
    extra = parliament.assign(half=(first % 2).astype(str))
    found = hswlm.score_speakers(
        extra["text"], extra[LEVELS], extra[["period", "half"]], level="status"
    ).query("`class` == 'government'")
    odds = np.log(found[["score", "high"]] / (1 - found[["score", "high"]]))
    halves = found.assign(odds=odds["score"]).pivot(index=["period", "member"], columns="half")
    spread = (halves["odds", "0"] - halves["odds", "1"]).std() / np.sqrt(2)
    assert (odds["high"] - odds["score"]).mean() / 2.26 == pytest.approx(spread, rel=0.25)


def test_polars_and_a_party_of_one(toy):
    toy.loc[len(toy)] = "Lone", "Eve", "Otters and dikes"
    frame = pl.from_pandas(toy)
    found = hswlm.score_speakers(frame["text"], frame[["party", "member"]])
    assert found.loc[found["score"].isna(), ["member", "class"]].values.tolist() == [
        ["Eve", "Lone"]
    ]


def test_bad_input(toy):
    with pytest.raises(ValueError, match="names the speakers"):
        hswlm.score_speakers(toy["text"], toy["party"])
    with pytest.raises(ValueError, match="2 or more folds, got 1"):
        hswlm.score_speakers(toy["text"], toy[["party", "member"]], folds=1)
    with pytest.raises(ValueError, match="Too few speakers"):
        hswlm.score_speakers(toy["text"][1:3], toy[["party", "member"]][1:3])


def test_the_command_prints_a_summary_and_writes_it_all(command, speeches, table, rebel):
    cabinet = speeches[:3].assign(role="minister")
    pd.concat([speeches, cabinet]).to_csv("speeches.csv", index=False)
    code, out, error = command("score", "speeches.csv", "--output", "scores.csv")
    assert code == 0 and "Left out 3 rows spoken for the cabinet" in error
    unlike, changes = (part.splitlines()[2] for part in out.split("\n\n")[2:4])
    assert rebel in unlike and "Birch" in unlike and rebel in changes
    assert len(out.splitlines()) < 40
    assert pd.read_csv("scores.csv")["score"].to_numpy() == pytest.approx(table["score"], abs=1e-4)


def test_the_command_on_a_tiny_corpus(command, toy):
    toy.to_csv("toy.csv", index=False)
    assert "None that is clear" in command("score", "toy.csv")[1]
    toy.drop(columns="member").to_csv("nameless.csv", index=False)
    assert "--levels" in command("score", "nameless.csv")[2]


def test_classify_writes_every_class_and_takes_controls(command, toy):
    toy.assign(period=list("aabb")).to_csv("toy.csv", index=False)
    code, _, error = command("classify", "toy.csv", "toy.csv", "--output", "out.csv")
    assert code == 0 and "Pooled the periods" in error
    found = pd.read_csv("out.csv")
    each = found[["probability_Left", "probability_Right"]]
    assert each.max(axis=1).equals(found["predicted_party_probability"])
    assert (each["probability_Left"] > 0.5).tolist() == [True, True, False, False]
    error = command("classify", "toy.csv", "toy.csv", "--controls", "Period")[2]
    assert "cannot be told apart" in error and "--controls" in error
    assert command("classify", "toy.csv", "toy.csv", "--controls")[2] == ""
