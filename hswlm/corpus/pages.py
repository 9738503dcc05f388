"""Encyclopaedia pages that describe topics, from a folder or from Wikipedia."""

import os
import warnings
from collections.abc import Iterable, Mapping
from importlib.metadata import metadata
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from ..plumbing.files import cached
from ..plumbing.messages import progress
from .decoding import read_text

WIKIPEDIA = "https://en.wikipedia.org/w/api.php"
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "redirects": "1",
    "prop": "extracts|pageprops",
    "explaintext": "1",
    "exsectionformat": "plain",
    "ppprop": "disambiguation",
}


def topic_pages(
    topics: Iterable[Any] | Mapping[Any, str],
    source: str | os.PathLike[str] | None = "wikipedia",
    *,
    timeout: float = 20,
    refresh: bool = False,
    contact: str = "",
) -> dict[Any, str]:
    """A text about each topic, to pass as ``descriptions``. A topic with no page is left out.

    Parameters
    ----------
    topics : the topics, or a dict from each topic to its page's title: ``{"crude": "Petroleum"}``.
    source : a folder of UTF-8 ``TITLE.txt`` files, "wikipedia", the address of any MediaWiki
        ``api.php``, or ``None`` for no pages.
    timeout : seconds to wait for each answer.
    refresh : fetch again the pages that are in the cache.
    contact : an e-mail or web address for the user agent, as Wikimedia asks. The default is
        ``HSWLM_CONTACT``, or else the maintainers' address.
    """
    if isinstance(topics, str):
        raise TypeError(f"Expected a list of topics, got the string {topics!r}.")
    titles = topics if isinstance(topics, Mapping) else {topic: str(topic) for topic in topics}
    if source is None:
        return {}
    api = WIKIPEDIA if source == "wikipedia" else str(source)
    if not api.startswith(("http://", "https://")):
        return _from_folder(titles, Path(source).expanduser())

    pages = {}
    with requests.Session() as session:
        package = metadata("hswlm")
        contact = contact or os.environ.get("HSWLM_CONTACT") or package["Maintainer-email"]
        session.headers["User-Agent"] = f"hswlm/{package['Version']} ({contact})"
        retry = Retry(2, read=0, status_forcelist=[429, 502, 503, 504], backoff_factor=0.5)
        session.mount(api, HTTPAdapter(max_retries=retry))
        fetch = cached(_fetch, ignore=["session", "timeout"])
        for topic, title in progress(titles.items(), "Topic pages"):
            question = session, api, title, timeout
            try:
                pages[topic] = fetch.call(*question)[0] if refresh else fetch(*question)
            except LookupError as reason:
                note = f"{title!r} {reason}, so it is left out. Pass {{topic: title}}."
                warnings.warn(note, stacklevel=2)
    return pages


def _from_folder(titles: Mapping[Any, str], folder: Path) -> dict[Any, str]:
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder of topic pages at {folder}.")
    files = {path.stem: path for path in folder.glob("*.txt")}
    if not (found := {topic: files[title] for topic, title in titles.items() if title in files}):
        raise FileNotFoundError(f"{folder} has no TITLE.txt for any of {list(titles.values())}.")
    return {topic: read_text(path) for topic, path in found.items()}


def _fetch(session: requests.Session, api: str, title: str, timeout: float) -> str:
    """One page as plain text, or else the reason why not. The API gives one whole page a call."""
    if not title.strip() or "|" in title:  # a bar would ask for two pages
        raise LookupError("is not a valid title")
    try:
        response = session.get(api, params={**_QUERY, "titles": title}, timeout=timeout)
        response.raise_for_status()
        answer = response.json()
    except requests.RequestException as error:
        raise ConnectionError(
            f"Could not fetch {title!r} from {api}. Try again, or use a folder of pages. ({error})"
        ) from error
    if "error" in answer:
        raise ConnectionError(f"{api} refused {title!r}: {answer['error'].get('info')}")
    page = answer.get("query", {}).get("pages", [{}])[0]  # an interwiki title has no "pages"
    if page.get("invalid"):
        raise LookupError("is not a valid title")
    if "disambiguation" in page.get("pageprops", {}):
        raise LookupError("is a disambiguation page")
    if not page.get("extract"):
        raise LookupError("has no page")
    return f"{page['title']}\n{page['extract']}"
