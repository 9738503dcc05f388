"""From many texts to numbered words, and to counts.

Arrow splits batches of text at white space on all cores. The costly Unicode work is then done
once for each distinct piece ("Voorzitter," or "EU-top"), not once for each occurrence.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..plumbing.frames import as_frame
from ..plumbing.messages import progress
from ..plumbing.parallel import in_threads, spans
from .cleaning import all_without_addresses, clean_all
from .table import Counts
from .tokens import WORD_OR_LINE_END, normalize, tokenize
from .word_order import CAPITAL, STOP, EncodedTexts, lists_of

Tokenizer = Callable[[str], Iterable[str]]
_BATCH_SIZE = 4_000_000
# Chinese and Japanese, then Thai, Lao, Burmese and Khmer, with a mean length that words never have.
_UNSPACED = {"[\u3040-\u30ff\u3400-\u9fff]": 4.5, "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]": 10}
_STOPS = ".,;:!?"
_PLAIN = f"^[A-Za-zÀ-ÖØ-öø-ÿ]+[{_STOPS}]?$"  # most pieces are one word, and need no tokeniser
_TEXT, _TOKENS = pa.large_string(), pa.large_list(pa.large_string())


def count(texts: Any, by: pd.DataFrame | None = None, tokenizer: Tokenizer | None = None) -> Counts:
    """Count words: one row for each text, or for each distinct row of ``by``.

    ``texts`` is as for ``encode``, or ``Counts``. ``by`` is matched to it by position.
    """
    by = None if by is None else as_frame(by)
    if isinstance(texts, Counts):
        return texts if by is None else Counts(texts.matrix, texts.terms, by).group()
    return _checked_sequences(texts, tokenizer, marked=False).count(by)


def encode(texts: Any, tokenizer: Tokenizer | None = None) -> EncodedTexts:
    """Tokenise texts once, keeping word order, for any number of later fits.

    ``texts`` holds strings or token lists. A missing text has no words, and token lists are taken
    as they are.
    """
    return _checked_sequences(texts, tokenizer, marked=True)


def _checked_sequences(texts: Any, tokenizer: Tokenizer | None, marked: bool) -> EncodedTexts:
    if isinstance(texts, EncodedTexts):
        return texts
    column, kind = _column(texts, tokenizer)
    sequences = _encode(column, kind, marked)
    if kind == _TEXT:
        _check_spaces(sequences)
    return sequences


def encode_new(texts: Any, tokenizer: Tokenizer | None = None) -> EncodedTexts:
    """``encode`` for texts in which only known words matter, so that none needs refusing."""
    return texts if isinstance(texts, EncodedTexts) else _encode(*_column(texts, tokenizer))


def plain_texts(texts: Any) -> list[str]:
    """Strings or token lists as strings, of which a missing one is empty."""
    if isinstance(texts, str | bytes | dict | EncodedTexts) or hasattr(type(texts), "columns"):
        raise TypeError(f"Expected one column or list of texts, got a {type(texts).__name__}.")
    each = texts.to_pylist() if isinstance(texts, pa.Array | pa.ChunkedArray) else texts
    checked = (_checked(text, row) for row, text in enumerate(each))
    return [text if isinstance(text, str) else " ".join(text) for text in checked]


def _check_spaces(texts: EncodedTexts) -> None:
    """Refuse text of which a fifth is in a script without spaces, and not cut into words."""
    for script, longest_mean in _UNSPACED.items():
        if texts.terms.str.contains(script).any():
            letters = texts.terms.str.count(script).to_numpy()
            uses = texts.uses
            share = uses @ letters / (uses @ texts.terms.str.len().to_numpy())
            if share > 0.2 and uses @ letters > longest_mean * uses @ (letters > 0):
                example = texts.terms[letters.argmax()][:20]
                raise ValueError(
                    f"The text has no spaces between its words, as in {example!r}. It needs a "
                    "tokeniser: pass tokenizer= or token lists, or put spaces in the file."
                )


def _encode(column: pd.Series, kind: pa.DataType, marked: bool = False) -> EncodedTexts:
    cuts = _spans(column)
    work = in_threads(lambda span: _split(column.iloc[span], kind), cuts)
    batches, vocabularies = zip(*progress(work, "Reading words", len(cuts)), strict=True)
    pieces = pa.concat_arrays(vocabularies).dictionary_encode()
    words, terms = _words_of(pieces.dictionary, kind)
    ids = np.split(pieces.indices.to_numpy(), np.cumsum([len(v) for v in vocabularies]))
    marks = _marks_of(pieces.dictionary, words) if marked else 0
    words = pa.LargeListArray.from_arrays(words.offsets, 4 * words.values.to_numpy() + marks)
    chunks = in_threads(lambda batch, own: _expand(batch, words.take(own)), batches, ids)
    return EncodedTexts(pa.concat_arrays(list(chunks)), terms)


def _column(texts: Any, tokenizer: Tokenizer | None) -> tuple[pd.Series, pa.DataType]:
    """Texts as a column of one kind: all strings, or all token lists."""
    if sparse.issparse(texts):
        raise TypeError("Expected texts, got a matrix: wrap it as Counts(matrix, terms, paths).")
    single = isinstance(texts, str | bytes | dict) or not isinstance(texts, Iterable)
    if single or hasattr(type(texts), "columns"):
        raise TypeError(f"Expected one column or list of texts, got a {type(texts).__name__}.")
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        texts = texts.to_pandas()
    column = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object)
    if tokenizer is None and pd.api.types.infer_dtype(column) == "string":
        return column, _TEXT
    split = tokenizer or tokenize
    items = (_checked(text, row) for row, text in enumerate(column))
    lists = [
        list(split(item) if item else []) if isinstance(item, str) else item
        for item in progress(items, "Tokenising", len(column))
    ]
    return pd.Series(lists, dtype=object), _TOKENS


def _checked(text: Any, row: int) -> str | list[str]:
    if isinstance(text, str):
        return text
    if pd.api.types.is_list_like(text):
        return list(text)
    if pd.isna(text):
        return ""
    raise TypeError(f"Expected a string or a list of tokens as text {row}, got {text!r:.40}.")


def _spans(column: pd.Series) -> list[slice]:
    """Cut a column into batches of a few megabytes. Python objects are judged by a sample."""
    if getattr(column.dtype, "storage", None) != "pyarrow":
        sample = column.iloc[:: 1 + len(column) // 500].dropna()
        size = sum(map(len, sample)) * len(column) // max(len(sample), 1)
    else:
        size = column.nbytes
    return spans(len(column), size // _BATCH_SIZE)


def _split(batch: pd.Series, kind: pa.DataType) -> tuple[pa.Array, pa.Array]:
    """Each text as a list of piece numbers, and the batch's distinct pieces."""
    try:
        lists = pa.table([pa.array(batch, kind)], ["text"])["text"].combine_chunks()
    except pa.ArrowException as error:
        raise TypeError(f"Expected every token to be a string: {error}") from error
    if kind == _TEXT:
        own = pa.concat_arrays([lists.fill_null("")])  # a mere slice holds the whole column's bytes
        lists = pc.ascii_split_whitespace(clean_all(own))
    pieces = lists.flatten().fill_null("").dictionary_encode()
    return lists_of(pieces.indices, lists.value_lengths().to_numpy()), pieces.dictionary


