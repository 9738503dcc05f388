import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import hswlm
from hswlm.corpus import sweep_cache
from hswlm.runner import sweeps
from hswlm.runner.parameters import Notebook

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows lacks these signals")
PARAMETERS = """\
x: float = 1.0
n = 1
name: str = "a"
flag: bool = True
levels: list[str] | None = None
corpus: str = "corpus.txt"
span = (1, 2)
names = None  # type: dict[str,str|None]|None  with a remark
"""
# Light on imports: it writes by hand what hswlm.record would, and notes each start in a file.
BODY = """\
import os, time
print(os.getppid(), x, file=open("started", "a"), flush=True)
while x == 3 and os.path.exists("hold"):
    time.sleep(0.05)
table = {"columns": ["measure", "value"], "data": [["m", len(open(corpus).read()) / x]]}
display("done", metadata={"hswlm_results": table})
"""


def write(body=BODY):
    cells = [new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}), new_code_cell(body)]
    nbformat.write(new_notebook(cells=cells), "book.ipynb")


def started():
    path = Path("started")
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("123456")
    write()


@pytest.mark.parametrize(
    ("name", "given", "arrives"),
    [
        ("x", "1e-3", 0.001),
        ("x", 2, 2.0),
        ("n", np.int64(3), 3),
        ("name", "2012_2017", "2012_2017"),
        ("name", "NO", "NO"),
        ("name", Path("a.csv"), "a.csv"),
        ("flag", "false", False),
        ("levels", "a, b", ["a", "b"]),
        ("levels", ("a",), ["a"]),
        ("levels", "None", None),
        (
            "levels",
            "['s-Hertogenbosch, 'a, b', 's-Gravenhage]",
            ["'s-Hertogenbosch", "a, b", "'s-Gravenhage"],
        ),
        ("levels", ["'t Hoen"], ["'t Hoen"]),
        ("span", (1, 3), (1, 3)),
        ("span", "(1, 3)", (1, 3)),
        ("names", "party=Fraktion,date=", {"party": "Fraktion", "date": ""}),
        ("names", '{"Lab (Co-op)": "Lab", CDA: None}', {"Lab (Co-op)": "Lab", "CDA": None}),
    ],
)
def test_values_arrive_as_the_declared_type(name, given, arrives):
    value = Notebook.find("book.ipynb").typed({name: given})[name]
    assert value == arrives and type(value) is type(arrives)


@pytest.mark.parametrize(
    "grid", [{"flagg": [True]}, {"n": [1, 1.5]}, {"x": [True]}, {"flag": ["maybe"]}, {"x": []}]
)
def test_a_bad_parameter_starts_no_kernel(grid):
    with pytest.raises(ValueError, match="'flag'|expected|no values"):
        hswlm.sweep("book.ipynb", grid, "out")
    assert not started()


def test_a_failure_stops_nothing_else_and_only_changes_rerun(command, monkeypatch):
    code, _, error = command("sweep", "book.ipynb", "--grid", "x=0,2", "--output", "out")
    assert code == 1 and "ZeroDivisionError" in error
    results = pd.read_csv("out/results.csv")
    assert results["value"].fillna(0).tolist() == [0, 3] and results["error"].count() == 1
    assert all(Path("out", name).exists() for name in results["notebook"])

    def runs():
        before = len(started())
        return hswlm.sweep("book.ipynb", {"x": [2]}, "out")["value"][0], len(started()) - before

    assert runs() == (3, 0)
    Path("corpus.txt").write_text("12345678")
    assert runs() == (4, 1)
    write(BODY + "# edited")
    assert runs() == (4, 1)
    monkeypatch.setattr(sweeps, "code_fingerprint", lambda: "other code")
    assert runs() == (4, 1)


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_sweep_resumes(command, how):
    Path("plan.yaml").write_text(
        "notebook: book.ipynb\ngrid:\n  x: [1, 3]\n  name: NO\noutput: out\n"
    )
    Path("hold").touch()
    process = subprocess.Popen(
        [sys.executable, "-m", "hswlm", "sweep", "plan.yaml"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: list(Path("out").glob("*.ipynb")) and len(started()) == 2)
    process.send_signal(getattr(signal, how))
    assert process.wait(60) != 0
    Path("hold").unlink()
    assert command("sweep", "plan.yaml")[0] == 0
    assert sorted(x for _, x in started()) == ["1.0", "3.0", "3.0"]
    assert pd.read_csv("out/results.csv")[["name", "value"]].values.tolist() == [
        ["NO", 6],
        ["NO", 2],
    ]


def test_points_share_work_and_record_tables():
    write("""\
import hswlm, os, pandas as pd
from hswlm.corpus.sweep_cache import shared
first = shared(lambda: os.getpid())()
hswlm.record("r", pd.DataFrame({"first": [first], "x": ["clash"]}, pd.Index(["a"], name="node")))
""")
    results = hswlm.sweep("book.ipynb", {"x": [1, 2]}, "out")
    assert results["value"].nunique() == 1
    assert results.iloc[1][["x", "node", "x (result)", "measure"]].tolist() == [
        2,
        "a",
        "clash",
        "first",
    ]


@posix_only
def test_a_cluster_gives_the_same_results_though_a_worker_dies(toy):
    distributed = pytest.importorskip("distributed")
    grid = {"x": [1, 2, 3, 6]}
    here = hswlm.sweep("book.ipynb", grid, "here")
    Path("started").unlink()
    Path("hold").touch()
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **settings) as cluster:
        address = cluster.scheduler_address
        arguments = ["sweep", "book.ipynb", "--grid", "x=1,2,3,6", "--scheduler", address]
        process = subprocess.Popen([sys.executable, "-m", "hswlm", *arguments, "--output", "there"])
        worker = wait_for(lambda: [int(pid) for pid, x in started() if x == "3.0"])[0]
        assert worker in [nanny.pid for nanny in cluster.workers.values()]
        os.kill(worker, signal.SIGKILL)
        Path("hold").unlink()
        assert process.wait(120) == 0

        Path("files").mkdir()
        for row in range(4):
            toy[row : row + 1].to_csv(f"files/{row}.csv", index=False)
        terms = [sys.executable, "-m", "hswlm", "terms", "files"]
        assert subprocess.check_output([*terms, "--scheduler", address]) == subprocess.check_output(
            terms
        )
    assert pd.read_csv("there/results.csv")["value"].tolist() == here["value"].tolist()
    assert [x for _, x in started()].count("3.0") == 2


