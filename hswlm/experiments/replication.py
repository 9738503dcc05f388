"""Is a word list right? It should hold for new speakers, and a random group should have none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ..baselines import keywords
from ..counts.lexicon import Lexicon
from ..counts.names import name_words, names_in_texts
from ..counts.table import Counts
from ..counts.tally import Tally
from ..counts.word_order import EncodedTexts
from ..hierarchy.model import HSWLM
from ..hierarchy.robust import RobustHSWLM
from ..plumbing.messages import progress
from .members import LEVELS, Members

# (texts, their period, status, party and member, a level) -> each group's terms, best first
Lister = Callable[[EncodedTexts, pd.DataFrame, str], Mapping[Any, Sequence[str]]]


def _paths(rows: pd.DataFrame, level: str) -> pd.DataFrame:
    return rows[LEVELS[LEVELS.index(level) :]]


def _masked(texts: EncodedTexts, rows: pd.DataFrame) -> Counts:
    """Single words, less the names that RobustHSWLM masks."""
    names = names_in_texts(texts, name_words(rows["member"].unique()), rows[["member"]])[0]
    return Counts(texts.count().matrix, texts.terms, rows).prune(names, min_count=1)


def robust_lists(texts: EncodedTexts, rows: pd.DataFrame, level: str, **settings: Any) -> dict:
    model = RobustHSWLM(tentative=0, **settings).fit(texts, _paths(rows, level), rows[["period"]])
    return {group: model[group].index for group in rows[level].unique()}


def _paper_lists(texts: EncodedTexts, rows: pd.DataFrame, level: str) -> dict:
    model = HSWLM().fit(_masked(texts, rows), _paths(rows, level))
    return {group: model[group].index for group in rows[level].unique()}


def _scored_lists(score: Callable, texts: EncodedTexts, rows: pd.DataFrame, level: str) -> dict:
    counts, lists = _masked(texts, rows), {}
    for group in rows[level].unique():
        scores = pd.Series(score(counts, (rows[level] == group).to_numpy()), counts.terms)
        lists[group] = scores[scores > 0].sort_values(ascending=False, kind="stable").index
    return lists


def listers(fdr: float = 0.1) -> dict[str, Lister]:
    """Every way to list a group's terms, by name. Ours are at a false discovery rate."""
    return {
        "HSWLM": _paper_lists,
        "keyness": partial(_scored_lists, keywords.keyness),
        "log-odds": partial(_scored_lists, keywords.dirichlet_log_odds),
        "keyness by speakers": partial(_scored_lists, keywords.dispersion_keyness),
        "permuted keyness": partial(_scored_lists, keywords.permuted_keyness),
        "RobustHSWLM, single words": partial(robust_lists, fdr=fdr, phrases=False),
        "RobustHSWLM": partial(robust_lists, fdr=fdr),
    }


_EVERY = listers()


def halves(rows: pd.DataFrame, splits: int = 2, seed: int = 0) -> Iterator[np.ndarray]:
    """Both halves of each random split of every party's members, as masks of the rows."""
    rng, members = np.random.default_rng(seed), rows.drop_duplicates("member")
    for _ in range(splits):
        order = members.iloc[rng.permutation(len(members))]
        first = rows["member"].isin(order["member"][order.groupby("party").cumcount() % 2 == 0])
        yield from (first.to_numpy(), ~first.to_numpy())


def confirms(rates: np.ndarray, own: np.ndarray, period: np.ndarray) -> np.ndarray:
    """For each column of items' rates: is the group's higher, and at least 1.5 times the others'?

    The test is van Elteren's, on ranks within periods, one-sided, at p < 0.01.
    """
    excess, variance = np.zeros((2, rates.shape[1]))
    for rows in pd.Series(period).groupby(period).indices.values():
        n, k = len(rows), own[rows].sum()
        ranks = stats.rankdata(rates[rows], axis=0) / (n + 1) - 0.5
        excess += own[rows] @ ranks
        variance += k * (n - k) / max(n * (n - 1), 1) * (ranks**2).sum(axis=0)
    higher = excess > stats.norm.isf(0.01) * np.sqrt(variance) + 1e-9
    return higher & (rates[own].mean(axis=0) >= 1.5 * rates[~own].mean(axis=0))


def on_new_speakers(
    members: Members,
    listers: Mapping[str, Lister] = _EVERY,
    top: int = 20,
    min_members: int = 16,
    splits: int = 2,
    seed: int = 0,
) -> pd.DataFrame:
    """List each large group's terms from half of the members, and check them on the other half."""
    rows, results = members.rows, []
    for half in progress(halves(rows, splits, seed), "Halves", 2 * splits):
        texts, seen, lists = members.texts[half], rows[half].reset_index(drop=True), {}
        for level, (method, lister) in product(["party", "status"], listers.items()):
            size = rows.groupby(level)["member"].nunique()
            if len(size) > 1 and (size >= min_members).any():
                for group, terms in lister(texts, seen, level).items():
                    if size[group] >= min_members:
                        lists[level, method, group] = list(terms[:top])
        terms = pd.Index(sorted({term for terms in lists.values() for term in terms}), dtype="str")
        lexicon, unseen = Lexicon.of(terms[terms.str.contains(" ")]), rows[~half]
        each = pd.DataFrame({"item": np.arange(len(unseen))})
        tally = Tally.unpack(lexicon.count(members.texts[~half], each), lexicon)
        rates = tally.counts.over(terms).toarray() / tally.words[:, None]
        for (level, method, group), listed in lists.items():
            own, period = (unseen[level] == group).to_numpy(), unseen["period"].to_numpy()
            held = confirms(rates[:, terms.get_indexer(listed)], own, period)
            results.append((level, method, group, len(listed), held.sum()))
    if not results:
        raise ValueError(f"No party or status has {min_members} members. Lower `min_members`.")
    return pd.DataFrame(results, columns=["level", "method", "group", "listed", "confirmed"])


def after_shuffling(
    members: Members, listers: Mapping[str, Lister] = _EVERY, shuffles: int = 2, seed: int = 0
) -> pd.DataFrame:
    """The number of terms that each group gets, once the last period's seats are dealt again."""
    last = np.flatnonzero(members.rows["period"] == members.periods[-1])
    rng, seats, results = np.random.default_rng(seed), members.rows.iloc[last], []
    for _ in progress(range(shuffles), "Shuffles"):
        order = rng.permutation(last)
        rows = seats.assign(member=members.rows["member"].to_numpy()[order]).reset_index(drop=True)
        for level, (method, lister) in product(["party", "status"], listers.items()):
            if rows[level].nunique() > 1:
                lists = lister(members.texts[order], rows, level).items()
                results += [(level, method, group, len(terms)) for group, terms in lists]
    return pd.DataFrame(results, columns=["level", "method", "group", "terms"])


def scoreboard(new: pd.DataFrame, shuffled: pd.DataFrame) -> pd.DataFrame:
    """The percentage of listed terms that are confirmed, their number a list, and chance's."""
    by = ["level", "method"]
    means = new.groupby(by, sort=False)[["listed", "confirmed"]].mean()
    return pd.DataFrame(
        {
            "share confirmed": 100 * means["confirmed"] / means["listed"],
            "confirmed in a list": means["confirmed"],
            "after shuffling": shuffled.groupby(by)["terms"].mean().reindex(means.index),
        }
    )
