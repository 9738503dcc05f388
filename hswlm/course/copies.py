"""Copies of the notebooks, for readers and for students."""

import ast
import os
import textwrap
from pathlib import Path

import nbformat

from ..plumbing.files import NOTEBOOKS, atomic


def without_solution(source: str) -> str:
    """A cell up to its ``# SOLUTION`` line, and then its last statement with ``...`` to fill in."""
    task, marker, solution = source.partition("# SOLUTION\n")
    if not marker:
        return source
    last = ast.parse(textwrap.dedent(solution)).body[-1]
    return task + (
        f"{ast.unparse(last.targets[0])} = ..." if isinstance(last, ast.Assign) else "return ..."
    )


def for_students(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The notebook with ``...`` for each answer, and no outputs."""
    copy = nbformat.reads(nbformat.writes(notebook), 4)
    for cell in copy.cells:
        if cell.cell_type == "code":
            cell.update(source=without_solution(cell.source), outputs=[], execution_count=None)
    return copy


def copy_notebooks(folder: str | os.PathLike[str], student: bool = False) -> list[Path]:
    """Write the notebooks and their guide to a folder. No existing file is replaced."""
    sources = sorted([*NOTEBOOKS.glob("*.ipynb"), NOTEBOOKS / "README.md"])
    targets = [Path(folder, source.name) for source in sources]
    for target in filter(Path.exists, targets):
        raise FileExistsError(f"{target} exists and may hold someone's work: use an empty folder.")
    for source, target in zip(sources, targets, strict=True):
        with atomic(target) as draft:
            if student and source.suffix == ".ipynb":
                nbformat.write(for_students(nbformat.read(source, 4)), draft)
            else:
                draft.write_bytes(source.read_bytes())
    return targets