def test_tuples_and_apostrophes_reach_the_notebook(command, caplog):
    write("print(repr((span, name, levels)), file=open('seen', 'a'))")
    grid = ["span=(1,3)", "name='s-Hertogenbosch,'t Zand", "levels=['n,b]"]
    assert command("sweep", "book.ipynb", *(f"--grid={axis}" for axis in grid))[0] == 0
    assert sorted(Path("seen").read_text().splitlines()) == [
        repr(((1, 3), name, ["'n", "b"])) for name in ["'s-Hertogenbosch", "'t Zand"]
    ]
    assert "unknown" not in caplog.text


def test_work_is_shared_only_if_its_inputs_are_plain_and_unchanged(monkeypatch, tmp_path):
    monkeypatch.setenv(sweep_cache.FOLDER, str(tmp_path / "shared"))
    Path("a.csv").write_text("party,text\nA,aa ab abc\nB,\n")
    for n in 1, 2, 3:
        counts = hswlm.count_corpus("a.csv", tokenizer=lambda t, n=n: [w[:n] for w in t.split()])
        assert len(counts.terms) == n
    for _ in range(2):
        with pytest.warns(UserWarning, match="Left out 1 row"):
            assert len(hswlm.count_corpus("a.csv").terms) == 3
    Path("a.csv").write_text("party,text\nA,rewritten\n")
    assert list(hswlm.count_corpus("a.csv").terms) == ["rewritten"]


@pytest.mark.parametrize(
    ("corpus", "changed"),
    [
        ("c/2020/ParlaMint-IS_1.txt", "c/2020/ParlaMint-IS_1-meta-en.tsv"),
        ("c/2020/ParlaMint-IS_2.xml", "c/ParlaMint-IS-listPerson.xml"),
        ("c/ParlaMint-IS.xml", "c/2020/ParlaMint-IS_2.xml"),
    ],
)
def test_a_sweep_watches_all_that_reading_opens(corpus, changed):
    Path("c/2020").mkdir(parents=True)
    Path(corpus).write_text("<a/>")
    for content in "<a/>", "<a/>", "<b/>":
        Path(changed).write_text(content)
        hswlm.sweep("book.ipynb", {"corpus": corpus}, "out")
    assert len(started()) == 2


def test_two_sweeps_on_one_folder_keep_each_others_results():
    sweep = [sys.executable, "-m", "hswlm", "sweep", "book.ipynb", "--output", "out", "--grid"]
    both = [subprocess.Popen([*sweep, grid]) for grid in ("x=2,6", "n=5")]
    assert [process.wait(120) for process in both] == [0, 0]
    rows = sorted(pd.read_csv("out/results.csv")[["x", "n", "value"]].values.tolist())
    assert rows == [[1, 5, 6], [2, 1, 3], [6, 1, 1]]
    Path("corpus.txt").write_text("12")
    with pytest.warns(UserWarning, match="leaves out 2 points"):
        hswlm.sweep("book.ipynb", {"x": [2]}, "out")
    assert pd.read_csv("out/results.csv")["value"].tolist() == [1]


@pytest.mark.parametrize("name", ["book.ipynb", "book.failed.ipynb", "results.csv"])
def test_a_run_leaves_alone_what_it_did_not_write(command, name):
    Path("out").mkdir()
    Path("out", name).write_text("my work")
    code, _, error = command("run", "book.ipynb", "-p", "x=0", "--output", "out")
    assert code == 1 and "left alone" in error and not started()
    assert Path("out", name).read_text() == "my work"


def test_a_run_replaces_its_own_notebook_until_that_is_edited(command):
    assert command("run", "book.ipynb")[0] == 0
    notebook = nbformat.read("runs/book.ipynb", 4)
    notebook.metadata["viewed"] = True
    nbformat.write(notebook, "runs/book.ipynb")
    assert command("run", "book.ipynb", "-p", "x=2")[0] == 0
    notebook.cells.append(new_code_cell("# my notes"))
    nbformat.write(notebook, "runs/book.ipynb")
    assert "edited" in command("run", "book.ipynb", "-p", "x=0")[2]
    assert "my notes" in Path("runs/book.ipynb").read_text("utf-8")
