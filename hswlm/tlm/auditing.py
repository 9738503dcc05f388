"""Accuracy and topics' shares, with 95% intervals, from a random audit of a model's guesses."""

from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import special
from sklearn.preprocessing import normalize

from ..counts.table import distinct_rows
from ..plumbing.frames import as_frame
from .labels import labels_for


def proportion(hits: ndarray | int, n: int) -> ndarray:
    """A share and its bounds, as three rows: between Jeffreys's interval and the exact one."""
    k = np.asarray(hits, float)
    low = special.betaincinv(k + 0.25, n - k + 0.75, 0.025) * (k > 0)
    high = np.where(k < n, special.betaincinv(k + 0.75, n - k + 0.25, 0.975), 1)
    return np.array([k / max(n, 1), low, high])


def corrected_shares(
    guessed: ndarray, guess: ndarray, truth: ndarray, error: float, confusion: ndarray
) -> ndarray:
    """Each topic's share of some texts and its bounds, as three rows.

    ``guessed`` is the topics' shares of the guesses. ``guess`` and ``truth`` are audited texts by
    topics, and ``error`` bounds the share of wrong guesses. Of three intervals the narrowest wins:

    - the guesses' share, plus the audit's misses, less its false alarms, which is
      prediction-powered inference, with the two rates' intervals added in squares;
    - the audit alone, which a hopeless model cannot improve;
    - the guesses' share, give or take all errors, for want of audited texts. The estimate then
      borrows the ``confusion`` of a larger audit: what each guess turned out to be.
    """
    n, sides = len(truth), np.array([0, -1, 1])[:, None]
    missed, false = (proportion(which.sum(axis=0), n) for which in (truth & ~guess, guess & ~truth))
    reach = np.hypot(missed - missed[0], (false - false[0])[[0, 2, 1]])
    ways = [np.array([guessed @ confusion, guessed - error, guessed + error])]
    if n:
        ways += [guessed + missed[0] - false[0] + sides * reach, proportion(truth.sum(axis=0), n)]
    best = min(ways, key=lambda way: (way[2] - way[1]).sum()).clip(0, 1)
    best[0] /= best[0].sum() or 1
    return np.array([best[0], best[:2].min(axis=0), best[::2].max(axis=0)])


def accuracy_of(
    guesses: pd.Series, labelled: ndarray, audit: Any, rough: Any, commonest: float
) -> pd.Series:
    """See ``GraphTLM.accuracy``."""
    if len(truth := _audited(audit, guesses, labelled)):
        rough = proportion((truth == guesses[truth.index]).sum(), len(truth))
        commonest = truth.value_counts(normalize=True).iloc[0]
    names = ["estimate", "low", "high", "commonest", "audited"]
    return pd.Series([*rough, commonest, len(truth)], names, float, "accuracy")


def shares_of(
    guesses: pd.Series, labelled: ndarray, audit: Any, by: Any, classes: ndarray, error: float
) -> pd.DataFrame:
    """See ``GraphTLM.shares``. Labelled and audited texts are counted as they are."""
    truth = _audited(audit, guesses, labelled)
    topics = pd.Index([*classes, *truth], dtype=object).unique()
    guess, answer = topics.get_indexer(guesses), topics.get_indexer(truth.reindex(guesses.index))
    known = np.where(labelled, guess, answer)
    groups = pd.DataFrame(index=guesses.index) if by is None else _columns(by, len(guesses))
    number, labels = distinct_rows(groups)
    tables, each = [], np.arange(len(topics))
    pairs = (guess[answer >= 0, None] == each).T @ (answer[answer >= 0, None] == each).astype(float)
    confusion = normalize(pairs + np.eye(len(each)), "l1")
    for rows in pd.Series(number).groupby(number).indices.values():
        rest, seen = rows[known[rows] < 0], rows[answer[rows] >= 0]
        guessed, exact = (
            np.bincount(x + 1, minlength=len(each) + 1)[1:] for x in (guess[rest], known[rows])
        )
        # A group's errors scatter about those of the whole, the more so the smaller it is.
        slack = np.sqrt(error / max(len(rest), 1)) * (len(labels) > 1)
        found = corrected_shares(
            guessed / max(len(rest), 1),
            guess[seen, None] == each,
            answer[seen, None] == each,
            error + slack,
            confusion,
        )
        share, low, high = (exact + len(rest) * found) / len(rows)
        table = {"topic": topics, "share": share, "low": low, "high": high}
        table["guessed"] = np.bincount(guess[rows] + 1, minlength=len(each) + 1)[1:] / len(rows)
        tables.append(pd.DataFrame(table).assign(texts=len(rows), audited=len(seen)))
    labels = labels.loc[labels.index.repeat(len(topics))].reset_index(drop=True)
    return pd.concat([labels, pd.concat(tables, ignore_index=True).infer_objects()], axis=1)


def _audited(audit: Any, guesses: pd.Series, labelled: ndarray) -> pd.Series:
    truth = labels_for(audit, len(guesses)).dropna()
    if leaked := labelled[truth.index].sum():
        raise ValueError(
            f"{leaked:,} of the audit's texts had a label in the fit, so they test nothing. Fit "
            "without the audit's labels, and give only those as `audit`."
        )
    spelt = {str(topic).casefold(): topic for topic in guesses.dropna().unique()}
    return truth.map(lambda label: spelt.get(str(label).strip().casefold(), label))


def _columns(by: Any, size: int) -> pd.DataFrame:
    if isinstance(by, str):
        raise TypeError(f"Expected `by` as a column, such as corpus[{by!r}].")
    by = {getattr(by, "name", None) or "group": list(by)} if np.ndim(by) == 1 else by
    if len(groups := as_frame(by).reset_index(drop=True)) != size:
        raise ValueError(f"Expected `by` for each of {size} texts, got {len(groups)}.")
    return groups
