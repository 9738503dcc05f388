"""The book, as a browser shows it."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FAULTS = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const page = document.documentElement;
    return {
        overflows: page.scrollWidth > page.clientWidth,
        clipped: all(".equation").some((box) => box.scrollHeight > box.clientHeight),
        small: all(".cell_output img").some((i) => i.width < Math.min(i.naturalWidth, 500)),
        unnamed: all("article img").some((image) => !image.alt.includes(" ")),
        untidy: all(".dataframe td").some((td) => /^(NaN|<NA>|None)$|\\.{3}$/.test(td.innerText)),
        unfolded: all("details[open]").length > 0 || /SOLUTION\\n/.test(document.body.innerText),
    };
}"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book") / "html"
    build = [sys.executable, "-m", "sphinx", "-q", "-W", "-c", "docs", ".", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    return folder


def test_every_page_is_readable_at_every_width(book, browser):
    pages = [book / "README.html", *book.glob("docs/*.html"), *book.glob("notebooks/*.html")]
    assert len(pages) == 2 + len([*ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")])
    page = browser.new_page()
    for path in pages:
        page.goto(path.as_uri())
        page.evaluate("document.fonts.ready")
        for width in 390, 768, 1024, 1366, 1440:
            page.set_viewport_size({"width": width, "height": 800})
            faults = [name for name, found in page.evaluate(FAULTS).items() if found]
            assert not faults, (path.name, width)


def test_solutions_unfold_and_equations_have_their_font(book, browser):
    page = browser.new_page()
    page.goto((book / "notebooks/hswlm_3_1_parsimonization.html").as_uri())
    assert "turning_point = ..." in page.inner_text("article")
    assert "1 / 9" not in page.inner_text("article")
    page.get_by_text("Show the solution").last.click()
    assert "turning_point = 1 / 9" in page.inner_text("article")
    loaded = "document.fonts.ready.then((all) => [...all].map((font) => font.status))"
    assert page.evaluate(loaded) == ["loaded"]
