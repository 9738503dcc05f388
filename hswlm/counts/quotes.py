"""Finding sentences that use a word at once, in any part of a corpus that is held in memory."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..plumbing.parallel import in_threads, spans
from .cleaning import clean_all, normal_all
from .concordance import SENTENCE_END

_REACH = 240  # bytes on either side of a word, if its sentence is longer
_BLANKS = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256))
_SIGNS = r"[^\pL\pN\pM\x00-\x7f]"


class Quotes:
    """Texts in groups, numbered from 0; group -1 is left out.

    A search ignores case and the signs between words. If words are ``spaced``, it finds whole ones.
    """

    def __init__(self, texts: pd.Series, group: np.ndarray, groups: int, spaced: bool) -> None:
        order = np.argsort(group, kind="stable")
        self.order = order[group[order] >= 0]
        self._first = group[self.order].searchsorted(np.arange(groups + 1))
        if pd.api.types.infer_dtype(texts) != "string":  # token lists
            texts = texts.map(lambda t: " ".join(t) if pd.api.types.is_list_like(t) else t)
        column = pa.table([pa.array(texts, pa.large_string())], ["text"])["text"].combine_chunks()

        def prepared(span: slice) -> tuple[pa.Array, bytes, np.ndarray]:
            shown = normal_all(clean_all(column.take(self.order[span]).fill_null("")))
            return shown, *_folded(shown)

        cuts = spans(len(self.order), column.nbytes // 4_000_000)
        shown, folded, sizes = zip(*in_threads(prepared, cuts), strict=True)
        self._texts, self._spaced = pa.chunked_array(shown), spaced
        self._folded = b"".join([*folded, b" "])
        self._starts = np.cumsum(np.concatenate([[0], *sizes]))
        self.size = len(self._folded)

    def everything(self) -> Iterator[tuple[int, str]]:
        """Every sentence, after the position of its text."""
        for number, text in zip(self.order.tolist(), self._texts.to_pylist(), strict=True):
            for sentence in SENTENCE_END.split(text):
                yield number, " ".join(sentence.split())

    def find(self, term: str, group: int) -> Iterator[tuple[int, str]]:
        """A group's sentences that hold a term, likewise: one from each text, and then others."""
        needle = b" ".join(term.lower().encode().translate(_BLANKS).split())
        needle = b" " + needle + b" " if self._spaced else needle
        start, stop = self._starts[self._first[group : group + 2]].tolist()
        searches = [(start, stop, True)] if needle.strip() else []
        for start, stop, many_texts in searches:
            while (at := self._folded.find(needle, start, stop + 1)) >= 0:
                place = int(self._starts.searchsorted(at, "right")) - 1
                yield int(self.order[place]), self._sentence(place, at + self._spaced, len(term))
                start = at + _REACH
                if many_texts:
                    searches.append((start, start := int(self._starts[place + 1]), False))

    def _sentence(self, place: int, byte: int, size: int) -> str:
        text = self._texts[place].as_py()
        at = len(self._folded[self._starts[place] + 1 : byte].decode())
        start, stop = max(at - _REACH, 0), min(at + size + _REACH, len(text))
        before, after = "… " * (start > 0), " …" * (stop < len(text))
        for end in SENTENCE_END.finditer(text, start, stop):
            if end.end() <= at:
                start, before = end.end(), ""
            else:
                stop, after = max(end.start(), at + size), ""
                break
        words = text[start:stop].split()  # a cut may have split the first word, or the last
        return (
            before
            + " ".join(
                words[bool(before) * self._spaced :][: -1 if after and self._spaced else None]
            )
            + after
        )


def _folded(texts: pa.Array) -> tuple[bytes, np.ndarray]:
    """Texts end to end, each after a space, and their sizes. Each character stays one character."""
    plain = pc.replace_substring_regex(pc.utf8_lower(texts), _SIGNS, " ")
    spaced = pc.binary_replace_slice(plain, 0, 0, " ")
    sizes = pc.binary_length(spaced).to_numpy()
    return bytes(spaced.buffers()[2] or b"")[: sizes.sum()].translate(_BLANKS), sizes
