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
from ..estimation.hierarchical.classifier import HSWLMClassifier, SeededSVC
from .members import LEVELS, Members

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
    """Every method, with the HSWLM ones at a given α."""
    paper = hswlm_method(form="paper", alpha=alpha)
    return _BASELINES | {"HSWLM, paper's form": paper, "HSWLM": hswlm_method(alpha=alpha)}


def ablations(alpha: float) -> dict[str, Method]:
    """The default classifier with neither stage of estimation, and with each alone."""
    stages = ["none", "specification", "generalization"]
    return {stage: hswlm_method(alpha=alpha, stages=stage) for stage in stages}


def across_periods(
    members: Members, methods: Mapping[str, Method], masked: Sequence[str] = ()
) -> pd.DataFrame:
    """Train on each period and predict all the others: one row for each prediction."""
    if len(members.periods) < 2:
        raise ValueError(f"Testing across periods needs two or more, got only {members.periods}.")
    period = members.rows["period"]
    splits = [
        (p, np.flatnonzero(period == p), np.flatnonzero(period != p)) for p in members.periods
    ]
    return _predict(members, methods, splits, masked)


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
