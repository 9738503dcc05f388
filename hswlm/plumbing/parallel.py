"""Using all cores for array work, during which NumPy, SciPy and Arrow release Python's lock."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import joblib
import numpy as np

T = TypeVar("T")
cores = cache(joblib.cpu_count)


def in_threads(work: Callable[..., T], *arguments: Sequence[Any]) -> Iterator[T]:
    """Like ``map``, on all cores."""
    if len(arguments[0]) == 1:
        yield from map(work, *arguments)
        return
    with ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(work, *arguments)


def spans(items: int, cuts: int) -> list[slice]:
    """Nearly equal spans that cover some items; always at least one."""
    edges = np.unique(np.linspace(0, items, cuts + 2).astype(int))
    return [slice(start, stop) for start, stop in pairwise(edges)] or [slice(0, 0)]


def connect(address: str) -> Any:
    """A client of the Dask scheduler at an address. Dask is an optional extra."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("A scheduler needs Dask: install hswlm with its [dask] extra.") from error
    return Client(address, timeout="10s")
