"""Finding out what a name or a path holds, and cutting it into parts that can be read apart."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

from ..plumbing.files import files_of, visible
from ..plumbing.messages import suggest
from . import archives, folders, parlamint, parlspeech
from .grids import Frames
from .notices import Report
from .options import Options
from .reuters import reuters
from .simulated import simulated_parliament
from .sotu import state_of_the_union
from .tables import read_table

Source = str | os.PathLike[str]
Part = Callable[[Options, Report], Frames]
BUILT_IN: dict[str, Callable[[], pd.DataFrame]] = {
    "sotu": state_of_the_union,
    "simulated": simulated_parliament,
    "reuters": reuters,
}
NAMES = [*BUILT_IN, *parlspeech.NAMES]
_PART_BYTES = 32_000_000


@contextmanager
def open_parts(source: Source, options: Options, report: Report) -> Iterator[list[Part]]:
    """A corpus's parts. An archive stays unpacked for the length of the block."""
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"Expected a corpus's name or path, got a {type(source).__name__}.")
    if source in NAMES:
        yield [partial(_built_in if source in BUILT_IN else parlspeech.read, str(source))]
        return
    path = Path(source).expanduser().absolute()
    if not str(source) or not path.exists():
        nearby = [p.name for p in path.parent.glob("*")] if path.parent.is_dir() else []
        hint = suggest(path.name, [*NAMES, *nearby])
        raise FileNotFoundError(f"{str(source)!r} is neither a file nor a corpus name. {hint}")
    if not archives.is_archive(path):
        yield _parts(path, options, report)
        return
    with tempfile.TemporaryDirectory(prefix="hswlm-") as folder:
        archives.unpack(path, Path(folder))
        inside = list(filter(visible, Path(folder).iterdir()))
        yield _parts(inside[0] if len(inside) == 1 else Path(folder), options, report)


def files_behind(path: Path) -> list[Path]:
    """Every file that reading a path may open."""
    files = files_of(path.parent if parlamint.is_root(path) else path)
    sittings = parlamint.sittings(files, Report())
    return sorted({*files, *parlamint.companions(sittings)})


def _parts(path: Path, options: Options, report: Report) -> list[Part]:
    files = parlamint.files_of_root(path) if parlamint.is_root(path) else files_of(path)
    if sittings := parlamint.sittings(files, report):
        return [partial(parlamint.read_sittings, some) for some in _in_groups(sittings)]
    if path.is_file():
        return [partial(read_table, path)]
    files, labels = folders.sort_out(files, path, options, report)
    if labels is not None:
        return [partial(folders.read_texts, labels.loc[some]) for some in _in_groups(files)]
    places = [folders.place(file, path) for file in files]
    blank = dict.fromkeys(sorted(places, key=len)[-1])
    return [partial(folders.read_placed, f, blank | p) for f, p in zip(files, places, strict=True)]


def _built_in(name: str, *_: object) -> Frames:
    yield BUILT_IN[name]()


def _in_groups(files: Sequence[Path]) -> list[list[Path]]:
    groups: dict[int, list[Path]] = {}
    size = 0
    for file in files:
        groups.setdefault(size // _PART_BYTES, []).append(file)
        size += file.stat().st_size
    return list(groups.values())
