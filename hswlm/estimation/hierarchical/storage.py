"""Saving a fitted hierarchy as one Parquet file. The format is in ``docs/files.md``."""

import json
import os
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from ...base.files import atomic
from ...counting.counts import distinct_rows
from ..settings import settings_of
from . import rows
from .model import HSWLM
from .tree import Tree

VERSION = 1


def save(model: HSWLM, path: str | os.PathLike[str]) -> None:
    """Write a model, atomically. The only file that it will replace is another saved model.

    A custom tokenizer is code, so it is not saved: set it again after loading.
    """
    check_is_fitted(model)
    path = Path(path).expanduser()
    if path.exists() and path.stat().st_size:
        try:
            _header(pq.read_schema(path))
        except (ValueError, OSError, KeyError) as error:
            raise FileExistsError(f"{path} is not a saved model, so it is left alone.") from error
    counts, nodes = model.counts_, model.nodes_
    entries = pd.DataFrame(
        {
            "term": model.terms_[counts.indices],
            "count": pd.array(counts.data),
            "probability": rows.look_up(model.models_, counts),
        }
    )
    entries.index = rows.spread(counts, np.arange(len(nodes)))
    table = nodes.rename(columns=str).join(entries)  # a node without words keeps one row
    settings = vars(model.settings_) | {"tokenizer": None}
    if settings["stop_words"] is not None:
        settings["stop_words"] = sorted(settings["stop_words"])
    header = {
        "version": VERSION,
        "levels": model.tree_.levels,
        "settings": settings,
        "changes": model.changes_.to_dict("list"),
    }
    try:
        arrow = pa.Table.from_pandas(table, preserve_index=False)
    except pa.ArrowException as error:
        raise ValueError(f"A level mixes kinds of label; make them all text. {error}") from error
    text = json.dumps(header, default=lambda number: number.item()).encode()
    arrow = arrow.replace_schema_metadata({"hswlm": text, "hswlm_crc32": str(zlib.crc32(text))})
    with atomic(path) as draft:
        pq.write_table(arrow, draft, write_page_checksum=True)


def load(path: str | os.PathLike[str]) -> HSWLM:
    """Read a model that ``save`` wrote."""
    with Path(path).expanduser().open("rb") as file:
        try:
            arrow = pq.ParquetFile(file, page_checksum_verification=True).read()
            header = _header(arrow.schema)
            if header["version"] <= VERSION:
                metadata = arrow.schema.metadata
                if zlib.crc32(metadata[b"hswlm"]) != int(metadata[b"hswlm_crc32"]):
                    raise ValueError("its header fails the checksum.")
                return _model(arrow, header)
        except (ValueError, OSError, KeyError, TypeError, pa.ArrowException) as error:
            raise ValueError(f"{path} is damaged, or is not a saved model: {error}") from error
    raise ValueError(
        f"{path} has format version {header['version']}, and this hswlm reads up to {VERSION}. "
        "Upgrade hswlm to open it."
    )


def _header(schema: pa.Schema) -> dict:
    if b"hswlm" not in (schema.metadata or {}):
        raise ValueError("it has no hswlm header.")
    return json.loads(schema.metadata[b"hswlm"])


def _model(arrow: pa.Table, header: dict) -> HSWLM:
    levels = header["levels"]
    labels = arrow.select(range(len(levels))).to_pandas(integer_object_nulls=True)
    path, paths = distinct_rows(labels.set_axis(levels, axis=1))
    model = HSWLM(**header["settings"])
    model.tree_, model.settings_ = Tree(paths), settings_of(model)
    del model.settings_.tokenizer
    used = arrow["term"].is_valid()
    entries = arrow.select(["term", "count", "probability"]).filter(used).to_pandas()
    column, terms = pd.factorize(entries["term"], sort=True)
    at = (model.tree_.home[path[used.to_numpy()]], column)
    shape = (len(model.nodes_), len(terms))
    model.terms_ = terms.rename("term")
    model.counts_ = sparse.csr_array((entries["count"], at), shape=shape)
    model.models_ = sparse.csr_array((entries["probability"], at), shape=shape)
    model.models_.eliminate_zeros()
    model.changes_ = pd.DataFrame(header["changes"])
    return model
