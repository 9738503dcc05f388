"""Folders of texts and of tables."""

import os

import pytest

import hswlm
from hswlm import read_corpus

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / "c" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "c" / name).write_text(content, "utf-8")
        return tmp_path / "c"

    return write


def test_folders_are_levels(folder):
    names = "Left/Ann/1.txt", "Left/manifesto.TXT", "Right/Cas/1.txt", "Right/.hidden.txt"
    path = folder(dict.fromkeys([*names, "README.md", "Left/read me.txt", "LICENSE.txt"], "café"))
    assert read_corpus(path)["text"].tolist() == ["café"] * 3
    model = hswlm.HSWLM().fit(hswlm.count_corpus(path))
    assert list(model) == [(), ("Left",), ("Right",), ("Left", "Ann"), ("Right", "Cas")]


def test_many_files_are_counted_in_parallel_and_add_up(tmp_path, parliament):
    for party, rows in parliament.groupby("party"):
        rows.to_parquet(tmp_path / f"{party}.parquet", index=False)
    found, whole = (hswlm.count_corpus(c, period="period 1") for c in (tmp_path, "simulated"))
    assert found.rows.equals(whole.rows) and (found.matrix != whole.matrix).nnz == 0


def test_a_tables_name_and_folder_are_levels(folder):
    path = folder({"2019/green.csv": "text\nclimate", "2020/red.tsv": "text\nwage"})
    rows = hswlm.count_corpus(path, ["level_1", "file"]).rows
    assert rows.values.tolist() == [["2019", "green"], ["2020", "red"]]


@pytest.mark.parametrize(
    "name", ["{}.txt", "{}", "{}.pdf", "Speeches/{}.TXT", r"C:\data\speeches\{}.txt"]
)
def test_an_index_labels_the_texts(folder, name):
    index = "".join(f"{n},{name.format(f)},{f.upper()}\n" for n, f in enumerate("baz"))
    texts = {"speeches/a.txt": "tax", "speeches/b.txt": "wage", "speeches/c.txt": "dike"}
    with pytest.warns(UserWarning) as told:
        found = read_corpus(folder(texts | {"meta.csv": "body,doc,Party\n" + index}))
    assert found["party"].fillna("").tolist() == ["A", "B", ""]
    assert hswlm.default_levels(found) == ["party"]
    notes = " ".join(str(warning.message) for warning in told)
    assert "no row for 1 file: c.txt" in notes and "1 row for which there is no file" in notes


@pytest.mark.parametrize(
    ("index", "message"), [("a,A\nb,B", "several files"), ("x/a,A\nb,B\nb,C", "more than one row")]
)
def test_an_ambiguous_index_is_an_error(folder, index, message):
    files = {"x/a.txt": "1", "y/a.txt": "2", "b.txt": "3", "index.csv": f"file,party\n{index}"}
    with pytest.raises(ValueError, match=message):
        read_corpus(folder(files))


@pytest.mark.parametrize(
    "files",
    [
        {"A/1.txt": "tax", "B/1.txt": "wage"},
        {"all.csv": "level_1,text\nA,tax\nB,wage"},
    ],
)
def test_our_own_output_is_no_document(folder, command, files):
    path = folder(files)
    expected = command("terms", path)[1]
    (path / "printed.txt").write_text(expected)
    for name in "w.csv", "w.xlsx", "w.parquet", "w.html":
        assert command("terms", path, "--output", path / name, "--save", path / "m.parquet")[0] == 0
    assert command("classify", path, path, "--level", "level_1", "--output", path / "p.csv")[0] == 0
    hswlm.write_table(read_corpus(path), path / "clean.csv")
    assert command("terms", path)[1] == expected and len(read_corpus(path)) == 2


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_linked_folders_are_followed_once(folder, tmp_path):
    path = folder({"B/1.txt": "tax", "../elsewhere/1.txt": "wage"})
    for name, target in ("C", "../elsewhere"), ("A", "B"), ("B/loop", ".."), ("up", ".."):
        (path / name).symlink_to(target)
    assert read_corpus(path)[["level_1", "text"]].values.tolist() == [["B", "tax"], ["C", "wage"]]


def test_word_and_pdf_files_must_be_converted(folder):
    path = folder({"a.pdf": "", "b.docx": ""})
    for source in path, path / "a.pdf":
        with pytest.raises(ValueError, match="Convert Word and PDF"):
            read_corpus(source)
    with pytest.warns(UserWarning, match="a.pdf, b.docx. Convert"):
        assert len(read_corpus(folder({"c.txt": "tax"}))) == 1
