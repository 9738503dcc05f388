"""Finding a table's header among its first rows, where titles may stand above it."""

from collections.abc import Mapping, Sequence
from statistics import mode

from ..plumbing.frames import column_key
from .options import OTHER_NAMES, Options

TITLE_ROWS = 50  # how far down a header may be
Rows = Sequence[Sequence[str]]
_USUAL = "id date year period status party member role label topic title start end parties"


def find_header(ways: Mapping[str, Rows], options: Options) -> tuple[str, int]:
    """Among several ways to see the rows (separators, or sheets), the way and the header's row.

    It is the first row that names a text column and does not stand inside a table. Failing
    that, it is the first row that is as wide as the rest.
    """
    wanted = options.text_names
    known = {*wanted, *options.levels, *OTHER_NAMES["member"], *_USUAL.split()}
    known |= set(map(column_key, options.columns.values()))
    found: list[tuple[bool, int, int, int, int, str]] = []
    for way, rows in ways.items():
        for number, row in enumerate(rows[:TITLE_ROWS]):
            cells = [column_key(cell) for cell in row if len(cell) < 200 and cell.strip()]
            if not set(cells).intersection(wanted):
                continue
            names = set(cells) & known
            plain = 2 * len(names) > _filled(row) and (len(names) > 1 or names == {wanted[0]})
            if plain or _tops_a_table(rows, number):
                # A lone "Text" above a wider header is a title.
                found.append((_filled(row) < 2, number, -_filled(row), -len(row), len(found), way))
    if found:
        return min(found)[-1], min(found)[1]
    widths = {way: mode([w for w in map(_width, rows) if w] or [0]) for way, rows in ways.items()}
    way = max(widths, key=lambda way: widths[way])
    return way, next((n for n, row in enumerate(ways[way]) if _width(row) >= widths[way]), 0)


def _tops_a_table(rows: Rows, number: int) -> bool:
    """Whether the rows above one are narrower than it, as titles are, and those below are not."""
    row = rows[number]
    above, below = list(filter(_width, rows[:number])), list(filter(_width, rows[number + 1 :]))
    if any(_width(r) >= _width(row) and _filled(r) >= min(2, _filled(row)) for r in above):
        return False
    return not above or 2 * sum(len(r) >= _width(row) for r in below) > len(below)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _width(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)
