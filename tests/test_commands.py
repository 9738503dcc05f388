import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hswlm
from hswlm.corpus import nltk_data
from hswlm.experiments.outlines import outline
from hswlm.plots.branches import plot_tree

AWKWARD = ["=1+1", "<script>alert(1)</script>", "$x_1$ $\\broken{$", "{=2+2}"]


@pytest.fixture
def corpus(toy, tmp_path):
    toy.to_csv(tmp_path / "toy.csv", index=False)
    return "toy.csv"


def test_help_loads_no_heavy_library():
    code = "import sys, hswlm.cli.main; print({'pandas', 'numpy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_terms_prints_the_tree(command, corpus):
    options = "--levels", "Party", "member", "--top", 1
    code, out, _ = command("terms", corpus, *options, "--method", "paper")
    assert out == command("terms", corpus, *options, "--alpha", 0.005)[1]
    assert code == 0 and out.splitlines()[:3] == [
        "(root): chair",
        "  Left: wages",
        "    Ann: otters",
    ]


def test_terms_writes_a_table_and_a_model(command, corpus, tmp_path):
    (tmp_path / "stop.txt").write_text("Chair\n")
    assert (
        command(
            "terms", corpus, "--output", "w.csv", "--save", "m.parquet", "--stop-words", "stop.txt"
        )[0]
        == 0
    )
    words = pd.read_csv("w.csv")["term"].tolist()
    assert words == hswlm.load("m.parquet").top_terms()["term"].tolist()
    assert "opéra" in words and "chair" not in words


def test_terms_marks_tentative_words_and_says_why(command, corpus):
    lines = command("terms", corpus, "--top", 1, "--depth", 1)[1].splitlines()
    assert lines[2:4] == [
        "  Left: (none established)",
        "    ? tentative (used by under 3 speakers): wages",
    ]
    assert "Ann" not in "".join(lines) and "do not quote" in " ".join(lines)


def test_terms_with_an_output_prints_a_summary(command):
    code, out, _ = command("terms", "simulated", "--levels", "party", "member", "--output", "w.csv")
    assert code == 0 and "  Alder: alder" in out and "Member" not in out
    assert "in the same period," in out and out.endswith(" of them tentative, to w.csv.\n")
    assert pd.read_csv("w.csv")["member"].nunique() > 50
    assert "in the same" not in command("terms", "simulated", "--depth", 1, "--controls")[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--controls", "status"],
            "told apart from the level 'status'. Leave it out of --controls",
        ),
        (["--controls", "perod"], "Did you mean 'period'"),
        (["--speaker", "rol"], "Did you mean 'role'"),
        (["--method", "paper", "--fdr", 0.1], "takes no --fdr"),
        (["--method", "robust", "--alpha", 0.1], "--alpha belongs to --method paper"),
    ],
)
def test_terms_refuses_settings_that_conflict(command, options, message):
    code, _, error = command("terms", "simulated", *options)
    assert code == 1 and message in error


def test_members_are_the_evidence_though_they_are_not_listed(command):
    command("terms", "simulated", "--levels", "party", "--top", 30, "--output", "w.csv")
    words = pd.read_csv("w.csv").dropna(subset="party")
    assert "member" not in words and words["speakers"].max() < 30
    assert not words.query("~tentative")["term"].str.match(r"m\d").any()


def test_a_president_is_scored_unseen_with_all_his_addresses(command):
    assert command("score", "sotu")[1].startswith("Scored 43 speakers (president)")


def test_a_period_that_hides_the_parties_is_no_default_control(command, toy):
    toy.assign(period=[1, 1, 2, 2]).to_csv("a.csv", index=False)
    code, _, error = command("terms", "a.csv")
    assert code == 0 and "may just be its period's" in error
    assert "told apart" in command("terms", "a.csv", "--controls", "period")[2]


@pytest.mark.parametrize("method", [["--no-phrases"], ["--method", "paper"]])
def test_terms_a_period_at_a_time(command, method):
    command("terms", "simulated", *method, "--by-period", "--output", "all.parquet")
    command("terms", "simulated", *method, "--period", "period 2", "--output", "one.parquet")
    second = pd.read_parquet("all.parquet").query("period == 'period 2'").drop(columns="period")
    pd.testing.assert_frame_equal(second.reset_index(drop=True), pd.read_parquet("one.parquet"))


