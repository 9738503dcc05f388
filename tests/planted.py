"""Simulated parliaments in which we know whose word every word is."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd

import hswlm


def planted(sizes, lengths=3000, *, seed=0, words=4000, own=20, shape=2.0, spread=0.8, periods=1):
    """Counts by status, party, member and period, and the terms planted in each status and party.

    Parties alternate between the statuses. Each member has a rate of their own for every word
    (gamma, with ``shape``), ten hobby-horses, and a log-normal length around the party's.
    """
    rng = np.random.default_rng(seed)
    base = 1 / (np.arange(words) + 3.0)
    terms = np.array([f"w{number}" for number in range(words)])
    parties = [f"P{number}" for number in range(len(sizes))]
    free = iter(rng.permutation(np.arange(30, words // 3)))
    truth = {name: [next(free) for _ in range(own)] for name in ["S0", "S1", *parties]}
    folds = {name: rng.uniform(3, 12, own) for name in truth}
    rows, matrix = [], []
    for number, (party, length) in enumerate(
        zip(parties, np.resize(lengths, len(sizes)), strict=True)
    ):
        for member in range(sizes[number]):
            rate = base * rng.gamma(shape, 1 / shape, words)
            rate[rng.integers(100, words, 10)] = rng.uniform(0.005, 0.03, 10)
            for name in party, f"S{number % 2}":
                rate[truth[name]] *= folds[name]
            for period in range(periods):
                n = 20 + int(length * rng.lognormal(0, spread))
                now = rate * np.random.default_rng([seed, period]).gamma(3, 1, words)
                matrix.append(rng.multinomial(n, now / now.sum()).astype(np.int32))
                rows.append((f"S{number % 2}", party, f"{party} {member}", period))
    rows = pd.DataFrame(rows, columns=["status", "party", "member", "period"])
    truth = {name: set(terms[columns]) for name, columns in truth.items()}
    return hswlm.Counts(np.array(matrix), terms, rows), truth


def spoken(habits, seed=0):
    """Speeches by four parties of twelve in two periods, with more of what ``habits`` yields.

    ``habits`` takes a row, and yields phrases, each with whether that row's speaker favours it.
    """
    rng, rows = np.random.default_rng(seed), []
    words, rates = np.array([f"w{n}" for n in range(300)]), 1 / np.arange(1, 301)
    for period, coalition in (1, "AB"), (2, "AC"):
        for party, seat, _ in product("ABCD", "bcdfghjklmnp", range(4)):
            status = "government" if party in coalition else "opposition"
            row = SimpleNamespace(period=period, status=status, party=party, member=party + seat)
            said = list(rng.choice(words, 150, p=rates / rates.sum()))
            for phrase, favoured in habits(row):
                said += [phrase] * rng.poisson(1.5 if favoured else 0.02)
            rows.append(vars(row) | {"text": " ".join(rng.permutation(said)) + "."})
    return pd.DataFrame(rows)
