"""The result tables that ship in ``data``."""

import pandas as pd

from ..plumbing.files import DATA
from ..plumbing.messages import suggest


def published(result: str, *runs: str) -> pd.DataFrame:
    """A table that the notebooks recorded on the "Dutch" and "German" corpora, or the "paper"'s.

    The column ``corpus`` tells the runs apart. By default, all that have the table are given.
    """
    files = {
        run: DATA / "parliaments" / f"{run.lower()}.csv" for run in ("paper", "Dutch", "German")
    }
    read = {run: pd.read_csv(files[run], dtype="str") for run in runs or files}
    everything = pd.concat(read, names=["corpus"]).reset_index("corpus")
    long = everything[everything["result"] == result].dropna(axis=1, how="all")
    if long.empty:
        raise ValueError(f"There is no result {result!r}. {suggest(result, everything['result'])}")
    keys = [name for name in long if name not in ("notebook", "result", "measure", "value")]
    values = long.set_index([*keys, "measure"])["value"].astype(float)
    wide = values.unstack().reindex(values.index.droplevel("measure").unique())
    return wide[long["measure"].unique()].rename_axis(columns=None).reset_index()


def kept(name: str) -> pd.DataFrame:
    """A table of ``data/tlm``: "slides", "scores", "ablations", "chosen" and so on."""
    return pd.read_csv(DATA / "tlm" / f"{name}.csv")


def swept(name: str) -> pd.DataFrame:
    """The results of an example sweep in ``data/sweeps``: "fdr" or "share"."""
    return pd.read_csv(DATA / "sweeps" / f"{name}.csv")
