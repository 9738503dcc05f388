"""A reader's answers, in a file that only ever grows, so that none can be lost."""

import hashlib
import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd


class AnswersFile:
    """JSON Lines. A text is known by a digest of its words, so the corpus may be sorted or grow.

    Each line has ``key``, ``label`` (null for none), ``purpose``, ``time``, and the text's start.
    A text's last line counts.
    """

    def __init__(self, path: str | os.PathLike[str], texts: list[str]) -> None:
        self.path, self._texts = Path(path).expanduser().absolute(), texts
        digests = (hashlib.sha256(" ".join(t.split()).encode(errors="replace")) for t in texts)
        self.keys = pd.Series([digest.hexdigest()[:20] for digest in digests], dtype=object)

    def read(self) -> pd.DataFrame:
        """The last ``label`` and ``purpose`` of each key, oldest first."""
        text = self.path.read_text("utf-8-sig", "replace") if self.path.exists() else ""
        rows = []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                row = json.loads(line)
                rows.append((row["key"], row["label"], row["purpose"]))
            except (ValueError, KeyError, TypeError) as error:
                cut_short = isinstance(error, ValueError) and '{"key"'.startswith(line.strip()[:6])
                if not cut_short:
                    raise ValueError(
                        f"Line {number} of {self.path} is no answer, so the file is left alone. "
                        "Give `answers` a file of its own."
                    ) from error
        table = pd.DataFrame(rows, columns=["key", "label", "purpose"], dtype=object)
        return table.drop_duplicates("key", keep="last").set_index("key")

    def add(self, position: int, label: Any, purpose: str) -> None:
        """Write one answer through to the disk."""
        row = {"key": self.keys[position], "label": label, "purpose": purpose}
        row |= {"time": f"{datetime.now(UTC):%FT%TZ}", "start": self._texts[position][:80]}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            broken = file.read() not in (b"", b"\n")  # a crash may have cut the last line short
            file.write(
                b"\n" * broken
                + json.dumps(row, ensure_ascii=False).encode(errors="replace")
                + b"\n"
            )
            file.flush()
            os.fsync(file.fileno())
