"""ParlaMint, ParlSpeech and archives."""

import hashlib
import io
import json
import shutil
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pooch
import pytest
import rdata

import hswlm
from hswlm import read_corpus
from hswlm.corpus import archives, parlamint
from hswlm.corpus.notices import Report
from hswlm.corpus.options import Options

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NAME = "ParlaMint-NL_2015-03-04-tk"
ROOT = """<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">
<org xml:id="p.a" role="politicalParty"><orgName full="abb">VVD</orgName></org>
<org xml:id="p.b" role="parliamentaryGroup"><orgName full="abb">NA</orgName></org>
<relation name="opposition" active="#p.b" from="2012"/>
<person xml:id="A"><persName><forename>Jan</forename><surname>Smit</surname></persName>
  <affiliation role="member" ref="#p.b" to="2014"/>
  <affiliation role="member" ref="#p.a" from="2015"/></person>
<person xml:id="B"><persName><forename>Jan</forename><surname>Smit</surname></persName>
  <affiliation role="member" ref="#p.b" to="2015-03"/></person></teiCorpus>"""
SITTING = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><meeting ana="#parla.lower"/>
<setting><date when="2015-03-04"/></setting>
<u xml:id="u1" who="#A" ana="#chair"><seg>Orde.</seg></u>
<u xml:id="u2" who="#A" ana="#regular"><seg>"Ja<note>gelach</note>hoor.</seg><seg>Dank.</seg></u>
<u xml:id="u3" who="#B" ana="#regular"><seg>Nee.</seg></u>
<u xml:id="u4" who="#B" ana="#regular"><vocal><desc>hoest</desc></vocal></u></TEI>"""
TEXT = 'u1\tOrde.\nu2\t"Ja[[gelach]]hoor. Dank.\nu3\tNee.\nu4\t[[hoest]]\n'
META = """\
ID,Date,Body,Speaker_role,Speaker_Minister,Speaker_party,Party_status,Speaker_ID,Speaker_name
u1,2015-03-04,Lower house,Chairperson,notMinister,VVD,-,A,Smit~ Jan,
u2,2015-03-04,Lower house,Regular,notMinister,VVD;X,-,A,Smit~ Jan,
u3,2015-03-04,Lower house,Regular,notMinister,NA,Opposition,B,Smit~ Jan,
u4,2015-03-04,Lower house,Regular,notMinister,NA,Opposition,B,Smit~ Jan,
""".replace(",", "\t").replace("~", ",")
TEI = {"ParlaMint-NL.xml": ROOT, f"2015/{NAME}.xml": SITTING}
PLAIN = {f"2015/{NAME}{end}": META for end in ("-meta-en.tsv", "-meta.tsv", "-ana-meta.tsv")}
PLAIN[f"2015/{NAME}.txt"] = TEXT


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(content, "utf-8")
    return path


@pytest.mark.parametrize("files", [TEI, PLAIN, TEI | PLAIN])
@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_each_form_gives_the_same_speeches(tmp_path, files, packing):
    path = folder(tmp_path / "corpus", files)
    path = (
        shutil.make_archive(tmp_path / "packed", packing, tmp_path, "corpus") if packing else path
    )
    found = read_corpus(path)
    assert found[["period", "status", "party", "member", "text"]].values.tolist() == [
        ["2012-11 Rutte II", "government", "VVD", "Smit, Jan (A)", '"Ja hoor. Dank.'],
        ["2012-11 Rutte II", "opposition", "NA", "Smit, Jan (B)", "Nee."],
    ]
    assert hswlm.left_out(found).values.tolist() == [["chair", "VVD", 1], ["no text", "NA", 1]]
    assert hswlm.count_corpus(path).rows["member"].tolist() == found["member"].tolist()


def test_levels_in_any_letter_case_change_nothing_else(tmp_path):
    path, levels = folder(tmp_path, PLAIN), ["Status", "PARTY", "Member"]
    expected = read_corpus(path)[["status", "party", "member"]].set_axis(levels, axis=1)
    assert read_corpus(path, levels)[levels].equals(expected)
    assert hswlm.count_corpus(path, levels).rows.equals(expected)


def test_a_country_without_cabinets_keeps_its_rows(tmp_path):
    files = {name.replace("NL", "IS"): content for name, content in PLAIN.items()}
    assert read_corpus(folder(tmp_path, files))["status"].fillna("").tolist() == ["", "opposition"]
    with pytest.warns(UserWarning, match=r"Left out 1 row \(no status\). By party: VVD"):
        assert hswlm.count_corpus(tmp_path).rows["status"].tolist() == ["opposition"]
    folder(tmp_path, {name: text.replace("Opposition", "-") for name, text in files.items()})
    assert list(hswlm.count_corpus(tmp_path).rows) == ["party", "member"]


@pytest.mark.parametrize("name", ["ParlaMint-HR_S02", "ParlaMint-ES-CT_PT12-7"])
def test_a_sitting_needs_no_year_in_its_name(tmp_path, name):
    files = {f"{name}.txt": TEXT, f"{name}-meta.tsv": META.replace("VVD;X", ";;VVD")}
    found = read_corpus(folder(tmp_path, files | {"ParlaMint-taxonomy-speaker_types.xml": "<a/>"}))
    assert found["party"].tolist() == ["VVD", "NA"]


def test_a_group_is_the_party_and_any_affiliation_gives_the_status(tmp_path):
    root = ROOT.replace("parliamentaryGroup", "politicalGroup").replace(
        '<relation name="opposition" active="#p.b"', '<relation name="coalition" mutual="#p.a"'
    )
    root = root.replace('to="2014"', "")
    files = {"ParlaMint-IS.xml": root, "ParlaMint-IS_1.xml": SITTING}
    found = read_corpus(folder(tmp_path, files))
    assert found[["party", "status"]].fillna("").values.tolist() == [
        ["NA", "government"],
        ["NA", ""],
    ]


def test_a_translation_includes_its_speakers_and_counts_once(tmp_path):
    words = '<seg><s><w>I</w> <w join="right">do</w> <w>n\'t</w></s></seg>'
    english = {
        "people.xml": ROOT,
        "ParlaMint-NL-en.ana.xml": '<teiCorpus xmlns:xi="http://www.w3.org/2001/XInclude">'
        '<particDesc><xi:include href="people.xml"/></particDesc></teiCorpus>',
        "2015/ParlaMint-NL-en_2015-03-04-tk.ana.xml": SITTING.replace("<seg>Nee.</seg>", words),
    }
    assert read_corpus(folder(tmp_path, english))["text"][1] == "I don't"
    with pytest.warns(UserWarning, match="not the 1 sitting of its translation"):
        assert read_corpus(folder(tmp_path, TEI))["text"].tolist()[1:] == ["Nee."]
    assert read_corpus(tmp_path / "ParlaMint-NL-en.ana.xml")["text"][1] == "I don't"


def test_sentiment_is_no_metadata(tmp_path):
    files = {f"{NAME}.txt": TEXT, f"{NAME}-ana-meta-en.tsv": "ID\tSenti_3\nu1\tNeutral\n"}
    with pytest.raises(ValueError, match="needs its metadata"):
        read_corpus(folder(tmp_path, files))
    assert len(read_corpus(folder(tmp_path, {f"{NAME}-meta.tsv": META}))) == 2


@pytest.mark.parametrize("read", [read_corpus, hswlm.count_corpus])
def test_an_error_says_why_no_row_is_left(tmp_path, read):
    meta = META.replace("VVD;X", "-").replace("\tNA\t", "\t-\t")
    with pytest.raises(ValueError, match=r"No row is left.*1 \(chair\), 2 \(no party\)"):
        read(folder(tmp_path, {f"{NAME}.txt": TEXT, f"{NAME}-meta.tsv": meta}))


@pytest.mark.parametrize("chair", ["Voorzitter", "Presidente de mesa", "Sēdes vadītājs"])
def test_translated_roles(tmp_path, chair):
    dutch = META.replace("Chairperson", chair)
    assert len(read_corpus(folder(tmp_path, {f"{NAME}.txt": TEXT, f"{NAME}-meta.tsv": dutch}))) == 2
    with pytest.raises(ValueError, match="chair cannot be told apart"):
        read_corpus(folder(tmp_path, {f"{NAME}-meta.tsv": dutch.replace(chair, "Forseti")}))


def test_entities_are_not_expanded(tmp_path):
    declared = '<!DOCTYPE TEI [<!ENTITY word "expanded">]>' + SITTING.replace("Nee.", "&word;")
    with pytest.raises(ValueError, match="entities"):
        read_corpus(folder(tmp_path, TEI | {f"2015/{NAME}.xml": declared}))


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_archives_stay_in_their_folder_and_under_the_limit(tmp_path, kind, monkeypatch):
    def pack(name):
        path = tmp_path / f"a.{kind}"
        if kind == "zip":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr(name, "x" * 99)
        else:
            with tarfile.open(path, "w") as archive:
                entry = tarfile.TarInfo(name)
                entry.size = 99
                archive.addfile(entry, io.BytesIO(b"x" * 99))
        return path

    (inside := tmp_path / "inside").mkdir()
    with pytest.raises(ValueError, match="outside its folder"):
        archives.unpack(pack("../escaped.txt"), inside)
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 98)
    with pytest.raises(ValueError, match="unpacks to over"):
        archives.unpack(pack("large.txt"), inside)
    assert not list(tmp_path.rglob("*.txt"))


@pytest.fixture
def dataverse(tmp_path, monkeypatch):
    """A local stand-in for the two Dataverse calls: a data set's files, and one file."""
    table = pd.DataFrame(
        {
            "date": ["2005-01-01", "2011-01-20", "2011-01-20"],
            "speaker": ["Old", "De voorzitter", "New"],
            "party": ["CDA", None, "CDA"],
            "chair": [False, True, False],
            "text": ["toen", "orde", "nu"],
            "iso3country": "NLD",
        }
    )
    rdata.write_rds(
        tmp_path / "served.rds", table.astype("string[python]").assign(chair=table["chair"])
    )
    content = (tmp_path / "served.rds").read_bytes()
    entry = {
        "id": 7,
        "filename": "Corp_TweedeKamer_V2.rds",
        "md5": hashlib.md5(content).hexdigest(),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            listing = {"data": {"latestVersion": {"files": [{"dataFile": entry}]}}}
            body = (
                content if self.path == "/api/access/datafile/7" else json.dumps(listing).encode()
            )
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/dataset"
        monkeypatch.setattr(pooch.downloaders, "doi_to_url", lambda *_, **__: address)
        monkeypatch.setenv("HSWLM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield entry
        server.shutdown()


def test_parlspeech_by_name_is_downloaded_once(dataverse):
    assert read_corpus("parlspeech-nl")["member"].tolist() == ["Old", "New"]
    dataverse.clear()
    found = read_corpus("parlspeech-paper")
    assert found[["period", "status", "text"]].values.tolist() == [
        ["2010-10 Rutte I", "government", "nu"]
    ]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-30], lambda b: b[:-6] + b"\0" + b[-5:], lambda _: b""]
)
def test_a_damaged_copy_is_downloaded_again(dataverse, tmp_path, damage):
    expected = read_corpus("parlspeech-nl")
    kept = next((tmp_path / "cache").rglob("*.rds"))
    kept.write_bytes(damage(whole := kept.read_bytes()))
    assert read_corpus("parlspeech-nl").equals(expected) and kept.read_bytes() == whole


