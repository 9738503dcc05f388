"""The command that lists each node's terms."""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import joblib
import pandas as pd

import hswlm

from ..corpus.decoding import read_text
from ..export.publishing import FOR_PAPERS, write_terms
from ..export.spreadsheets import TABLES
from ..hierarchy.listing import ROOT, chosen, levels_of, with_every_node, with_level
from ..hierarchy.study import Study
from ..hierarchy.tree import MAX_DEPTH, speaker_level
from ..plumbing.frames import in_time_order
from ..plumbing.messages import counted, one_line
from ..plumbing.parallel import connect
from ..view.coverage import ministers
from .arguments import check_saving, check_writable, reading_of, save_if_asked

_ROBUST = ["fdr", "speaker", "phrases", "mask_names", "mask_parties"]
_SUMMARY_NODES, _SUMMARY_TERMS = 40, 8


class Node(NamedTuple):
    """A node's path, and its terms under the reason why they are tentative, or under ""."""

    path: tuple[str, ...]
    terms: dict[str, list[dict[str, Any]]]


def terms(arguments: Namespace) -> None:
    kind = arguments.output.suffix.lower() if arguments.output else ""
    _check(arguments, kind)
    top = arguments.top or (10 if kind in FOR_PAPERS else 20)
    model, study = _model(arguments, top), None
    with ExitStack() as stack:
        if arguments.scheduler:
            stack.enter_context(connect(arguments.scheduler))
            stack.enter_context(joblib.parallel_config("dask"))
        if isinstance(model, hswlm.HSWLM) and kind in ("", *TABLES):  # plain counts will do
            fits = _paper_fits(model, arguments)
        else:
            study = Study(
                *(arguments.file, arguments.levels, model, arguments.controls, arguments.period),
                by_period=arguments.by_period,
                quoting=kind == ".html",
                **reading_of(arguments),
            )
            periods = list(study.parts) if arguments.by_period else [None]
            fits = ((period, study.fitted(period)) for period in periods)
    words = {}
    for period, model in fits:
        table = study.terms(period, model, top) if study else model.top_terms(top)
        table = with_every_node(table, model) if kind in FOR_PAPERS else table
        deep = model.tree_.levels[arguments.depth or (study.depth if study else MAX_DEPTH) :]
        words[period] = table[table[deep].isna().all(axis=1)].drop(columns=deep)
    save_if_asked(model, arguments)
    if study and kind == ".html":
        from ..view.answers import Answers
        from ..view.report import write_page

        answers = Answers(study, top, arguments.depth, [])
        write_page(answers, answers.setting, arguments.output)
        wrote = f"Wrote the report to {one_line(arguments.output)}: open it in a browser."
    else:
        wrote = _write(words, arguments, kind in FOR_PAPERS) if kind else ""
    _show(words, arguments)
    if study and not study.paper:
        print(f"\n{textwrap.fill(one_line(_method(model, study)), 100)}")
    print(wrote, end="\n" * bool(wrote))


def _check(arguments: Namespace, kind: str) -> None:
    inputs = [arguments.file, arguments.cabinets, arguments.stop_words]
    check_writable(arguments.output, [*TABLES, ".html", *FOR_PAPERS], [*inputs, arguments.save])
    check_saving(arguments, inputs)
    if arguments.save and arguments.by_period:
        raise ValueError("--save writes one model: pick a --period.")
    if arguments.nodes and kind in ("", ".html"):
        raise ValueError("--nodes picks the nodes of a table or figure: give such an --output.")


def _model(arguments: Namespace, top: int) -> Any:
    """α is the paper's setting, so giving one chooses the paper's method."""
    given = {name: value for name in _ROBUST if (value := getattr(arguments, name)) is not None}
    stop_words = arguments.stop_words and hswlm.tokenize(read_text(arguments.stop_words))
    both = {"min_count": arguments.min_count, "stop_words": stop_words}
    alpha = {} if arguments.alpha is None else {"alpha": arguments.alpha}
    model: Any
    if arguments.method == "paper" or (alpha and not arguments.method):
        if given or arguments.controls is not None:
            raise ValueError(
                "The paper's method (--method paper, or --alpha) takes no --fdr, --controls, "
                "--speaker, --phrases or --mask-… option."
            )
        model = hswlm.HSWLM(**alpha, **both)
    elif alpha:
        raise ValueError("--alpha belongs to --method paper. The default method has --fdr.")
    else:
        model = hswlm.RobustHSWLM(tentative=top, **given, **both)
    model.check_settings()
    return model


