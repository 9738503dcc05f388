"""A parameter's value as its declared type, whether it was typed or came from Python."""

import ast
import os
from contextlib import suppress
from itertools import cycle
from types import NoneType, UnionType
from typing import Any, Optional, Union, get_args, get_origin

import regex
from pydantic import ConfigDict, TypeAdapter

_TYPES: dict[str, Any] = {k.__name__: k for k in (int, float, str, bool, list, tuple, dict)}
_TYPES |= {"optional": Optional, "union": Union, "...": ...}
_LAX = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
_PLAIN: dict[type, list] = {list: [str], tuple: [int | float | str], dict: [str, str]}
# An item is quoted only if the quotation marks enclose all of it: 's-Hertogenbosch is not.
_ITEM = regex.compile(
    r"""\s*(?: "(?<item>[^"]*)"(?=\s*(?:,|$)) | '(?<item>[^']*)'(?=\s*(?:,|$))
             | (?<item>(?: (?<nest>[\[({](?:[^\[\](){}]++|(?&nest))*+[\])}]) | [^,] )*)
          ) \s* (?:,|$)""",
    regex.VERBOSE,
)
_PAIR = regex.compile(r"""\s*(["']?)(.*?)\1\s*(?:=|:(?=[\s"']|$))\s*(["']?)(.*?)\3\s*""")


def split(text: str) -> list[str]:
    """Typed values, parted at the commas that are not within brackets or quotation marks."""
    return [
        item
        for match in _ITEM.finditer(text)
        if (item := match["item"].strip()) or match[0].strip(", ")
    ]


def type_of(default: Any) -> str:
    """The type of a parameter that declares none."""
    if isinstance(default, list | tuple):
        kinds = dict.fromkeys(map(type_of, default)) or ["str"]
        return f"{type(default).__name__}[{' | '.join(kinds)}]"
    return "None | int | float | str" if default is None else type(default).__name__


def convert(value: Any, declared: str) -> Any:
    """The value as a type such as ``list[str] | None``, or ``ValueError``."""
    return _convert(value, _type(ast.parse(regex.sub("[\"']", "", declared), mode="eval").body))


def _type(node: ast.expr) -> Any:
    """The type that an annotation spells. One that we do not know takes only ``None``."""
    match node:
        case ast.BinOp(left, _, right):
            return _type(left) | _type(right)
        case ast.Subscript(outer, inner) if (kind := _type(outer)) is not NoneType:
            any_length = kind is tuple and not isinstance(inner, ast.Tuple)
            return kind[(_type(inner), ...) if any_length else _type(inner)]
        case ast.Tuple(items):
            return tuple(map(_type, items))
    return _TYPES.get(ast.unparse(node).removeprefix("typing.").lower(), NoneType)


def _convert(value: Any, declared: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's values
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    kinds = get_args(declared) if get_origin(declared) in (Union, UnionType) else [declared]
    if NoneType in kinds and str(value).lower() in ("none", "null"):
        return None
    for kind in sorted(kinds, key=lambda kind: kind is str):  # anything could pass for text
        if (kind is bool) == isinstance(value, bool) or isinstance(value, str):
            with suppress(ValueError):
                return TypeAdapter(kind, config=_LAX).validate_python(_parsed(value, kind))
    raise ValueError(value)


def _parsed(value: Any, kind: Any) -> Any:
    """A typed collection as its items. Without a declared type, those of a tuple may be numbers."""
    outer, inner = get_origin(kind) or kind, [a for a in get_args(kind) if a is not ...]
    if outer not in (list, tuple, dict) or not isinstance(value, str):
        return value
    enclosed = value.strip()[:1] + value.strip()[-1:] in ("[]", "()", "{}")
    items, inner = split(value.strip()[1:-1] if enclosed else value), inner or _PLAIN[outer]
    if outer is not dict:
        return list(map(_convert, items, cycle(inner)))
    if not all(pairs := [_PAIR.fullmatch(item) for item in items]):
        raise ValueError(value)
    return {pair[2]: _convert(pair[4], inner[1]) for pair in pairs if pair}