def test_a_damaged_download_is_not_kept(dataverse, tmp_path):
    dataverse["md5"] = "0" * 32
    with pytest.raises(OSError, match="Could not download"):
        read_corpus("parlspeech-nl")
    assert not list((tmp_path / "cache").rglob("*.rds"))


def test_every_real_sample_loads(shared):
    samples = sorted(shared.glob("formats/*/*"))
    assert len(samples) >= 8
    for sample in (sample for sample in samples if sample.name != "ParlaMint-FR"):  # all chairs
        found = read_corpus(sample)
        assert set(found["status"].dropna()) <= {"government", "opposition"}
        assert found["member"].notna().all()
        assert not found["text"].str.contains("[[", regex=False).any()
    british = read_corpus(shared / "formats/parlamint-2.1/ParlaMint-GB")
    assert british["id"].is_unique and set(british.query("party == 'CON'")["status"]) == {
        "government"
    }


def test_real_sittings_agree_in_both_forms(shared):
    texts = [path for path in shared.glob("formats/*/*/*.txt") if path.with_suffix(".xml").exists()]
    assert len(texts) >= 9
    for text in texts:
        paths = text, text.with_suffix(".xml")
        forms = (next(parlamint.read_sittings([path], Options(), Report())) for path in paths)
        # Portugal's text form drops the "da" and "dos" from names.
        differing = ["role", "speaker_id"] + ["member"] * ("-PT" in text.name)
        pd.testing.assert_frame_equal(*(form.drop(columns=differing) for form in forms))
