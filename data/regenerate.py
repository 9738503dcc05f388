"""Write the stored result tables again by running the notebooks, or check them."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

import hswlm
from hswlm.runner.sweeps import read_sweep, run, sweep

HERE = Path(__file__).parent
NOTEBOOKS = [
    "hswlm_4_2_classification",
    "hswlm_4_1_data",
    "hswlm_4_3_invariance",
    "hswlm_5_conclusions",
    "hswlm_6_beyond",
]
# The paper's example, "chairman", "agree", "Bible" and "charity", in each language.
EXAMPLE = {
    "dutch": ["voorzitter", "akkoord", "bijbel", "liefdadigheid"],
    "german": ["präsident", "einverstanden", "bibel", "nächstenliebe"],
}
# Percentages may be off by one item of the smallest cell; anything else by 0.01 and 0.1%.
PERCENT = ["cells", "summary", "held out", "calibration", "ablation", "gains", "new speakers"]
PERCENT_TOLERANCE, TOLERANCE = 0.75, 0.01


def differences(new: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """The rows that only one table has, or whose values differ by more than the tolerance."""
    keys = [column for column in stored if column != "value"]
    new, stored = (table.astype(dict.fromkeys(keys, "str")) for table in (new, stored))
    both = stored.merge(new, "outer", keys, suffixes=("_stored", ""), indicator=True)
    in_percent = both["result"].isin(PERCENT)
    allowed = (TOLERANCE + both["value"].abs() / 1000).mask(in_percent, PERCENT_TOLERANCE)
    off = (both["value"] - both["value_stored"]).abs() > allowed
    off |= both["value"].isna() != both["value_stored"].isna()
    return both[off | (both["_merge"] != "both")].dropna(axis=1, how="all")


def keep(results: pd.DataFrame, path: Path, check: bool) -> None:
    if results["error"].notna().any():
        raise SystemExit(f"{path.name} is unchanged, because a notebook failed.")
    table = results.drop(columns=["corpus", "example", "error", "notebook"], errors="ignore")
    table = table.mask(table == "").round({"value": 6})
    if not check:
        hswlm.write_table(table, path, overwrite=True)
    elif len(off := differences(table, pd.read_csv(path, dtype="str").astype({"value": float}))):
        raise SystemExit(f"{path.name} no longer matches the notebooks:\n{off.to_string()}")
    print(f"{path.name}: {len(table)} values {'agree' if check else 'written'}")


def conventions(corpus: str, check: bool) -> None:
    """The table behind the README's figure."""
    speeches, path = hswlm.read_corpus(corpus), HERE / "conventions.csv"
    model = hswlm.RobustHSWLM().fit(speeches["text"], speeches[["party", "member"]])
    table = model.top_terms(12, ["party"]).drop(columns=["member", "reason"]).round(5)
    if check:
        pd.testing.assert_frame_equal(table, pd.read_csv(path), check_dtype=False, atol=1e-4)
    else:
        hswlm.write_table(table, path, overwrite=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dutch", help="the path of the Dutch corpus")
    parser.add_argument("--german", help="the path of the German corpus")
    parser.add_argument("--conventions", help="the path of the convention speeches")
    parser.add_argument("--figure", action="store_true", help="draw the README's figure")
    parser.add_argument("--fdr", help="the path of the Dutch corpus, for the sweep of fdr")
    parser.add_argument("--share", action="store_true", help="the sweep of the labelled share")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    arguments = parser.parse_args()
    if arguments.conventions:
        conventions(arguments.conventions, arguments.check)
    if arguments.figure:
        figure = hswlm.plot_terms(pd.read_csv(HERE / "conventions.csv"), width=7)
        figure.savefig(HERE.parent / "docs/terms.png", dpi=220)
    with tempfile.TemporaryDirectory() as scratch:
        for name in EXAMPLE:
            if corpus := getattr(arguments, name):
                results = run(NOTEBOOKS, {"corpus": corpus, "example": EXAMPLE[name]}, scratch)
                keep(results, HERE / "parliaments" / f"{name}.csv", arguments.check)
        for name, corpus in ("fdr", arguments.fdr), ("share", arguments.share and "reuters"):
            if corpus:
                plan = read_sweep(HERE / "sweeps" / f"{name}.yaml")
                results = sweep(plan["notebook"], plan["grid"] | {"corpus": corpus}, scratch)
                wanted = results["result"].isin(["new speakers", "F1"]) | results["error"].notna()
                results = results[wanted].dropna(axis=1, how="all").assign(error=results["error"])
                keep(results, HERE / "sweeps" / f"{name}.csv", arguments.check)
