"""The main jobs beside the usual ways of doing them."""

import re
import sys

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import hswlm
from hswlm.plumbing.files import NOTEBOOKS

from .timing import HSWLM, header, process, row, seconds

LEVELS = ["status", "party", "member"]


def dense_em(model, alpha=0.005):
    """Both stages node by node, with 100 EM steps over the whole vocabulary each time."""
    nodes, counts = list(model), model.counts_.toarray()
    theta = dict(zip(nodes, counts / counts.sum(axis=1, keepdims=True).clip(1), strict=True))

    def parsimonize(f, b):
        p, rest = f, (1 - alpha) * b + 1e-300
        for _ in range(100):
            own = alpha * p
            p = f * own / (own + rest)
            p /= p.sum()
            p[p <= 1e-5] = 0
        return p

    for node in nodes:
        for depth in range(len(node)):
            theta[node] = parsimonize(theta[node], theta[node[:depth]])
    for node in reversed(nodes):
        for depth in range(len(LEVELS), len(node), -1):
            layer = [theta[n] for n in nodes if len(n) == depth and n[: len(node)] == node]
            theta[node] = parsimonize(theta[node], np.mean(layer, axis=0))


def wayward(period):
    from wayward import ParsimoniousLM

    texts = period.groupby(LEVELS)["text"].agg(" ".join)
    members = [re.findall(r"\w+", text.lower()) for text in texts]
    model = ParsimoniousLM(members, w=0.005)
    return [model.top(20, member) for member in members]


def robust_lists(corpus, levels, controls):
    return hswlm.RobustHSWLM().fit(corpus["text"], corpus[levels], controls).top_terms()


def scattertext(period):
    """With its quickest tokeniser, and without the word pairs that it counts by default."""
    import scattertext as st

    parsed = period.assign(parsed=period["text"].map(st.whitespace_nlp))
    words = st.UnigramsFromSpacyDoc()
    corpus = st.CorpusFromParsedDocuments(parsed, "status", "parsed", words).build()
    return [corpus.get_scaled_f_scores(status) for status in corpus.get_categories()]


def main(arguments, folder):
    def compare(work, peer, ours, theirs):
        row(work, ours, peer, theirs, f"{theirs / ours:.1f}×")

    source = arguments.corpus
    corpus = hswlm.read_corpus(source)
    period = corpus[corpus["period"] == sorted(corpus["period"].unique())[1]]
    texts, paths = period["text"], period[LEVELS]
    counts = hswlm.count(texts, paths)
    model = hswlm.HSWLM().fit(counts)
    svm = make_pipeline(TfidfVectorizer(), LinearSVC())
    members = period.groupby(LEVELS)["text"].agg(" ".join).reset_index()

    header("Work", "Ours (s)", "Beside", "Theirs (s)", "Faster by")
    for work, peer, ours, theirs in [
        (
            "Text to counts, all periods",
            "`CountVectorizer`",
            lambda: hswlm.count(corpus["text"]),
            lambda: CountVectorizer().fit_transform(corpus["text"]),
        ),
        (
            "Text to `RobustHSWLM`'s lists, all periods",
            "`CountVectorizer`, counting only",
            lambda: robust_lists(corpus, LEVELS, corpus[["period"]]),
            lambda: CountVectorizer().fit_transform(corpus["text"]),
        ),
        (
            "Text to two statuses' lists, one period",
            "`scattertext`, single words",
            lambda: robust_lists(period, ["status", "member"], None),
            lambda: scattertext(period),
        ),
        (
            "Counts to every model, one period",
            "100 dense EM steps each",
            lambda: hswlm.HSWLM().fit(counts),
            lambda: dense_em(model),
        ),
        (
            "Text to every model, one period",
            "`wayward`, members only",
            lambda: hswlm.HSWLM().fit(texts, paths),
            lambda: wayward(period),
        ),
        (
            "Speeches to classifier, one period",
            "tf-idf with `LinearSVC`",
            lambda: hswlm.HSWLMClassifier().fit(texts, paths),
            lambda: svm.fit(texts, paths["party"]),
        ),
        (
            "Whole members to classifier",
            "tf-idf with `LinearSVC`",
            lambda: hswlm.HSWLMClassifier().fit(members["text"], members[LEVELS]),
            lambda: svm.fit(members["text"], members["party"]),
        ),
    ]:
        compare(work, peer, seconds(ours), seconds(theirs))

    corpus.to_csv(folder / "saved.csv", sep=";", index=False, encoding="utf-8-sig")
    parquet, memory = process(*HSWLM, "terms", source)
    compare(
        "`hswlm terms` on CSV",
        "the same on Parquet",
        process(*HSWLM, "terms", folder / "saved.csv")[0],
        parquet,
    )

    name, alphas = "hswlm_1_introduction", np.geomspace(0.001, 0.5, 12).round(4).astype(str)
    grid = ["--grid", f"alpha={','.join(alphas)}", "--grid", f"corpus={source}"]
    ours = process(*HSWLM, "sweep", name, *grid, "--output", folder / "sweep")[0]
    papermill = [
        sys.executable,
        "-m",
        "papermill",
        NOTEBOOKS / f"{name}.ipynb",
        folder / "out.ipynb",
    ]
    theirs = sum(process(*papermill, "-r", "corpus", source, "-p", "alpha", a)[0] for a in alphas)
    compare("A sweep of 12 values of α", "a papermill loop", ours, theirs)

    whole = (
        f"import hswlm; c = hswlm.read_corpus({source!r}); hswlm.HSWLM().fit(c.text, c[{LEVELS}])"
    )
    held = process(sys.executable, "-c", whole)[1]
    print(f"\nPeak memory: {held:.2f} GB to read and fit, {memory:.2f} GB for `hswlm terms`.")
