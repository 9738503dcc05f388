"""Where files are, and how the package writes new ones."""

import heapq
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these folders inside the package; a checkout has them beside it.
_HOME = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent
NOTEBOOKS = _HOME / "notebooks"
DATA = _HOME / "data"
RESULTS = "hswlm_results"  # the key, in a notebook output's metadata, of what it recorded


def cache_folder() -> Path:
    """The folder for downloads and reusable work: ``HSWLM_CACHE``, or the user's cache."""
    return Path(os.environ.get("HSWLM_CACHE") or platformdirs.user_cache_dir("hswlm"))


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write, which replaces ``path`` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)


def cached(function: Callable[..., Any], ignore: list[str] | None = None) -> Any:
    """A function whose results are kept on disk. Compression gives them a checksum."""
    import joblib

    return joblib.Memory(cache_folder(), compress=1, verbose=0).cache(function, ignore)


def files_of(path: Path) -> list[Path]:
    """The file itself, or a folder's files, less hidden ones. A linked folder counts once."""
    if not path.is_dir():
        return [path]
    files: list[Path] = []
    seen = set(path.resolve().parents)
    folders = [(False, path)]
    while folders:
        linked, folder = heapq.heappop(folders)  # a folder's own name goes before a link's
        if folder.resolve() not in seen:
            seen.add(folder.resolve())
            for entry in filter(visible, folder.iterdir()):
                if entry.is_dir():
                    heapq.heappush(folders, (linked or entry.is_symlink(), entry))
                elif entry.is_file() or entry.is_symlink():  # a broken link must fail, not vanish
                    files.append(entry)
    return sorted(files)


def visible(path: Path) -> bool:
    return not path.name.startswith((".", "~$", "__MACOSX"))
