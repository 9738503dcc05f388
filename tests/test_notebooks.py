"""What nbval does not check: the notebooks' form, their exercises, and their prose."""

import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest

import hswlm
from hswlm.base.files import NOTEBOOKS, PACKAGE
from hswlm.corpus import nltk_data
from hswlm.corpus.options import READING
from hswlm.evaluation.published import published
from hswlm.interface import sweeps
from hswlm.interface.course import for_students
from hswlm.interface.exercises import NotYet
from hswlm.interface.parameters import Notebook

NAMES = sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb"))
SECTIONS = [name for name in NAMES if name.startswith(("hswlm_", "tlm_"))]


def read(name):
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)


def code(notebook, *tags):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if not tags or set(tags) & set(cell.metadata.get("tags", []))]


@cache
def variables(name):
    """A notebook's variables after running it here, up to its exercises."""
    if name.startswith("tlm_") and not nltk_data.available("wordnet"):
        pytest.skip("WordNet is not installed")
    notebook, namespace = read(name), {}
    for cell in code(notebook):
        if cell not in code(notebook, "exercise", "check"):
            exec(cell.source, namespace)
            plt.close("all")
    return namespace


@pytest.mark.parametrize("name", NAMES)
def test_notebooks_are_committed_executed_and_clean(name):
    notebook = read(name)
    assert notebook.metadata.kernelspec.name == "python3"
    assert [cell.execution_count for cell in code(notebook)] == list(
        range(1, len(code(notebook)) + 1)
    )
    assert all(set(cell.metadata) <= {"tags"} for cell in notebook.cells)
    assert not any(
        o.output_type == "error" or o.get("name") == "stderr"
        for c in code(notebook)
        for o in c.outputs
    )
    assert Notebook.find(name).types and f"({name}.ipynb)" in (NOTEBOOKS / "README.md").read_text(
        "utf-8"
    )
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert "**You will learn**" in notebook.cells[0].source and "## Summary" in prose
    assert len(prose) > sum(len(cell.source) for cell in code(notebook))


@pytest.mark.parametrize("name", SECTIONS)
def test_solutions_pass_blanks_fail_and_nothing_leaks(name):
    solved, student = read(name), for_students(read(name))
    assert 2 <= len(code(solved, "exercise")) == len(code(solved, "check")) <= 4
    namespace = dict(variables(name))
    cells = zip(
        code(student, "exercise"), code(solved, "exercise"), code(solved, "check"), strict=True
    )
    for blank, solution, check in cells:
        exec(blank.source, namespace)
        with pytest.raises(NotYet, match="blank"):
            exec(check.source, namespace)
        exec(solution.source, namespace)
        exec(check.source, namespace)
        for answer in re.findall(r"(?:return| =) (.*?)\s*# SOLUTION", solution.source):
            assert answer not in blank.source
            assert len(answer) < 18 or not any(answer in cell.source for cell in student.cells)
    assert "SOLUTION" not in nbformat.writes(student) and not any(c.outputs for c in code(student))


@pytest.mark.parametrize(
    ("answer", "expected", "message"),
    [
        (3, 2, "too high"),
        ([1, 1], [0.5, 0.5], "sum to 2"),
        ([1], [1, 2], "shape"),
        ([np.nan], [1], "NaN"),
        ({"a"}, {"a", "b"}, "1 still missing"),
        ("left", "right", "not 'left'"),
    ],
)
def test_a_check_says_what_is_wrong(answer, expected, message):
    with pytest.raises(NotYet, match=f"{message}.*Hint: think"):
        hswlm.check(answer, expected, "think")


def test_copies_never_replace_work(command, tmp_path):
    assert command("copy", "course", "--student")[0] == 0
    assert "SOLUTION" not in "".join(p.read_text("utf-8") for p in tmp_path.glob("course/*.ipynb"))
    assert "exists" in command("copy", "course")[2]


