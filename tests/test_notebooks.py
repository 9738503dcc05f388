"""What nbval does not check: the notebooks' form, their exercises, and their prose."""

import ast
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
from answers import ANSWERS

import hswlm
from hswlm.corpus import nltk_data
from hswlm.corpus.options import READING
from hswlm.course.copies import for_students
from hswlm.course.exercises import NotYet
from hswlm.experiments.stored import published
from hswlm.plumbing.files import NOTEBOOKS, PACKAGE
from hswlm.runner import sweeps
from hswlm.runner.parameters import Notebook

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
    assert all(set(cell.metadata) <= {"tags", "mystnb"} for cell in notebook.cells)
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
    essay = [cell for cell in code(notebook)[2:] if "tags" not in cell.metadata]
    assert len(prose) > sum(len(cell.source) for cell in essay)
    for cell in code(notebook):
        drawn = any("image/png" in output.get("data", {}) for output in cell.outputs)
        assert drawn == ("mystnb" in cell.metadata)


@pytest.mark.parametrize("name", NAMES)
def test_notebooks_use_only_public_names(name):
    public = {module.__name__: module.__all__ for module in (hswlm, hswlm.experiments, hswlm.plots)}
    for node in ast.walk(ast.parse("\n".join(cell.source for cell in code(read(name))))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hswlm"):
            assert {alias.name for alias in node.names} <= set(public[node.module])
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            assert node.attr in public.get(owner, public.get(f"hswlm.{owner}", [node.attr]))
            assert not node.attr.startswith("_") and node.attr != "tree_"


@pytest.mark.parametrize("name", SECTIONS)
def test_what_a_notebook_builds_agrees_with_the_package(name):
    shown = [o["data"]["text/plain"] for c in code(read(name)) for o in c.outputs if "data" in o]
    assert not any(re.fullmatch(r"[][, True]*(np\.)?False.*", text) for text in shown)


@pytest.mark.parametrize("name", SECTIONS)
def test_solutions_pass_blanks_fail_and_nothing_leaks(name):
    solved, student = read(name), for_students(read(name))
    assert 2 <= len(code(solved, "exercise")) == len(code(solved, "check")) <= 4
    namespace = dict(variables(name))
    cells = [code(student, "exercise"), code(solved, "exercise"), code(solved, "check")]
    for blank, solution, check, (wrong, right) in zip(*cells, ANSWERS[name], strict=True):
        for answer in ["...", *wrong]:
            exec(blank.source.removesuffix("...") + answer, namespace)
            with pytest.raises(NotYet, match="blank" if answer == "..." else "Hint"):
                exec(check.source, namespace)
        for source in [*(blank.source.removesuffix("...") + x for x in right), solution.source]:
            exec(source, namespace)
            exec(check.source, namespace)
        for line in solution.source.partition("# SOLUTION")[2].splitlines():
            answer = re.sub(r"^\s*(return |[\w, ]+ = )?", "", line)
            assert len(answer) < 18 or not any(answer in cell.source for cell in student.cells)
    assert "SOLUTION" not in nbformat.writes(student) and not any(c.outputs for c in code(student))
    assert solved.cells[-1].source.startswith("**Open question.**")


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
    source = tmp_path / "hswlm/hierarchy/model.py"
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
    assert run["plain"]["top words"].str.startswith("the ").all()
    lines = hswlm.experiments.outline(run["model"])["top words"]
    assert ["the" in line.split() for line in lines] == [True] + [False] * 12
    assert run["sizes"]["kept"] < run["sizes"]["used"] / 10


def test_related_work():
    run = variables("hswlm_2_related_work")
    assert run["alder"].idxmax().tolist() == ["chair"] * 2 + ["wages"] * 4
    assert (run["alder"].loc["otters"] > 0).tolist() == [True] * 5 + [False]
    general, specific = run["strays"]["general"], run["strays"]["specific"]
    assert general.tolist()[:3] == [100, 100, 0] and 0 < general["log-odds"] < 100
    assert general["HSWLM"] == general["flat parsimonious"] == 0
    assert 0 < specific["tf-idf"] < specific["HSWLM"] == specific["flat parsimonious"]
    assert run["top_words"](run["node"], 1).iloc[0, :2].tolist() == ["the", "the"]


def test_parsimonization():
    run = variables("hswlm_3_1_parsimonization")
    sizes, words = run["sizes"], run["words"]
    assert run["distances"][100].item() > 0.001
    assert ((words["f"] / words["b"] >= run["factor"]) == (words["p"] > 0)).all()
    assert sizes["address"].is_monotonic_increasing and sizes["root"].idxmin() == 0.05
    assert (sizes["held by no descendant"] / sizes["root"]).iloc[:2].min() > 0.99


def test_estimation():
    run = variables("hswlm_3_2_estimation")
    assert run["trace"]["fate"][2] == "lost" and run["trace"]["probability"].diff()[1] > 0
    assert run["table"]["maximum likelihood"].max() < 0.5 and run["table"]["HSWLM"].min() > 0.9
    terms = run["changes"].pivot_table("terms", "round", ["α", "variant"])
    second = terms.loc[2] / terms.loc[1]
    assert second[0.005, "as printed"] > 0.999
    assert second[0.3, "as printed"] < 0.9 < 1 < second[0.3, "anchored"]


def test_data():
    run = variables("hswlm_4_1_data")
    status = run["seats"].reset_index().pivot(index="party", columns="period", values="status")
    assert (status["period 2"] != status["period 3"]).all()
    assert status.loc["Alder"].tolist() == ["government", "opposition", "government"]
    model, owner = run["model"], hswlm.experiments.planted_words()["owner"]
    assert model[()].index[0] == "the"
    assert "agree" in model["government"] and "failure" in model["opposition"]
    assert all(owner[model[node].index[0]] == node[1] for node in model if len(node) == 2)
    assert model["government"].index[0] == "alder" and model["opposition"].index[0] == "birch"
    words = run["real"]["top words"].str.split()
    assert words["Dutch", "opposition"][:4] == ["vvd", "sp", "groenlinks", "pvv"]
    assert words["Dutch", "government"][:3] == ["christenunie", "aandacht", "mogelijkheden"]
    assert words["German", "government"][:3] == ["merkel", "merz", "stoiber"]
    homes = published("homes", "Dutch").set_index("word")
    assert homes["held by"]["voorzitter"].startswith("(root)")
    assert "government (" not in homes["held by"]["akkoord"] and homes["uses"]["liefdadigheid"] == 2
    assert re.fullmatch(r"government / ChristenUnie \(rank 1,...\)", homes["held by"]["bijbel"])


TUNED, AUTHORS = "HSWLM, α = 0.07", "HSWLM, α = 0.005"


def test_classification():
    run = variables("hswlm_4_2_classification")
    assert run["agreed"].all()
    swap = run["cells"]["status"].unstack().filter(like="SVM", axis=0)[["2→3", "3→2"]]
    assert swap.max(axis=None) < 50
    status, party = run["summary"].loc["status"], run["summary"].loc["party"]["accuracy"]
    assert status["accuracy"][[TUNED, "ours"]].min() > 90 and status["low"].iloc[:-2].max() < 50
    assert party["SVM, tuned"] > party[TUNED] - 2
    stages = run["ablation"]["status"]
    assert stages["both"] > stages.drop("both").max() + 30
    assert (run["held_out"]["mean"]["status"] - status["accuracy"]).filter(
        regex="SVM|ridge"
    ).min() > 20
    assert run["scored"].query("`class` == party")["score"].min() > 0.5


def test_the_classification_protocol_leaks_nothing():
    run = variables("hswlm_4_2_classification")
    rows, (first, later) = run["rows"], (run["first"], run["later"])
    assert run["within"]["new"].all()
    assert (run["within"]["cell"] == "All").sum() == 2 * len(run["main"]) * len(rows)
    assert {"alder", "000"} <= set(run["names"]) and "wages" not in run["names"]
    guesses = [method(first, later, "party").tolist() for method in run["methods"].values()]
    labels = rows.loc[later, ["status", "party"]].to_numpy()
    rows.loc[later, ["status", "party"]] = labels[::-1]
    try:
        assert [m(first, later, "party").tolist() for m in run["methods"].values()] == guesses
    finally:
        rows.loc[later, ["status", "party"]] = labels
    without = [("1→", first[rows["party"][first] != "Hazel"], later)]
    table = run["predictions"]({"SVM": run["methods"]["SVM"]}, without)
    assert "Hazel" not in set(table["truth"]) and (table["task"] == "status").sum() == len(later)


def test_real_classification():
    real = published("summary").set_index(["corpus", "task", "method"])
    accuracy = real["accuracy"].unstack()
    assert accuracy.idxmax(axis=1).eq("ours").all()
    dutch = accuracy.loc["Dutch", "party"]
    assert dutch[["SVM", "SVM, balanced", "SVM, tuned"]].round().tolist() == [34, 48, 75]
    assert dutch[[AUTHORS, TUNED]].round().tolist() == [43, 90]
    lead = (accuracy[TUNED] - accuracy.filter(regex="SVM|ridge").max(axis=1)).unstack()
    assert lead["status"].abs().max() < 1 and lead["party"].between(3, 6).all()
    masked = real["names masked"].unstack()
    assert (accuracy - masked).loc["Dutch", "party"][["ours", TUNED]].between(27, 35).all()
    assert masked.idxmax(axis=1).unstack()["status"].eq("ours").all()
    over_ridge = masked.sub(masked["ridge, 5,000 words"], axis=0).loc["Dutch", "party"]
    assert abs(over_ridge["ours"]) < 1 and over_ridge[TUNED] < 0
    assert (masked[TUNED] - masked["ours"])["German", "party"].round() == 2
    ablation = published("ablation").pivot_table("accuracy", ["corpus", "task"], "method")
    gain = (ablation["both"] - ablation["none"]).unstack()
    assert gain["party"].min() > 5 and gain["status"].max() < 2.5
    assert (ablation["both"] - ablation["specification"]).unstack()["party"].max() < 1
    assert (ablation["generalization"] < ablation["none"]).all()
    held = published("held out").pivot_table("accuracy", ["corpus", "task"], "method")
    lead = held["ours"] - held.drop(columns="ours").max(axis=1)
    assert lead.min() > 0 and lead.idxmax() == ("German", "party")
    calibration = published("calibration")
    assert calibration.eval("confidence - accuracy").between(-9, 9).all()
    assert (
        calibration.query("task == 'party' and length == '50-199 words'")["accuracy"].max()
        < 100 / 3
    )


def test_invariance():
    run = variables("hswlm_4_3_invariance")
    real = published("figure 4", "Dutch", "German")
    for table in run["figure_4"].reset_index().assign(corpus=""), real:
        moved = table.pivot_table("divergence", ["corpus", "level", "entity"], "model")
        assert (moved[[AUTHORS, TUNED]].min(axis=1) > moved["standard"]).all()
    assert moved[AUTHORS]["Dutch", "party"].min() > 0.44
    gap = run["contrast"].eval("different - same")
    assert gap["party", AUTHORS] > 5 * gap["party", "standard"] and gap["status", AUTHORS] < 0
    real = published("contrast").set_index(["level", "corpus", "model"])
    assert real.loc["party"].query("model != 'standard'").eval("same < different").all()
    found = real["recognised"].unstack()
    assert (found.loc["party", AUTHORS] > found.loc["party", "standard"]).all()
    assert found.loc["status", "Dutch"].tolist() == [50, 100, 100]


def test_conclusions():
    run = variables("hswlm_5_conclusions")
    verdicts = run["verdicts"].map(lambda cell: cell.split()[-1]).swaplevel(axis=1)
    assert verdicts.loc[TUNED, "SVM"].eq("better").all()
    fair = verdicts.xs("SVM, tuned", level="against")
    assert fair.loc[TUNED].groupby("task").agg(set).tolist() == [{"better"}, {"unclear"}]
    assert fair.loc[AUTHORS].eq("worse").all()
    held = run["claims"].map(lambda cell: cell[0]).sum(axis=1)
    assert held[:, AUTHORS].tolist() == ["yy", "nn", "nn", "nn", "yy"]
    assert held[:, TUNED].tolist() == ["nn", "yy", "nn", "nn"]
    sources = hswlm.experiments.planted_words()["source"][run["own"].index]
    assert (sources == "party").mean() < 0.5 and sources[run["own"].idxmax()] == "common"
    assert published("stability")["stability"].max() < 1 / 3
    changes = published("entering government", "Dutch").set_index(["change", "party"])
    assert changes["words"]["keeps"].max() < 5 and "pvda" in changes["first words"]["loses", "PvdA"]


def test_beyond_the_paper():
    run = variables("hswlm_6_beyond")
    paper = run["lists"](hswlm.HSWLM(), run["uses"])
    assert "otters" not in paper["Alder"] and all(
        run["lists"](hswlm.HSWLM(), run["shuffled"]).values()
    )
    assert run["ours"] == {"Alder": ["wages"], "Birch": ["taxes"]}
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
    party = run["table"]["party"]
    number, share = party["confirmed in a list"], party["share confirmed"]
    assert number.is_monotonic_increasing and number[[0.001, 0.5]].round().tolist() == [2, 6]
    assert share[0.001] > 90 and share[0.5] < 50 and party["after shuffling"][0.1] < 0.1
    assert number[0.1] / number[0.5] == pytest.approx(0.75, abs=0.03)
    assert run["by_share"].pivot_table("value", "share", "method").eval("GraphTLM > TLM").all()
