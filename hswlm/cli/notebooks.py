"""The commands that run and copy notebooks."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from ..corpus import nltk_data
from ..corpus.options import reading_options
from ..corpus.reading import columns_of
from ..course.copies import copy_notebooks
from ..plumbing.files import NOTEBOOKS
from ..runner import sweeps
from ..runner.parameters import Notebook, deal_out
from ..runner.values import split


def run(arguments: Namespace) -> None:
    parameters = dict(arguments.parameter)
    everything = sorted(NOTEBOOKS.glob("*.ipynb"))
    books = [Notebook.find(name) for name in arguments.notebooks or everything]
    points = deal_out(parameters, books)  # a wrong one fails before anything is read or downloaded
    skipped = {}
    if not arguments.notebooks:
        skipped = _unfit(books, points)
    elif any(map(_needs_download, books, points)):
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
    book, grid = Notebook.find(plan["notebook"]), dict(plan.get("grid", {})) | given
    if _needs_download(book, grid):
        nltk_data.download()
    results = sweeps.sweep(
        plan["notebook"],
        grid,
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


def _unfit(books: list[Notebook], points: list[dict[str, Any]]) -> dict[str, str]:
    """The notebooks that cannot run with what is here, and why. Missing data is fetched."""
    given, unfit = {name: value for point in points for name, value in point.items()}, {}
    if "corpus" in given:
        if given["corpus"] == "reuters":
            nltk_data.download()
        columns = columns_of(given["corpus"], **reading_options(given))
        for book in books:
            if lacks := [name for name in book.needs.get("columns", []) if name not in columns]:
                options = "`columns`" + " and `cabinets`" * bool({"period", "status"} & {*lacks})
                unfit[book.name] = f"The corpus has no {', '.join(lacks)}; see {options}."
    waiting = [b.name for b in books if b.name not in unfit and _needs_download(b, given)]
    try:
        if waiting:
            nltk_data.download()
    except OSError as error:
        unfit |= dict.fromkeys(waiting, str(error))
    return unfit


def _needs_download(book: Notebook, values: dict[str, Any]) -> bool:
    """Whether a notebook needs WordNet or Reuters, at some values or grids of its parameters."""
    corpus = (book.defaults | values)["corpus"] if "corpus" in book.defaults else []
    return book.needs.get("wordnet") or "reuters" in (
        corpus if isinstance(corpus, list) else [corpus]
    )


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
