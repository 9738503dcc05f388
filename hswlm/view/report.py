"""The view as one HTML file, which holds the answer to every question that it can ask."""

import base64
import gzip
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ..hierarchy.study import Model, Study, model_of
from ..plumbing.messages import progress
from ..plumbing.outputs import check_free, check_output, writing
from ..plumbing.parallel import in_threads
from . import assets
from .answers import Answers

TERMS = 150_000  # the commonest so many can be looked up, besides all that are listed
TEXT = 8_000_000  # bytes of sentences
_SHARD = 400  # terms that are unpacked together


def write_report(
    corpus: Any,
    path: str | os.PathLike[str],
    levels: Sequence[str] | None = None,
    *,
    alpha: float | None = None,
    model: Model | None = None,
    controls: Sequence[str] | None = None,
    period: str | None = None,
    by_period: bool = False,
    top: int = 20,
    depth: int | None = None,
    overwrite: bool = False,
    **how: Any,
) -> None:
    """Write one page, which works offline, to browse a corpus's nodes and look up its words.

    ``corpus`` is a table, or what ``read_corpus`` takes, with its options. ``model`` holds the
    settings, and is ``RobustHSWLM()`` or else ``HSWLM(alpha)``. The rest is as for ``hswlm terms``.
    """
    check_output(path := Path(path), [".html"], [corpus] * isinstance(corpus, str | os.PathLike))
    if not overwrite:
        check_free(path)
    study = Study(corpus, levels, model_of(model, alpha), controls, period, by_period, **how)
    answers = Answers(study, top, depth, [])
    write_page(answers, answers.setting, path, overwrite)


def write_page(answers: Answers, setting: float, path: Path, overwrite: bool = False) -> None:
    check_output(path, [".html"], [])
    size, lists = len(answers.tree.depth), answers.found[setting].lists
    lists = lists[answers.tree.depth[lists["place"] % size] <= answers.depth]
    common = np.argsort(-answers.totals, kind="stable")[:TERMS]
    columns = np.union1d(common, lists["term"])
    terms = answers.vocabulary[columns].tolist()
    order = sorted(range(len(terms)), key=lambda n: terms[n].encode("utf-16-be"))  # as JavaScript
    shards = [order[start : start + _SHARD] for start in range(0, len(order), _SHARD)]

    def shard(own: list[int]) -> str:
        records = answers.records(setting, columns[own])
        return _packed([[terms[n] for n in own], *zip(*records, strict=True)])  # like beside like

    whole = answers.quotes.size <= TEXT and answers.study.documents.attrs["whole"]
    chosen = answers.quotes.everything() if whole else _chosen(answers, lists, common)
    sentences = [answers.credited(found) for found in sorted(set(chosen)) if found[1]]
    about = answers.about() | {"values": [setting], "setting": setting}
    fewest = int(answers.totals[common[-1]]) + 1 if len(columns) < len(answers.totals) else 1
    about |= {"fewestUses": fewest, "omitted": _omitted(len(sentences), whole, fewest, len(terms))}
    listed = {p: answers.terms(setting, *divmod(p, size)) for p in set(lists["place"].tolist())}
    covered = [answers.covered(setting, period) for period in range(len(answers.periods))]
    store = {
        "about": _packed(about),
        "lists": _packed({"terms": listed, "coverage": covered}),
        "firsts": [terms[own[0]] for own in shards],
        "shards": list(progress(in_threads(shard, shards), "Packing words", len(shards))),
        "sentences": _packed(sentences),
        "plotly": base64.b64encode(assets.plotly()).decode(),
    }
    template = jinja2.Template((assets.HERE / "report.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        title=about["title"], store=store, style=assets.STYLE, script=assets.script("report")
    )
    with writing(path, overwrite) as draft:
        draft.write_text(page, "utf-8")


def _chosen(answers: Answers, lists: Any, common: np.ndarray) -> set[tuple[int, str]]:
    """Sentences for the listed terms, and then for the commonest words that have none yet."""
    tree, size, spent = answers.tree, len(answers.tree.depth), 0
    terms, seen, taken = answers.vocabulary.tolist(), set[str](), set[tuple[int, str]]()
    lists = lists.assign(rank=lists.groupby("place").cumcount())
    lists["single"] = tree.depth[lists["place"] % size] >= (
        answers.whole.speaker or len(tree.levels)
    )
    rows = {
        place: np.intersect1d(
            answers.whole.rows(place % size), answers.study.parts[answers.periods[place // size]]
        )
        for place in set(lists["place"].tolist())
    }
    lists = lists.sort_values(["single", "rank"], kind="stable")
    wanted = [
        (t, rows[p], 1 if one else 3)
        for p, t, one in lists[["place", "term", "single"]].to_numpy(int).tolist()
    ]
    for column, among, n in progress(
        [*wanted, *((t, None, 1) for t in common.tolist())], "Choosing sentences"
    ):
        if among is not None or terms[column] not in seen:
            for found in sorted(set(answers.search(terms[column], column, among, n)) - taken):
                if (spent := spent + len(found[1].encode())) > TEXT:
                    return taken
                seen.update(found[1].lower().rstrip(".").split())
                taken.add(found)
    return taken


def _omitted(sentences: int, whole: bool, fewest: int, terms: int) -> str:
    words = (
        f"It has the counts of {terms:,} terms, and lacks some with under {fewest} uses."
        if fewest > 1
        else "It has the counts of every word."
    )
    if whole:
        return f"{words} It holds every sentence, so sharing it shares the text."
    return (
        f"{words} To stay small it holds only {sentences:,} sentences, chosen for the listed terms "
        "and then for the commonest other words. The explorer in JupyterLab searches them all."
    )


def _packed(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(text, 6, mtime=0)).decode()
