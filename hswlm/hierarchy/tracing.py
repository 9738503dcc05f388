"""Telling why a term is or is not a node's."""

from collections.abc import Sequence

import pandas as pd

from .placement import CHECKS


def story(evidence: pd.Series | str, relatives: Sequence[tuple] = ()) -> pd.DataFrame:
    """A row for each check that a term met: what it found, and whether the term was kept.

    ``evidence`` is the term's row, or else why it has none. ``relatives`` established it.
    """
    columns = ["stage", "finding", "fate"]
    if isinstance(evidence, str):
        return pd.DataFrame([("counting", evidence, "absent")], columns=columns)
    e, holders = (
        evidence,
        " and ".join(" / ".join(map(str, p)) or "the root" for p in relatives[:3]),
    )
    findings = {
        "speakers": f"speakers: {e['speakers']:,}; texts: {e['texts']:,}",
        "rate": f"{e['rate']:.3g} in 1,000 words, against {e['others_rate']:.3g}",
        "top speaker": f"{e['top_share']:.0%} of the uses",
        "chance": f"q = {e['q']:.2g}",
        "level": holders,
    }
    steps = [("counting", f"uses: {e['count']:,.0f}", "used")]
    for check, reasons in CHECKS.items():
        found = "" if check == "rate" and pd.isna(e["others_rate"]) else findings.get(check, "")
        if e["reason"] in reasons:
            steps.append((check, f"{e['reason']} ({found})".removesuffix(" ()"), "lost"))
            break
        steps += [(check, found, "kept")] * bool(found)
    return pd.DataFrame(steps, columns=columns)
