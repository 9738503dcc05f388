"""The HTML report, in a real browser."""

import re
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from browser import View

import hswlm
from hswlm.corpus import sampling
from hswlm.view import report

LEVELS = ["status", "party", "member"]
AWKWARD = ["</script><img src=x onerror=alert(1)>", "__proto__", "A & B #1 %20 \"'", "ש" * 70]
SAYS = {
    "": "is established|so it is the root's",
    "no sibling to compare with": "no sibling|another level",
    "used by under 3 speakers": r"only \d \w+, and 3 are needed",
    "used in under 3 texts": r"only \d texts?, and 3 are needed",
    "under 1.5 times the others' rate": "takes 1.5 times",
    "mostly one speaker's": r"one \w+ supplies",
    "not shared by all its parts": "does not hold in every",
    "could be chance": "could be chance",
    "belongs to another level": "another level",
    "overlaps a listed term": "not to repeat",
}


@pytest.fixture(scope="module")
def house(parliament):
    """The simulated parliament, with dates, ministers, and members of unequal length."""
    dates = pd.Timestamp("2001-01-01") + pd.to_timedelta(np.arange(len(parliament)), "D")
    role = np.where(parliament.index % 10 == 0, "minister", "member")
    corpus = parliament.assign(date=dates, role=role)
    return corpus.sample(frac=0.7, random_state=0).sort_index()


@pytest.fixture(scope="module")
def written(house, tmp_path_factory):
    hswlm.write_report(house, path := tmp_path_factory.mktemp("report") / "report.html")
    return path


@pytest.fixture
def opened(browser):
    """Opens a report without a network. It must ask for nothing, and raise no error."""
    faults = []

    def open_it(path, width=1440, hash="", **options):
        size = {"width": width, "height": 900}
        context = stack.enter_context(browser.new_context(viewport=size, offline=True, **options))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or faults.append(r.url))
        page.goto(path.as_uri() + hash)
        return View(page).ready()

    with ExitStack() as stack:
        yield open_it
    assert not faults


def test_from_a_party_to_a_word_and_its_sentences(opened, written, house):
    view = opened(written)
    view.period.select_option("period 1")
    assert view.find("alder").trail == ["government", "Alder"]
    term = view.terms[0]
    view.root.get_by_role("link", name=term, exact=True).click()
    assert re.match(r"Alder uses it [\d.]+ times in 1,000 words, and the others", view.why)
    assert set(view.texts(".sentences mark")) == {term}
    assert re.fullmatch(r"Member \d+, Alder, 200\d-\d\d-\d\d", view.texts("cite")[0])
    own = house.query("party == 'Alder' and period == 'period 1'")
    uses = own["text"].str.count(rf"\b{term}\b").groupby(own["member"]).sum()
    assert view.texts(".speakers")[0].startswith(f"{uses.sum()} uses in ")
    assert view.texts(".speakers a")[0] in uses.index[uses == uses.max()]

    view.period.select_option("period 2")
    assert view.trail == ["opposition", "Alder"] and term in view.texts(".word h2")[0]
    again = opened(written, hash="#" + view.page.url.partition("#")[2])
    assert (again.trail, again.why) == (view.trail, view.why)
    view.page.go_back()
    assert view.trail == ["government", "Alder"]


def test_a_member_who_left_comes_back_with_their_period(opened, written, house):
    periods = house.groupby("member")["period"].agg(set)
    member = periods.index[periods == {"period 1"}][0]
    view = opened(written).visit(period="period 3").find(member)
    assert view.trail[-1] == member and view.period.input_value() == "period 1"
    party = view.trail[1]
    view.period.select_option("period 3")
    assert view.trail[1:] == [party] and f"{member} has no text" in view.texts(".notice")[0]
    view.period.select_option("period 1")
    assert view.trail[-1] == member


@pytest.mark.parametrize("period", [None, "period 2"])
def test_its_rates_and_reasons_are_the_models(opened, written, house, period):
    model = hswlm.RobustHSWLM()
    tally = model.count(house["text"], house[LEVELS], house[["period"]])
    model.fit(tally[tally.counts.rows["period"] == period] if period else tally)
    view, paths, reasons = opened(written), list(model), set()
    for node in paths[1], paths[4], paths[-1]:
        view.visit(period=period or "All periods", node=node)
        listed = [*model[node].index, *model.tentative_terms(node).index][:20]
        assert sorted(view.terms) == sorted(listed)
        evidence = model.evidence(node)
        row = view.root.locator(".list tbody tr:has(a)").first
        ends = re.findall(r"[\d.]+", row.locator("td").first.get_attribute("title"))[1:]
        expected = evidence.loc[view.terms[0], ["rate_low", "rate_high"]].tolist()
        assert list(map(float, ends)) == pytest.approx(expected, 0.051)
        for term, e in evidence.groupby("reason").head(2).iterrows():
            why = view.visit(period=period or "All periods", node=node, word=term).why
            rates = re.search(r"uses it (\S+) times .* others ([\d.]*\d|never)", why).groups()
            rates = [float(rate.replace("never", "0")) for rate in rates]
            assert rates == pytest.approx([e["rate"], e["others_rate"]], 0.051), (node, term)
            seldom = "under 3" in e["reason"] and e["ratio"] < 1.5  # the page names that first
            assert re.search("takes 1.5" if seldom else SAYS[e["reason"]], why), (
                node,
                term,
                e["reason"],
                why,
            )
            reasons.add(e["reason"])
    assert len(reasons) >= 6


