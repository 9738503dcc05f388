"""A simulated parliament, in which we know whose word every word is."""

from typing import Any

import numpy as np
import pandas as pd

from ..plumbing.files import DATA

_SEATS = {"Alder": 14, "Birch": 12, "Cedar": 9, "Elm": 7, "Fir": 6, "Hazel": 6}
_COALITIONS = {
    "period 1": {"Alder", "Cedar"},
    "period 2": {"Birch", "Cedar", "Elm"},
    "period 3": {"Alder", "Fir", "Hazel"},  # government and opposition change places entirely
}
# The share of a speech that each source supplies, before chance varies it for each member.
_SHARES = {"common": 0.85, "period": 0.03, "policy": 0.05, "status": 0.01, "party": 0.03}
_SHARES |= {"member": 0.015, "others": 0.015}


def simulated_parliament(seed: int = 0, speeches: int = 12, length: int = 200) -> pd.DataFrame:
    """Three periods of simulated speeches: English words, drawn at random from known sources.

    Each member has a policy field and a hobby-horse. Members also quote the other side and other
    parties, and a third of them are replaced at each election.
    """
    rng, planted = np.random.default_rng(seed), planted_words()
    words = planted.groupby(["source", "owner"], sort=False).groups
    fields = [own for (source, _), own in words.items() if source == "policy"]
    others = planted.index[planted["source"].isin(["status", "party"])]
    seats = [party for party, size in _SEATS.items() for _ in range(size)]
    holders, hobbies, rows = np.arange(len(seats)), dict[int, int](), []
    for period, coalition in _COALITIONS.items():
        holders = np.where(rng.random(len(seats)) < 1 / 3, holders + len(seats), holders)
        for party, holder in zip(seats, holders.tolist(), strict=True):
            status = "government" if party in coalition else "opposition"
            hobby = hobbies.setdefault(holder, len(hobbies) % len(words["member", ""]))
            sources = [
                _zipf(words["common", ""]),
                _zipf(words["period", period]),
                _zipf(fields[rng.integers(len(fields))]),
                _zipf(words["status", status]),
                _zipf(words["party", party]),
                _zipf(words["member", ""][[hobby]]),
                pd.Series(1 / len(others), others),
            ]
            shares = rng.dirichlet(400 * np.array(list(_SHARES.values())))
            mix = pd.concat([share * source for share, source in zip(shares, sources, strict=True)])
            said = rng.choice(mix.index.to_numpy(), (speeches, length), p=mix.to_numpy())
            path = period, status, party, f"Member {holder:03}", "member"
            rows += [(*path, " ".join(speech) + ".") for speech in said]
    return pd.DataFrame(rows, columns=["period", "status", "party", "member", "role", "text"])


def planted_words() -> pd.DataFrame:
    """For each word of the simulated parliament, its ``source`` and the ``owner`` within that."""
    table = pd.read_csv(DATA / "simulated_words.csv", keep_default_na=False)
    return table.assign(term=table.pop("words").str.split()).explode("term").set_index("term")


def _zipf(words: Any) -> pd.Series:
    weights = 1 / np.arange(1, len(words) + 1)
    return pd.Series(weights / weights.sum(), words)
