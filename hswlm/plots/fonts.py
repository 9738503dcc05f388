"""Fonts for users' text, in whatever script it is."""

import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from ..plumbing.messages import some

_FIRST = "DejaVu Sans"  # it comes with Matplotlib


def fonts_for(texts: Iterable[object]) -> dict[str, Any]:
    """Matplotlib's settings for some texts. Another font's bold may lack what its regular has."""
    families = _families(texts)
    return {"font.family": families, "axes.titleweight": "normal" if families[1:] else "bold"}


@contextmanager
def told_already() -> Iterator[None]:
    """Silence Matplotlib's warning for each missing character, since ``fonts_for`` gives one."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _families(texts: Iterable[object]) -> list[str]:
    """Font families that between them have every character. A warning names any that none has."""
    first = FT2Font(font_manager.findfont(_FIRST))
    letters = {c for text in texts for c in str(text) if unicodedata.category(c)[0] not in "CZ"}
    families, lacking = [_FIRST], {c for c in letters if not first.get_char_index(ord(c))}
    found = []
    for path in (
        font_manager.findSystemFonts() if lacking else []
    ):  # not its cache, which may be old
        with suppress(OSError, RuntimeError):
            if (font := FT2Font(path)).scalable and "last" not in font.family_name.lower():
                has = {c for c in lacking if font.get_char_index(ord(c))}
                plain = font.style_name in ("Regular", "Book"), "Sans" in font.family_name
                found.append((len(has), plain, font.family_name, path, has))
    for *_, family, path, has in sorted(found, reverse=True):
        if has & lacking:
            font_manager.fontManager.addfont(path)
            families, lacking = [*families, family], lacking - has
    if lacking:
        scripts = sorted({unicodedata.name(c, "other").split()[0].title() for c in lacking})
        warnings.warn(
            f"No installed font has {some(sorted(lacking))} ({some(scripts)}), so the figure shows "
            "boxes for them. Install a font for that script, such as Noto Sans, and draw it again.",
            stacklevel=4,
        )
    return families
