"""Replacing only what we wrote.

A hidden ledger in each output folder holds a digest of every file that we put there. A file that
it does not list is someone's work, even if it began as ours.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import atomic

LEDGER = ".hswlm-written"


def is_ours(path: Path) -> bool:
    """Whether a file is as we wrote it."""
    path = path.expanduser().resolve()
    ledger = path.with_name(LEDGER)
    written = ledger.read_bytes() if ledger.is_file() and path.is_file() else b""
    return ascii(path.name).encode() in written and _entry(path) in written


def check_free(path: Path) -> None:
    """Refuse a place that holds something that we did not write."""
    path = path.expanduser()
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_ours(path))):
        raise FileExistsError(
            f"{path} was not written by hswlm, or has been edited since, so it is left alone. "
            "Move it, or choose another output."
        )


def check_output(path: Path, kinds: list[str], inputs: Iterable[object]) -> None:
    """Refuse, before any work is done, an output of the wrong kind or in an input's place."""
    for source in (Path(str(source)).expanduser() for source in inputs if source):
        if source.is_file() and path.exists() and path.samefile(source):
            raise ValueError(f"{path} is an input, and an input is never overwritten.")
    if path.suffix.lower() not in kinds:
        raise ValueError(f"Expected an output ending in {', '.join(kinds)}, got {path.name!r}.")


@contextmanager
def writing(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a draft, which then takes the place of nothing, or of a file of our own."""
    with atomic(path) as draft:
        yield draft
        if not overwrite:
            check_free(path)
        with (draft.parents[1] / LEDGER).open("ab") as ledger:
            ledger.write(_entry(draft))


def _entry(path: Path) -> bytes:
    """A file's line in the ledger. Of a notebook only the cells count: viewing changes the rest."""
    if path.suffix == ".ipynb":
        with suppress(ValueError, KeyError, TypeError):
            cells = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
            return f"{hashlib.sha256(repr(cells).encode()).hexdigest()} {path.name!a}\n".encode()
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} {path.name!a}\n".encode()
