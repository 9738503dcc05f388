import shutil
from pathlib import Path

import pandas as pd
import pytest

import hswlm
from hswlm.cli.main import main

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Real corpora and format samples, which cannot ship with the package."""
    if not SHARED.is_dir():
        pytest.skip("the real corpora are not beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def parliament():
    return hswlm.read_corpus("simulated")


@pytest.fixture
def toy():
    rows = [
        ("Left", "Ann", "Chair, chair! Wages, wages and otters."),
        ("Left", "Bob", "Chair, chair. Wages wages and trains."),
        ("Right", "Cas", "Chair chair. Taxes taxes and dikes."),
        ("Right", "Dee", "Chair chair taxes taxes and opéra"),
    ]
    return pd.DataFrame(rows, columns=["party", "member", "text"])


@pytest.fixture
def toy_model(toy):
    return hswlm.HSWLM().fit(toy["text"], toy[["party", "member"]])


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in a scratch folder: its exit code, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
