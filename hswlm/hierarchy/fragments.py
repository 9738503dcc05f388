"""Keeping a phrase or its words in a list, but not both."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from ..counts.table import places
from .placement import ELSEWHERE, OVERLAP


def no_fragments(table: pd.DataFrame, terms: pd.Index, phrases: pd.Index) -> pd.DataFrame:
    """Displace the terms that repeat another of their list. Established ones beat tentative ones.

    A phrase beats its fragments if it supplies two thirds of one's excess over the others' rate,
    and a third of every one's. Of two phrases that run into each other, the heavier stays.
    """
    listed = table[["node", "term", "weight"]].assign(
        row=np.arange(len(table)),
        held=table["reason"] == "",
        excess=table["rate"] - table["others_rate"].fillna(0),
    )[table["reason"] != ELSEWHERE]
    used = pd.Series(places(phrases, terms), phrases)
    used = used[used.isin(listed["term"])]

    def with_pieces(cut: Callable[[list[str]], Iterator[list[str]]]) -> pd.DataFrame:
        rows = [(n, " ".join(p)) for phrase, n in used.items() for p in cut(phrase.split(" "))]
        pieces = pd.DataFrame(rows, columns=["term", "piece"]).astype({"term": int, "piece": "str"})
        return listed.merge(pieces)

    wholes = with_pieces(_fragments)
    wholes["piece"] = places(wholes["piece"], terms)
    parts = listed.rename(columns={"term": "piece"})
    pairs = wholes.merge(parts, on=["node", "piece"], suffixes=("", "_part"))
    peers = pairs[pairs["held"] == pairs["held_part"]]
    share = (peers["excess"] / peers["excess_part"]).groupby(peers["row"]).agg(["min", "max"])
    minor = share.index[(share["max"] < 2 / 3) | (share["min"] < 1 / 3)]
    beaten = [*minor, *pairs["row"][pairs["held"] < pairs["held_part"]]]
    lost = [*beaten, *pairs["row_part"][~pairs["row"].isin(beaten)]]

    listed = listed[~listed["row"].isin(lost)].sort_values(["held", "weight"], kind="stable")
    listed["rank"] = np.arange(len(listed))
    tails = with_pieces(lambda words: (words[n:] for n in range(1, len(words) - 1)))
    heads = with_pieces(lambda words: (words[:n] for n in range(2, len(words))))
    runs = tails.merge(heads, on=["node", "piece"]).query("row_x != row_y")
    lost += list(runs["row_x"].where(runs["rank_x"] < runs["rank_y"], runs["row_y"]))
    return table.assign(reason=table["reason"].mask(np.isin(np.arange(len(table)), lost), OVERLAP))


def _fragments(words: list[str]) -> Iterator[list[str]]:
    for size in range(1, len(words)):
        for start in range(len(words) - size + 1):
            yield words[start : start + size]
