"""A folder as a corpus: which files are documents, and the labels that the folder gives them."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..plumbing.frames import column_key
from ..plumbing.messages import some
from ..plumbing.outputs import is_ours
from .decoding import read_text, stem, suffix
from .grids import Frames
from .index import read_index, with_index
from .notices import Report
from .options import Options
from .tables import CONVERT, READERS, WORD_AND_PDF, column_names, read_table

_TEXTS = ".txt", ".md"
_README = re.compile(r"_*read[-_ ]?me([-_. ].*)?", re.IGNORECASE)
_PAPERWORK = re.compile(r"licen[cs]e|copying|changelog|citation|codebook|sources", re.IGNORECASE)
_PRINTED_TERMS = re.compile(r"(== .* ==\s+)?\(root\): ")
# The columns of our word lists and saved models, of a sweep's results, and of a table of cabinets.
_OWN_TABLES = [
    {"term", "probability", "count"},
    {"measure", "value", "error", "notebook"},
    {"period", "start", "end", "parties"},
]


def sort_out(
    files: Sequence[Path], root: Path, options: Options, report: Report
) -> tuple[list[Path], pd.DataFrame | None]:
    """A folder's documents: its tables, or else its text files with a row of labels for each."""
    files_left = [file for file in files if not _is_paperwork(file, root)]
    texts = [file for file in files_left if suffix(file) in _TEXTS]
    tables: list[Path] = []
    derived: list[Path] = []  # copies that we wrote count only if there is nothing else
    others: list[Path] = []
    for file in (f for f in files_left if suffix(f) in READERS and suffix(f) not in _TEXTS):
        names = column_names(file, options)
        if names & set(options.text_names):
            predicted = any(re.fullmatch("predicted_.+_probability", name) for name in names)
            (derived if predicted or is_ours(file) else tables).append(file)
        elif not any(own <= names for own in _OWN_TABLES):
            others.append(file)
    # An index may have a column such as "body", so any table that the texts outnumber is tried.
    tried = others + (tables + derived) * (len(texts) > max(1, len(tables)))
    found = {file: read_index(file, texts, root, options, report) for file in tried if texts}
    indexes = {file: index for file, index in found.items() if index is not None}
    tables = [] if indexes else sorted(tables + others)
    chosen = max(tables, texts, key=len) or derived
    skipped = sorted(set(files) - {*chosen, *indexes})
    advice = f" {CONVERT}" * any(suffix(file) in WORD_AND_PDF for file in skipped)
    if not chosen:
        raise ValueError(f"{root.name} holds no tables, texts or ParlaMint sittings.{advice}")
    if skipped:
        names_ = some([file.relative_to(root).as_posix() for file in skipped])
        report.notes[f"Did not read {{n}} files: {names_}.{advice}"] += len(skipped)
    if chosen is not texts:
        return chosen, None
    labels = pd.DataFrame([place(file, root) for file in texts], pd.Index(texts), dtype="str")
    labels = labels[[*labels.columns.drop("file"), "file"]]
    return texts, with_index(labels, list(indexes.values()), report) if indexes else labels


def place(file: Path, root: Path) -> dict[str, str]:
    """A file's folders, as ``level_1``, ``level_2`` and so on, and its name."""
    folders = file.relative_to(root).parts[:-1]
    return {f"level_{n}": folder for n, folder in enumerate(folders, 1)} | {"file": stem(file)}


def read_texts(labels: pd.DataFrame, options: Options, report: Report) -> Frames:
    """One row a file, from labels that are indexed by the files' paths."""
    texts = pd.Series([read_text(path, options.encoding, report) for path in labels.index])
    frame = labels.reset_index(drop=True).assign(text=texts)
    ours = texts.str[:300].map(lambda start: bool(_PRINTED_TERMS.match(start)))
    yield report.drop(frame, ours, "the output of hswlm terms")


def read_placed(
    file: Path, labels: dict[str, str | None], options: Options, report: Report
) -> Frames:
    """One table of a folder, with its place as more columns."""
    for frame in read_table(file, options, report):
        own = set(map(column_key, frame.columns))
        yield frame.assign(**{name: label for name, label in labels.items() if name not in own})


def _is_paperwork(file: Path, root: Path) -> bool:
    at_top = file.parent == root and _PAPERWORK.fullmatch(stem(file))
    return bool(at_top or _README.fullmatch(stem(file)))
