"""The command that lists each node's terms."""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd

import hswlm

from ...base.cluster import connect
from ...base.messages import counted, one_line
from ...base.outputs import writing
from ...corpus.decoding import read_text
from ...corpus.options import column_key
from ...estimation.hierarchical.tree import speaker_level
from ..export import TABLES, render, write_table
from .arguments import check_writable, reading_of

_ROBUST = ["fdr", "speaker", "phrases", "mask_names", "mask_parties"]
_SUMMARY_NODES, _SUMMARY_TERMS = 40, 8


class Node(NamedTuple):
    """A node's path, and its terms under the reason why they are tentative, or under ""."""

    path: tuple[str, ...]
    terms: dict[str, list[dict[str, Any]]]


def terms(arguments: Namespace) -> None:
    inputs = [arguments.file, arguments.cabinets, arguments.stop_words]
    check_writable(arguments.output, [*TABLES, ".html"], [*inputs, arguments.save])
    if arguments.save:
        check_writable(arguments.save, [".parquet"], inputs)
        if arguments.by_period or arguments.save == arguments.output:
            raise ValueError("--save writes one model to its own file: pick a --period and a name.")
    model = _model(arguments)
    with ExitStack() as stack:
        if arguments.scheduler:
            stack.enter_context(connect(arguments.scheduler))
            stack.enter_context(joblib.parallel_config("dask"))
        parts = _counts(model, arguments)
    words = {}
    for period in list(parts):
        table = model.fit(parts.pop(period)).top_terms(arguments.top)
        asked = [name for name in arguments.levels or [] if name in model.tree_.levels]
        deep = model.tree_.levels[arguments.depth or len(asked or model.tree_.levels) :]
        words[period] = table[table[deep].isna().all(axis=1)].drop(columns=deep)
    if arguments.save:
        with writing(arguments.save) as draft:
            hswlm.save(model, draft)
    _show(words, _method(model), arguments)


def _model(arguments: Namespace) -> Any:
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
        model = hswlm.RobustHSWLM(tentative=arguments.top, **given, **both)
    model.check_settings()
    return model


def _counts(model: Any, arguments: Namespace) -> dict[Any, Any]:
    """The counts of each period, or else of all under ``None``."""
    file, levels, period, how = (
        arguments.file,
        arguments.levels,
        arguments.period,
        reading_of(arguments),
    )
    if isinstance(model, hswlm.HSWLM):
        counts = hswlm.count_corpus(file, levels, period, by_period=arguments.by_period, **how)
        if not arguments.by_period:
            return {None: counts}
        path = [level for level in counts.rows if level != "period"]
        return {
            p: counts[at].group(path) for p, at in counts.rows.groupby("period").indices.items()
        }
    controls = arguments.controls
    if not arguments.by_period:
        return {None: model.count_corpus(file, levels, controls, period, **how)}
    controls = ["period", *(name for name in controls or [] if column_key(name) != "period")]
    levels = levels and [name for name in levels if column_key(name) != "period"]
    tally = model.count_corpus(file, levels, controls, period, **how)
    return {p: tally[at] for p, at in tally.counts.rows.groupby("period").indices.items()}


def _method(model: Any) -> str:
    if isinstance(model, hswlm.HSWLM):
        return f"Each node lists the words that no other level explains (α = {model.alpha})."
    within = f" in the same {' and '.join(model.controls_)}" * bool(model.controls_)
    speaker = speaker_level(model.tree_.levels, model.speaker)
    evidence = f"each {speaker}" if speaker else "the level below, or else each text,"
    masked = " Speakers' names are left out." * bool(speaker and model.mask_names)
    return (
        f"A node's terms are those that it uses more than its siblings{within}, with {evidence} as "
        f"evidence, at a false discovery rate of {model.fdr}.{masked} Tentative terms are only the "
        "best of the rest: do not quote them as findings."
    )


def _show(words: dict[Any, pd.DataFrame], method: str, arguments: Namespace) -> None:
    output: Path | None = arguments.output
    robust, shown = "reason" in next(iter(words.values())), words
    if output and output.suffix.lower() == ".html":
        periods = {period: _nodes(table) for period, table in words.items()}
        about = {"source": Path(arguments.file).name, "method": method, "notes": arguments.notes}
        with writing(output) as draft:
            draft.write_text(render("report.html", periods=periods, **about), "utf-8")
    elif output and arguments.by_period:
        write_table(pd.concat(words, names=["period"]).reset_index("period"), output)
    elif output:
        write_table(words[None], output)
    if output:
        shown = {period: _summary(table) for period, table in words.items()}
    for period, table in shown.items():
        if period is not None:
            print(f"== {one_line(period)} ==")
        for node in _nodes(table):
            print(*_lines(node, ", " if robust else " "), sep="\n")
    if robust:
        print(f"\n{textwrap.fill(one_line(method), 100)}")
    if output:
        tentative = sum(table["tentative"].sum() for table in words.values()) if robust else 0
        wrote = counted("Wrote {n} terms", sum(map(len, words.values())))
        print(f"{wrote}{f', {tentative:,} of them tentative,' * robust} to {one_line(output)}.")


def _levels(words: pd.DataFrame) -> list[str]:
    return list(words.columns[: words.columns.get_loc("term")])


def _summary(words: pd.DataFrame) -> pd.DataFrame:
    """The first terms of the nodes above the lowest level, as deep as fits on a screen."""
    levels = _levels(words)
    node = words.groupby(levels, dropna=False, sort=False).ngroup()
    depth = words[levels].notna().sum(axis=1)
    fits = [d for d in range(1, len(levels)) if node[depth <= d].nunique() <= _SUMMARY_NODES]
    shown = (depth <= max(fits, default=1)) & (node <= _SUMMARY_NODES)
    return words[shown].groupby(node).head(_SUMMARY_TERMS)


def _nodes(words: pd.DataFrame) -> list[Node]:
    """Parents before their children."""
    levels, nodes = _levels(words), dict[tuple[str, ...], Node]({(): Node((), {"": []})})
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
