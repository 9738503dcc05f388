import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

import hswlm
from hswlm.base.files import NOTEBOOKS


def test_the_controls_change_the_words(parliament):
    explorer = hswlm.Explorer(parliament, ["party", "member"])
    explorer.node.value = ("Alder",)
    assert explorer.kept.options[0][1].startswith("alder") and explorer.lost.options[0] == "common"
    explorer.lost.value = "common"
    assert "under 1.5 times the others" in explorer.detail.value
    explorer.period.value, explorer.fdr.value = "period 2", 0.001
    assert (
        explorer.node.value == ("Alder",) and "tentative: could be chance" in explorer.detail.value
    )
    assert explorer.kept.options[-1][0].endswith(" (tentative)")


def test_alpha_chooses_the_papers_method(parliament):
    explorer = hswlm.Explorer(parliament, alpha=0.005)
    explorer.node.value = ("government", "Alder")
    assert explorer.kept.options[0][1].startswith("alder") and explorer.lost.options[0] == "common"
    explorer.period.value = "period 2"  # Alder is no longer there
    assert explorer.node.value == ("government",)
    explorer.alpha.value = 1
    assert explorer.kept.options[0][1] == "common" and not explorer.lost.options


def test_sentences_are_shown_as_text(toy):
    explorer = hswlm.Explorer(toy.assign(text=toy["text"].str.replace("and", "<b>and</b>")))
    explorer.kept.value = "wages"
    assert "&lt;b&gt;and" in explorer.detail.value


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves a copy of the explorer notebook."""
    shutil.copy(NOTEBOOKS / "explorer.ipynb", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=test", "--LabApp.news_url=None", "--expose-app-in-browser"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = dict.fromkeys(
        ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(tmp_path / "jupyter")
    )
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            for _ in range(600):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/explorer.ipynb?token=test"
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
def test_in_a_browser(lab):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 2200})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(lab)
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")

        kept, lost = page.locator(".hswlm-kept select"), page.locator(".hswlm-lost select")
        page.get_by_label("Node").select_option(label="\u2003\u2003Barack Obama")
        kept.get_by_text("afghanistan").click()
        expect(page.locator(".hswlm-word li").first).to_contain_text("Afghanistan")
        page.screenshot(path=os.environ.get("HSWLM_SCREENSHOT"))
        lost.get_by_text("the", exact=True).click()
        expect(page.locator(".hswlm-word tr", has_text="under 1.5 times")).to_contain_text("lost")
        page.locator(".noUi-handle").press("Home")
        expect(page.locator(".widget-html-content", has_text="The model keeps")).to_be_visible()
        page.get_by_label("Node").select_option(label="\u2003Democratic")
        expect(kept.locator("option").first).to_contain_text("(tentative)")