def test_two_periods_side_by_side(opened, written, house):
    view = opened(written).visit(period="period 1", node=["government", "Alder"])
    versus = view.root.get_by_label("Compare with", exact=True)
    versus.select_option(label="Alder in period 2")
    before, after = (view.texts(f".list:nth-child({n}) tbody a") for n in (1, 2))
    marks = dict(zip(after, view.texts(".list:nth-child(2) .mark"), strict=True))
    assert {marks[term] for term in set(before) & set(after)} == {"shared"}
    assert "opposition · period 2" in view.texts(".list h2")[1]
    cells = [view.texts(f".list:nth-child({n}) tr:has(a:text-is('{after[0]}')) td") for n in (1, 2)]
    assert cells[0][1:3] == cells[1][1:3][::-1]  # each side has its own rate, and the other's

    view.visit(period="period 1", node=["government", "Cedar"])
    versus.select_option(label="Cedar in period 2")
    assert "gone" in view.texts(".list:first-child .mark")
    assert "new" in view.texts(".list:nth-child(2) .mark")

    view.visit(period="period 1", node=["government"])  # each period has its own coalition
    versus.select_option(label="government in period 2")
    marks = dict(zip(view.terms, view.texts(".list:first-child .mark"), strict=True))
    assert marks["agree"] == "shared"
    view.root.get_by_label("Period to compare with").select_option("period 1")
    view.ready().root.get_by_label("Compare with", exact=True).select_option(label="opposition")
    assert "own" in view.texts(".mark") and "new" not in view.texts(".mark")


def test_by_keyboard_alone(opened, written):
    view = opened(written).visit(period="period 1", node=[])
    keys = view.page.keyboard
    while view.page.evaluate("document.activeElement.role") != "treeitem":
        keys.press("Tab")
    for key in "ArrowDown", "ArrowRight", "ArrowDown", "Enter":
        keys.press(key)
    assert view.trail == ["government", "Alder"]
    for key in "Tab", "Tab", "ArrowDown", "Enter":
        keys.press(key)
    assert view.terms[1] in view.texts(".word h2")[0]
    assert view.page.evaluate("document.activeElement.textContent") == view.terms[1]
    view.search.focus()
    keys.type("commo")
    view.root.locator(".results a").nth(1).wait_for()
    for key in "ArrowDown", "ArrowDown", "Enter":
        keys.press(key)
    assert view.texts(".word h2")[0].startswith("“common”")


def test_it_says_what_it_covers(opened, written, house, command, tmp_path):
    view = opened(written, permissions=["clipboard-read", "clipboard-write"])
    assert "Ministers' speeches are included: 10% of the texts" in view.texts("h1 + p")[0]
    view.root.get_by_role("button", name="Copy").click()
    copied = view.page.evaluate("navigator.clipboard.readText()")
    assert "false discovery rate of 0.1" in copied and "doi:10.1007" in copied
    house.to_csv("a.csv", index=False)
    options = "--where", "role=member", "--by-period", "--fdr", 0.05, "--depth", 2
    assert command("terms", "a.csv", *options, "--output", "a.html")[0] == 0
    view = opened(tmp_path / "a.html")
    facts = dict(zip(view.texts("dt"), view.texts("dd"), strict=True))
    assert facts["Source"].startswith("a.csv") and "0.05" in facts["Settings"]
    assert f"Left out {(house['role'] != 'member').sum()} rows" in facts["Left out"]
    assert "not included" in facts["Ministers"] and "every sentence" in facts["This file"]
    assert view.texts("header option") == ["period 1", "period 2", "period 3"]


@pytest.mark.parametrize(
    ("width", "scheme"), [(390, "dark"), (768, "light"), (1024, "dark"), (1440, "light")]
)
def test_nothing_overflows(opened, written, width, scheme):
    view = opened(written, width, color_scheme=scheme)
    node = {"period": "period 1", "node": ["government", "Alder"]}
    versus = {"versus": ["opposition"], "versusPeriod": "period 2"}
    for state in node, node | {"word": "the"}, node | versus | {"word": "the"}:
        assert view.visit(**state).overflowing() == []
    view.page.evaluate("scrollTo(0, 700)")
    for control in view.period, view.root.get_by_role("navigation"):
        assert 0 <= control.bounding_box()["y"] < 120
    light = view.root.evaluate("e => getComputedStyle(e).backgroundColor") == "rgb(255, 255, 255)"
    assert light == (scheme == "light")


