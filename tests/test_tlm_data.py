"""Reuters and WordNet: getting them, doing without them, and reading them as NLTK does."""

import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import nltk
import numpy as np
import pandas as pd
import pytest

import hswlm
from hswlm.corpus import nltk_data
from hswlm.corpus.reuters import reuters
from hswlm.plumbing.files import cached
from hswlm.tlm.wordnet import wordnet

needs_data = pytest.mark.skipif(
    not (nltk_data.available("wordnet") and nltk_data.available("reuters")), reason="no NLTK data"
)


@pytest.fixture
def no_data(tmp_path, monkeypatch):
    """NLTK looks in an empty folder, and its downloader fails as it does offline."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", lambda name, **options: False)
    monkeypatch.setattr(nltk_data.shutil, "which", lambda name: None)
    (tmp_path / "corpora").mkdir()
    wordnet.cache_clear()
    return tmp_path / "corpora"


def test_importing_does_not_import_nltk():
    code = "import sys, hswlm.corpus.nltk_data; sys.exit('nltk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_missing_data_gives_the_fix(no_data):
    with pytest.raises(LookupError, match="hswlm setup"):
        reuters()
    with pytest.raises(LookupError, match="hswlm setup"):
        hswlm.TLM().fit(["never fitted", "before now"], [0, 1])


FILES = {
    "reuters": {
        "cats.txt": "test/1 ship\ntest/2 ship crude\n",
        "test/1": "PORT &lt;P> SHUT\n  Ships\n  wait.\n",
        "test/2": "OIL\n",
    },
    "wordnet": dict.fromkeys(nltk_data._NEEDED["wordnet"], "stand-in\n"),
}


def test_download_gets_only_what_is_missing_or_damaged(no_data, monkeypatch):
    asked = []

    def download(name, **options):
        asked.append(name)
        with zipfile.ZipFile(no_data / f"{name}.zip", "w") as archive:
            for file, content in FILES[name].items():
                archive.writestr(f"{name}/{file}", content)

    monkeypatch.setattr(nltk, "download", download)
    (no_data / "wordnet").mkdir()  # as an interrupted unpacking leaves it
    nltk_data.download(), nltk_data.download()
    assert asked == ["wordnet", "reuters"]
    whole = (no_data / "reuters.zip").read_bytes()
    for damaged in whole[:-40], whole.replace(b"Ships", b"Chips"):
        (no_data / "reuters.zip").write_bytes(damaged)
        nltk_data.download()
    assert asked[2:] == ["reuters"] * 2
    assert reuters().values.tolist() == [["test/1", "ship", "PORT <P> SHUT", "Ships\nwait."]]


def test_conda_forge_stands_in_for_nltks_server(no_data, monkeypatch):
    def conda(command, **options):
        corpora = Path(command[command.index("--prefix") + 1], "lib/nltk_data/corpora")
        for name, files in FILES.items():
            for file, content in files.items():
                (corpora / name / file).parent.mkdir(parents=True, exist_ok=True)
                (corpora / name / file).write_bytes(content.encode())

    monkeypatch.setattr(nltk_data.shutil, "which", lambda name: name)
    monkeypatch.setattr(nltk_data.subprocess, "run", conda)
    with pytest.warns(UserWarning, match="conda-forge"):
        nltk_data.download()
    assert sorted(path.name for path in no_data.iterdir()) == ["reuters.zip", "wordnet.zip"]


def test_a_failed_download_says_why_and_does_not_hang(no_data, monkeypatch):
    released = threading.Event()
    for download in (
        lambda *_, **__: False,
        lambda *_, **__: 1 / 0,
        lambda *_, **__: released.wait(),
    ):
        monkeypatch.setattr(nltk, "download", download)
        with pytest.raises(OSError, match="NLTK's server did not.*no conda.*nltk_data/corpora"):
            nltk_data.download(timeout=0.05)
    released.set()


def contents():
    return {"a": "first", "b": b"second"}


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("HSWLM_CACHE", str(tmp_path))
    fetch = cached(contents)
    assert fetch() == fetch() == contents()
    whole = (path := next(tmp_path.rglob("output.pkl"))).read_bytes()
    flips = (whole[:n] + bytes([whole[n] ^ 1]) + whole[n + 1 :] for n in range(len(whole)))
    for damaged in [b"", whole[:9], *flips]:
        path.write_bytes(damaged)
        assert fetch() == contents()


@needs_data
def test_reuters_is_the_slides_selection():
    stories = hswlm.read_corpus("reuters")
    assert len(stories) == 8025 and stories["id"].is_unique
    assert stories["topic"].value_counts().iloc[[0, 1, -1]].tolist() == [3923, 2292, 112]


@needs_data
def test_senses_and_contexts_agree_with_nltk():
    from nltk.corpus import wordnet as reader

    net = wordnet()
    for lemma in ["interest", "crude", "quickly", *net.senses["lemma"].iloc[::9000]]:
        rows = net.senses.loc[net.senses["lemma"] == lemma, "synset"].to_numpy()
        theirs = [s for s in reader.synsets(lemma) if lemma in map(str.lower, s.lemma_names())]
        names = [s.name().replace(".s.", ".a.") for s in theirs]
        ours = net.synsets["sense"].iloc[rows]
        assert [n.rsplit(".", 1)[0] for n in ours] == [n.rsplit(".", 1)[0] for n in names]

    bank = reader.synset("bank.n.01")
    text = " ".join(
        " ".join([*s.lemma_names(), s.definition(), *s.examples()])
        for s in [bank, *bank.hypernyms(), *bank.hyponyms()]
    )
    expected = net.lemmas(pd.Index(hswlm.tokenize(text))).value_counts()
    found = net.contexts(np.flatnonzero(net.synsets["sense"] == "bank.n.01"), expected.index)
    assert found.toarray()[0].tolist() == expected.tolist()


@needs_data
def test_lemmas():
    expected = {"mice": "mouse", "shares": "share", "said": "say", "bank's": "bank", "boss": "boss"}
    expected |= {"interest": "interest", "qtly": "qtly", "the": "", "3.5": "", "u": ""}
    assert wordnet().lemmas(pd.Index(expected)).fillna("").tolist() == list(expected.values())
