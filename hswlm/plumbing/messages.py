"""What the package tells a waiting or mistaken user."""

import difflib
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, what: str, total: int | None = None) -> tqdm:
    """A bar for work that passes two seconds, in a terminal or a notebook.

    ``HSWLM_QUIET=1`` turns it off.
    """
    watched = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    quiet = bool(os.environ.get("HSWLM_QUIET")) or not watched
    return tqdm(items, what, total, delay=2, leave=False, disable=quiet)


def one_line(text: object) -> str:
    """Text without line breaks or anything else that a terminal would act on."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text)).split())


def suggest(wrong: object, known: Iterable[object]) -> str:
    """A sentence that names the known values nearest to a wrong one."""
    spelt = {str(name).casefold(): name for name in known}
    if near := difflib.get_close_matches(str(wrong).casefold(), spelt, n=5):
        return f"Did you mean {' or '.join(repr(spelt[name]) for name in near)}?"
    return f"Choose from: {some(list(map(repr, spelt.values())), 12) or 'nothing'}."


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few of some names, and how many follow."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(message: str, n: int) -> str:
    """A message with a number for its ``{n}``. The plural after it becomes singular for one."""
    return re.sub(r"\{n\} (\w+)s\b", r"1 \1" if n == 1 else rf"{n:,} \1s", message, count=1)