def test_users_text_stays_text(opened, toy, tmp_path):
    text = toy["text"] + " Then 1 < 2 &lt;img src=x onerror=alert(1)> " + "long" * 30
    corpus = toy.assign(member=AWKWARD, text=text, party=["<i>L</i>", "<i>L</i>", "R", "R"])
    corpus.attrs["source"] = "</title><b>.csv"
    hswlm.write_report(corpus, tmp_path / "odd.html")
    view = opened(tmp_path / "odd.html", 390)
    for name in AWKWARD:
        assert view.find(name).trail[-1] == name and view.overflowing() == []
    view.visit(node="<i>L</i>", word="then")
    assert "Then 1 < 2" in view.texts("q")[0] and view.overflowing() == []
    assert view.find("<b>(x").why and "</title><b>.csv" in view.page.title()
    assert not view.root.locator("img, i, q b").count()


def test_a_word_is_found_as_it_is_typed(opened, toy, tmp_path):
    toy.loc[0, "text"] += " Dee's EU-top isn’t in U.S. ope\u0301ra."
    hswlm.write_report(toy, tmp_path / "toy.html")
    view = opened(tmp_path / "toy.html").visit(node="Left")
    for typed, marked in [
        ("WAGES!", "Wages"),
        ("Opéra", "opéra"),
        ("isn't", "isn’t"),
        ("U.S.", "U.S"),
        ("eu-top", "EU-top"),
    ]:
        assert view.find(typed).texts("mark")[0] == marked
    assert "not among the phrases" in view.why
    assert (
        "never uses it" in view.find("dikes").why and view.find("zebra").why == "No text uses it."
    )
    assert "taken for a name" in view.visit(node="Left", word="dee's").why


def test_the_papers_method_shows_rates_and_not_weights(opened, toy, tmp_path):
    hswlm.write_report(toy, tmp_path / "toy.html", model=hswlm.HSWLM(stop_words=["and"]))
    view = opened(tmp_path / "toy.html").visit(node="Left", word="wages")
    assert view.terms == ["wages"] and view.why.startswith("Left uses it 333 times in 1,000 words")
    assert "explains it away" in view.find("chair").why and "stop word" in view.find("and").why


def test_a_large_corpus_says_what_its_report_leaves_out(opened, house, tmp_path, monkeypatch):
    house.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr(sampling, "SAMPLE_CHARACTERS", house["text"].str.len().sum() // 2)
    monkeypatch.setattr(report, "TEXT", 200_000)
    monkeypatch.setattr(report, "TERMS", 500)
    hswlm.write_report(tmp_path / "a.parquet", tmp_path / "a.html", top=3)
    view = opened(tmp_path / "a.html")
    assert re.search(
        r"lacks some with under \d+ uses.* only [\d,]+ sentences", view.texts("dd")[-1]
    )
    view.root.locator(".list a").first.click()
    assert view.texts("mark") and "not in this file" in view.find("zebra").why


def test_the_dutch_corpus(opened, shared, tmp_path):
    hswlm.write_report(shared / "corpora/parliaments/nl_tweedekamer.parquet", tmp_path / "nl.html")
    assert (tmp_path / "nl.html").stat().st_size < 15_000_000
    view = opened(tmp_path / "nl.html", 390)
    view.period.select_option("2010-2012")
    assert view.find("pvda").trail == ["opposition", "PvdA"]
    view.period.select_option("2012-2014")
    assert view.trail == ["government", "PvdA"] and "takes 1.5 times" in view.find("Zorg").why
    assert len(view.texts("mark")) > 5 and view.overflowing() == []


@pytest.mark.parametrize(("names", "dated"), [(["9", "10"], False), (["Kok", "Balkenende"], True)])
def test_periods_are_in_the_order_of_time(opened, toy, tmp_path, names, dated):
    corpus = toy.assign(period=names * 2, date=["1999-01-01", "2003-01-01"] * 2)
    corpus.drop(columns=[] if dated else "date").to_csv(tmp_path / "a.csv", index=False)
    some = hswlm.read_corpus(tmp_path / "a.csv")[1:]
    with pytest.warns(UserWarning):
        hswlm.write_report(some, tmp_path / "a.html", where="member!=Dee", by_period=True)
    view = opened(tmp_path / "a.html")
    assert view.texts("header option") == names
    assert "1 row (after reading). Left out 1 row (only member!=Dee" in view.texts("dl")[0]
