"""Period and status from a table of cabinets, and parties that it spells otherwise."""

import pandas as pd
import pytest

import hswlm
from hswlm import read_corpus

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def read(tmp_path):
    """Each row is "date,party" or "date,party,status"; a list of cabinets is written as a file."""

    def read(rows, cabinets, **how):
        header = "text,date,party" + ",status" * (rows[0].count(",") == 2)
        (tmp_path / "a.csv").write_text("\n".join([header, *(f"x,{r}" for r in rows)]), "utf-8")
        if isinstance(cabinets, list):
            (tmp_path / "own.csv").write_text("\n".join(["Period,Start,End,Parties", *cabinets]))
            cabinets = tmp_path / "own.csv"
        return read_corpus(tmp_path / "a.csv", cabinets=cabinets, **how)

    return read


def sides(documents):
    return "".join(documents["status"].fillna("-").str[0])


def test_a_shipped_table(read):
    rows = ["22-2-2010,PvdA", "23-2-2010,PvdA", "14-10-2010,V.V.D.", "1-1-1950,VVD"]
    with pytest.warns(UserWarning, match="No status is known for 1 row"):
        found = read(rows, "nl")
    assert sides(found) == "gog-" and found["period"][2] == "2010-10 Rutte I"


def test_a_table_of_ones_own(read):
    rows = ["22-2-2010,pvda", "23-2-2010,PvdA", "14-10-2010,VVD", "1-1-1950,VVD"]
    found = read(rows, ['old,1-1-1900,22-2-2010,"PVDA, X"', "new,23-2-2010,,VVD"])
    assert sides(found) == "gogo" and found["period"].tolist() == ["old", "new", "new", "old"]
    with pytest.raises(ValueError, match="overlaps"):
        read(rows, ["a,2000-01-01,2002-01-01,X", "b,2001-01-01,,X"])


ONE, TWO = ["I,2010,,Red;Blue"], ["I,2010,2011,Red", "II,2012,,Red"]


@pytest.mark.parametrize(
    ("rows", "cabinets", "message", "parties", "expected"),
    [
        (["2012-01-10,Tory", "2012-01-10,LD"], "GB", "'Con.*'Tory'", {"Tory": "Con"}, "gg"),
        (["2011,Red", "2011,Navy"], ONE, "'Blue'.*'Navy'", {"navy": "Blue"}, "gg"),
        (["2011,Red", "2011,Pink"], ONE, "'Blue'.*'Pink'", {"Blue": None}, "go"),
        (["2011,Red", "2012,Rood"], TWO, "'II'.*'Red'.*'Rood'", {"Rood": "Red"}, "gg"),
        (["2011,Red", "2011,Red (Co-op)"], TWO, "looks like", {"Red (Co-op)": "Red"}, "gg"),
        (["2011,Red", "2011,Ex Red"], TWO, "looks like", {"Ex Red": None}, "go"),
        (["2011,Red,gov", "2011,Rood,Coalition"], TWO, "puts 'Rood' in", {"Rood": "Red"}, "gg"),
        (["2011,VVD,government", "2011,SP,government"], "NL", "'CDA'.*'SP'", {"CDA": None}, "go"),
        (["2011,A"], ["I,2010,,A/B"], "no speech has the party 'A/B'", {"A": "A/B"}, "g"),
        (["2011,Labour"], ["I,2010,2011,Lab", "II,2012,,Labour"], "'Lab'", {"Labour": "Lab"}, "g"),
    ],
)
def test_a_doubtful_spelling_stops_the_run_until_it_is_mapped(
    read, tmp_path, rows, cabinets, message, parties, expected
):
    with pytest.raises(ValueError, match=f"{message}.*`parties`"):
        read(rows, cabinets)
    with pytest.raises(ValueError, match=message):
        own = tmp_path / "own.csv"
        hswlm.count_corpus(tmp_path / "a.csv", cabinets=own if own.exists() else cabinets)
    assert sides(read(rows, cabinets, parties=parties)) == expected


@pytest.mark.parametrize(
    ("rows", "cabinets", "expected"),
    [
        (["2011,VVD", "2011,SP"], "NL", "go"),  # the table knows that the SP is no CDA
        (["2011,Red,government", "2011,Pink,opposition"], ONE, "go"),
        (["2011,Red", "2011,Pink", "2012,Pink"], TWO, "goo"),
        (["2011,Red", "2011,Blue", "2011,Pink"], ["I,2010,,Red", "I,2010,,Blue"], "ggo"),
        (["2011,Rood", "2011,Pink"], ["I,2010,,Red|Rood"], "go"),
    ],
)
def test_a_silent_governing_party_is_no_fault_by_itself(read, rows, cabinets, expected):
    assert sides(read(rows, cabinets)) == expected


def test_the_command_maps_parties(read, command):
    read(["2012-01-10,Tory", "2012-01-10,Lab"], "GB", parties={"Tory": "Con"})
    assert "--party OLD=NEW" in command("terms", "a.csv", "--cabinets", "GB")[2]
    out = command("terms", "a.csv", "--cabinets", "GB", "--party", "Tory=Con", "--alpha", 1)[1]
    assert "government: x\n    Con: x" in out


@pytest.mark.parametrize("date", ["2010", "2010-10", "October 2010", "10/2010"])
def test_a_date_without_a_day_must_fall_in_one_cabinet(read, date):
    with pytest.raises(ValueError, match="no single cabinet from 2010"):
        read([f"{date},VVD"], "NL")
    assert read([f"{date.replace('2010', '2011')},VVD"], "NL")["period"][0] == "2010-10 Rutte I"


@pytest.mark.parametrize(("file", "country"), [("nl_tweedekamer", "NL"), ("de_bundestag", "DE")])
def test_shipped_cabinets_agree_with_the_real_corpora(shared, file, country):
    path = shared / f"corpora/parliaments/{file}.parquet"
    assert read_corpus(path, cabinets=country)["status"].equals(pd.read_parquet(path)["status"])
