"""The experiments of section 4.2: who trains on what, and what each method predicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from threadpoolctl import threadpool_limits

from ..base.messages import progress
from ..base.threads import in_threads
from ..counting.text import encode
from ..estimation.hierarchical.classifier import HSWLMClassifier, SeededSVC
from ..estimation.hierarchical.training import deal
from .members import LEVELS, Members

_EDGES = [50, 200, 500, np.inf]
_LENGTHS = ["50-199 words", "200-499 words", "500 words or more", "whole members"]

# (members, training rows, test rows, level, words to ignore) -> a label for each test row
Method = Callable[[Members, np.ndarray, np.ndarray, str, Sequence[str]], np.ndarray]


def hswlm_method(**settings: Any) -> Method:
    """``HSWLMClassifier`` with the given settings, as a method to compare."""

    def method(
        members: Members, train: np.ndarray, test: np.ndarray, level: str, masked: Sequence[str]
    ) -> np.ndarray:
        classifier = HSWLMClassifier(level, stop_words=masked, **settings)
        return trained(classifier, members, train).predict(members.texts[test])

    return method


def trained(classifier: HSWLMClassifier, members: Members, train: np.ndarray) -> HSWLMClassifier:
    """A classifier fitted on some items, with the period as a control if it can be one."""
    rows = members.rows.iloc[train]
    compared = rows.groupby("period")[classifier.level].nunique().max() > 1
    return classifier.fit(
        members.texts[train], rows[LEVELS], rows[["period"]] if compared else None
    )


def _plain(*steps: Callable[[], Any], words: int | None = None) -> Method:
    """A scikit-learn pipeline on the counts of the training items' commonest words."""

    def method(
        members: Members, train: np.ndarray, test: np.ndarray, level: str, masked: Sequence[str]
    ) -> np.ndarray:
        seen, unseen = members.counts.matrix[train], members.counts.matrix[test]
        uses = seen.sum(axis=0) * ~members.counts.terms.isin(masked)
        columns = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)][:words]
        pipeline = make_pipeline(*(step() for step in steps))
        pipeline.fit(seen[:, columns].astype(float), members.rows[level].iloc[train])
        return pipeline.predict(unseen[:, columns].astype(float))

    return method


def _roots(counts: sparse.csr_array) -> np.ndarray:
    return np.sqrt(counts.toarray())


_SVM = partial(SeededSVC, random_state=0)
_RIDGE = (
    partial(FunctionTransformer, _roots),
    Normalizer,
    partial(RidgeClassifier, alpha=0.01, class_weight="balanced"),
)
_BASELINES: dict[str, Method] = {
    "majority class": _plain(DummyClassifier, words=1),
    "SVM": _plain(Normalizer, _SVM),
    "SVM, tf-idf": _plain(TfidfTransformer, partial(_SVM, class_weight="balanced")),
    "ridge, 5,000 words": _plain(*_RIDGE, words=5000),
    "ridge, 1,000 words": _plain(*_RIDGE, words=1000),
}


def methods(alpha: float) -> dict[str, Method]:
    """Every method, with the paper's form at a given α."""
    paper = hswlm_method(form="paper", alpha=alpha)
    return _BASELINES | {"HSWLM, paper's form": paper, "HSWLM": hswlm_method()}


def ablations(alpha: float) -> dict[str, Method]:
    """The paper's form with neither stage of estimation, and with each alone."""
    stages = ["none", "specification", "generalization"]
    return {stage: hswlm_method(form="paper", alpha=alpha, stages=stage) for stage in stages}


def across_periods(
    members: Members, methods: Mapping[str, Method], masked: Sequence[str] = ()
) -> pd.DataFrame:
    """Train on each period and predict all the others: one row for each prediction."""
    return _predict(members, methods, _each_period(members), masked)


def held_out_periods(members: Members, methods: Mapping[str, Method]) -> pd.DataFrame:
    """Predict each period after training on all the others: one row for each prediction."""
    splits = [("the others", others, own) for _, own, others in _each_period(members)]
    return _predict(members, methods, splits, ())


def _each_period(members: Members) -> list[tuple[Any, np.ndarray, np.ndarray]]:
    """Each period, its items, and the other periods' items."""
    if len(members.periods) < 2:
        raise ValueError(f"Testing across periods needs two or more, got only {members.periods}.")
    period = members.rows["period"]
    return [(p, np.flatnonzero(period == p), np.flatnonzero(period != p)) for p in members.periods]


