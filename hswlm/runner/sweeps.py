"""Running notebooks once, or over a grid of parameters, and collecting what they record."""

import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import yaml

from ..corpus.sources import files_behind
from ..corpus.sweep_cache import named_paths
from ..plumbing.files import NOTEBOOKS
from ..plumbing.messages import suggest
from ..plumbing.outputs import check_free, check_output, is_ours, writing
from .execution import Outcome, code_fingerprint, execute_all, fingerprint
from .parameters import Notebook, deal_out
from .results import SUMMARY, Point, failed, summarize

PathLike = str | os.PathLike[str]


def sweep(
    notebook: PathLike,
    grid: Mapping[str, Any],
    output: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Execute a notebook for each combination of values, and return all results in long form.

    ``grid`` maps a parameter to its values. ``output`` gets each executed notebook and
    ``results.csv``. Points already there are reused if their notebook, input files and package
    code are unchanged, and other sweeps' points stay in that file. A point that fails gets one
    row, with its ``error``.
    """
    book = Notebook.find(notebook)
    axes = [v if pd.api.types.is_list_like(v) else [v] for v in grid.values()]
    typed = (book.typed(dict(zip(grid, values, strict=True))) for values in product(*axes))
    points = list({repr(point): point for point in typed}.values())
    if not points:
        raise ValueError("The grid has no points: a parameter has no values.")
    contents, code = cache(_contents), code_fingerprint()
    cells = [cell["source"] for cell in json.loads(book.source)["cells"]]

    def file_of(point: dict[str, Any]) -> Path:
        values = book.defaults | point
        read = {name: value for name, value in values.items() if name != "output"}
        files = [contents(path, Path(output)) for path in named_paths(read)]
        key = joblib.hash(repr([cells, sorted(values.items()), files, code]))
        return Path(output, f"{book.name}-{key[:12]}.ipynb")

    def is_stale(point: Point) -> bool:
        return point.name == book.name and point.file.name != file_of(point.values).name

    files = [file_of(point) for point in points]
    missing = [number for number, file in enumerate(files) if not Point.read(file)]
    return _run([book] * len(points), points, files, missing, workers, scheduler, is_stale)


def run(
    notebooks: Sequence[PathLike] = (),
    parameters: Mapping[str, Any] | None = None,
    output: PathLike = "runs",
    *,
    workers: int | None = None,
) -> pd.DataFrame:
    """Execute notebooks (by default all the package's), each with the parameters that it has."""
    books = [Notebook.find(name) for name in notebooks or sorted(NOTEBOOKS.glob("*.ipynb"))]
    points = deal_out(parameters or {}, books)
    files = [Path(output, f"{book.name}.ipynb") for book in books]
    for file in files:
        check_output(file, [".ipynb"], notebooks)
        if files.count(file) > 1:
            raise ValueError(f"Two notebooks are called {file.stem}, and would share one output.")
    return _run(books, points, files, range(len(books)), workers, None, lambda _: False)


def read_sweep(path: PathLike) -> dict[str, Any]:
    """The arguments of ``sweep`` from a YAML file. Values stay text until their type is known."""
    try:
        plan = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)  # builds only strings
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(plan, dict) or not isinstance(plan.get("grid", {}), dict):
        raise ValueError(f"Expected {path} to hold 'notebook:' and a mapping under 'grid:'.")
    known = ["notebook", "grid", "output", "scheduler"]
    for key in plan.keys() - set(known):
        raise ValueError(f"{path} has an unknown key {key!r}. {suggest(key, known)}")
    return plan


def _run(
    books: Sequence[Notebook],
    points: Sequence[dict[str, Any]],
    files: Sequence[Path],
    todo: Sequence[int],
    workers: int | None,
    scheduler: str | None,
    is_stale: Callable[[Point], bool],
) -> pd.DataFrame:
    summary = files[0].with_name(SUMMARY)
    check_output(summary, [".csv"], named_paths(list(points)))
    for file in summary, *files, *map(failed, files):
        check_free(file)
    errors = {}
    jobs = [books[number].with_values(points[number]) for number in todo]
    for job, outcome in execute_all(jobs, workers, scheduler):
        number = todo[job]
        _keep(outcome, files[number])
        if outcome.error:
            errors[number] = outcome.error
            where = f"{books[number].name} {points[number] or ''}".strip()
            warnings.warn(f"{where} failed: {outcome.error}", stacklevel=3)
    done = []
    for number, (book, values, file) in enumerate(zip(books, points, files, strict=True)):
        if number in errors or not (point := Point.read(file)):
            rows = [{"error": errors.get(number, "Its notebook changed before it was read.")}]
            point = Point(failed(file), book.name, values, book.defaults, rows)
        done.append(point._replace(values=values))
    return summarize(done, is_stale)


def _keep(outcome: Outcome, file: Path) -> None:
    keep, stale = (failed(file), file) if outcome.error else (file, failed(file))
    if outcome.notebook:
        with writing(keep) as draft:
            draft.write_text(outcome.notebook, "utf-8")
    if is_ours(stale):
        stale.unlink(missing_ok=True)


def _contents(path: Path, output: Path) -> str:
    """The fingerprint of all that reading a path may open, less what the sweep itself writes."""

    def is_result(file: Path) -> bool:
        inside = file.resolve().parent == output.resolve()
        return inside and (file.suffix == ".ipynb" or file.name == SUMMARY)

    return fingerprint((f for f in files_behind(path) if f.is_file() and not is_result(f)), path)
