"""A parameter's value as its declared type, whether it was typed or came from Python."""

import ast
import os
from numbers import Integral, Real
from typing import Any

import regex

_WORDS: dict[str, dict[str, Any]] = {
    "bool": {"true": True, "false": False},
    "None": {"none": None, "null": None},
}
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
    return _convert(value, ast.parse(declared, mode="eval").body)


def _convert(value: Any, declared: ast.expr) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's values
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    kinds = sorted(_choices(declared), key=lambda kind: (kind[0] != "None", kind[0] == "str"))
    for kind, inner in kinds:
        try:
            return _as(kind, inner, value)
        except (KeyError, ValueError):
            continue
    raise ValueError(value)


def _choices(declared: ast.expr) -> list[tuple[str, list[ast.expr]]]:
    """Each member of a union, with the types within its brackets."""
    if isinstance(declared, ast.BinOp):
        return _choices(declared.left) + _choices(declared.right)
    if isinstance(declared, ast.Constant) and isinstance(declared.value, str):
        return _choices(ast.parse(declared.value, mode="eval").body)
    if not isinstance(declared, ast.Subscript):
        return [(ast.unparse(declared), [])]
    inner = declared.slice.elts if isinstance(declared.slice, ast.Tuple) else [declared.slice]
    if (name := ast.unparse(declared.value).rpartition(".")[2].lower()) in ("optional", "union"):
        none: list[ast.expr] = [ast.Constant(None)] * (name == "optional")
        return [choice for member in inner + none for choice in _choices(member)]
    return [(name, [member for member in inner if ast.unparse(member) != "..."])]


def _as(kind: str, inner: list[ast.expr], value: Any) -> Any:
    if kind in _WORDS:
        return _WORDS[kind][str(value).lower()]
    if kind in ("list", "tuple", "dict"):
        return _collection(kind, inner, value)
    if not isinstance(value, bool):
        if kind == "int" and isinstance(value, str | Integral):
            return int(value)
        if kind == "float" and isinstance(value, str | Real) and abs(float(value)) < float("inf"):
            return float(value)
        if kind == "str" and isinstance(value, str | Integral):
            return str(value)
    raise ValueError(value)


def _collection(kind: str, inner: list[ast.expr], value: Any) -> Any:
    if typed := isinstance(value, str):
        enclosed = value.strip()[:1] + value.strip()[-1:] in ("[]", "()", "{}")
        value = split(value.strip()[1:-1] if enclosed else value)
    if kind == "dict":
        if typed and all(pairs := [_PAIR.fullmatch(item) for item in value]):
            value = {pair[2]: pair[4] for pair in pairs if pair}
        if not isinstance(value, dict):
            raise ValueError(value)
        return {k: _convert(v, inner[1]) for k, v in value.items()} if typed and inner else value
    if not isinstance(value, list | tuple):
        raise ValueError(value)
    if not inner:  # Python's items stay as they are, and a typed tuple holds numbers if it can
        if not typed:
            return tuple(value) if kind == "tuple" else list(value)
        inner = [ast.parse("int | float | str" if kind == "tuple" else "str", mode="eval").body]
    kinds = inner * len(value) if len(inner) == 1 else inner
    items = [_convert(item, own) for item, own in zip(value, kinds, strict=True)]
    return tuple(items) if kind == "tuple" else items
