import csv
import gzip
import json
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import hswlm
from hswlm import read_corpus
from hswlm.corpus import delimited, options
from hswlm.corpus.notices import Report
from hswlm.corpus.reading import read_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLEAN = pd.DataFrame(
    {
        "period": ["2010", "2010", "2012"],
        "party": ["NA", "Grüne", "NA"],
        "text": ['"Ja", zei hij; één\nkeer – €5', "null", "schön für België"],
    }
)


def saved(tmp_path, content, name="corpus.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("title", ["", "Speeches, text and all\r\n\r\n", "Text\n"])
def test_a_csv_as_people_save_it(tmp_path, separator, encoding, title):
    untidy = CLEAN.set_axis([" Period", "PARTY ", "Text"], axis=1)
    content = untidy.to_csv(sep=separator, index=False, lineterminator="\r\n")
    path = saved(tmp_path, f"{title}{content}\r\n{separator * 2}\r\n  \r\n", encoding=encoding)
    pd.testing.assert_frame_equal(read_corpus(path), CLEAN)


WRITERS = {
    "a.CSV.gz": lambda t, p: p.write_bytes(gzip.compress(t.to_csv(index=False).encode())),
    "a.tsv.xz": lambda t, p: t.to_csv(p, sep="\t", index=False),
    "a.csv.zip": lambda t, p: t.to_csv(p, index=False),
    "a.xlsx": lambda t, p: t.to_excel(p, index=False, startrow=2, startcol=1),
    "a.parquet": lambda t, p: t.to_parquet(p),
    "a.jsonl": lambda t, p: t.to_json(p, orient="records", lines=True),
    "a.json": lambda t, p: t.to_json(p, orient="records", indent=2),
    "lines.json": lambda t, p: t.to_json(p, orient="records", lines=True),
    **{
        f"{orient}.json": lambda t, p, orient=orient: t.to_json(p, orient=orient)
        for orient in ["columns", "index", "split"]
    },
    "wrapped.json": lambda t, p: p.write_text(json.dumps({"n": 3, "all": t.to_dict("records")})),
    "a.feather": lambda t, p: t.to_feather(p),
    "a.dta": lambda t, p: t.astype({"party": "category"}).to_stata(
        p, write_index=False, version=118
    ),
    "a.RData": lambda t, p: rdata.write_rda(
        p,
        {
            "n": pd.DataFrame({"n": [1]}),
            "t": t.astype({"party": "category", "text": "string[python]"}),
        },
    ),
    "a.rds": lambda t, p: rdata.write_rds(
        p, t.astype({"party": "category", "text": "string[python]"})
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](CLEAN.astype({"period": float}), tmp_path / name)
    found = read_corpus(tmp_path / name)
    found["period"] = (
        found["period"].str.removesuffix(".0") if "sv" in name.lower() else found["period"]
    )
    pd.testing.assert_frame_equal(found, CLEAN)


@pytest.mark.parametrize("name", [*WRITERS, "a.docx"])
def test_a_damaged_file_is_named(tmp_path, name):
    with pytest.raises(ValueError, match=name.replace(".", r"\.")):
        read_corpus(saved(tmp_path, "nonsense", name))


@given(
    st.lists(st.text("ab,;\"'\n é", min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_csv(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(
            [("party", "text"), *(("A", t) for t in texts)]
        )
    assert read_corpus(path)["text"].tolist() == texts


def test_long_cells_and_late_accents(tmp_path):
    path = saved(tmp_path, f"party,text\nA,{'word ' * 300_000}\nB,één\n", encoding="cp1252")
    assert read_corpus(path)["text"].str[-5:].tolist() == ["word ", "één"]


def test_quotation_marks_never_swallow_rows(tmp_path):
    rows = 'party\ttext\nA\t"Order\nB\tnext\t\nC\tend"\n'
    assert read_corpus(saved(tmp_path, rows, "a.tsv"))["text"].tolist() == [
        '"Order',
        "next",
        'end"',
    ]
    with pytest.raises(ValueError, match="line 2 has a stray quotation mark"):
        read_corpus(saved(tmp_path, 'party,text\nA,"Order\nB,next\n'))
    with pytest.raises(ValueError, match="line 2 has 3 cells"):
        read_corpus(saved(tmp_path, "party,text\nA,yes, no\n"))


def test_users_name_their_columns(tmp_path):
    path = saved(tmp_path, "Fraktion;Rede;Speaker\nSPD;Hallo;Ann\n")
    with pytest.raises(ValueError, match="no column is called 'text'.*fraktion.*text_column"):
        read_corpus(path)
    found = read_corpus(path, ["FRAKTION", "member"], columns={"text": "rede"})
    assert found[["FRAKTION", "member", "text"]].values.tolist() == [["SPD", "Ann", "Hallo"]]


def test_spellings_merge_and_nothing_goes_silently(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "BATCH_CHARACTERS", 1)
    path = saved(tmp_path, "party,member,text\ncda ,a,x\nCDA,a,y\nCDA,b,z\nSP,c, \n,d,w\n")
    with pytest.warns(UserWarning) as told:
        found = read_corpus(path, ["party", "member"])
        counts = hswlm.count_corpus(path)
    assert found["party"].tolist() == ["CDA"] * 3
    assert hswlm.left_out(found).values.tolist() == [
        ["no party", "(none)", 1],
        ["no text", "SP", 1],
    ]
    assert sum("'cda ' as 'CDA'" in str(warning.message) for warning in told) == 2
    assert counts.rows.values.tolist() == [["CDA", "a"], ["CDA", "b"]] and counts.matrix.sum() == 3


@pytest.mark.parametrize(
    "dates",
    [
        ("2010-02-01", "2010-02-13T09:00:00+01:00"),
        ("01/02/2010", "13/02/2010"),
        ("2/1/2010 9:00", "2/13/2010"),
        ("1.2.2010", "13.2.2010"),
        ("1 February 2010", "Feb 13 2010"),
        ("20100201", "2010/02/13"),
    ],
)
def test_date_spellings(tmp_path, dates, monkeypatch):
    monkeypatch.setattr(options, "BATCH_CHARACTERS", 1)
    found = read_corpus(saved(tmp_path, "date,text\n{},a\n{},b\n".format(*dates)))
    assert found["date"].dt.strftime("%F").tolist() == ["2010-02-01", "2010-02-13"]


@pytest.mark.parametrize("dates", [["01/02/2010"], ["13/02/2010", "02/13/2010"], ["13-02-10"]])
def test_a_date_with_two_readings_is_an_error(tmp_path, dates):
    path = saved(tmp_path, "date,text\n" + "".join(f"{date},a\n" for date in dates))
    with pytest.raises(ValueError, match="two ways"):
        read_corpus(path)
    assert list(read_corpus(path, columns={"date": None})) == ["text"]


def test_unknown_names():
    with pytest.raises(FileNotFoundError, match="'sotu'"):
        read_corpus("sotuu")
    with pytest.raises(ValueError, match="'period 1'"):
        hswlm.count_corpus("simulated", period="period")


def test_a_merged_label_covers_its_rows(tmp_path):
    CLEAN.set_index(["period", "party"]).to_excel(tmp_path / "a.xlsx", merge_cells=True)
    pd.testing.assert_frame_equal(read_corpus(tmp_path / "a.xlsx"), CLEAN)


def test_one_long_speech_does_not_swell_an_r_file(tmp_path):
    texts = pd.array(["word " * 400_000] + ["short"] * 20_000, "string[python]")
    with gzip.open(tmp_path / "a.rds", "wb") as file:
        converter = rdata.conversion.ConverterFromPythonToR()
        stand_in = converter.convert_to_r_data(pd.DataFrame({"text": texts[1:]}))
        stand_in.object.value[0].value[0].value = texts[0].encode()  # rdata's writer pads too
        rdata.unparser.unparse_fileobj(file, stand_in, file_format="xdr", file_type="rds")
    assert read_corpus(tmp_path / "a.rds")["text"].str.len().agg(["max", "size"]).tolist() == [
        2_000_000,
        20_000,
    ]


def test_a_merged_text_counts_once(tmp_path):
    table = pd.DataFrame({"text": ["tax", "tax", "wage"], "party": list("ABC")})
    table.set_index(["text", "party"]).to_excel(tmp_path / "a.xlsx", merge_cells=True)
    assert read_corpus(tmp_path / "a.xlsx")["text"].tolist() == ["tax", "wage"]


SENTENCES = {
    "cp1250": "Szanowny Panie Marszałku! Rząd przedłożył ustawę, która zwiększa wydatki państwa.",
    "iso8859-2": "Vážený pane předsedo, vláda předložila návrh zákona, který zvyšuje důchody všem.",
    "cp1254": "Sayın Başkan, değerli milletvekilleri, hükûmet işçilerin ücretlerini artırmalıdır.",
    "koi8-r": "Уважаемый председатель, правительство внесло закон о повышении зарплаты учителей.",
    "cp1251": "Уважаемый председатель, правительство внесло закон о повышении зарплаты учителей.",
}


@pytest.mark.parametrize(("encoding", "text"), SENTENCES.items())
def test_other_encodings_are_read_and_named(tmp_path, encoding, text):
    path = saved(tmp_path, "party;text\n" + f"A;{text}\n" * 3, encoding=encoding)
    with pytest.warns(UserWarning, match=r"Read corpus.csv as \S+\. .*`encoding`"):
        assert read_corpus(path)["text"].tolist() == [text] * 3


def test_a_bad_byte_is_named_by_its_line(tmp_path):
    (tmp_path / "a.csv").write_bytes("text\néén idee\ntwee ideeën\n".encode() + b"caf\xe9\n")
    with pytest.raises(ValueError, match="line 4 is not utf-8"):
        read_corpus(tmp_path / "a.csv")


@pytest.mark.parametrize("kind", ["speech", "text", "Body"])
@pytest.mark.parametrize("header", ["id,kind,party,transcript", ",kind,,transcript"])
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_row_of_data_is_never_the_header(tmp_path, kind, header, name):
    rows = [header, *(f"{n},{kind if n == 2 else 'ask'},A,words {n}" for n in range(5))]
    grid = pd.DataFrame([row.split(",") for row in rows])
    (grid.to_csv if name == "a.csv" else grid.to_excel)(tmp_path / name, header=False, index=False)
    with pytest.raises(ValueError, match="no column is called 'text'"):
        read_corpus(tmp_path / name)
    assert len(read_corpus(tmp_path / name, text_column="transcript")) == 5


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text\none\nSpeech, speech!\ntwo\n", "line 3 has 2 cells"),
        ("transcript\none\nSpeech\ntwo\n", "no column is called 'text'"),
        ("party,speech,content\nA,1,one\n", "any of .'speech', 'content'."),
        ("speech,said\n1,one\n2,two\n", "only numbers"),
        ("text\none\nSpeech; speech!\ntwo\n", ["one", "Speech; speech!", "two"]),
        ("party,text,Region,\nA,one,N,\nB,two,,S\n", ["one", "two"]),
        ("party,text\nA,one\nparty,text\nB,two\n", ["one", "two"]),
        ('Q1,text\nWho?,Why?\n"{""ImportId"":""Q1""}",x\nA,one\n', ["one"]),
        ('party, text\nA, "one, two"\n', ["one, two"]),
        ('"long\nname",text\nA,one\n', ["one"]),
        ('"party","text"\n"1","A","one"\n"2","B","two"\n', ["one", "two"]),
        ("party,text\nA,NA\nA,#N/A\nB,None\n", ["None"]),
    ],
)
def test_odd_tables_are_read_or_explained(tmp_path, content, expected):
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            read_corpus(saved(tmp_path, content))
    else:
        assert read_corpus(saved(tmp_path, content))["text"].tolist() == expected


def test_what_na_means(tmp_path):
    from_r = saved(tmp_path, '"party","region","text"\n"NA",NA,"a"\nNA,"NA","b"\n')
    assert read_corpus(from_r).fillna("").values.tolist() == [["NA", "", "a"], ["", "NA", "b"]]
    bare = saved(tmp_path, "party,status,text\nNA,NA,a\nB,unknown,b\n")
    with pytest.warns(UserWarning, match="Took 'NA' as a name in 'party'.*`missing`"):
        assert read_corpus(bare).fillna("").values.tolist() == [["NA", "", "a"], ["B", "", "b"]]
    assert read_corpus(bare, missing=["NA"])["party"].isna().tolist() == [True, False]


@pytest.mark.parametrize("date", ["Tue 01/02/2011", "14:30 01-02-2011", "di 1.2.2011, 2:30 PM"])
def test_dayfirst_holds_whatever_surrounds_the_date(tmp_path, date):
    path = saved(tmp_path, f"date;text\n{date};a\n")
    assert read_corpus(path, dayfirst=True)["date"][0] == pd.Timestamp("2011-02-01")
    with pytest.raises(ValueError, match="`dayfirst`"):
        read_corpus(path)


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_nested_fields(tmp_path, name):
    table = pd.DataFrame({"user": [{"party": "A"}, {"party": "B"}], "text": ["tax", "wage"]})
    table.to_json(tmp_path / "a.json", orient="records"), table.to_parquet(tmp_path / "a.parquet")
    assert hswlm.count_corpus(tmp_path / name, ["user.party"]).rows.values.tolist() == [
        ["A"],
        ["B"],
    ]


def test_a_quanteda_corpus():
    """Written by quanteda 4 from a table of our own."""
    found = read_corpus(Path(__file__).with_name("quanteda_corpus.rds"))
    assert found["text"].tolist() == ["Łódź tax", "café", "wage"]
    assert found["party"].fillna("").tolist() == ["Grüne", "NA", ""]
    assert found["date"][0] == pd.Timestamp("2010-02-01")


def test_notes_are_removed_by_pattern(tmp_path):
    path = saved(tmp_path, "party,text\nA,Ja. (Beifall: Grüne) Danke.\nB,(Lachen)\n")
    assert list(hswlm.count_corpus(path, remove=r"\([\w: ]+\)").terms) == ["danke", "ja"]
    with pytest.raises(ValueError, match="`remove` is no regular expression"):
        read_corpus(path, remove="(")


def test_wrong_options_are_named():
    with pytest.raises(TypeError, match="Did you mean 'cabinets'"):
        read_corpus("simulated", cabinet="NL")
    with pytest.raises(TypeError, match="`dayfirst` as True or False"):
        read_corpus("simulated", dayfirst="false")


@pytest.mark.parametrize("mark", ",\t")
def test_rs_write_table(tmp_path, mark):
    rows = ['"party"~"text"', '"7"~"A"~"plain"', r'"8"~"B"~"said \"no\""', '"9"~NA~"last"']
    found = read_corpus(saved(tmp_path, "\n".join(rows).replace("~", mark), "a.tsv"))
    assert found.fillna("").values.tolist() == [["A", "plain"], ["B", 'said "no"'], ["", "last"]]


@pytest.mark.parametrize(
    "date",
    [
        "2010-03-04 10:00:00+01",
        "2010-03-04 23:00 CET",
        "Thu Mar 04 20:19:24 +0000 2010",
        "1267660800000",
    ],
)
def test_dates_as_programs_write_them(tmp_path, date):
    assert read_corpus(saved(tmp_path, f"date,text\n{date},a"))["date"][0] == pd.Timestamp(
        "2010-03-04"
    )


def test_records_within_an_answer_from_a_service(tmp_path):
    answer = {"links": [{"rel": "next"}], "hits": {"n": 1, "hits": [{"source": {"said": "tax"}}]}}
    path = saved(tmp_path, json.dumps(answer), "a.json")
    assert read_corpus(path, text_column="source.said")["text"].tolist() == ["tax"]


def test_a_named_encoding_still_loses_its_mark(tmp_path):
    path = saved(tmp_path, "party,text\nA,a", encoding="utf-8-sig")
    assert list(read_corpus(path, encoding="utf-8")) == ["party", "text"]


def test_a_number_can_mean_missing(tmp_path):
    pd.DataFrame({"code": [1, -99], "text": "a"}).to_parquet(tmp_path / "a.parquet")
    assert read_corpus(tmp_path / "a.parquet", missing=[-99])["code"].isna().tolist() == [
        False,
        True,
    ]


def test_an_r_data_frame_with_odd_columns():
    """Written by R from a table of our own, with row names, a matrix and a POSIXlt date."""
    found = read_rows(Path(__file__).with_name("odd_columns.rds"))[0]
    assert found.astype("str").values.tolist() == [
        ["sp1", "tax", "1", "3", "2010-02-01", "Left"],
        ["sp2", "wage", "2", "4", "2011-12-31", "Right"],
    ]


CELLS = [
    "a",
    "é b",
    "",
    " ",
    "NA",
    '"NA"',
    '"x,y"',
    '"x""y"',
    '"x\ny"',
    '"x\r\n"',
    '""',
    'a"b',
    '"a',
]


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(CELLS[:-2] * 4 + CELLS), max_size=2), max_size=8),
    st.sampled_from([",", "\t"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["party", '"party"', "\ufeffA title\n\nparty"]),
    st.sampled_from([1, 10, 10**7]),
)
def test_arrow_reads_what_pythons_parser_does(tmp_path_factory, rows, mark, end, start, batch):
    rows = [[start, "text"], *(row and (row * 2)[:2] for row in rows)]
    path = saved(tmp_path_factory.mktemp("csv"), end.join(map(mark.join, rows)))

    def read():
        try:
            frames = delimited.read_delimited(path, options.Options(batch=batch), Report())
            table = pd.concat(frames)
            return list(table), table.to_numpy().tolist()
        except ValueError as error:
            return str(error)

    with patch.object(delimited, "_regular", side_effect=pa.ArrowInvalid):
        expected = read()
    assert read() == expected
