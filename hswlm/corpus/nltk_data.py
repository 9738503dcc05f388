"""Finding and fetching the two corpora that come through NLTK: Reuters, and WordNet.

NLTK takes a second or two to import, so each function imports it when called.
"""

import io
import shutil
import subprocess
import tempfile
import threading
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources.abc import Traversable
from pathlib import Path

from ..plumbing.files import atomic

WORDNET_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_NEEDED = {
    "wordnet": [n for p in WORDNET_PARTS.values() for n in (f"data.{p}", f"index.{p}", f"{p}.exc")],
    "reuters": ["cats.txt"],
}


def locate(name: str, thorough: bool = False) -> Traversable:
    """The first whole copy of a corpus in NLTK's folders, zipped or not."""
    for corpus in _copies(name):
        with suppress(Exception):  # damage takes many forms
            if _is_whole(corpus, _NEEDED[name], thorough):
                return corpus
    raise LookupError(
        f"NLTK's {name!r} corpus is missing or damaged. Run `hswlm setup` while online."
    )


def available(name: str, thorough: bool = False) -> bool:
    """Whether a corpus is installed."""
    try:
        locate(name, thorough)
    except LookupError:
        return False
    return True


def download(timeout: float = 180) -> None:
    """Fetch WordNet and Reuters if they are missing or damaged, or say why that failed.

    NLTK's server is asked first. A network that blocks it may still reach conda-forge.
    """
    reasons = []
    for fetch in _from_nltk, _from_conda:
        if missing := [name for name in _NEEDED if not available(name, thorough=True)]:
            reasons.append(fetch(missing, timeout))
    if missing and not all(available(name, thorough=True) for name in missing):
        raise OSError(
            f"Could not download WordNet and Reuters: {', and '.join(reasons)}. Run `hswlm setup` "
            "when online, or put NLTK's wordnet.zip and reuters.zip in ~/nltk_data/corpora."
        )


def read_file(corpus: Traversable, name: str) -> str:
    """One file of a corpus that ``locate`` found."""
    return corpus.joinpath(name).read_bytes().decode("latin-1")


def _copies(name: str) -> Iterator[Traversable]:
    import nltk

    for folder in (Path(folder, "corpora") for folder in nltk.data.path):
        # A zip file goes first, because it has checksums.
        with suppress(OSError, zipfile.BadZipFile):
            yield zipfile.Path(folder / f"{name}.zip", f"{name}/")  # type: ignore[misc]
        yield folder / name


def _is_whole(corpus: Traversable, needed: list[str], thorough: bool) -> bool:
    if not thorough:
        return all(corpus.joinpath(name).is_file() for name in needed)
    texts = {name: read_file(corpus, name) for name in needed}
    stories = (line.split()[0] for line in texts.get("cats.txt", "").splitlines())
    ended = all(text.endswith("\n") for text in texts.values())
    return ended and all(read_file(corpus, story) for story in stories)


def _from_nltk(names: list[str], timeout: float) -> str:
    import nltk

    def fetch() -> None:
        with suppress(Exception):  # a captive portal, a refused proxy or a full disk: all mean "no"
            for name in names:
                nltk.download(name, quiet=True, force=True, print_error_to=io.StringIO())

    # The downloader takes no time-out, so it runs in a thread that we can stop waiting for.
    worker = threading.Thread(target=fetch, daemon=True)
    worker.start()
    worker.join(timeout)
    return "NLTK's server did not give them"


def _from_conda(names: list[str], timeout: float) -> str:
    import nltk.downloader

    if not (conda := next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)):
        return "there is no conda to ask conda-forge with"
    corpora = Path(nltk.downloader.Downloader().default_download_dir(), "corpora")
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "env")
        command = [conda, "create", "--quiet", "--yes", "--no-deps", "--prefix", str(prefix)]
        command += ["--override-channels", "--channel", "conda-forge", "nltk_data"]
        warnings.warn("Fetching WordNet and Reuters from conda-forge (500 MB).", stacklevel=1)
        with suppress(OSError, subprocess.SubprocessError, StopIteration):
            subprocess.run(command, capture_output=True, check=True, timeout=10 * timeout)
            source = next(prefix.glob("**/nltk_data/corpora"))
            for name in names:
                with atomic(corpora / f"{name}.zip") as draft:
                    shutil.make_archive(str(draft.with_suffix("")), "zip", source, name)
    return "nor did conda-forge"
