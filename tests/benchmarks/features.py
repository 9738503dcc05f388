"""Each feature through each interface, on a small input and a large one."""

import json
import sys
from functools import partial
from xml.sax.saxutils import escape

import pandas as pd
import rdata

import hswlm
from hswlm.plumbing.files import NOTEBOOKS

from .timing import HSWLM, header, process, row, seconds

LEVELS = ["status", "party", "member"]


def write_parlamint(corpus, folder):
    """The corpus as ParlaMint sittings of 200 speeches, in both forms."""
    people = {name: f"p{n}" for n, name in enumerate(corpus["member"].unique())}
    persons = "".join(
        f'<person xml:id="{who}"><persName>{escape(name)}</persName>'
        '<affiliation role="member" ref="#x"/></person>'
        for name, who in people.items()
    )
    party = '<org xml:id="x" role="politicalParty"/>'
    for form in "tei", "plain":
        (folder / form).mkdir()
    (folder / "tei/ParlaMint-XX.xml").write_text(f"<a>{party}{persons}</a>", "utf-8")
    for start in range(0, len(corpus), 200):
        rows, name = corpus[start : start + 200], f"ParlaMint-XX_2010-{start}"
        texts = rows["text"].str.replace(r"[\x00-\x20]+", " ", regex=True)
        said = zip(rows["member"], texts, strict=True)
        speeches = "".join(f'<u who="#{people[m]}"><seg>{escape(t)}</seg></u>' for m, t in said)
        sitting = f'<a><setting><date when="2010-01-01"/></setting>{speeches}</a>'
        (folder / f"tei/{name}.xml").write_text(sitting, "utf-8")
        lines = "".join(f"{n}\t{text}\n" for n, text in texts.items())
        (folder / f"plain/{name}.txt").write_text(lines, "utf-8")
        meta = (
            rows[["party", "member"]]
            .add_prefix("Speaker_")
            .rename(columns={"Speaker_member": "Speaker_name"})
        )
        meta = meta.assign(Date="2010-01-01", Speaker_role="Regular")
        meta.to_csv(folder / f"plain/{name}-meta-en.tsv", sep="\t", index_label="ID")


def write_rds(corpus, path):
    """rdata's writer pads strings, so the texts go in after conversion."""
    table = corpus.assign(text="x").astype("string[python]")
    data = rdata.conversion.convert_python_to_r_data(table)
    for string, text in zip(data.object.value[-1].value, corpus["text"], strict=True):
        string.value, string.info.gp = text.encode(), 8  # 8 marks UTF-8
    rdata.unparser.unparse_file(path, data, file_format="xdr", file_type="rds")


