"""The commands that run and copy notebooks."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from ...base.files import NOTEBOOKS
from ...corpus import nltk_data
from ...corpus.options import reading_options
from ...corpus.reading import columns_of
from .. import sweeps
from ..course import copy_notebooks
from ..parameters import Notebook, deal_out
from ..values import split

_LABELLING = "label_your_own"


def run(arguments: Namespace) -> None:
    parameters = dict(arguments.parameter)
    everything = sorted(NOTEBOOKS.glob("*.ipynb"))
    books = [Notebook.find(name) for name in arguments.notebooks or everything]
    points = deal_out(parameters, books)  # a wrong one fails before anything is read or downloaded
    skipped = {}
    if not arguments.notebooks:
        skipped = _unfit(books, {name: value for point in points for name, value in point.items()})
    elif set(_tlm(books)) - {_LABELLING} or (
        _tlm(books) and parameters.get("corpus", "reuters") == "reuters"
    ):
        nltk_data.download()
    names = arguments.notebooks or [b.name for b in books if b.name not in skipped]
    taken = {name for book in books if book.name not in skipped for name in book.types}
    parameters = {name: value for name, value in parameters.items() if name in taken}
    results = sweeps.run(names, parameters, arguments.output, workers=arguments.workers)
    _conclude(results, arguments.output, skipped)


def sweep(arguments: Namespace) -> None:
    plan = {"notebook": arguments.notebook}
    if arguments.notebook.lower().endswith((".yml", ".yaml")):
        plan = sweeps.read_sweep(arguments.notebook)
    if "notebook" not in plan:
        raise ValueError(f"{arguments.notebook} does not name a notebook.")
    given: dict[str, list] = {}
    for name, values in arguments.grid:
        given.setdefault(name, []).extend(split(values))
    output = arguments.output or plan.get("output") or Path("runs", Path(plan["notebook"]).stem)
    if _tlm([Notebook.find(plan["notebook"])]):
        nltk_data.download()
    results = sweeps.sweep(
        plan["notebook"],
        dict(plan.get("grid", {})) | given,
        output,
        workers=arguments.workers,
        scheduler=arguments.scheduler or plan.get("scheduler"),
    )
    _conclude(results, output, {})


def copy(arguments: Namespace) -> None:
    print(f"Wrote {len(copy_notebooks(arguments.folder, arguments.student))} files.")


def setup(_: Namespace) -> None:
    nltk_data.download()
    print("WordNet and Reuters are ready.")


def _unfit(books: list[Notebook], parameters: dict[str, Any]) -> dict[str, str]:
    """The notebooks that cannot run with what is here, and why. Missing data is fetched."""
    unfit: dict[str, str] = {}
    if "corpus" in parameters:
        if parameters["corpus"] == "reuters":
            nltk_data.download()
        columns = set(columns_of(parameters["corpus"], **reading_options(parameters)))
        if lacks := [n for n in ("period", "status", "party", "member") if n not in columns]:
            reason = f"The corpus has no {', '.join(lacks)}; see `columns` and `cabinets`."
            unfit |= {
                b.name: reason
                for b in books
                if b.name.startswith(("hswlm_4", "hswlm_5", "hswlm_6"))
            }
        books = [book for book in books if book.name != _LABELLING]  # it takes any corpus
        if "topic" not in columns:
            return unfit | dict.fromkeys(_tlm(books), "The corpus has no topic; see `columns`.")
    try:
        nltk_data.download()
    except OSError as error:
        unfit |= dict.fromkeys(_tlm(books), str(error))
    return unfit


def _tlm(books: list[Notebook]) -> list[str]:
    return [book.name for book in books if book.name.startswith(("tlm_", _LABELLING))]


def _conclude(results: pd.DataFrame, output: str | Path, skipped: dict[str, str]) -> None:
    total, failed = results["notebook"].nunique(), results["error"].count()
    print(
        f"{total - failed} of {total + len(skipped)} notebooks ran; "
        f"they and results.csv are in {output}.",
        flush=True,
    )
    for reason in dict.fromkeys(skipped.values()):
        names = [name for name in skipped if skipped[name] == reason]
        warnings.warn(f"Skipping {', '.join(names)}. {reason}", stacklevel=1)
    if failed:
        raise RuntimeError(f"{failed} failed; each is kept as NAME.failed.ipynb.")