def test_users_text_stays_text(command, toy, tmp_path):
    toy.assign(member=AWKWARD).to_csv("odd.csv", index=False)
    for name in "w.csv", "w.xlsx":
        assert command("terms", "odd.csv", "--output", name)[0] == 0
    assert "'=1+1" in set(pd.read_csv("w.csv")["member"])
    assert set(AWKWARD) <= set(pd.read_excel("w.xlsx", engine="calamine")["member"])
    ax = plot_tree(outline(hswlm.HSWLM().fit(hswlm.count_corpus("odd.csv"))))
    ax.figure.savefig(io.BytesIO())  # broken mathematics would raise
    assert any(text.get_text().startswith(r"\$x_1\$") for text in ax.texts)
    plt.close()


def test_classify_keeps_every_row(command, corpus):
    pd.DataFrame({"id": [1, 2, 3], "text": ["taxes", None, "wages"]}).to_csv("new.csv", index=False)
    assert command("classify", corpus, "new.csv", "--output", "out.csv")[0] == 0
    assert pd.read_csv("out.csv")["predicted_party"].fillna("").tolist() == ["Right", "", "Left"]
    assert command("classify", corpus, "new.csv")[1].startswith("Right\t0.")


@pytest.mark.skipif(not nltk_data.available("wordnet"), reason="WordNet is not installed")
def test_label_fills_the_empty_cells(command):
    texts = ["coffee beans harvest", "ship port cargo", "coffee harvest grew", "cargo ship sank"]
    pd.DataFrame({"Topic": ["crop", "sea", None, None], "text": texts}).to_csv(
        "some.csv", index=False
    )
    assert command("label", "some.csv", "--output", "all.csv")[0] == 0
    assert pd.read_csv("all.csv")["predicted_topic"].tolist() == ["crop", "sea", "crop", "sea"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["terms", "toi.csv"], "'toy.csv'"),
        (["terms", "toy.csv", "--levels", "prty"], "'party'"),
        (["terms", "toy.csv", "--alpha", "3"], "alpha"),
        (["terms", "toy.csv", "--top", "0"], "1 or more"),
        (["terms", "toy.csv", "--by-period"], "'period'"),
        (["terms", "toy.csv", "--output", "./toy.csv"], "never overwritten"),
        (["terms", "toy.csv", "--output", "words.doc"], ".xlsx"),
        (["classify", "toy.csv", "toy.csv", "--level", "status"], "'status'"),
        (["label", "toy.csv", "--label", "parti"], "'party'"),
        (["run", "-p", "alhpa=0.1"], "'alpha'"),
        (["run", "-p", "alpha=small"], "float"),
        (["sweep", "hswlm_1_intro", "--grid", "alpha=1"], "'hswlm_1_introduction'"),
        (["terms"], "required"),
    ],
)
def test_errors_take_one_line(command, corpus, toy, arguments, message):
    code, out, error = command(*arguments)
    assert code != 0 and not out and error.count("\n") == 1 and message in error
    assert pd.read_csv(corpus).equals(toy)


def test_the_dutch_corpus_as_a_spreadsheet_saves_it(command, shared):
    path = shared / "corpora/parliaments/nl_tweedekamer.parquet"
    table = pd.read_parquet(path)
    table["date"] = pd.to_datetime(table["date"]).dt.strftime("%d-%m-%Y")
    table.to_csv("nl.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    assert command("terms", "nl.csv") == command("terms", path)


@pytest.mark.parametrize("name", ["w.csv", "w.xlsx", "w.parquet", "w.html", "w.pdf", "w.docx"])
def test_only_an_unedited_output_is_replaced(command, corpus, name):
    for top in 1, 2:
        assert command("terms", corpus, "--top", top, "--output", name)[0] == 0
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"my notes")
    code, out, error = command("terms", corpus, "--output", name)
    assert code == 1 and not out and "left alone" in error and Path(name).read_bytes() == edited


def test_write_table_overwrites_only_when_told(toy, corpus, tmp_path):
    with pytest.raises(FileExistsError):
        hswlm.write_table(toy[:1], tmp_path / corpus)
    hswlm.write_table(toy[:1], tmp_path / corpus, overwrite=True)
    assert len(pd.read_csv(tmp_path / corpus)) == 1