def _words_of(pieces: pa.Array, kind: pa.DataType) -> tuple[pa.Array, pd.Index]:
    """Each piece as a list of word numbers, and the sorted vocabulary."""
    if kind == _TEXT:
        tokens, piece = _tokens_of(pieces)
    else:
        piece = np.flatnonzero(pc.not_equal(pieces, ""))
        tokens = pieces.take(piece)
    number, terms = pd.factorize(pd.Series(tokens, dtype="str"), sort=True)
    lengths = np.bincount(piece, minlength=len(pieces))
    return lists_of(number.astype(np.int32), lengths), terms.rename("term")


def _marks_of(pieces: pa.Array, words: pa.Array) -> np.ndarray:
    """The marks of each piece's words."""
    lengths = words.value_lengths().to_numpy()
    capital, stop, inner = (
        pc.match_substring_regex(pieces, sign).to_numpy(zero_copy_only=False)
        for sign in (r"\p{Lu}", r"[^\pL\pN\pM'’-]$", r"[\pL\pN][.,;:!?—–…]+[\pL\pN]")
    )
    marks = (CAPITAL * capital + STOP * (inner & (lengths > 1))).astype(np.uint8).repeat(lengths)
    last = lengths.cumsum()[lengths > 0] - 1
    marks[last] = (CAPITAL * capital + STOP * stop)[lengths > 0]
    return marks


def _tokens_of(pieces: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The pieces' tokens, in order, and the piece that each is from."""
    plain = pc.match_substring_regex(pieces, _PLAIN).to_numpy(zero_copy_only=False)
    lines = "\n".join(all_without_addresses(pieces.filter(~plain)).to_pylist())
    found = pa.array(WORD_OR_LINE_END.findall(normalize(lines)), _TEXT)  # one pass for them all
    ends = pc.equal(found, "\n").to_numpy(zero_copy_only=False)
    tokens = [pc.utf8_lower(pc.ascii_rtrim(pieces.filter(plain), _STOPS)), found.filter(~ends)]
    piece = np.r_[np.flatnonzero(plain), np.flatnonzero(~plain)[np.cumsum(ends)[~ends]]]
    order = np.argsort(piece, kind="stable")
    return pa.concat_arrays(tokens).take(order), piece[order]


def _expand(texts: pa.Array, words: pa.Array) -> pa.Array:
    """Replace each piece of each text by its words."""
    of_piece = words.take(texts.values)
    return pa.LargeListArray.from_arrays(of_piece.offsets.take(texts.offsets), of_piece.values)
