"""A notebook's parameters: their names, their declared types, and values that fit them."""

import ast
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from ..plumbing.files import NOTEBOOKS
from ..plumbing.messages import suggest
from .values import convert, type_of

_INJECTED = "injected-parameters"
# papermill cannot see a parameter whose annotation has a |, so unions stand in a type comment.
_TYPE_COMMENT = re.compile(r"#\s*type:\s*(?!ignore)(\S+)")


@dataclass(frozen=True)
class Notebook:
    """A notebook, with the type and default of each parameter.

    Its metadata may say what it ``needs``: some ``columns`` of the corpus, or ``wordnet``.
    """

    name: str
    source: str
    types: dict[str, str]
    defaults: dict[str, Any]
    needs: dict[str, Any]

    @classmethod
    def find(cls, name: str | os.PathLike[str]) -> "Notebook":
        """The notebook at a path, or the package's own of that name."""
        own = {path.stem: path for path in NOTEBOOKS.glob("*.ipynb")}
        path = Path(name) if Path(name).is_file() else own.get(str(name).removesuffix(".ipynb"))
        if path is None:
            raise FileNotFoundError(f"There is no notebook {str(name)!r}. {suggest(name, own)}")
        notebook = nbformat.read(path, 4)
        tagged = [c.source for c in notebook.cells if "parameters" in c.metadata.get("tags", [])]
        types, defaults = {}, {}
        source = "\n".join(tagged)
        for line in ast.parse(source).body:
            if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                annotated = line.annotation if isinstance(line, ast.AnnAssign) else None
                key = ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target)
                try:
                    defaults[key] = ast.literal_eval(line.value)
                except ValueError as error:
                    raise ValueError(f"{path.name} must give {key} a plain default.") from error
                comment = _TYPE_COMMENT.search(source.split("\n")[(line.end_lineno or 1) - 1])
                declared = ast.unparse(annotated) if annotated else comment and comment[1]
                types[key] = declared or type_of(defaults[key])
        notebook.cells = [c for c in notebook.cells if _INJECTED not in c.metadata.get("tags", [])]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        return cls(
            path.stem,
            nbformat.writes(notebook),
            types,
            defaults,
            notebook.metadata.get("needs", {}),
        )

    def typed(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values as their declared types. A string is read as it would be typed."""
        _check_names(values, self.types)
        typed = {}
        for name, value in values.items():
            try:
                typed[name] = convert(value, self.types[name])
            except ValueError:
                raise ValueError(
                    f"{self.name}: expected {name} to be {self.types[name]}, got {value!r}."
                ) from None
        return typed

    def with_values(self, values: Mapping[str, Any]) -> str:
        """The notebook with a cell that sets some values, as papermill would add it.

        papermill's own turns a tuple into a string, and warns of names that it cannot see.
        """
        notebook = nbformat.reads(self.source, 4)
        notebook.metadata["hswlm"] = {
            "name": self.name,
            "values": repr(dict(values)),
            "defaults": repr(self.defaults),
        }
        notebook.metadata["papermill"] = {"parameters": dict(values)}
        if values:
            last = max(
                number
                for number, cell in enumerate(notebook.cells)
                if "parameters" in cell.metadata.get("tags", [])
            )
            lines = ["# Parameters", *(f"{name} = {value!r}" for name, value in values.items())]
            cell = nbformat.v4.new_code_cell("\n".join(lines), metadata={"tags": [_INJECTED]})
            notebook = nbformat.v4.upgrade(notebook)  # older ones have no identifiers for cells
            notebook.cells.insert(last + 1, cell)
        return nbformat.writes(notebook)


def deal_out(values: Mapping[str, Any], books: Sequence[Notebook]) -> list[dict[str, Any]]:
    """For each notebook, the values that it takes, typed. A name that none takes is an error."""
    _check_names(values, {name for book in books for name in book.types})
    return [book.typed({k: v for k, v in values.items() if k in book.types}) for book in books]


def _check_names(given: Iterable[str], known: Iterable[str]) -> None:
    for name in sorted(set(given) - set(known)):
        raise ValueError(f"There is no parameter {name!r}. {suggest(name, known)}")
