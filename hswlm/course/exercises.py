"""Checking a student's answer."""

import re
from typing import Any

import numpy as np
import pandas as pd


class NotYet(AssertionError):
    """An answer that needs more work."""

    def _render_traceback_(self) -> list[str]:
        return [f"Not yet. {self}"]  # IPython shows this in place of a traceback


def check(answer: Any, expected: Any, hint: str, tolerance: float = 1e-6) -> None:
    """Say whether an answer is right and, if not, how it is wrong, without giving it away.

    Numbers and arrays may be off by ``tolerance``. A set is compared in any order, and a Series by
    its labels. Letter case, spaces, hyphens and -ise for -ize make no difference to a word.
    """
    if fault := _fault(answer, expected, tolerance):
        raise NotYet(f"{fault} Hint: {hint}")
    print("Correct.")


def _fault(answer: Any, expected: Any, tolerance: float) -> str:
    parts = answer.values() if isinstance(answer, dict) else answer
    if any(x is ... or x is None for x in (parts if isinstance(answer, list | dict) else [answer])):
        return "The answer is still blank: replace each `...`."
    if isinstance(expected, str | bool | np.bool_):
        return "" if _word(answer) == _word(expected) else f"It is not {answer!r}."
    if isinstance(expected, set):
        answer = (
            re.split("[,;]" if re.search("[,;]", answer) else " ", answer.strip(" {}"))
            if isinstance(answer, str)
            else answer
        )
        if not np.iterable(answer):
            return "Expected a set, such as {'a', 'b'}."
        known = set(map(_word, expected))
        if extra := [word for word in answer if _word(word) not in known]:
            return f"These do not belong: {sorted(extra, key=str)}."
        return f"{n} still missing." if (n := len(known - set(map(_word, answer)))) else ""
    if isinstance(expected, pd.Series) and isinstance(answer, pd.Series | dict):
        answer = pd.Series(answer)
        if len(odd := answer.index.symmetric_difference(expected.index)):
            return f"These labels are missing, or do not belong: {list(odd[:5])}."
        answer = answer[expected.index]
    if isinstance(answer, str) and (percent := re.fullmatch(r"\s*([\d.]+)\s*%\s*", answer)):
        answer = float(percent[1]) / 100
    try:
        given, wanted = np.asarray(answer, float).squeeze(), np.asarray(expected, float).squeeze()
    except (TypeError, ValueError):
        return f"Expected numbers, got a {type(answer).__name__}."
    if given.shape != wanted.shape:
        return f"Expected shape {wanted.shape}, got {given.shape}."
    wrong = ~np.isclose(given, wanted, rtol=0, atol=tolerance)
    if not wrong.any():
        return ""
    if np.isnan(given).any():
        return "The answer holds NaN: look for a division by zero."
    if not wanted.ndim:
        return f"{given:.4g} is too {'high' if given > wanted else 'low'}."
    if np.isclose(wanted.sum(), 1) and not np.isclose(given.sum(), 1):
        return f"These should sum to 1, but sum to {given.sum():.4g}."
    return f"{wrong.sum()} of {wrong.size} values are off, the first at position {wrong.argmax()}."


def _word(answer: Any) -> str:
    word = re.sub(r"[\s\"']|(?<=\D)-|\.\s*$", "", str(answer).casefold()).replace("iz", "is")
    return {"yes": "true", "no": "false"}.get(word, word)
