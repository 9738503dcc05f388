"""Topic pages, from a folder and from a local stand-in for MediaWiki's API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from hswlm import topic_pages

PAGES = {"Petroleum": "Oil from rock.", "Café & bar": "Serves café.", "Mercury": "May refer to:"}
REDIRECTS = {"Crude": "Petroleum"}


def query(asked):
    """An answer in the shape of ``action=query`` with ``formatversion=2``."""
    assert (asked["action"], asked["format"], asked["formatversion"]) == ("query", "json", "2")
    title, answer = asked["titles"][0].upper() + asked["titles"][1:], {}
    if title == "Refused":
        return {"error": {"code": "readapidenied", "info": "You need read permission."}}
    if title.startswith("Fr:"):
        return {"batchcomplete": True, "query": {"interwiki": [{"title": title, "iw": "fr"}]}}
    if title in REDIRECTS and "redirects" in asked:
        answer["redirects"] = [{"from": title, "to": (title := REDIRECTS[title])}]
    page = {"ns": 0, "title": title}
    if "[" in title:
        page = {"title": title, "invalidreason": "Invalid characters.", "invalid": True}
    elif title not in PAGES:
        page["missing"] = True
    elif "extracts" in asked["prop"]:
        page["extract"] = PAGES[title] if "explaintext" in asked else f"<p>{PAGES[title]}</p>"
    if title == "Mercury" and "pageprops" in asked["prop"]:
        page["pageprops"] = {"disambiguation": ""}
    return {"batchcomplete": True, "query": {**answer, "pages": [page]}}


class Wiki(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = dict(parse_qsl(urlsplit(self.path).query))
        self.server.agents.append(self.headers["User-Agent"])
        if asked["titles"] == "Slow":
            self.server.done.wait(10)
            return
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.end_headers()
        self.wfile.write(
            b"<html>" if asked["titles"] == "Html" else json.dumps(query(asked)).encode()
        )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def wiki(tmp_path, monkeypatch):
    monkeypatch.setenv("HSWLM_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Wiki) as server:
        server.agents, server.statuses, server.done = [], [], threading.Event()
        server.api = f"http://127.0.0.1:{server.server_port}/w/api.php"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()


def test_redirects_titles_and_the_user_agent(wiki):
    pages = topic_pages({"crude": "crude", 7: "Café & bar"}, wiki.api, contact="me@example.org")
    assert pages == {"crude": "Petroleum\nOil from rock.", 7: "Café & bar\nServes café."}
    assert all(agent.startswith("hswlm/") and "me@example.org" in agent for agent in wiki.agents)


def test_a_contact_is_sent_by_default(wiki, monkeypatch):
    monkeypatch.delenv("HSWLM_CONTACT", raising=False)
    topic_pages(["Crude"], wiki.api)
    monkeypatch.setenv("HSWLM_CONTACT", "https://example.org/lab")
    topic_pages(["Crude"], wiki.api, refresh=True)
    assert "@" in wiki.agents[0] and wiki.agents[1].endswith("(https://example.org/lab)")


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("Nowhere", "has no page"),
        ("fr:Paris", "has no page"),
        ("Mercury", "disambiguation"),
        ("a[b", "not a valid title"),
        ("Crude|Mercury", "not a valid title"),
    ],
)
def test_a_topic_without_an_article_is_left_out(wiki, title, reason):
    with pytest.warns(UserWarning, match=reason):
        assert list(topic_pages([title, "Crude"], wiki.api)) == ["Crude"]


def test_a_page_is_fetched_once_unless_refreshed(wiki):
    assert topic_pages(["Crude"], wiki.api) == topic_pages(["Crude"], wiki.api)
    assert len(wiki.agents) == 1
    topic_pages(["Crude"], wiki.api, refresh=True)
    assert len(wiki.agents) == 2


def test_a_busy_server_is_asked_again_and_a_failure_is_not_cached(wiki):
    wiki.statuses = [403, 429]
    with pytest.raises(ConnectionError, match="403"):
        topic_pages(["Crude"], wiki.api)
    assert "Oil" in topic_pages(["Crude"], wiki.api)["Crude"]


@pytest.mark.parametrize(
    ("title", "cause"), [("Slow", "timed out"), ("Html", "Could not"), ("Refused", "permission")]
)
def test_failures_name_their_cause(wiki, title, cause):
    with pytest.raises(ConnectionError, match=cause):
        topic_pages([title], wiki.api, timeout=0.2 if title == "Slow" else 10)


def test_a_folder(tmp_path):
    (tmp_path / "oil.txt").write_text("Pétrole", "utf-8")
    assert topic_pages(["oil", "tea"], tmp_path) == {"oil": "Pétrole"}
    assert topic_pages({1: "oil"}, tmp_path) == {1: "Pétrole"}
    assert topic_pages(["oil"], None) == {}
    with pytest.raises(FileNotFoundError, match="for any of"):
        topic_pages(["tea"], tmp_path)
    with pytest.raises(FileNotFoundError, match="no folder"):
        topic_pages(["oil"], tmp_path / "absent")
    with pytest.raises(TypeError, match="list of topics"):
        topic_pages("oil", tmp_path)
