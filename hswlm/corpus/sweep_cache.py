"""Reading that the points of a sweep share."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import joblib
from filelock import FileLock

from .sources import files_behind

FOLDER = "HSWLM_SHARED_WORK"
P = ParamSpec("P")
T = TypeVar("T")


def shared(function: Callable[P, T]) -> Callable[P, T]:
    """Within one sweep, compute a function once for each set of plain arguments and their files.

    Any other argument, such as a tokeniser, may depend on what we cannot see, so that call is
    never shared. The sweep names a fresh folder in the environment and removes it afterwards.
    """

    @wraps(function)
    def once(*args: P.args, **kwargs: P.kwargs) -> T:
        if not (folder := os.environ.get(FOLDER)) or not (key := _key([args, kwargs])):
            return function(*args, **kwargs)
        remembered = joblib.Memory(folder, verbose=0).cache(_with_warnings, ignore=["work"])
        with FileLock(Path(folder, f"{key}.lock")):  # the other points wait, and then read it
            result, messages = remembered(
                function.__name__, key, partial(function, *args, **kwargs)
            )
        for message in messages:  # each point hears what was left out
            warnings.warn(message, stacklevel=2)
        return result

    return once


def _with_warnings(name: str, key: str, work: Callable[[], T]) -> tuple[T, list[Any]]:
    with warnings.catch_warnings(record=True, action="always") as told:
        return work(), [warning.message for warning in told]


def named_paths(value: Any) -> Iterator[Path]:
    """The files and folders that a value names, at any depth."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from named_paths(item)
    elif isinstance(value, str | os.PathLike) and os.path.exists(path := os.path.expanduser(value)):
        yield Path(path).absolute()


def _key(arguments: list[Any]) -> str | None:
    try:
        plain = json.dumps(arguments, default=os.fspath)
    except TypeError:
        return None
    files = (file for path in named_paths(arguments) for file in files_behind(path))
    stamps = [(str(file), (s := file.stat()).st_size, s.st_mtime_ns) for file in files]
    return hashlib.sha256(repr((plain, stamps)).encode()).hexdigest()