def confidence(
    members: Members, speeches: pd.DataFrame, sample: int = 20_000, seed: int = 0
) -> pd.DataFrame:
    """The default classifier's accuracy and mean confidence, in percent, by the length of a text.

    It learns from one period's whole members. "within" tests on a fifth of them that it did not
    see, and "across" on the other periods: whole members, and a sample of their ``speeches``.
    """
    keys = pd.MultiIndex.from_frame(members.rows[["period", *LEVELS]])
    item = keys.get_indexer(pd.MultiIndex.from_frame(speeches[keys.names].astype("str")))
    drawn = np.random.default_rng(seed).permutation(np.flatnonzero(item >= 0))[:sample]
    texts, item = encode(speeches["text"].iloc[drawn]), item[drawn]
    band = pd.cut(texts.lengths(), _EDGES, right=False, labels=_LENGTHS[:-1])
    person, party = (pd.factorize(members.rows[name])[0] for name in ("member", "party"))
    fold = deal(person, party, 5, seed)
    jobs = []
    for (_, own, others), level in product(_each_period(members), ["status", "party"]):
        jobs += [(level, "within", own[fold[own] > 0], own[fold[own] == 0])]
        jobs += [(level, "across", own, others)]

    def run(job: tuple[str, str, np.ndarray, np.ndarray]) -> pd.DataFrame:
        level, periods, train, test = job
        labels, tables = members.rows[level].to_numpy(), []
        test = test[np.isin(labels[test], labels[train])]
        if len(set(labels[train])) < 2 or not len(test):
            return pd.DataFrame()
        classifier, short = trained(HSWLMClassifier(level), members, train), np.isin(item, test)
        for some, truth, length in (
            (members.texts[test], labels[test], _LENGTHS[-1]),
            (texts[short], labels[item[short]], band[short].astype(object)),
        ):
            if len(some):
                chances = classifier.predict_proba(some)
                right = classifier.classes_[chances.argmax(axis=1)] == truth
                found = {"length": length, "accuracy": right, "confidence": chances.max(axis=1)}
                tables.append(pd.DataFrame(found))
        return pd.concat(tables).assign(task=level, periods=periods)

    with threadpool_limits(1):
        table = pd.concat(progress(in_threads(run, jobs), "Calibration", len(jobs)))
    means = 100 * table.groupby(["task", "periods", "length"]).mean()
    order = pd.MultiIndex.from_product([["status", "party"], ["within", "across"], _LENGTHS])
    return means.reindex(order.set_names(means.index.names)).dropna()


def within_periods(
    members: Members, methods: Mapping[str, Method], folds: int = 5, seed: int = 0
) -> pd.DataFrame:
    """Cross-validate each period, and "All" pooled. No speaker is on both sides of a fold."""
    splits = list(_folds(members, folds, seed))
    table = _predict(members, methods, splits, ())
    return table.assign(test=table["train"])


def _folds(members: Members, folds: int, seed: int) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
    for name in [*members.periods, "All"]:
        rows = members.rows if name == "All" else members.rows[members.rows["period"] == name]
        # Dealing out speakers party by party spreads even the smallest party over the folds.
        speakers = rows.drop_duplicates("member").sample(frac=1, random_state=seed)
        order = speakers.sort_values("party", kind="stable")["member"]
        fold = rows["member"].map(pd.Series(np.arange(len(order)) % folds, order.to_numpy()))
        for number in np.unique(fold):
            yield name, rows.index[fold != number].to_numpy(), rows.index[fold == number].to_numpy()


def _predict(
    members: Members, methods: Mapping[str, Method], splits: list[Any], masked: Sequence[str]
) -> pd.DataFrame:
    jobs = []
    for (name, train, candidates), level in product(splits, ["status", "party"]):
        known = members.rows[level].iloc[train]
        # A party that is new in the test period cannot be predicted, so it is not scored.
        test = candidates[members.rows[level].iloc[candidates].isin(known)]
        if known.nunique() > 1 and len(test):
            jobs += [(label, name, train, test, level) for label in methods]
    if not jobs:
        raise ValueError("There is nothing to tell apart: training needs two parties or statuses.")

    def run(job: tuple[str, Any, np.ndarray, np.ndarray, str]) -> pd.DataFrame:
        label, name, train, test, level = job
        rows = members.rows.iloc[test]
        columns = {"method": label, "task": level, "train": name, "test": rows["period"]}
        return pd.DataFrame(columns).assign(
            member=rows["member"],
            new=~rows["member"].isin(members.rows["member"].iloc[train]),
            truth=rows[level],
            predicted=methods[label](members, train, test, level, masked),
        )

    with threadpool_limits(1):
        tables = list(progress(in_threads(run, jobs), "Classifying", len(jobs)))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(right=table["truth"] == table["predicted"])
