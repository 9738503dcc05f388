"""Saving a fitted model as one Parquet file. The format is in ``docs/files.md``."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from ..counts.lexicon import Lexicon
from ..counts.table import Counts, distinct_rows
from ..counts.tally import Tally
from ..hierarchy import sparse_models
from ..hierarchy.families import Families
from ..hierarchy.model import HSWLM
from ..hierarchy.placement import EVIDENCE, REASONS
from ..hierarchy.robust import RobustHSWLM
from ..hierarchy.tree import Tree
from ..plumbing.estimators import settings_of
from ..plumbing.files import atomic
from . import arrays

VERSION = 2
_LEXICON = ["phrases", "names", "capitalised"]


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model, atomically. The only file that it will replace is another saved model.

    A custom tokenizer is code, so it is not saved: set it again after loading.
    """
    kind = next((name for name, kind in arrays.KINDS.items() if isinstance(model, kind)), None)
    if kind is None and not isinstance(model, HSWLM | RobustHSWLM):
        raise TypeError(f"Expected one of hswlm's estimators, got a {type(model).__name__}.")
    check_is_fitted(model)
    path = Path(path).expanduser()
    if path.exists() and path.stat().st_size and not is_saved(path):
        raise FileExistsError(f"{path} is not a saved model, so it is left alone.")
    settings = {name: _plain(name, value) for name, value in vars(model.settings_).items()}
    try:
        if kind:
            arrow, own = arrays.to_table(model, kind)
        else:
            arrow, own = (_robust_table if isinstance(model, RobustHSWLM) else _paper_table)(model)
            own["levels"] = model.tree_.levels
        header = {"version": VERSION, "settings": settings} | own
        text = json.dumps(header, default=lambda number: number.item()).encode()
    except (pa.ArrowException, AttributeError) as error:
        raise ValueError(f"A level mixes kinds of label; make them all text. {error}") from error
    arrow = arrow.replace_schema_metadata({"hswlm": text, "hswlm_crc32": str(zlib.crc32(text))})
    with atomic(path) as draft:
        pq.write_table(arrow, draft, write_page_checksum=True)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that ``save`` wrote."""
    with Path(path).expanduser().open("rb") as file:
        try:
            arrow = pq.ParquetFile(file, page_checksum_verification=True).read()
            header = _header(arrow.schema)
            if header["version"] <= VERSION:
                metadata = arrow.schema.metadata
                if zlib.crc32(metadata[b"hswlm"]) != int(metadata[b"hswlm_crc32"]):
                    raise ValueError("its header fails the checksum.")
                if header.get("model") in arrays.KINDS:
                    if pairs := header["settings"].get("descriptions"):
                        header["settings"]["descriptions"] = dict(pairs)
                    model = arrays.from_table(arrow, header)
                else:
                    robust = header.get("model") == "RobustHSWLM"
                    model = (_robust_model if robust else _paper_model)(arrow, header)
                vars(model.settings_).pop("tokenizer", None)
                return model
        except (ValueError, OSError, KeyError, TypeError, pa.ArrowException) as error:
            raise ValueError(f"{path} is damaged, or is not a saved model: {error}") from error
    raise ValueError(
        f"{path} has format version {header['version']}, and this hswlm reads up to {VERSION}. "
        "Upgrade hswlm to open it."
    )


def is_saved(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a saved model."""
    try:
        return bool(_header(pq.read_schema(Path(path).expanduser())))
    except (ValueError, OSError, KeyError):
        return False


def _plain(name: str, value: Any) -> Any:
    """A setting as JSON can hold it."""
    if value is None or name == "tokenizer":
        return None
    change: Any = {"stop_words": sorted, "descriptions": lambda d: list(d.items()), "encoder": str}
    return change[name](value) if name in change else value


def _header(schema: pa.Schema) -> dict:
    if b"hswlm" not in (schema.metadata or {}):
        raise ValueError("it has no hswlm header.")
    return json.loads(schema.metadata[b"hswlm"])


