"""ParlSpeech V2 (Rauh and Schwalbach 2020), from a file or by name."""

from itertools import chain
from pathlib import Path

import pandas as pd

from ..plumbing.files import cache_folder
from .grids import Frames
from .notices import Report
from .options import Options
from .tables import read_table

DOI = "10.7910/DVN/L4OAKN"
_FILES = {
    "at": "Nationalrat",
    "cz": "PSP",
    "de": "Bundestag",
    "dk": "Folketing",
    "es": "Congreso",
    "gb": "HouseOfCommons",
    "nl": "TweedeKamer",
    "nz": "NZHoR",
    "se": "Riksdagen",
}
NAMES = {f"parlspeech-{code}": f"Corp_{name}_V2.rds" for code, name in _FILES.items()}
PAPER, PAPER_DATES = "parlspeech-paper", ("2006-03-01", "2014-04-30")
NAMES[PAPER] = NAMES["parlspeech-nl"]
_COUNTRIES = {"NLD": "NL", "DEU": "DE", "GBR": "GB", "ESP": "ES"}


def read(name: str, options: Options, report: Report) -> Frames:
    """The named parliament. Its file is downloaded if it is missing, or turns out to be damaged."""
    path = cache_folder() / "parlspeech" / NAMES[name]
    try:
        frames = read_table(path, options, report)
        frames = chain([next(frames)], frames)  # an R file is read whole before its first batch
    except ValueError:
        _download(path)
        frames = read_table(path, options, report)
    return frames


def _download(path: Path) -> None:
    """pooch compares the archive's checksum with a file that is there, and with the new one."""
    import pooch  # slow to import, and rarely needed

    try:
        archive = pooch.create(path.parent, f"doi:{DOI}/", retry_if_failed=1)
        archive.load_registry_from_doi()
        archive.fetch(path.name, progressbar=True)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not download {path.name} ({error}). Get it from https://doi.org/{DOI} "
            "and pass its path."
        ) from error


def standardize(table: pd.DataFrame) -> pd.DataFrame:
    """Give a ParlSpeech table the package's columns; pass any other table through."""
    if not {"chair", "iso3country", "party"} <= set(table.columns):
        return table
    labels = table.drop(columns=["text", "iso3country"])
    return labels.mask(labels == "NA").assign(  # R writes a missing value so
        country=table["iso3country"].replace(_COUNTRIES),
        chair=table["chair"].astype("str").str.lower().isin(["true", "t", "1", "waar", "wahr"]),
        text=table["text"],
    )
