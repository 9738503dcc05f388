"""The arguments that every command on a corpus takes."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import hswlm

from ..plumbing.frames import column_key
from ..plumbing.outputs import check_free, check_output, writing


def check_writable(output: Path | None, kinds: list[str], inputs: list[Any]) -> None:
    if output:
        check_output(output, kinds, inputs)
        check_free(output)


def check_saving(arguments: Namespace, inputs: list[Any]) -> None:
    check_writable(arguments.save, [".parquet"], inputs)
    if arguments.save and arguments.save == arguments.output:
        raise ValueError("--save writes the model to a file of its own: give it another name.")


def save_if_asked(model: Any, arguments: Namespace) -> None:
    if arguments.save:
        with writing(arguments.save) as draft:
            hswlm.save(model, draft)


def reading_of(arguments: Namespace) -> dict[str, Any]:
    names = "cabinets", "dayfirst", "encoding", "missing", "remove", "where"
    columns = {column_key(ours): yours or None for ours, yours in arguments.column}
    how = {name: getattr(arguments, name) for name in names}
    return how | {"columns": columns, "parties": dict(arguments.party)}
