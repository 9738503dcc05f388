"""Opening text files, whatever their compression and encoding."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import chardet
from xopen import xopen

from .notices import Report

COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_SAMPLE = 16_000_000


def encoding_of(path: Path, report: Report) -> str:
    """A file's encoding. One that is not Unicode is a guess, so it goes in the report."""
    with xopen(path, "rb", threads=0) as file:
        sample = file.read(_SAMPLE)
    found = str(chardet.detect(sample, max_bytes=_SAMPLE)["encoding"])
    if found.lower().startswith(("utf-8", "utf-16", "utf-32")):
        return found
    # A bad byte in UTF-8 is damage to point out, and no reason to garble all the other letters.
    sound = sample.decode("utf-8", "ignore")
    if len(sound) - len(sound.encode("ascii", "ignore")) >= len(sample) - len(sound.encode()):
        return "utf-8"
    if found == "None":
        raise ValueError(f"{path.name} does not look like text. If it is, set `encoding`.")
    report.encodings[found, path.name] += 1
    return found


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """Open a file as text, with its line ends untouched. A bad byte's error names its line."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with xopen(path, "rt", threads=0, encoding=codec, newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        with xopen(path, "rt", threads=0, encoding=encoding, errors="replace") as file:
            line = next((n for n, text in enumerate(file, 1) if "\ufffd" in text), 1)
        raise ValueError(
            f"line {line} of {path.name} is not {encoding}. Mend that line, or set `encoding`."
        ) from error


def read_text(path: Path, encoding: str | None = None, report: Report | None = None) -> str:
    """The whole of a text file."""
    own = Report()
    with open_text(path, encoding or encoding_of(path, report or own)) as file:
        text = file.read()
    if own.encodings:
        own.tell()
    return text


def suffix(path: Path) -> str:
    """A file's kind: ``.csv`` for ``Speeches.CSV.gz``."""
    last = path.suffix.lower()
    return Path(path.stem).suffix.lower() if last in COMPRESSED else last


def stem(path: Path) -> str:
    """A file's name without its kind: ``Speeches`` for ``Speeches.CSV.gz``."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem
