import json
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import hswlm


@pytest.mark.parametrize("labels", [["NA", "2010", "=1+1", None], [2010, 2012, 2014, None]])
def test_a_saved_model_comes_back_whole(tmp_path, labels):
    paths = pd.DataFrame({"a": labels, "b": ["x", None, "y", None]})
    model = hswlm.HSWLM(0.1, 2, stop_words={"b"}).fit(["nan na b", "null c", None, "c d"], paths)
    for _ in range(2):  # a model may replace a model
        hswlm.save(model, tmp_path / "m.parquet")
    again = hswlm.load(tmp_path / "m.parquet")
    assert list(again) == list(model) and (again.alpha, again.rounds) == (0.1, 2)
    pd.testing.assert_frame_equal(again.top_terms(None), model.top_terms(None))
    pd.testing.assert_frame_equal(again.changes_, model.changes_)
    pd.testing.assert_frame_equal(again.trace((), "c"), model.trace((), "c"))


def test_version_1_still_opens():
    model = hswlm.load(Path(__file__).with_name("model_version_1.parquet"))
    assert model["B"].to_dict() == pytest.approx({"x": 23 / 32, "z": 9 / 32})
    assert model.evidence(())["count"].to_dict() == {"x": 4, "y": 3, "z": 1}


def test_version_2_opens_with_the_lists_that_were_saved():
    model = hswlm.load(Path(__file__).with_name("model_version_2.parquet"))
    assert model["A"].to_dict() == {"middle class": 1.0} and model.controls_ == ["period"]
    assert model.evidence("A").loc["middle class", ["count", "speakers"]].tolist() == [150, 12]
    assert "ab" in model.masked_ and len(list(model)) == 1 + 2 + 24


def test_a_newer_file(tmp_path, toy_model):
    hswlm.save(toy_model, path := tmp_path / "m.parquet")
    table = pq.read_table(path).replace_schema_metadata({"hswlm": json.dumps({"version": 3})})
    pq.write_table(table, path)
    with pytest.raises(ValueError, match="version 3.*Upgrade"):
        hswlm.load(path)


def test_damage_is_noticed_wherever_it_is(tmp_path, toy_model):
    hswlm.save(toy_model, path := tmp_path / "m.parquet")
    whole = path.read_bytes()
    for broken in whole[:-20], b"", b"text":
        path.write_bytes(broken)
        with pytest.raises(ValueError, match="damaged"):
            hswlm.load(path)
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with suppress(ValueError):  # a flipped bit is refused, or is in a part that we never read
            model = hswlm.load(path)
            assert model.alpha == 0.005 and model.top_terms().equals(toy_model.top_terms())


def test_saving_never_replaces_a_corpus(tmp_path, toy, toy_model):
    toy.to_parquet(path := tmp_path / "corpus.parquet")
    with pytest.raises(FileExistsError):
        hswlm.save(toy_model, path)
    assert pd.read_parquet(path).equals(toy)


def test_a_failed_write_leaves_the_old_file(tmp_path, toy_model, monkeypatch):
    hswlm.save(toy_model, path := tmp_path / "m.parquet")
    before = path.read_bytes()

    def half(table, draft, **_):
        draft.write_bytes(b"half")
        raise OSError("disk full")

    monkeypatch.setattr(pq, "write_table", half)
    with pytest.raises(OSError, match="disk full"):
        hswlm.save(toy_model, path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_trace_and_save_use_the_fitted_settings(tmp_path, toy_model):
    expected = toy_model.trace("Left", "chair")
    toy_model.set_params(alpha=1, stages="none")
    hswlm.save(toy_model, tmp_path / "m.parquet")
    for model in toy_model, hswlm.load(tmp_path / "m.parquet"):
        pd.testing.assert_frame_equal(model.trace("Left", "chair"), expected)


def test_a_loaded_model_takes_its_tokeniser_again(tmp_path):
    documents = pd.DataFrame({"party": ["A", "B"], "text": ["x y|z", "z"]})
    model = hswlm.HSWLM(tokenizer=lambda text: text.split("|"))
    hswlm.save(model.fit(documents["text"], documents[["party"]]), tmp_path / "m.parquet")
    again = hswlm.load(tmp_path / "m.parquet").set_params(tokenizer=model.tokenizer)
    assert again.sentences("A", "x y", documents)["sentence"].tolist() == ["x y|z"]