def library(source, folder):
    corpus = hswlm.read_corpus(source)[["period", *LEVELS, "text"]]
    corpus.to_parquet(folder / "a.parquet")
    corpus.to_csv(folder / "a.csv", index=False)
    corpus.to_json(folder / "a.jsonl", orient="records", lines=True)
    hswlm.write_table(corpus.assign(text=corpus["text"].str[:32000]), folder / "a.xlsx")
    write_rds(corpus, folder / "a.rds")
    write_parlamint(corpus, folder)
    for (party, member), text in corpus.groupby(["party", "member"])["text"].agg(" ".join).items():
        (place := folder / "tree" / party.replace("/", "-")).mkdir(parents=True, exist_ok=True)
        (place / f"{member}.txt").write_text(text, "utf-8")
    peers = {
        "a.parquet": pd.read_parquet,
        "a.csv": pd.read_csv,
        "a.jsonl": lambda path: pd.read_json(path, lines=True),
        "a.xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    }
    for name in [*peers, "a.rds", "tree", "plain", "tei"]:
        path = folder / name
        kind = {"tree": "a folder tree", "plain": "ParlaMint text", "tei": "ParlaMint TEI"}
        peer = seconds(partial(peers[name], path), 2) if name in peers else None
        ours = seconds(partial(hswlm.read_corpus, path), 2)
        yield f"`read_corpus`, {kind.get(name, name[1:])}", ours, peer

    texts, paths = corpus["text"], corpus[LEVELS]
    counts = hswlm.count(texts, paths)
    model = hswlm.HSWLM().fit(counts)
    node = next(path for path in model if len(path) == 2)
    word = model[node].index[0]
    classifier = hswlm.HSWLMClassifier().fit(texts, paths)
    robust, periods = hswlm.RobustHSWLM(), corpus[["period"]]
    tally = robust.count(texts, paths, periods)
    term = robust.fit(tally).top_terms(1, ["status"])["term"].iloc[0]
    for name, work in {
        "`count_corpus`": lambda: hswlm.count_corpus(folder / "a.parquet"),
        "`HSWLM.fit`, from text": lambda: hswlm.HSWLM().fit(texts, paths),
        "`HSWLM.fit`, from counts": lambda: hswlm.HSWLM().fit(counts),
        "`HSWLM.fit`, from counts, by EM": lambda: hswlm.HSWLM(solver="em").fit(counts),
        "`top_terms`": model.top_terms,
        "`evidence`": lambda: model.evidence(node),
        "`sentences`": lambda: model.sentences(node, word, corpus),
        "`trace`": lambda: model.trace(node, word),
        "`separation`": lambda: hswlm.separation(model),
        "`save`": lambda: hswlm.save(model, folder / "model.parquet"),
        "`load`": lambda: hswlm.load(folder / "model.parquet"),
        "`RobustHSWLM.fit`, from text": lambda: robust.fit(texts, paths, periods),
        "`RobustHSWLM.fit`, from its counts": lambda: robust.fit(tally),
        "Its `evidence`, for a status": lambda: robust.evidence(node[:1]),
        "Its `trace`": lambda: robust.trace(node[:1], term),
        "Its `save`": lambda: hswlm.save(robust, folder / "robust.parquet"),
        "Its `load`": lambda: hswlm.load(folder / "robust.parquet"),
        "`score_speakers`": lambda: hswlm.score_speakers(texts, paths, periods),
        "`HSWLMClassifier.fit`": lambda: hswlm.HSWLMClassifier().fit(texts, paths),
        "`HSWLMClassifier.predict`, every speech": lambda: classifier.predict(texts),
        "`write_terms`, as PDF": lambda: hswlm.write_terms(robust, folder / "a.pdf"),
        "`write_terms`, for Word": lambda: hswlm.write_terms(robust, folder / "a.docx"),
    }.items():
        yield name, seconds(work, 2), None

    some = corpus.sample(min(len(corpus), 8000), random_state=0)
    some.assign(party=some["party"][::20]).to_csv(folder / "some.csv", index=False)
    table, out = folder / "a.parquet", ["--output", folder / "out.parquet"]
    for name, command in {
        "`hswlm terms`": ["terms", table],
        "`hswlm score`": ["score", table],
        "`hswlm classify`": ["classify", table, table, *out],
        "`hswlm label`, up to 8,000 speeches": [
            "label",
            folder / "some.csv",
            "--label",
            "party",
            *out,
        ],
    }.items():
        yield name, process(*HSWLM, *command)[0], None


def notebook(name, folder, *parameters):
    process(*HSWLM, "run", name, *parameters, "--output", folder)
    return json.loads((folder / f"{name}.ipynb").read_bytes())["metadata"]["papermill"]["duration"]


def main(arguments, folder):
    (small := folder / "small").mkdir()
    (large := folder / "large").mkdir()
    header("Feature", "Small (s)", "Large (s)", "pandas, large (s)")
    for name, code in {
        "`import hswlm`": "import hswlm",
        "First use of `HSWLM`": "from hswlm import HSWLM",
    }.items():
        row(name, process(sys.executable, "-c", code)[0], "", "")
    (two := folder / "two.csv").write_text("party,text\nA,wages\nB,taxes\n")
    row("`hswlm terms`, two rows", min(process(*HSWLM, "terms", two)[0] for _ in range(3)), "", "")
    row("`hswlm --help`", process(*HSWLM, "--help")[0], "", "")
    row("`hswlm copy --student`", process(*HSWLM, "copy", folder / "copy", "--student")[0], "", "")
    pairs = zip(library("simulated", small), library(arguments.large, large), strict=True)
    for (name, quick, _), (_, slow, peer) in pairs:
        row(name, quick, slow, peer or "")

    print()
    header("Notebook", "Default (s)", "With `--corpus` (s)")
    for name in sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb")):
        takes_it = not name.startswith(("tlm_", "sweeps", "label_"))
        slow = notebook(name, folder, "-p", f"corpus={arguments.corpus}") if takes_it else ""
        row(f"`{name}`", notebook(name, folder), slow)
