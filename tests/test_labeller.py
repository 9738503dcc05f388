"""The labelling widget, its file of answers, and its notebook in a real browser."""

import json

import nbformat
import pandas as pd
import pytest
from browser import jupyterlab

import hswlm
from hswlm.plumbing.files import NOTEBOOKS
from hswlm.view.answers_file import AnswersFile

TEXTS = [
    f"<b>{word}</b> {word}{n % 3} {word}{n % 5} $n{n}$"
    for n in range(20)
    for word in ("cat", "dog")
]


def test_answers_outlast_a_crash_and_a_new_order(tmp_path):
    file = AnswersFile(path := tmp_path / "a.jsonl", TEXTS)
    file.add(0, "cat", "learn")
    path.write_bytes(path.read_bytes() + b'{"key": "12')
    for position, label, purpose in (1, "cat", "learn"), (1, "dog", "learn"), (2, "cat", "audit"):
        file.add(position, label, purpose)
    labeller = hswlm.Labeller([*TEXTS[::-1], TEXTS[0]], path)
    assert labeller.labels.dropna().to_dict() == {38: "dog", 39: "cat"}
    assert labeller.audit.dropna().to_dict() == {37: "cat"}
    with pytest.warns(UserWarning, match="3 of the answers .* not here"):
        hswlm.Labeller(TEXTS[3:], path)


def test_another_file_is_left_alone(tmp_path):
    (tmp_path / "a.csv").write_text("text\nmine\n")
    with pytest.raises(ValueError, match="left alone"):
        hswlm.Labeller(TEXTS, tmp_path / "a.csv")


def test_in_jupyterlab_with_a_restart(browser, tmp_path):
    from playwright.sync_api import expect

    pd.DataFrame({"text": TEXTS}).to_csv(tmp_path / "pets.csv", index=False)
    notebook = nbformat.read(NOTEBOOKS / "label_your_own.ipynb", 4)
    notebook.cells[1].source += '\ncorpus, classes = "pets.csv", ["cat"]'
    nbformat.write(notebook, tmp_path / "labels.ipynb")
    with jupyterlab(tmp_path, "labels.ipynb") as address:
        page = browser.new_page(viewport={"width": 1200, "height": 4000})
        page.set_default_timeout(30_000)
        expect.set_options(timeout=30_000)
        page.goto(address)
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        run_all = "() => { jupyterapp.commands.execute('notebook:run-all-cells') }"
        page.evaluate(run_all)
        widget = page.locator(".hswlm-labeller")
        text = widget.locator("[dir=auto]")

        def answer(said):
            shown = text.inner_text()
            assert shown in TEXTS  # tags and dollars stay text
            widget.get_by_role("button", name=shown[3:6], exact=True).click()
            expect(widget).to_contain_text(said)
            expect(text).not_to_have_text(shown)
            return shown

        widget.get_by_role("textbox").press_sequentially("dog\n")
        for n in range(1, 6):
            last = answer(f"Labelled: {n} ")
        widget.get_by_role("button", name="Undo").click()
        expect(text).to_have_text(last)
        expect(widget).to_contain_text("Labelled: 4 ")

        page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.evaluate("() => jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
        page.evaluate(run_all)
        expect(widget).to_contain_text("Labelled: 4 ")
        for n in range(5, 8):
            answer(f"Labelled: {n} ")
        before = text.inner_text()
        widget.get_by_role("button", name="Audit it").click()
        expect(text).not_to_have_text(before)
        answer("Accuracy on 1 random text: 100%")
        page.screenshot(path=tmp_path / "labeller.png")
    lines = [json.loads(line) for line in (tmp_path / "labels/pets.jsonl").read_text().splitlines()]
    assert len(lines) == 10 and all(a["label"] in (None, a["start"][3:6]) for a in lines)
    assert pd.read_csv(tmp_path / "labels/pets.labelled.csv")["your_label"].count() == 4
