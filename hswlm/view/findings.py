"""What the fits of a study found, in the numbering of nodes and terms that they all share."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..counts.table import places
from ..hierarchy import placement, sparse_models
from ..hierarchy.study import Study
from ..hierarchy.tree import Tree
from ..plumbing.estimators import unfitted
from ..plumbing.messages import progress

# The verdicts that the view cannot tell from a word's counts, under its names for them.
VERDICTS = {
    "": "established",
    placement.PARTIAL: "partial",
    placement.ELSEWHERE: "elsewhere",
    placement.OVERLAP: "overlap",
    "dropped": "dropped",
}


class Findings(NamedTuple):
    """A ``place`` is a node in a period: period × the number of nodes + node."""

    lists: pd.DataFrame  # place, term and reason, in order
    established: np.ndarray  # how many terms each place has
    verdicts: sparse.csc_array  # places by terms: a position in VERDICTS, from 1


def findings(study: Study, tree: Tree, values: Sequence[float], top: int) -> list[Findings]:
    """For each value of the model's setting, what it finds in every period."""
    terms, size = study.tally.counts.terms, len(tree.paths)
    found: list[list[tuple[pd.DataFrame, sparse.csc_array]]] = [[] for _ in values]
    for number, period in enumerate(progress(study.parts, "Fitting")):
        used, column = np.flatnonzero(np.bincount(study.part(period).counts.matrix.indices)), None
        for own, (model, listed, judged) in zip(
            found, _fits(study, period, values, top), strict=True
        ):
            if column is None:
                column = places(model.terms_, terms)
                node = np.array([tree.numbers[path] for path in model])
                dropped = np.setdiff1d(used, column, assume_unique=True)
            code = np.append(judged["code"], np.full(len(dropped), len(VERDICTS))).astype(np.int8)
            at = (
                np.append(node[judged["node"]], 0 * dropped),
                np.append(column[judged["term"]], dropped),
            )
            lists = {"place": number * size + node[listed["node"]], "term": column[listed["term"]]}
            lists["reason"] = listed["reason"].to_numpy()
            own.append((pd.DataFrame(lists), sparse.csc_array((code, at), (size, len(terms)))))
    return [_joined(*zip(*own, strict=True)) for own in found]


def _joined(lists: Sequence[pd.DataFrame], blocks: Sequence[sparse.csc_array]) -> Findings:
    verdicts = sparse.vstack(blocks, "csc")
    established = np.bincount(verdicts.indices[verdicts.data == 1], minlength=verdicts.shape[0])
    return Findings(pd.concat(lists).sort_values("place", kind="stable"), established, verdicts)


def _fits(study: Study, period: Any, values: Sequence[float], top: int) -> Iterator[tuple]:
    """Each model, its lists, and its verdicts."""
    if study.paper:
        for alpha in values:
            model = study.fitted(period, alpha=alpha)
            held, best = model.models_.tocoo(), sparse_models.largest(model.models_, top).tocoo()
            order = np.lexsort((-best.data, best.row))
            listed = pd.DataFrame({"node": best.row[order], "term": best.col[order], "reason": ""})
            yield model, listed, pd.DataFrame({"node": held.row, "term": held.col, "code": 1})
        return
    spare = {"tentative": max(top, study.model.get_params()["tentative"])}
    tested = study.tested(period, unfitted(study.model, fdr=max(values), **spare))[1]
    codes = pd.Index(list(VERDICTS)).get_indexer(placement.REASONS.categories) + 1
    refused = tested[tested["reason"] == placement.PARTIAL]
    for fdr in values:
        every = (model := study.fitted(period, fdr=fdr, **spare)).listed_
        listed = every[~every["reason"].isin(placement.DISPLACED)].groupby("node").head(top)
        judged = pd.concat([t[["node", "term", "reason"]] for t in (every, refused)])
        judged = judged.drop_duplicates(["node", "term"])
        judged["code"] = codes[judged["reason"].cat.codes]
        yield model, listed, judged[judged["code"] > 0]
