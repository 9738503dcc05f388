"""Time GraphTLM on Reuters, from text to labels.

Each case runs in a new process, with the WordNet cache built but not loaded, and with imports left
out of the time. The tenfold collection is simulated: ten copies of Reuters, in each of which every
story's words are drawn again with replacement, so that the copies differ.
"""

import random
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.semi_supervised import LabelSpreading

from hswlm import GraphTLM, suggest_texts
from hswlm.corpus.reuters import reuters
from hswlm.experiments.few_labels import guess, hide_labels, methods, texts_of

from .timing import header, process, row, seconds

PEER = "TfidfVectorizer + LabelSpreading"
SHARE = 0.004
CASES = [(name, 1) for name in [PEER, *methods(), "GraphTLM, another split"]] + [("GraphTLM", 10)]


def collection(copies: int) -> tuple[list[str], pd.Series]:
    documents, rng = reuters(), random.Random(0)
    texts = texts_of(documents).tolist()
    if copies > 1:
        texts = [" ".join(rng.choices(w, k=len(w))) for w in map(str.split, texts * copies)]
    return texts, pd.concat([documents["topic"]] * copies, ignore_index=True)


def classify(method: str, texts: list[str], labels: pd.Series) -> np.ndarray:
    if method == PEER:
        codes, topics = pd.factorize(labels)
        x = TfidfVectorizer().fit_transform(texts)
        return topics.to_numpy()[LabelSpreading(kernel="knn").fit(x, codes).transduction_]
    return guess(methods()[method.split(",")[0]], texts, labels)


def measure(method, copies, report):
    texts, topics = collection(copies)
    if method.endswith("another split"):
        classify(method, texts, hide_labels(topics, SHARE, seed=1))
    labels = hide_labels(topics, SHARE)
    Path(report).write_text(str(seconds(lambda: classify(method, texts, labels), 1)))


def choosing():
    """A new batch after the first fit, and what the smallest encoder would take instead."""
    texts, topics = collection(1)
    GraphTLM().fit(texts, labels := hide_labels(topics, SHARE))
    row("`suggest_texts`, after a fit", "8,025", seconds(lambda: suggest_texts(texts, labels)), "")
    if find_spec("sentence_transformers"):
        from sentence_transformers import SentenceTransformer

        encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
        row(
            "Embedding with MiniLM, a tenth",
            "803",
            seconds(lambda: encoder.encode(texts[::10]), 1),
            "",
        )


def main(_, folder):
    GraphTLM().fit(["one text", "another"], ["a", "b"])  # builds WordNet's cache
    header("Reuters, 0.4% labelled", "Documents", "Seconds", "Peak GB")
    for method, copies in CASES:
        code = f"from {__name__} import measure; measure{(method, copies, str(folder / 'time'))}"
        memory = process(sys.executable, "-c", code)[1]
        row(method, f"{8025 * copies:,}", float((folder / "time").read_text()), memory)
    choosing()
