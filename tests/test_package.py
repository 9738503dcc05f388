"""The package as a whole: its layering, its wheel, and the examples in its docs."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib.util import resolve_name
from pathlib import Path

import pytest

from hswlm.corpus import nltk_data

ROOT = Path(__file__).parents[1]
STAGES = ["base", "corpus", "counting", "estimation", "evaluation", "figures", "interface"]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_imports_run_one_way():
    assert sorted(path.parent.name for path in ROOT.glob("hswlm/*/__init__.py")) == STAGES
    for path in ROOT.glob("hswlm/*/**/*.py"):
        package = path.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                target = resolve_name("." * node.level + (node.module or ""), ".".join(package))
                assert STAGES.index(target.split(".")[1]) <= STAGES.index(package[1]), path


def test_a_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = "import hswlm.base.files as f; print(f.DATA); import hswlm.__main__"
    run = subprocess.run(
        [sys.executable, "-c", code, "run", "hswlm_4_1_data"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0 and run.stdout.startswith(str(tmp_path / "site")), run.stderr
    assert (tmp_path / "runs/hswlm_4_1_data.ipynb").is_file()
    assert (tmp_path / "site/hswlm/interface/view/view.js").is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_in_the_docs(page, command, parliament, tmp_path):
    """Python blocks and hswlm commands run in order, where speeches.csv and new.csv exist."""
    text = page.read_text("utf-8")
    if re.search(r"\bTLM\(|word_senses", text) and not nltk_data.available("wordnet"):
        pytest.skip("WordNet is not installed")
    parliament.to_csv("speeches.csv", index=False)
    parliament[["text"]].tail(20).to_csv("new.csv", index=False)
    parliament.assign(party=parliament["party"][::10])[:300].to_csv("some.csv", index=False)
    shutil.copytree(ROOT / "data", "data")
    namespace = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(block, namespace)
        elif language == "yaml":
            Path("plan.yaml").write_text(block)
        for line in block.splitlines() if language == "sh" else []:
            program, *arguments = shlex.split(line, comments=True)
            if program == "hswlm" and arguments != ["run"]:
                code, _, error = command(*arguments)
                assert code == 0, (line, error)
            elif program == "make":
                subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
