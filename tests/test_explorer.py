import nbformat
import pytest
from browser import View, jupyterlab

import hswlm
from hswlm.plumbing.files import NOTEBOOKS


def test_the_model_follows_the_period_and_the_setting(parliament):
    explorer = hswlm.Explorer(parliament, ["party", "member"])
    explorer.node, explorer.period, explorer.setting = ("Alder",), "period 2", 0.001
    counts = hswlm.RobustHSWLM().count(
        *(parliament[c] for c in ("text", ["party", "member"], ["period"]))
    )
    model = hswlm.RobustHSWLM(0.001).fit(counts[counts.counts.rows["period"] == "period 2"])
    assert explorer.model.top_terms().equals(model.top_terms())
    terms = model.top_terms(10, "party").query("party == 'Alder'")
    shown = terms["term"] + terms["tentative"].map({True: " (tentative)", False: ""})
    assert repr(explorer) == f"Alder, period 2, FDR = 0.001\n{', '.join(shown)}"
    with pytest.raises(ValueError, match="Did you mean .*Alder"):
        explorer.node = ["Aldre"]


def test_alpha_chooses_the_papers_method(parliament, tmp_path):
    explorer = hswlm.Explorer(parliament, alpha=0.007)
    explorer.node = ["government", "Alder"]
    assert isinstance(explorer.model, hswlm.HSWLM) and explorer.model.alpha == 0.007
    assert repr(explorer).split("\n")[1] == ", ".join(
        explorer.model["government", "Alder"].index[:10]
    )
    explorer.setting = 1
    assert repr(explorer).split("\n")[1].startswith("the,")
    explorer.save(tmp_path / "a.html")
    assert "Significant words of simulated" in (tmp_path / "a.html").read_text("utf-8")


def test_periods_can_be_picked_though_they_are_no_control(parliament):
    """With one party on each side, no period has two to compare within a status."""
    two = parliament[parliament["party"].isin(["Alder", "Cedar"])]
    two = two.assign(status=(two["party"] == "Alder") == (two["period"] == "period 2"))
    with pytest.warns(UserWarning, match="may just be its period's"):
        explorer = hswlm.Explorer(two)
    explorer.period = "period 2"
    assert {path[:2] for path in explorer.model if len(path) > 1} == {
        (True, "Alder"),
        (False, "Cedar"),
    }


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves a copy of the explorer notebook."""
    notebook = nbformat.read(NOTEBOOKS / "explorer.ipynb", 4)
    notebook.cells[1].source += '\ncorpus = "simulated"'
    notebook.cells[5:] = [nbformat.v4.new_code_cell("explorer.word, explorer.node")]
    nbformat.write(notebook, tmp_path / "explorer.ipynb")
    with jupyterlab(tmp_path) as address:
        yield address


def test_in_jupyterlab(browser, lab):
    from playwright.sync_api import expect

    page = browser.new_page(viewport={"width": 1440, "height": 2200})
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    page.goto(lab)
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()

    def execute(command, arguments=None):
        page.evaluate(
            "([c, a]) => { jupyterapp.commands.execute(c, a ?? {}) }", [command, arguments]
        )

    def cells():
        return page.evaluate("[...jupyterapp.shell.currentWidget.model.cells].map(c => c.type)")

    execute("notebook:run-all-cells")
    view, before = View(page).ready(), cells()
    view.period.select_option("period 1")
    assert view.find("Alder").trail == ["government", "Alder"]
    assert (
        view.find("rmxddab1").why == "No text uses it."
    )  # each letter is a shortcut in JupyterLab
    view.root.locator("[role=treeitem][aria-current], nav a").first.focus()
    page.keyboard.type("rmxddab")
    view.find("unions")
    strict = view.root.get_by_role("slider")
    usual = view.texts(".list .note")[0]
    strict.press("Home")
    assert view.texts(".list .note")[0] != usual and "rate of 0.001" in view.texts(".about")[0]
    view.period.select_option("period 2")
    assert view.trail == ["opposition", "Alder"] and set(view.texts("mark")) == {"unions"}
    assert cells() == before and "#" not in page.url and view.overflowing() == []

    last = page.locator(".jp-CodeCell").last
    last.locator(".cm-content").click()
    execute("notebook:run-cell")
    expect(last).to_contain_text("('unions', ['opposition', 'Alder'])")
    last.locator(".cm-content").fill("explorer.word = 'chair'")
    execute("notebook:run-cell")
    expect(view.root.locator("mark").first).to_have_text("chair")

    execute("apputils:change-theme", {"theme": "JupyterLab Dark"})
    expect(view.root).to_have_css("background-color", "rgb(22, 24, 28)")
    page.set_viewport_size({"width": 800, "height": 2200})
    assert view.overflowing() == []
