"""Classifiers as named arrays, which is how they are saved. The format is in ``docs/files.md``."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..classifier.calibration import Calibration, Drift
from ..classifier.classes import decide
from ..classifier.estimator import HSWLMClassifier
from ..plumbing.estimators import settings_of
from ..tlm.graph import Space
from ..tlm.graph_tlm import GraphTLM
from ..tlm.senses import Concepts
from ..tlm.tlm import TLM
from ..tlm.vocabulary import Vocabulary

KINDS = {kind.__name__: kind for kind in (GraphTLM, TLM, HSWLMClassifier)}
_SCHEMA = pa.schema(
    {
        "name": pa.string(),
        "type": pa.string(),
        "shape": pa.list_(pa.int64()),
        "numbers": pa.large_list(pa.float64()),
        "strings": pa.large_list(pa.large_string()),
    }
)
# The attributes that are arrays already, less their final underscore.
_TLM = ["p_t", "p_ct", "p_ft", "telling", "label_distributions"]
_PLAIN = {
    "HSWLMClassifier": ["weights", "coef", "intercept"],
    "TLM": _TLM,
    "GraphTLM": [*_TLM, "on_words", "on_points", "bias", "votes", "labelled", "accuracy", "power"],
}
_SPACE = ["idf", "axes", "centre", "turn", "distinct", "node"]
_SENSES = ["term", "sense", "synonyms", "gloss", "similarity", "chosen"]


def to_table(model: Any, kind: str) -> tuple[pa.Table, dict[str, Any]]:
    """A row for each of a classifier's arrays, and its classes."""
    arrays = {name: getattr(model, f"{name}_") for name in _PLAIN[kind]}
    if kind == "HSWLMClassifier":
        c = model.calibration_
        arrays |= {"words": model.words_, "terms": model.terms_}
        arrays |= {"paired": model.pairs_.levels[0], "pairs": model.pairs_.codes}
        arrays["calibration"] = c.sharpness, c.half, c.power, c.change
        arrays |= {"log_words": c.drift.log_words, "shift": c.drift.shift} if c.drift else {}
    else:
        number = {label: n for n, label in enumerate(model.classes_.tolist())}
        terms, lemma = model.collection_.terms, model.collection_.lemma
        arrays |= {
            "terms": terms,
            "guessed": [number.get(label, -1) for label in model.transduction_.tolist()],
        }
        if lemma is not None:
            lemma = lemma[lemma.isin(terms) | lemma.index.isin(terms)]
            arrays |= {"forms": lemma.index, "lemmas": lemma}
        senses = model.concepts_.candidates.rename_axis("term").reset_index()
        arrays |= {f"senses.{name}": senses[name] for name in _SENSES}
        arrays |= {f"concepts.{name}": column for name, column in model.concepts_.table.items()}
    if kind == "GraphTLM":
        arrays |= {name: getattr(model.space_, name) for name in _SPACE}
    rows = [_row(name, np.asarray(values)) for name, values in arrays.items()]
    classes = {"classes": model.classes_.tolist(), "class_type": model.classes_.dtype.str}
    return pa.Table.from_pylist(rows, _SCHEMA), {"model": kind} | classes


def from_table(table: pa.Table, header: dict[str, Any]) -> Any:
    arrays = {str(table["name"][n]): _array(table, n) for n in range(len(table))}
    model: Any = KINDS[kind := header["model"]](**header["settings"])
    vars(model).update({f"{name}_": arrays[name] for name in _PLAIN[kind]})
    model.classes_, model.settings_ = (
        np.array(header["classes"], header["class_type"]),
        settings_of(model),
    )
    terms = pd.Index(arrays["terms"], dtype="str", name="term")
    if kind == "HSWLMClassifier":
        drift = Drift(arrays["log_words"], arrays["shift"]) if "shift" in arrays else None
        model.terms_, model.calibration_ = terms, Calibration(drift, *arrays["calibration"])
        model.words_, paired = (
            pd.Index(arrays[n], dtype="str", name="term") for n in ("words", "paired")
        )
        model.pairs_ = pd.MultiIndex([paired, paired], arrays["pairs"])
        return model
    lemma = pd.Series(arrays["lemmas"], arrays["forms"], "str") if "forms" in arrays else None
    model.collection_, model.concepts_ = Vocabulary(terms, lemma), object.__new__(Concepts)
    model.concepts_.candidates = pd.DataFrame(
        {n: arrays[f"senses.{n}"] for n in _SENSES}
    ).set_index("term")
    model.concepts_.table = pd.DataFrame({n: arrays[f"concepts.{n}"] for n in ("sense", "gloss")})
    guessed = arrays["guessed"]
    model.transduction_ = decide(
        model.classes_, guessed[:, None] == np.arange(len(model.classes_)), guessed >= 0
    )
    if kind == "GraphTLM":
        model.space_ = Space(*(arrays[name] for name in _SPACE))
    return model


def _row(name: str, values: np.ndarray) -> dict[str, Any]:
    row = {"name": name, "shape": values.shape}
    if values.dtype.kind in "biuf":
        return row | {"type": values.dtype.name, "numbers": values.astype(float).ravel()}
    return row | {"type": "string", "strings": values.ravel().tolist()}


def _array(table: pa.Table, n: int) -> Any:
    kind = str(table["type"][n])
    values = table["strings" if kind == "string" else "numbers"][n].values.to_numpy(
        zero_copy_only=False
    )
    return values.astype(object if kind == "string" else kind).reshape(table["shape"][n].as_py())[
        ()
    ]
