"""The package as a whole: its layering, its wheel, and the examples in its docs."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

import hswlm
from hswlm.corpus import nltk_data

ROOT = Path(__file__).parents[1]
STAGES = re.findall(r"^\| `(\w+)`", (ROOT / "docs/developing.md").read_text("utf-8"), re.MULTILINE)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def imports(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package).split(".")
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def test_imports_run_one_way():
    assert {path.parent.name for path in ROOT.glob("hswlm/*/__init__.py")} == set(STAGES)
    modules = list(ROOT.glob("hswlm/**/[a-z]*.py"))
    assert len({path.name for path in modules}) == len(modules)
    for path in modules:
        stages = [name[1] for name in imports(path) if name[0] == "hswlm" and name[1:]]
        assert max(map(STAGES.index, stages), default=0) <= STAGES.index(path.parent.name), path


def test_what_we_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    listed = project["dependencies"] + extras["dask"] + extras["embeddings"]
    declared = {canonicalize_name(re.match(r"[\w-]+", line)[0]) for line in listed}
    used = {name[0] for path in ROOT.glob("hswlm/**/*.py") for name in imports(path)}
    known = packages_distributions()
    used = {canonicalize_name(known.get(n, [n])[0]) for n in used - sys.stdlib_module_names}
    assert used - declared == {"hswlm"}
    assert declared - used == {"ipykernel", "jupyterlab", "plotly", "xlsxwriter"}  # used by name


def test_the_api_page_lists_every_public_name():
    sections = (ROOT / "docs/api.md").read_text("utf-8").split("\n## ")[1:]
    for module, text in zip([hswlm, hswlm.experiments, hswlm.plots], sections, strict=True):
        cells = re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
        public = {name for name in module.__all__ if callable(getattr(module, name))}
        assert set(re.findall(r"\w+", " ".join(cells))) == public
        assert all(getattr(module, name).__doc__ for name in public)


def test_listing_terms_imports_little_and_changes_no_limit(toy, tmp_path):
    toy.assign(text=toy["text"] + " long" * 40_000).to_csv(tmp_path / "a.csv", sep=";")
    code = """import csv, sys, hswlm.cli.main
usual = csv.field_size_limit()
assert hswlm.cli.main.main(["terms", "a.csv"]) == 0 and csv.field_size_limit() == usual
assert not {"sklearn", "matplotlib", "nltk", "scipy.stats"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = "import hswlm.plumbing.files as f; print(f.DATA); import hswlm.__main__"
    run = subprocess.run(
        [sys.executable, "-c", code, "run", "hswlm_4_1_data"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0 and run.stdout.startswith(str(tmp_path / "site")), run.stderr
    assert (tmp_path / "runs/hswlm_4_1_data.ipynb").is_file()
    assert (tmp_path / "site/hswlm/view/view.js").is_file()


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