def _paper_fits(model: Any, arguments: Namespace) -> Iterator[tuple[Any, Any]]:
    """The model of each period, or else of all under ``None``."""
    how = reading_of(arguments) | {"by_period": arguments.by_period}
    counts = hswlm.count_corpus(arguments.file, arguments.levels, arguments.period, **how)
    if not arguments.by_period:
        return iter([(None, model.fit(counts))])
    path, periods = counts.rows.columns.drop("period"), counts.rows["period"]
    return ((p, model.fit(counts[periods == p].group(path))) for p in in_time_order(periods))


def _method(model: Any, study: Study) -> str:
    within = f" in the same {' and '.join(model.controls_)}" * bool(model.controls_)
    speaker = speaker_level(model.tree_.levels, model.speaker)
    evidence = f"each {speaker}" if speaker else "the level below, or else each text,"
    masked = " Speakers' names are left out." * bool(speaker and model.mask_names)
    cabinet = ministers(study)
    return (
        f"A node's terms are those that it uses more than its siblings{within}, with {evidence} as "
        f"evidence, at a false discovery rate of {model.fdr}.{masked} Tentative terms are only the "
        f"best of the rest: do not quote them as findings. {cabinet}"
        + " --where 'role!=minister' leaves them out."
        * ("%" in cabinet)
    )


def _write(words: dict[Any, pd.DataFrame], arguments: Namespace, for_paper: bool) -> str:
    """Write the terms, and say which. A paper gets the lowest of several levels only if asked."""
    levels = levels_of(next(iter(words.values())))
    tables = {period: with_level(table) for period, table in words.items()}
    for period, table in tables.items() if arguments.by_period else []:
        table.insert(1, "period", period)
    every = pd.concat(tables.values(), ignore_index=True)
    levels = [name for name in levels if every[name].notna().any()] or [ROOT]
    usual = levels if arguments.depth else levels[:-1] or levels
    table = chosen(every, arguments.nodes or (usual if for_paper else None))
    write_terms(table, arguments.output, width=arguments.width)
    tentative = f", {table['tentative'].sum():,} of them tentative," if "tentative" in table else ""
    wrote = counted("Wrote {n} terms", table["term"].count())
    wrote += f"{tentative} to {one_line(arguments.output)}."
    if for_paper and not arguments.nodes and usual != levels:
        wrote += f" It has every {' and '.join(usual)}; --nodes takes {levels[-1]}, or any names."
    return wrote


def _show(words: dict[Any, pd.DataFrame], arguments: Namespace) -> None:
    for period, table in words.items():
        if period is not None:
            print(f"== {one_line(period)} ==")
        table = table.dropna(subset="term")
        for node in _nodes(_summary(table) if arguments.output else table):
            print(*_lines(node, ", " if "reason" in table else " "), sep="\n")


def _summary(words: pd.DataFrame) -> pd.DataFrame:
    """The first terms of the nodes above the lowest level, as deep as fits on a screen."""
    levels = levels_of(words)
    node = words.groupby(levels, dropna=False, sort=False).ngroup()
    depth = words[levels].notna().sum(axis=1)
    fits = [d for d in range(1, len(levels)) if node[depth <= d].nunique() <= _SUMMARY_NODES]
    shown = (depth <= max(fits, default=1)) & (node <= _SUMMARY_NODES)
    return words[shown].groupby(node).head(_SUMMARY_TERMS)


def _nodes(words: pd.DataFrame) -> list[Node]:
    """Parents before their children."""
    levels, nodes = levels_of(words), dict[tuple[str, ...], Node]({(): Node((), {"": []})})
    for row in words.astype(dict.fromkeys(levels, "str")).to_dict("records"):
        path = tuple(row[level] for level in levels if isinstance(row[level], str))
        for depth in range(1, len(path) + 1):  # a parent without terms still heads its children
            nodes.setdefault(path[:depth], Node(path[:depth], {"": []}))
        nodes[path].terms.setdefault(row.get("reason", ""), []).append(row)
    return [nodes[path] for path in sorted(nodes)]


def _lines(node: Node, separator: str) -> Iterator[str]:
    for reason, rows in node.terms.items():
        name = f"tentative ({reason})" if reason else node.path[-1] if node.path else "(root)"
        listed = separator.join(row["term"] for row in rows) or "(none established)"
        yield "  " * len(node.path) + "  ? " * bool(reason) + one_line(f"{name}: {listed}")
