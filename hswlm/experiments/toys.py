"""Invented corpora, small enough to print."""

import pandas as pd

_PARTIES = {
    "Alder": ("wages", {"Ann": "otters", "Abe": "trains"}),
    "Birch": ("taxes", {"Bea": "opera", "Bob": "dikes"}),
    "Cedar": ("farms", {"Cas": "chess", "Cleo": "bees"}),
    "Elm": ("climate", {"Eli": "ferries", "Eve": "castles"}),
}


def toy_parliament(government: tuple[str, ...] = ("Alder", "Cedar")) -> pd.DataFrame:
    """Four parties of the simulated parliament, with two members each who say ten words."""
    rows = []
    for party, (theme, members) in _PARTIES.items():
        status, sign = ("government", "agree") if party in government else ("opposition", "failure")
        for member, hobby in members.items():
            words = ["chair"] * 4 + [sign] + [theme] * 3 + [hobby] * 2
            rows.append((status, party, member, " ".join(words)))
    return pd.DataFrame(sorted(rows), columns=["status", "party", "member", "text"])


def toy_sentences() -> pd.DataFrame:
    """Eight invented sentences on two topics, of which the first of each is labelled."""
    rows = [
        ("money", "The bank raised the interest on each loan."),
        ("money", "A loan or a mortgage is a debt to a lender."),
        ("money", "The lender took cash deposits and paid interest."),
        ("money", "Cash, mortgage and debt."),
        ("river", "A heron stood in the water of the river."),
        ("river", "The river carried a canoe past the reeds."),
        ("river", "Reeds grow in the water where trout swim."),
        ("river", "Trout, canoe and reeds."),
    ]
    table = pd.DataFrame(rows, columns=["topic", "text"])
    return table.assign(label=table["topic"].mask(table["topic"].duplicated()))
