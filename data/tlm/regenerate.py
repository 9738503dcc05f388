"""Regenerate the tables in this folder: python data/tlm/regenerate.py FOLDER

FOLDER holds reuters_top10.parquet, arxiv_3.parquet and wikipedia_7.parquet, each with the columns
topic, title and text, and their topic pages as pages/NAME/TOPIC.txt. See docs/tlm.md.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from ablations import ablations

import hswlm
from hswlm.experiments import learning_curves, methods, texts_of
from hswlm.plumbing.files import atomic

FILES = {"Reuters": "reuters_top10", "arXiv": "arxiv_3", "Wikipedia": "wikipedia_7"}
SMALLEST = {"Reuters": 0.004, "arXiv": 0.0025, "Wikipedia": 0.0025}
SHARES = [0.005, 0.01, 0.02, 0.05, 0.1]
SPLITS, SPLITS_AT_SMALLEST = 10, 30  # seeds from 0; the defaults were tuned on seeds from 1000


def selections(name: str, documents: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Other problems cut from a collection. docs/tlm.md says which helped to tune."""
    topic = documents["topic"]
    if name == "Reuters":
        yield (
            "four middling topics",
            documents[topic.isin(["crude", "interest", "money-fx", "trade"])],
        )
        yield "earn and acq", documents[topic.isin(["acq", "earn"])]
    if name == "arXiv":
        yield "titles alone", documents.assign(text="")
        yield "Mathematics and Physics", documents[topic != "Biology"]
    if name == "Wikipedia":
        yield "five small topics", documents[~topic.isin(["Biology", "Geography"])]
        yield (
            "the last 100 words",
            documents.assign(title="", text=documents["text"].str.split().str[-100:].str.join(" ")),
        )


def tables(name: str, folder: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """One collection's part of each table."""
    documents = pd.read_parquet(folder / f"{FILES[name]}.parquet")
    pages = hswlm.topic_pages(documents["topic"].unique(), folder / "pages" / FILES[name])
    few = [SMALLEST[name]], SPLITS_AT_SMALLEST
    yield "scores", learning_curves(documents, methods(None, pages), *few)
    yield "scores", learning_curves(documents, methods(None, pages), SHARES, SPLITS)
    yield "ablations", learning_curves(documents, ablations(pages), few[0], SPLITS)
    described = documents[documents["topic"].isin(pages)]
    for method, model in methods(["TLM", "GraphTLM"], pages).items():
        right = model.fit(texts_of(described)).transduction_ == described["topic"]
        yield "no_labels", pd.DataFrame({"method": [method], "micro_f1": 100 * right.mean()})
    for selection, part in selections(name, documents):
        scores = learning_curves(part, methods(["NB-EM", "LSA-LR", "TLM", "GraphTLM"]), *few)
        yield "selections", scores.assign(selection=selection)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, parts = parser.parse_args().folder, {}
    for name in FILES:
        for table, part in tables(name, folder):
            part.insert(0, "collection", name)
            parts.setdefault(table, []).append(part)
            print(f"{name}: {len(part)} rows of {table}.csv", flush=True)
    for table, rows in parts.items():
        with atomic(Path(__file__).with_name(f"{table}.csv")) as draft:
            pd.concat(rows).round({"micro_f1": 2, "macro_f1": 2}).to_csv(draft, index=False)
