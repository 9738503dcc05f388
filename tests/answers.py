"""For each notebook's exercises in turn: answers that a student might give, in place of ours.

Each is a list of wrong ones, and a list of right ones that are spelt or worked out otherwise.
"""

# ruff: noqa: E501
ANSWERS = {
    "hswlm_1_introduction": [
        (
            ["3", "toy['text'].str.contains(word).sum()", "paths[toy['text'].str.contains(word)].nunique().gt(1).sum()"],
            ["int(paths[toy['text'].str.contains(word)].nunique().eq(1).sum())"],
        ),
        (["{'chair'}", "{'chair', 'agree', 'failure'}", "'agree'"], ["['Agree', 'chair ']", "'chair, agree'"]),
    ],
    "hswlm_2_related_work": [
        (
            ["2 * own * np.log(own.clip(lower=1) / (everyone / 4))", "(own - everyone / 4) ** 2 / (everyone / 4)"],
            [],
        ),
        (["'log-odds'", "'HSWLM'"], ["'TF-IDF'", "'tf idf'", "'tfidf'"]),
    ],
    "hswlm_3_1_parsimonization": [
        (
            ["(1 - alpha) / alpha", "(1 - alpha) / (alpha + (1 - alpha) * b.sum())", "-7 * (f / b).min()"],
            [],
        ),
        (["0.5", "0.298", "1 / 8"], ["0.111", "'0.111'", "[0.112]"]),
    ],
    "hswlm_3_2_estimation": [
        (["1", "2", "len(nodes)"], []),
        (["'parties'", "'statuses'"], ["'Root'", "' root. '"]),
    ],
    "hswlm_4_1_data": [
        (
            [
                "(table[table['period'].isin([earlier, later])].groupby('party')['status'].nunique() > 1).mean()",
                "table.query('period == @later and status == \"government\"')['members'].sum() / table.query('period == @later')['members'].sum()",
            ],
            [],
        ),
        (["{'PvdA'}", "{'PvdA', 'ChristenUnie', 'CDA'}"], ["['pvda', 'Christen Unie']"]),
    ],
    "hswlm_4_2_classification": [
        (
            [
                "table['right'].mean()",
                "table.groupby('truth')['right'].mean().mean()",
                "table.groupby(['cell', 'truth'])['right'].mean().mean()",
            ],
            ["table.pivot_table('right', 'truth', 'cell').mean().mean()"],
        ),
        (["0", "1", "0.25"], ["4 / 8", "'50%'"]),
    ],
    "hswlm_4_3_invariance": [
        (
            [
                "100 * pairs.loc[pairs.groupby('entity')['divergence'].idxmin()].eval('entity == other').mean()",
                "100 * pairs.loc[pairs.groupby('other')['divergence'].idxmin()].eval('entity == other').mean()",
                "2 / 3",
            ],
            [],
        ),
        (["0.45", "0.5", "0.9"], ["1 - 0.45"]),
    ],
    "hswlm_5_conclusions": [
        (
            [
                "first.merge(second).groupby('party').size() / first.groupby('party').size()",
                "len(set(first['term']) & set(second['term'])) / len({*first['term'], *second['term']})",
            ],
            ["{'B': 2 / 3, 'A': 0.25}"],
        ),
        (["{'Dutch status', 'German status'}", "{'Dutch status'}"], ["'dutch status, dutch party, German Status'"]),
    ],
    "hswlm_6_beyond": [
        (
            ["p * len(p)", "p * len(p) / stats.rankdata(p)", "np.sort(stats.false_discovery_control(p))"],
            ["[min(x * len(p) / (p <= x).sum() for x in p[p >= own]) for own in p]"],
        ),
        (["0", "1 / 64", "1 / 10", "1 / 21"], ["0.05", "'5%'"]),
    ],
    "tlm_1_introduction": [
        (
            ["100 * np.mean(truth == guesses)", "100 * np.mean([np.mean(guesses[truth == t] == t) for t in set(truth)])"],
            [],
        ),
        (["0.5", "0", "0.75"], ["1 / 4"]),
    ],
    "tlm_2_related_work": [
        (
            [
                "graph[guess > 0][:, guess < 0].sum()",
                "2 * graph[guess > 0][:, guess < 0].sum() / (guess > 0).sum() / (guess < 0).sum()",
            ],
            ["(guess > 0) @ graph @ (guess < 0) / (guess > 0).sum() / (guess < 0).sum()"],
        ),
        (["0.5", "1"], ["3 / 4", "'75 %'"]),
    ],
    "tlm_3_model": [
        (
            [
                "(x := p_t * np.prod(p_ft.T ** counts, axis=1)) / x.sum()",
                "(x := np.exp(counts @ np.log(p_ft) - (counts @ np.log(p_ft)).max())) / x.sum()",
            ],
            [],
        ),
        (["'p_fc'", "'both'", "'neither'"], ["'P_ct'"]),
    ],
    "tlm_4_experiments": [
        (
            [
                "scores.groupby('method')['micro_f1'].mean()",
                "scores.pivot_table('micro_f1', 'split', 'method').idxmax(axis=1).value_counts()",
            ],
            [],
        ),
        (["'2%'", "0.1"], ["0.05", "'5 %'"]),
    ],
    "tlm_5_conclusion": [
        (["stats.ttest_1samp(d, 0).pvalue", "stats.binomtest(int((d > 0).sum()), len(d)).pvalue"], []),
        (["True"], ["'No'"]),
    ],
}  # fmt: skip