def test_nbval_notices_a_changed_alpha(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "hswlm")
    shutil.copy(NOTEBOOKS / "hswlm_1_introduction.ipynb", tmp_path)
    source = tmp_path / "hswlm/estimation/hierarchical/model.py"
    text = source.read_text("utf-8")
    source.write_text(text.replace("self.alpha = alpha", "self.alpha = 2 * alpha"), "utf-8")
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", "-x"]
    run = subprocess.run(nbval, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1 and "Cell outputs differ" in run.stdout


@pytest.mark.parametrize("name", NAMES)
def test_papermill_sees_every_parameter(name):
    ours = Notebook.find(name).types
    assert list(papermill.inspect_notebook(NOTEBOOKS / f"{name}.ipynb")) == list(ours)
    source = "\n".join(cell.source for cell in code(read(name)))
    assert "corpus" not in ours or (set(READING) <= set(ours) and "**reading" in source)


def test_start_here_saves_though_it_cannot_classify(command, toy):
    toy[:2].to_csv("two.csv", index=False)
    assert command("run", "start_here", "-p", "corpus=two.csv")[0] == 0
    saved = next(Path("results").glob("two-*"))
    assert "otters" in hswlm.load(saved / "model.parquet").tentative_terms(("Left", "Ann"))
    assert "otters" in set(pd.read_csv(saved / "top_words.csv")["term"])


@pytest.mark.parametrize("levels", ["party", "None"])
def test_the_notebooks_run_on_a_tiny_corpus(command, toy, levels):
    toy.loc[len(toy)] = None, "The Chair", "Order, order"
    toy.set_axis(["Fraktion", "member", "Rede"], axis=1).to_csv("toy.csv", index=False)
    given = ["corpus=toy.csv", f"levels={levels}", "text_column=Rede", "columns=party=Fraktion"]
    exit_code, out, error = command("run", *(f"-p{parameter}" for parameter in given))
    assert exit_code == 0, error
    assert out.startswith("8 of 18") and "Skipping" in error


def test_without_wordnet_the_other_notebooks_are_run(command, monkeypatch):
    started = []
    done = pd.DataFrame({"notebook": ["one"], "error": [None]})
    monkeypatch.setattr(nltk_data, "available", lambda *_, **__: False)
    monkeypatch.setattr(nltk_data, "_from_nltk", lambda *_: "no server")
    monkeypatch.setattr(nltk_data, "_from_conda", lambda *_: "no conda")
    monkeypatch.setattr(sweeps, "run", lambda names, *_, **__: started.extend(names) or done)
    exit_code, _, error = command("run")
    assert exit_code == 0 and "Could not download" in error and "tlm_5_conclusion" in error
    assert started == [name for name in NAMES if not name.startswith(("tlm_", "label_"))]


# What the prose says of the default corpus and of the stored results.


def test_introduction():
    run = variables("hswlm_1_introduction")
    plain = run["outline"](hswlm.HSWLM(stages="none").fit(run["counts"]))
    assert plain["top words"].str.startswith("the ").all()
    assert ["the" in line.split() for line in run["outline"](run["model"])["top words"]] == [
        True
    ] + [False] * 12
    assert run["sizes"]["kept"] < run["sizes"]["used"] / 10


def test_related_work():
    run = variables("hswlm_2_related_work")
    general, specific = run["table"]["general"], run["table"]["specific"]
    assert general.tolist()[:3] == [100, 100, 0] and 0 < general["log-odds"] < 100
    assert general["HSWLM"] == general["flat parsimonious"] == 0
    assert 0 < specific["tf-idf"] < specific["HSWLM"] == specific["flat parsimonious"]
    assert run["top_words"](run["model"], run["node"]).iloc[0, :2].tolist() == ["the", "the"]


def test_parsimonization():
    run = variables("hswlm_3_1_parsimonization")
    assert run["distances"].set_index("steps")["distance"][100] > 0.001
    sizes = run["sizes"].pivot_table("terms", "alpha", "level")
    assert sizes["address"].is_monotonic_increasing and sizes["root"].idxmin() == 0.05


def test_estimation():
    run = variables("hswlm_3_2_estimation")
    assert run["general"] == "the" and run["model"].trace(run["node"], "the")["fate"][1] == "lost"
    assert run["trace"]["fate"][2] == "lost" and run["trace"]["probability"].diff()[1] > 0
    assert run["table"]["maximum likelihood"].max() < 0.5 and run["table"]["HSWLM"].min() > 0.9
    changes = run["changes"].set_index(["variant", "alpha", "round"])
    moved, terms = changes["mean change"], changes["terms"]
    assert moved["as printed", 0.005, 2] < 0.001 and moved["as printed", 0.3, 2] > 0.1
    assert terms["as printed", 0.3, 2] < terms["as printed", 0.3, 1] < terms["anchored", 0.3, 2]


def test_data():
    run = variables("hswlm_4_1_data")
    status = run["seats"].pivot(index="party", columns="period", values="status")
    assert (status["period 2"] != status["period 3"]).all()
    assert status.loc["Alder"].tolist() == ["government", "opposition", "government"]
    model = run["model"]
    assert model[()].index[0] == "common"
    for side, party in (node for node in model if len(node) == 2):
        assert model[side, party].index[0].startswith(party.lower())
        assert side in model[side] and party.lower() in model[side]


def test_classification():
    run = variables("hswlm_4_2_classification")
    assert (
        run["cells"]
        .query(
            "task == 'status' and method == 'SVM' and train == 'period 2' and test == 'period 3'"
        )["accuracy"]
        .item()
        < 50
    )
    status, party = run["summary"].loc["status"], run["summary"].loc["party"]["accuracy"]
    assert status["accuracy"].iloc[-2:].min() > 90 and status["low"].iloc[:-2].max() < 50
    assert party["ridge, 5,000 words"] > party["HSWLM"] - 1 > party["SVM"] + 20
    stages = run["ablation"]["accuracy"]["status"]
    assert stages["both"] > stages.drop("both").max() + 30
    ridge = run["held_out"].query("task == 'status' and method == 'ridge, 5,000 words'")
    assert 100 * ridge["right"].mean() > status["accuracy"]["ridge, 5,000 words"] + 30
    assert run["scored"].query("`class` == party")["score"].min() > 0.5
    real = published("summary").set_index(["method", "corpus", "task"])
    assert {best[0] for best in real["accuracy"].groupby(["corpus", "task"]).idxmax()} == {"HSWLM"}
    gap = real["accuracy"]["HSWLM, paper's form"] - real["accuracy"]["ridge, 5,000 words"]
    assert gap.xs("status", level="task").max() < 1
    assert (real["accuracy"] - real["names masked"])["HSWLM", "Dutch", "party"] > 20
    ablation = published("ablation").pivot_table("accuracy", ["corpus", "task"], "method")
    gain = (ablation["both"] - ablation["none"]).unstack()
    assert gain["party"].min() > 5 and gain["status"].max() < 2
    assert (ablation["both"] - ablation["specification"]).unstack()["party"].max() < 1
    held = published("held out").pivot_table("accuracy", ["corpus", "task"], "method")
    lead = held["HSWLM"] - held.drop(columns="HSWLM").max(axis=1)
    assert lead.min() > 0 and lead.idxmax() == ("German", "party")
    calibration = published("calibration")
    assert calibration.eval("confidence - accuracy").between(-11.5, 7).all()
    assert calibration.query("task == 'party' and length == '50-199 words'")["accuracy"].max() < 50
    assert (ablation["generalization"] < ablation["none"]).all()


def test_invariance():
    run = variables("hswlm_4_3_invariance")
    for table in (
        run["figure_4"].reset_index().assign(corpus=""),
        published("figure 4", "Dutch", "German"),
    ):
        moved = table.pivot_table("divergence", ["corpus", "entity"], "model")
        assert (moved["HSWLM"] > moved["standard"]).all()
    gap = run["contrast"](run["table"]).eval("different - same")
    assert gap["party", "HSWLM"] > 5 * gap["party", "standard"] and gap["status", "HSWLM"] < 0
    real = published("contrast").query("level == 'party'").set_index(["model", "corpus"])
    assert real.loc["HSWLM"].eval("same < different and same < shuffled").all()
    assert (real["recognised"]["HSWLM"] > real["recognised"]["standard"]).all()
    status = published("contrast").query("level == 'status'").set_index(["model", "corpus"])
    assert (status["recognised"]["HSWLM"] <= status["recognised"]["standard"]).all()


def test_conclusions():
    run = variables("hswlm_5_conclusions")
    failed = run["verdicts"]().query("not held").index
    assert [(claim.split(" (")[0][-14:], corpus) for claim, corpus in failed] == [
        ("status, pooled", "Dutch"),
        *(
            (claim, corpus)
            for claim in (" has p < 0.005", " standard ones")
            for corpus in ("Dutch", "German")
        ),
    ]
    assert run["own"]["stability"].max() < 1 and run["own"]["term"].str.startswith("policy").any()
    assert published("stability")["stability"].max() < 1 / 3
    changes = published("entering government", "Dutch").set_index(["change", "party"])
    assert changes["words"]["keeps"].max() < 5 and "pvda" in changes["first words"]["loses", "PvdA"]


def test_beyond_the_paper():
    run = variables("hswlm_6_beyond")
    paper = run["lists"](hswlm.HSWLM(), run["uses"])
    assert "otters" not in paper["Left"] and all(
        run["lists"](hswlm.HSWLM(), run["shuffled"]).values()
    )
    assert run["ours"] == {"Left": ["wages"], "Right": ["taxes"]}
    assert not any(run["lists"](hswlm.RobustHSWLM(), run["shuffled"]).values())
    real = published("new speakers").set_index(["method", "corpus", "level"])
    ours, peers = (
        real.loc["RobustHSWLM"],
        real[~real.index.get_level_values(0).str.startswith("Robust")],
    )
    best = peers.groupby(["corpus", "level"]).max()
    assert (ours - best)["share confirmed"].min() > 12 and ours["after shuffling"].max() <= 0.5
    fewer = (ours - best)["confirmed in a list"].unstack() < 0
    assert fewer["party"].all() and not fewer["status"].any()
    lists = published("lists").set_index("party")["first terms"]
    for party, term in ("SP", "vermarkting"), ("PDS/Linke", "hartz iv"), ("Grüne", "peinlich"):
        assert term in lists[party].split(", ")
    moves = published("contrast with ours").query("level == 'party'").set_index("model")
    assert moves.loc["RobustHSWLM"].eval("recognised == 100 and different - same > 0.2").all()
    assert moves.loc["HSWLM"].eval("different - same < 0.02").all()


def test_start_here():
    model = variables("start_here")["model"]
    assert all(model[path].empty for path in model if len(path) == 1)
    assert len(model["Republican", "Theodore Roosevelt"])


def test_sweeps():
    run = variables("sweeps")
    apart = run["presidents"].set_index("alpha")["value"]
    assert apart[apart.index <= 0.2].min() > 0.9 and apart[1].max() < 0.3
    assert run["by_share"].pivot_table("value", "share", "method").eval("GraphTLM > TLM").all()
