"""Figures and tables for a paper."""

import re
import shutil
import subprocess
import warnings
from itertools import combinations
from pathlib import Path

import docx
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.text import Text

import hswlm
from hswlm.plumbing.files import DATA

LEVELS = ["status", "party", "member"]
AWKWARD = [r"\input{/etc/x} $x_1$ & 5% #1 ~^", "[1] <b>|--'' \"q\"", "*_a", "{=2+2}\x07"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def model(parliament):
    return hswlm.RobustHSWLM().fit(parliament["text"], parliament[LEVELS], parliament[["period"]])


@pytest.fixture(scope="module")
def scores(parliament):
    return hswlm.score_speakers(parliament["text"], parliament[LEVELS], parliament[["period"]])


def labels(ax):
    return [label.get_text().replace("\n", " ") for label in ax.get_yticklabels()]


def assert_legible(figure):
    """Every text is inside the figure, and clear of every other."""
    figure.canvas.draw()
    texts = [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]
    boxes = [(t.get_text(), t.get_window_extent().padded(-2)) for t in texts]
    for text, box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    assert not [(a, b) for (a, x), (b, y) in combinations(boxes, 2) if x.overlaps(y)]


def test_a_panel_shows_a_nodes_rates(model):
    figure = hswlm.plot_terms(model, 20)
    groups = [path for path in model if 0 < len(path) < 3]
    assert len(figure.axes) == len(groups) and figure.get_figwidth() == 3.35
    ax, terms = figure.axes[2], model.top_terms(20, "party")[:20]
    assert ax.get_label() == "Alder (government)" and labels(ax) == terms["term"].tolist()
    _, _, sure, tentative = (10 ** np.asarray(line.get_xdata()) for line in ax.lines)
    assert sure == pytest.approx(terms["rate"][~terms["tentative"]])
    assert tentative == pytest.approx(terms["rate"][terms["tentative"]])
    ends = 10 ** ax.collections[0].get_segments()[0][:, 0]
    assert ends == pytest.approx(terms.loc[0, ["rate_low", "rate_high"]].tolist())


def test_the_papers_models_are_drawn_by_rate_and_not_by_weight(toy_model):
    table = toy_model.top_terms(1, ["party"], rates=True)
    assert table[["probability", "speakers", "others_rate"]].values.tolist() == [[1, 2, 0]] * 2
    assert table["rate"].tolist() == pytest.approx([1000 / 3] * 2)
    assert 10 ** hswlm.plot_terms(toy_model).axes[0].lines[2].get_xdata()[0] == pytest.approx(
        1000 / 3
    )
    with pytest.raises(ValueError, match="rates=True"):
        hswlm.plot_terms(toy_model.top_terms())


def test_both_methods_give_a_term_the_same_rates(parliament):
    texts, paths = parliament["text"], parliament[LEVELS]
    paper = hswlm.HSWLM().fit(texts, paths).top_terms(5, LEVELS[:2], rates=True)
    ours = hswlm.RobustHSWLM(phrases=False).fit(texts, paths).top_terms(None)
    both = paper.merge(ours, on=[*LEVELS, "term"])
    assert len(both) > 20
    for name in "speakers", "rate", "rate_low", "rate_high", "others_rate":
        assert both[f"{name}_x"].to_numpy() == pytest.approx(both[f"{name}_y"].to_numpy())


@settings(max_examples=10)
@given(
    st.lists(
        st.lists(st.text("aWi$é", min_size=1, max_size=45), min_size=1, max_size=4),
        min_size=2,
        max_size=5,
    ),
    st.sampled_from([2.5, 3.35, 7]),
    st.floats(1e-4, 300),
)
def test_no_word_is_cut(phrases, width, rate):
    terms = list(map(" ".join, phrases))
    table = pd.DataFrame({"party": [terms[0], *["B"] * (len(terms) - 1)], "term": terms})
    rates = rate / 3.0 ** np.arange(len(terms))
    figure = hswlm.plot_terms(table.assign(rate=rates, others_rate=rates[::-1] // 1), width=width)
    assert [t.replace(r"\$", "$") for ax in figure.axes for t in labels(ax)] == terms
    assert_legible(figure)
    plt.close(figure)


def test_a_node_without_terms_keeps_its_panel(toy):
    toy.loc[4] = "Mute", "Eve", "!"
    figure = hswlm.plot_terms(hswlm.RobustHSWLM().fit(toy["text"], toy[["party", "member"]]))
    assert [ax.get_label() for ax in figure.axes] == ["Left", "Mute", "Right"]
    assert figure.axes[1].texts[0].get_text() == "no terms"
    assert_legible(figure)


def test_another_script_gets_a_font_or_a_message(toy, tmp_path, monkeypatch):
    mathematical = "\U0001d49c\U0001d49e"  # in Matplotlib's STIX, but not in its default font
    stix = [font.fname for font in font_manager.fontManager.ttflist if font.name == "STIXGeneral"]
    table = pd.DataFrame({"party": mathematical, "term": ["слово", "كلمة"], "rate": 1.0})
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: stix)
    with warnings.catch_warnings(action="error"):
        hswlm.plot_terms(table).savefig(tmp_path / "a.png")
    with pytest.warns(UserWarning, match=r"No installed font has 税 \(Cjk\)") as told:
        hswlm.write_terms(table.assign(term="税"), tmp_path / "b.png")
    assert not [w for w in told if "Glyph" in str(w.message)]
    with pytest.warns(UserWarning, match="LuaLaTeX"):
        hswlm.write_terms(table, tmp_path / "b.tex")


@pytest.mark.parametrize(
    ("name", "start"),
    [("w.PDF", b"%PDF"), ("w.svg", b"<?xml"), ("w.png", b"\x89PNG"), ("w.docx", b"PK")],
)
def test_the_command_says_which_nodes_it_wrote(command, toy, name, start):
    toy.to_csv("a.csv", index=False)
    for method in "robust", "paper":
        code, out, _ = command("terms", "a.csv", "--method", method, "--output", name)
        assert code == 0 and "It has every party; --nodes takes member" in out
        assert Path(name).read_bytes().startswith(start)


def test_many_nodes_get_pages_or_a_message(command, model):
    with pytest.raises(ValueError, match="do not fit in one picture"):
        hswlm.write_terms(model, "w.png", 20, ["member"])
    hswlm.write_terms(model, "w.pdf", 20, ["party"])
    assert Path("w.pdf").read_bytes().count(b"/Type /Page ") == -(
        -len(model.top_terms(1, "party")) // 2
    )
    assert not Path("w.png").exists()
    assert (
        "Did you mean 'Alder'"
        in command("terms", "simulated", "--nodes", "Aldr", "--output", "w.png")[2]
    )


def test_tables_name_each_rows_level(command, toy):
    toy.assign(period=[1, 2, 1, 2], level="x").to_csv("a.csv", index=False)
    for options in [], ["--by-period"], ["--alpha", 0.1]:
        command("terms", "a.csv", *options, "--output", "w.csv")
        table = pd.read_csv("w.csv")
        depth = table[["party", "member"]].notna().sum(axis=1)
        assert table["level"].equals(depth.map({0: "root", 1: "party", 2: "member"}))
    command("terms", "a.csv", "--levels", "level", "party", "--nodes", "left", "--output", "w.csv")
    assert pd.read_csv("w.csv").iloc[:, :3].drop_duplicates().to_dict("records") == [
        {"node_level": "party", "level": "x", "party": "Left"}
    ]


def test_a_word_table_has_the_numbers(model, tmp_path):
    hswlm.write_terms(model, tmp_path / "w.docx", 2, ["status"])
    rows = [
        [cell.text for cell in row.cells]
        for row in docx.Document(tmp_path / "w.docx").tables[0].rows
    ]
    first = model.top_terms(1, "status").iloc[0]
    assert len(rows) == 7 and rows[1][0] == "government, status level"
    assert rows[2][:3] == [first["term"], f"{first['count']:,}", str(first["speakers"])]
    numbers = list(map(float, [rows[2][3], *rows[2][4].split("–"), rows[2][5]]))
    assert numbers == pytest.approx(
        first[["rate", "rate_low", "rate_high", "others_rate"]].tolist(), 0.051
    )


def test_users_text_stays_text(tmp_path):
    table = pd.DataFrame({"a_b": AWKWARD, "n": [1.5, None, 2, 1234.5]})
    for name in "w.tex", "w.docx":
        hswlm.write_table(table, tmp_path / name)
    cells = docx.Document(tmp_path / "w.docx").tables[0].columns[0].cells
    assert [cell.text for cell in cells[1:]] == [text.strip("\x07") for text in AWKWARD]
    tex = (tmp_path / "w.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{/etc/x\} \$x\_1\$ \& 5\% \#1" in tex and "\n{[}1]" in tex
    assert r"\toprule" in tex and r"\input" not in tex


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no LaTeX")
def test_latex_compiles_and_fits_the_page(model, tmp_path):
    hswlm.write_table(pd.DataFrame({"text": AWKWARD}), tmp_path / "a.tex")
    hswlm.write_terms(
        model.top_terms(3).replace({"term": {"the": "lengthy " * 9}}), tmp_path / "b.tex"
    )
    page = r"\documentclass{article}\usepackage{booktabs,longtable,lmodern}\usepackage[T1]{fontenc}"
    (tmp_path / "p.tex").write_text(page + r"\begin{document}\input{a}\input{b}\end{document}")
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "p"], cwd=tmp_path, text=True)
    text = subprocess.check_output(["pdftotext", "p.pdf", "-"], cwd=tmp_path, text=True)
    assert "Overfull" not in log and "$x_1$ & 5% #1" in text and "[1] <b>|--" in text


def test_scores_over_time(scores):
    own = scores[(scores["class"] == "Alder") & (scores["party"] == "Alder")]
    member = own["member"].value_counts().index[0]
    figure = hswlm.plot_scores(scores, [member])
    ax = figure.axes[0]
    assert len(figure.axes) == scores["party"].nunique() and ax.get_title("left") == "Alder"
    assert [t.get_text() for t in ax.get_xticklabels()] == ["period 1", "period 2", "period 3"]
    drawn = np.asarray(ax.containers[0].lines[0].get_ydata(), float)
    assert drawn == pytest.approx(100 * own[own["member"] == member]["score"].to_numpy())
    assert_legible(figure)
    assert "Birch" in hswlm.plot_scores(scores, of="Birch").get_supylabel()
    assert_legible(hswlm.plot_scores(scores[scores["period"] == "period 1"].drop(columns="period")))
    with pytest.raises(ValueError, match="There is no member 'Membr 001'"):
        hswlm.plot_scores(scores, ["Membr 001"])


def test_the_score_command_plots(command):
    code, out, _ = command("score", "simulated", "--level", "status", "--output", "s.svg")
    assert code == 0 and "Wrote a plot" in out
    assert re.search("probability of government", Path("s.svg").read_text("utf-8"))


def test_the_readmes_figure_comes_from_established_terms():
    table = pd.read_csv(DATA / "conventions.csv")
    assert not table["tentative"].any() and table["speakers"].min() >= 3
    assert_legible(hswlm.plot_terms(table, width=7))


def test_a_path_picks_one_side_of_a_party(model):
    for nodes, panels in (
        (["alder"], 2),
        ([("opposition", "Alder")], 1),
        (["opposition/Alder", ()], 2),
    ):
        assert len(hswlm.plot_terms(model, nodes=nodes).axes) == panels


def test_a_table_keeps_its_terms_though_they_are_its_index(toy_model, tmp_path):
    hswlm.write_table(toy_model.evidence("Left"), tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv")["term"][0] == "wages"


def test_a_short_axis_has_several_ticks_and_no_impossible_rate(toy):
    model = hswlm.RobustHSWLM().fit(toy["text"], toy[["party", "member"]])
    assert model.top_terms()["rate_high"].max() == 1000
    assert len(hswlm.plot_terms(model).axes[0].get_xticks()) > 1


def test_numbered_periods_run_forwards(scores):
    numbered = scores.replace({"period": {"period 1": "9", "period 2": "10", "period 3": "11"}})
    ticks = hswlm.plot_scores(numbered).axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["9", "10", "11"]