CELLS = st.text("aA 01.,-+@\"'\né", max_size=6) | st.sampled_from(["NA", "-0.5", "1/2/03 4:05"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4))
def test_other_columns_come_back_as_they_went_in(command, corpus, rows):
    given = [["", "Date", "Party", "Speech"], *([*row, "taxes"] for row in rows)]
    with open("new.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(given)
    assert command("classify", corpus, "new.csv", "--output", "out.csv")[0] == 0
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        found = list(csv.reader(file))
    assert [row[:4] for row in found] == given and {row[4] for row in found[1:]} == {"Right"}


@pytest.mark.parametrize("source", ["new.jsonl", "new.parquet"])
@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet"])
def test_long_identifiers_are_not_rounded(command, corpus, source, output):
    records = [{"ID": 2**60 + 1, "text": "taxes"}, {"text": "wages"}]
    Path("new.jsonl").write_text("\n".join(map(json.dumps, records)))
    pq.write_table(pa.Table.from_pylist(records), "new.parquet")
    assert command("classify", corpus, source, "--output", output)[0] == 0
    found = hswlm.read_corpus(output, ["ID"])
    assert found["ID"].fillna("").tolist() == [str(2**60 + 1), ""]


def test_a_users_formula_is_defused_and_an_earlier_prediction_kept(command, corpus):
    Path("new.csv").write_text("text,note,predicted_party\ntaxes,=1+1,X\nwages,@SUM(A1),Y\n")
    assert "before 2 cells" in command("classify", corpus, "new.csv", "--output", "out.csv")[2]
    assert pd.read_csv("out.csv").iloc[:, 1:4].to_dict("list") == {
        "note": ["'=1+1", "'@SUM(A1)"],
        "earlier_predicted_party": ["X", "Y"],
        "predicted_party": ["Right", "Left"],
    }


@pytest.mark.skipif(not nltk_data.available("wordnet"), reason="WordNet is not installed")
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a,b,NA,NA,NA", "a,b,a,b,"),
        ("1,2,-1,-1,-1", "1,2,1,2,"),
        ("1,-1,,,", "1,-1,1,-1,"),
        ("1.0,2,1,,", "1,2,1,2,"),
        ("EU,NA,,,", "EU,NA,EU,NA,"),
        ("Aa,b,aa ,,", "Aa,b,Aa,b,"),
    ],
)
def test_a_file_has_one_mark_for_no_label(command, given, expected):
    texts = ["coffee harvest", "ship cargo", "coffee grew", "ship sank", "qxzv blorpt"]
    pd.DataFrame({"label": given.split(","), "text": texts}).to_csv("some.csv", index=False)
    assert command("label", "some.csv", "--output", "all.csv")[0] == 0
    found = pd.read_csv("all.csv", dtype="str", keep_default_na=False)
    assert (",".join(found["label"]), ",".join(found["predicted_label"])) == (given, expected)


def test_errors_name_the_flag(command):
    Path("a.csv").write_text("party,Rede\nA,Hallo\n")
    assert "--column text=NAME" in command("terms", "a.csv")[2]


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.csv").write_text("party,text\nA,řeka\n", "utf-8")
    terms = [sys.executable, "-m", "hswlm", "terms", tmp_path / "a.csv"]
    out = subprocess.check_output(terms, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "řeka" in out.decode()


def test_parquet_columns_keep_their_types(command, corpus):
    given = pd.DataFrame({"text": ["taxes"], "kind": pd.Categorical(["a"]), "tags": [["x", "y"]]})
    given.assign(score=pd.Series([0.1], dtype="float32")).to_parquet("new.parquet")
    for name in "out.parquet", "out.csv":
        assert command("classify", corpus, "new.parquet", "--output", name)[0] == 0
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet")[list(given)], given)
    assert 'taxes,a,"[""x"", ""y""]",0.1,Right' in Path("out.csv").read_text()


def test_new_texts_need_not_name_their_column_as_the_old_do(command, toy):
    toy.rename(columns={"text": "Rede"}).to_csv("old.csv", index=False)
    Path("new.csv").write_text("text\ntaxes\n")
    assert command("classify", "old.csv", "new.csv", "--column", "text=Rede")[1].startswith("Right")
