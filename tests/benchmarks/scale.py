"""Ten corpora at once, and trees of extreme shapes."""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import hswlm
from hswlm.counts.table import links

from .timing import HSWLM, header, process, row, seconds


def tree(leaves, levels):
    """Simulated counts of 50 words a leaf: 40 from a shared Zipf curve, 10 of its own."""
    rng, leaf = np.random.default_rng(0), np.arange(leaves)
    words = np.c_[rng.zipf(1.2, (leaves, 40)) % 200_000, 200_000 + leaf[:, None].repeat(10, 1)]
    matrix = links(leaf.repeat(50), words.ravel(), (leaves, 200_000 + leaves))
    paths = pd.DataFrame({f"level {d}": leaf // 10**d for d in reversed(range(levels))})
    counts = hswlm.Counts(matrix, [f"w{n}" for n in range(matrix.shape[1])], paths)

    def right(model):
        path = tuple(paths.iloc[7])
        on_its_path = any("w200007" in model[path[: d + 1]] for d in range(levels))
        return on_its_path and np.allclose(model.models_.sum(axis=1), 1)

    return (counts, None), right


def chain(depth):
    texts = [" ".join(f"{name}{n} the" for n in range(5000)) for name in "ab"]
    paths = pd.DataFrame([[name] * depth for name in "ab"])
    return (texts, paths), lambda model: np.allclose(model[("a",) * depth], 1 / 5000)


def document(megabytes):
    text = " ".join(f"the w{n:05}" for n in range(90_910)) + " "
    given = [text * megabytes, "the rest"], pd.DataFrame({"level": ["long", "short"]})
    return given, lambda model: model.evidence("long")["count"]["the"] == 90_910 * megabytes


def fit(shape, report):
    given, right = eval(shape)
    model, start = hswlm.HSWLM(), time.perf_counter()
    model.fit(*given)
    with open(report, "w") as file:
        print(time.perf_counter() - start, file=file)
    assert right(model)


def main(arguments, folder):
    corpus = hswlm.read_corpus(arguments.corpus)
    (many := folder / "many").mkdir()
    for n in range(10):  # each copy has its own members, and its own spelling of long words
        text = corpus["text"].str.replace(r"([a-z]{11,})", rf"\1x{n}", regex=True)
        corpus.assign(text=text, member=corpus["member"] + f" {chr(65 + n)}").to_parquet(
            many / f"{n}.parquet"
        )
    with pq.ParquetWriter(folder / "ten.parquet", pq.read_schema(many / "0.parquet")) as writer:
        for path in sorted(many.iterdir()):
            writer.write_table(pq.read_table(path))
    mixed = corpus.sample(frac=1, random_state=0)
    header("`HSWLMClassifier.fit`, plain labels", "Seconds")
    for some in mixed[:20_000], mixed[:200_000]:
        fit_some = partial(hswlm.HSWLMClassifier().fit, some["text"], some["party"])
        row(f"{len(some):,} speeches", seconds(fit_some))
    print()
    del corpus, text, mixed, some, fit_some
    pa.default_memory_pool().release_unused()

    header("Input", "Seconds", "Peak GB")
    sources = {
        "one corpus": many / "0.parquet",
        "ten, in one file": folder / "ten.parquet",
        "ten files": many,
    }
    for name, source in sources.items():
        for method in "robust", "paper":
            options = "--method", method, "--output", folder / "out.csv"
            row(f"`hswlm terms`, {method}: {name}", *process(*HSWLM, "terms", source, *options))
    for name, shape in {
        "10,000 leaves, four levels": "tree(10_000, 4)",
        "100,000 leaves, five levels": "tree(100_000, 5)",
        "One parent, 5,000 children": "tree(5_000, 1)",
        "One parent, 50,000 children": "tree(50_000, 1)",
        "Two chains 5 deep": "chain(5)",
        "Two chains 50 deep": "chain(50)",
        "One 10 MB document": "document(10)",
        "One 100 MB document": "document(100)",
    }.items():
        code = f"from {__name__} import fit; fit({shape!r}, {str(folder / 'time')!r})"
        memory = process(sys.executable, "-c", code)[1]
        row(name, float((folder / "time").read_text()), memory)
