"""Unpacking archives safely."""

import re
import shutil
import tarfile
import zipfile
from pathlib import Path

from ..plumbing.messages import progress

MAX_UNPACKED_BYTES = 100 * 10**9
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)


def is_archive(path: Path) -> bool:
    return path.is_file() and bool(_ARCHIVE.search(path.name))


def unpack(archive: Path, folder: Path) -> None:
    """Extract an archive's plain files. Nothing can land outside ``folder``."""
    room = min(MAX_UNPACKED_BYTES, shutil.disk_usage(folder).free)

    def admit(name: str, size: int) -> None:
        nonlocal room
        room -= size
        if room < 0:
            limit = f"{MAX_UNPACKED_BYTES / 1e9:g} GB"
            raise ValueError(f"{archive.name} unpacks to over {limit}, or to more than is free.")
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise ValueError(f"{archive.name} would write {name!r} outside its folder.")

    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                for entry in zipped.infolist():
                    admit(entry.filename, entry.file_size)
                zipped.extractall(folder, progress(zipped.namelist(), "Unpacking"))
        else:
            with tarfile.open(archive) as tar:
                for member in progress(tar, "Unpacking"):
                    admit(member.name, member.size)
                    if member.isfile():  # never links or devices
                        tar.extract(member, folder, set_attrs=False, filter="data")
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise ValueError(f"{archive.name} is damaged, or is not an archive: {error}") from error
