"""What stands in a text without being its words: markup, addresses, and hyphens at line ends."""

import re
import unicodedata
from collections.abc import Callable
from html import unescape
from html.entities import html5

import pyarrow as pa
import pyarrow.compute as pc
import regex

# Soft hyphens, direction marks, word joiners and variation selectors sit unseen inside words.
INVISIBLE = regex.compile("[\u00ad\u200e\u200f\u2060\ufeff\ufe00-\ufe0f]")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]\w{1,31};)")
# A tag's attributes must include a value, or else "a <b and c> d" would lose its words.
_MARKUP = re.compile(
    r"""<(?: !--(?:(?!<!--).)*?--> | [!?](?:doctype|xml)[^<>]*>
           | (script|style)\b[^<>]*>(?:(?!<\1).)*?</\1>
           | /?[a-z][\w:.-]*+ (?:\s[^<>=]*+=[^<>]*+ | \s*+/?)> )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_UNCLOSED = {"P", "BR", "HR", "LI", "TR", "TD", "DT", "DD"}
# "Ein- und Ausfuhr" keeps its hyphen at the end of a line too.
_BROKEN = regex.compile(
    r"""(?: \xad | [-\u2010] (?<=\p{Ll}.) (?=\s*+\p{Ll}) ) [ \t]*+ (?:\r\n?|\n) [ \t]*+
        (?! (?:and|or|und|oder|en|of|og|och|eller)\s ) (?=\p{L})""",
    regex.VERBOSE,
)
_ADDRESS = re.compile(
    r"""(?:https?|ftp)://[^\s<>"]* | (?<![a-z0-9.])www\.\w[^\s<>"]*
        | (?<![\w.@+-]) [a-z0-9][a-z0-9._+-]{0,63}?
          (?: @[a-z0-9.-]{1,253}\.[a-z]{2,}
            | \.(?:com|org|net|edu|gov|info|[a-z]{2})/[^\s<>"]* )""",
    re.VERBOSE | re.IGNORECASE,
)


def _decoded(text: str) -> str:
    return _ENTITY.sub(
        lambda m: html5.get(m[1]) or (unescape(f"&{m[1]}") if m[1][0] == "#" else m[0]), text
    )


def _without_markup(text: str) -> str:
    """A word in capitals that is never closed, such as the ticker <XON>, is no tag."""
    tags = _UNCLOSED | set(re.findall(r"</(\w+)>", text))

    def replace(found: re.Match[str]) -> str:
        name = found[0][1:-1]
        return (
            found[0] if name[0].isupper() and not {*" /="} & {*name} and name not in tags else " "
        )

    return _MARKUP.sub(replace, text)


# Each step, after two quick signs of a text that it may change: any of some bytes, and a pattern.
_STEPS: list[tuple[bytes, str, Callable[[str], str]]] = [
    (b"&", "&[#A-Za-z0-9]+;", _decoded),
    (b"<", "<[/!?A-Za-z]", _without_markup),
    (b"\r\n", r"[-\xad\x{2010}][ \t]*[\r\n]", lambda text: _BROKEN.sub("", text)),
]


def clean(text: str) -> str:
    """A text with its entities decoded, its markup gone, and its broken words joined."""
    for *_, step in _STEPS:
        text = step(text)
    return text


def clean_all(texts: pa.Array) -> pa.Array:
    """``clean`` for each text. Only those that may change pass through Python."""
    for needs, sign, step in _STEPS:
        held = bytes(texts.buffers()[2] or b"")
        if any(byte in held for byte in needs):
            texts = _where(texts, sign, step)
    return texts


def normal_all(texts: pa.Array) -> pa.Array:
    """Texts with composed accents, plain ligatures and no soft hyphens, as words are counted."""
    odd = r"[\x{300}-\x{36f}\xad\x{200e}\x{200f}\x{2060}\x{fb00}-\x{ffef}]"
    return _where(texts, odd, lambda text: unicodedata.normalize("NFKC", INVISIBLE.sub("", text)))


def without_addresses(text: str) -> str:
    """A text without its web and e-mail addresses, none of which holds white space."""
    return _ADDRESS.sub(" ", text)


def all_without_addresses(texts: pa.Array) -> pa.Array:
    return _where(texts, r"(?i)[/@]|www\.", without_addresses)


def _where(texts: pa.Array, sign: str, step: Callable[[str], str]) -> pa.Array:
    marked = pc.match_substring_regex(texts, sign)
    if not marked.true_count:
        return texts
    changed = pa.array(map(step, texts.filter(marked).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, marked, changed)
