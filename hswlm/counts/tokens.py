"""What counts as a word."""

import unicodedata

import regex

from .cleaning import INVISIBLE, clean, without_addresses

_APOSTROPHE = regex.compile("[\u2018\u2019\u02bc\u00b4`]")
# French, Italian and Catalan glue these to the next word: l'état, dell'arte, qu'il.
_ELIDED = r"""
    (?: (?: (?:a|da|de|ne|su|co|que)l )? l (?='(?!s\b)[\p{L}\p{N}])
      | (?: [cdjmnst] | (?:jus|lors|puis|quoi)?qu | (?:ness)?un | quest | (?:an)?ch
          | senz | tutt | mezz | dov | cos | com )
        (?='[aeiouyhàáâæèéêëìíîïòóôœùúûü]) )
"""
_WORD = rf"""
    {_ELIDED}
  | [\p{{L}}\p{{N}}] [\p{{L}}\p{{N}}\p{{M}}]*
    (?: (?: ['\u00b7\u05f4\u200c\u200d]    # apostrophe, Catalan dot, gershayim, joiners
          | (?<=\d) [.,] (?=\d)            # 3.5 and 1,000
          | \. (?<=\b\p{{L}}\.) (?=\p{{L}}\.) )  # U.S. and e.g.
        [\p{{L}}\p{{N}}\p{{M}}]+ )*
  | (?: \# | (?<!\w)@ ) [\p{{N}}_]*+ \p{{L}} \w*  # tags and names
"""
WORD = regex.compile(_WORD, regex.VERBOSE)
WORD_OR_LINE_END = regex.compile(_WORD + r"| \n", regex.VERBOSE)


def normalize(text: str) -> str:
    """Give every spelling of a character one form: NFKC, lower case, a plain apostrophe."""
    text = _APOSTROPHE.sub("'", INVISIBLE.sub("", text)).replace("\u2122", " ")
    return unicodedata.normalize("NFKC", text).lower().replace("i\u0307", "i")


def tokenize(text: str) -> list[str]:
    """The words of a text, in order. Punctuation, symbols, markup and addresses are none.

    >>> tokenize("L’État, c'est 3.5 CAFÉS")
    ['l', 'état', 'c', 'est', '3.5', 'cafés']
    """
    return WORD.findall(normalize(without_addresses(clean(text))))
