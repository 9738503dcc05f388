"""Sentence embeddings from a pretrained model. Each text's is computed once, and kept."""

import hashlib
import os
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..plumbing.defaults import ENCODER
from ..plumbing.files import cache_folder, files_of
from ..plumbing.messages import one_line, progress
from .tokenizing import plain_texts

_BATCH, _CHARACTERS = 64, 20_000  # few encoders read further, and tokenising the rest is slow


def embed(texts: Any, encoder: str | os.PathLike[str] = ENCODER) -> np.ndarray:
    """A vector for each text, from a model of the Hugging Face hub or in a local folder.

    It needs the extra ``embeddings``. The default model knows 50 languages, and like any reads
    only the start of a long text.
    """
    texts = [text[:_CHARACTERS] for text in plain_texts(texts)]
    keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    folder = Path(encoder).expanduser()
    name = str(folder.resolve() if folder.is_dir() else encoder)
    stamps = [(s := f.stat()).st_size + s.st_mtime_ns for f in files_of(folder) if folder.is_dir()]
    with closing(_store(version := repr((name, stamps)))) as store:
        query = "SELECT vector FROM vectors WHERE key = ?"
        found = {text: store.execute(query, [key]).fetchone() for text, key in keys.items()}
        new = sorted((t for t in keys if not found[t]), key=lambda text: (-len(text), text))
        for start in progress(range(0, len(new), _BATCH), "Embedding"):
            batch = new[start : start + _BATCH]
            vectors = _model(name, version).encode(batch, show_progress_bar=False)
            found |= {t: (v.astype("<f4").tobytes(),) for t, v in zip(batch, vectors, strict=True)}
            with store:  # so that an interrupted run goes on from here
                rows = [(keys[text], *found[text]) for text in batch]
                store.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
    return np.array([np.frombuffer(found[text][0], "<f4") for text in texts], ndmin=2)[: len(texts)]


def _store(version: str) -> sqlite3.Connection:
    path = cache_folder() / "embeddings" / f"{hashlib.sha256(version.encode()).hexdigest()[:24]}.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(path, timeout=60)
    try:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    except sqlite3.OperationalError:  # it is locked, or the disk is full
        raise
    except sqlite3.DatabaseError:  # it is damaged
        store.close()
        path.unlink()
        return _store(version)
    return store


@cache
def _model(name: str, _version: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError as error:
        advice = 'In a checkout of hswlm, run: pip install ".[embeddings]"'
        raise ImportError(f"An encoder needs sentence-transformers. {advice}") from error
    disable_progress_bar()
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not load the `encoder` {name!r}, from a folder or from the Hugging Face hub: "
            f"{one_line(error)[:200]}"
        ) from error
