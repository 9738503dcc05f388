"""ParlaMint, as text with metadata or as TEI."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from ..plumbing.files import DATA, files_of
from ..plumbing.frames import column_key
from . import tei
from .cabinets import side_of
from .decoding import encoding_of, open_text
from .grids import Frames
from .notices import Report
from .options import Options

_CORPUS = r"ParlaMint-(?P<country>[A-Z]+(?:-[A-Z0-9]+)?)(?P<translated>-en)?"
_SITTING = re.compile(_CORPUS + r"_(?P<name>.+?)(\.ana)?\.(xml|txt)")
_ROOT = re.compile(_CORPUS + r"(\.ana)?\.xml")
_COLUMNS = ["id", "date", "country", "house", "status", "party", "member", "speaker_id", "role"]
_TEXT_FORM = {
    **{"from": "date", "body": "house", "party_status": "status"},
    **{"speaker_party": "party", "speaker_name": "member"},
}


def is_root(path: Path) -> bool:
    return path.is_file() and bool(_ROOT.fullmatch(path.name))


def files_of_root(root: Path) -> list[Path]:
    """The files of the one corpus that a root file stands for."""
    return [f for f in files_of(root.parent) if f.name.startswith(root.name.split(".")[0] + "_")]


def sittings(files: Iterable[Path], report: Report) -> list[Path]:
    """One file for each sitting: its text if English metadata lies beside it, or else its TEI.

    A machine translation is read only in the absence of its original.
    """
    found: dict[tuple[str, bool, str], list[Path]] = {}
    for path in files:
        if match := _SITTING.fullmatch(path.name):
            key = match["country"], bool(match["translated"]), match["name"]
            found.setdefault(key, []).append(path)
    originals = {country for country, translated, _ in found if not translated}
    for key in [key for key in found if key[1] and key[0] in originals]:
        note = f"Read ParlaMint-{key[0]}, and not the {{n}} sittings of its translation."
        report.notes[note] += bool(found.pop(key))
    return [min(forms, key=_preference) for _, forms in sorted(found.items())]


def companions(files: Iterable[Path]) -> list[Path]:
    """The files that give some sittings their speakers."""
    return [
        companion
        for path in files
        for companion in (_metadata(path) if path.suffix == ".txt" else tei.register_files(path))
    ]


def read_sittings(files: Sequence[Path], options: Options, report: Report) -> Frames:
    """The sittings' speeches, without transcribers' notes."""
    frames = [
        (
            _read_text(path, options.encoding, report)
            if path.suffix == ".txt"
            else tei.read_sitting(path)
        ).assign(country=path.name.split("_")[0].removeprefix("ParlaMint-").removesuffix("-en"))
        for path in files
    ]
    table = pd.concat(frames, ignore_index=True).reindex(columns=[*_COLUMNS, "chair", "text"])
    labels = table[_COLUMNS].astype("str")
    labels = labels.mask(labels.isin(["-", ""]))
    text = table["text"].astype("str").str.replace(r"\[\[.*?\]\]+", " ", regex=True)
    yield labels.drop(columns="status").assign(
        house=labels["house"].str.lower(),
        stated_status=side_of(labels["status"]),
        party=labels["party"].str.extract(r"([^;\s-][^;]*)", expand=False),
        chair=table["chair"].eq(True),
        text=text.str.replace(r"\s\s+|[\t\r\n]", " ", regex=True).str.strip(),
    )


def _metadata(text: Path) -> list[Path]:
    endings = ["-meta-en.tsv", "-meta.tsv"]  # the -ana-meta files hold sentiment
    return [path for end in endings if (path := text.with_name(text.stem + end)).is_file()]


def _preference(path: Path) -> tuple[int, Path]:
    if path.suffix == ".xml":
        return 1 + path.name.endswith(".ana.xml"), path
    return (0 if any(meta.name.endswith("-en.tsv") for meta in _metadata(path)) else 3), path


def _read_text(path: Path, encoding: str | None, report: Report) -> pd.DataFrame:
    if not (metadata := _metadata(path)):
        raise ValueError(f"{path.name} needs its metadata beside it: {path.stem}-meta-en.tsv.")
    with open_text(path, encoding or encoding_of(path, report)) as file:
        texts = dict(line.partition("\t")[::2] for line in file if line.strip())
    with open_text(metadata[0], encoding or encoding_of(metadata[0], report)) as file:
        header, *rows = filter(any, csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = [_TEXT_FORM.get(column_key(name), column_key(name)) for name in header]
    table = pd.DataFrame([dict(zip(names, row, strict=False)) for row in rows], columns=names)
    if missing := {"id", "date", "party", "member", "speaker_role"} - set(names):
        raise ValueError(
            f"{metadata[0].name} is not ParlaMint metadata: it has no {sorted(missing)}."
        )
    roles = table["speaker_role"].map(column_key).map(_roles())
    table["chair"] = roles == "chair"
    if roles.hasnans and not table["chair"].any():
        raise ValueError(
            f"{metadata[0].name} gives the roles {sorted(set(table['speaker_role']))}, so the "
            f"chair cannot be told apart. Keep {path.stem}-meta-en.tsv beside it."
        )
    if "speaker_minister" in table:
        minister = table["speaker_minister"].map(column_key) == "minister"
        table["role"] = minister.map({True: "minister", False: "member"})
    unlisted = pd.DataFrame({"id": sorted(texts.keys() - set(table["id"]))}, dtype="str")
    table = pd.concat([table.loc[:, table.columns.isin([*_COLUMNS, "chair"])], unlisted])
    return table.assign(text=table["id"].map(texts))


@cache
def _roles() -> dict[str, str]:
    """The role behind each of its names, in the languages of ParlaMint's taxonomy."""
    table = pd.read_csv(DATA / "parlamint_roles.csv", dtype="str").melt("language").dropna()
    unstated = dict.fromkeys(["", "-", "unknown", "government", "speaker"], "regular")
    return unstated | dict(zip(table["value"].map(column_key), table["variable"], strict=True))