def _arrow(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame.rename(columns=str), preserve_index=False)


def _labels(arrow: pa.Table, names: list[Any]) -> pd.DataFrame:
    labels = arrow.select(range(len(names))).to_pandas(integer_object_nulls=True)
    return labels.set_axis(names, axis=1)


def _paper_table(model: HSWLM) -> tuple[pa.Table, dict]:
    counts, nodes = model.counts_, model.nodes_
    entries = pd.DataFrame(
        {
            "term": model.terms_[counts.indices],
            "count": pd.array(counts.data),
            "probability": sparse_models.look_up(model.models_, counts),
        }
    )
    entries.index = sparse_models.spread(counts, np.arange(len(nodes)))
    table = nodes.rename(columns=str).join(entries)  # a node without words keeps one row
    return _arrow(table), {"model": "HSWLM", "changes": model.changes_.to_dict("list")}


def _paper_model(arrow: pa.Table, header: dict) -> HSWLM:
    path, paths = distinct_rows(_labels(arrow, header["levels"]))
    model = HSWLM(**header["settings"])
    model.tree_, model.settings_ = Tree(paths), settings_of(model)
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


def _robust_table(model: RobustHSWLM) -> tuple[pa.Table, dict]:
    """The lists, and under them the tally from which the other evidence is worked out."""
    tally, listed, terms = model.families_.tally, model.listed_, pa.array(model.terms_)
    lists = (
        model.nodes_.iloc[listed["node"]].reset_index(drop=True).join(listed.drop(columns="node"))
    )
    lists = lists.assign(term=model.terms_[listed["term"]], reason=listed["reason"].astype("str"))
    uses, names = tally.counts.matrix, list(dict.fromkeys([*tally.levels, *tally.counts.rows]))
    labels = _arrow(tally.counts.rows[names].assign(words=tally.words))
    entries = labels.take(sparse_models.spread(uses, np.arange(len(labels))))
    values = {"term": terms.take(uses.indices), "count": uses.data, "texts": tally.texts.data}
    entries = pa.table([*entries.columns, *values.values()], [*entries.column_names, *values])
    blocks = [labels[:0], _arrow(lists), labels, entries]  # the first sets the order of the columns
    own = {"model": "RobustHSWLM", "labels": names, "controls": tally.controls}
    lexicon = {name: getattr(tally.lexicon, name).tolist() for name in _LEXICON}
    return pa.concat_tables(blocks, promote_options="permissive"), own | lexicon


def _robust_model(arrow: pa.Table, header: dict) -> RobustHSWLM:
    lists, below = arrow[: arrow["words"].null_count], arrow[arrow["words"].null_count :]
    size = below["term"].null_count  # each row of the tally stands once without a term
    row, labels = distinct_rows(_labels(below, header["labels"]))
    column, terms = pd.factorize(below["term"][size:].to_pandas(), sort=True)
    uses, texts = (
        sparse.csr_array((below[name][size:].to_numpy(), (row[size:], column)), (size, len(terms)))
        for name in ("count", "texts")
    )
    words = below["words"][:size].to_numpy()[np.argsort(row[:size])]
    lexicon = Lexicon.of(*(header[name] for name in _LEXICON))
    model = RobustHSWLM(**header["settings"])
    tally = Tally(Counts(uses, terms, labels), texts, words, lexicon, header["controls"])
    families = Families(tally, model.speaker)
    path, paths = distinct_rows(_labels(lists, header["levels"]))
    node = [
        families.tree.numbers[tuple(pd.Series(path).dropna())] for path in paths.to_numpy(object)
    ]
    listed = lists.to_pandas().reindex(columns=["term", "probability", *EVIDENCE, "reason"])
    listed.insert(0, "node", np.array(node, int)[path])
    listed["term"] = terms.get_indexer(listed["term"])
    return model._hold(families, listed.astype({"reason": REASONS}))
