"""The slides' selection from Reuters-21578.

It is copyright Reuters Ltd. and free for research only; credit Reuters Ltd., Carnegie Group, Inc.
and David D. Lewis.
"""

import html
from pathlib import Path

import pandas as pd

from ..plumbing.files import cached
from .nltk_data import locate, read_file

TOPICS = "acq coffee crude earn interest money-fx money-supply ship sugar trade".split()  # noqa: SIM905


def reuters() -> pd.DataFrame:
    """The 8,025 stories that have exactly one topic, that topic being one of the slides' ten."""
    return cached(_select)(read_file(locate("reuters"), "cats.txt"), Path(__file__).read_bytes())


def _select(*_depends_on: object) -> pd.DataFrame:
    corpus = locate("reuters", thorough=True)
    stories = [
        (name, topics[0], *_title_and_text(read_file(corpus, name)))
        for name, *topics in sorted(map(str.split, read_file(corpus, "cats.txt").splitlines()))
        # One story lists its one topic twice. Without it there are 8,024, as in the slides.
        if len(set(topics)) == 1 and topics[0] in TOPICS
    ]
    return pd.DataFrame(stories, columns=["id", "topic", "title", "text"])


def _title_and_text(story: str) -> tuple[str, str]:
    title, *lines = (line.strip(" \t\r\x03\x05\x7f") for line in html.unescape(story).split("\n"))
    return title, "\n".join(lines).strip()
