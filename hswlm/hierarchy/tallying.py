"""From texts or files to the tally that RobustHSWLM tests."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..corpus.levels import default_levels, in_hierarchy, require_levels
from ..corpus.options import Options, spellings
from ..corpus.sampling import of_table, read_sample
from ..corpus.sources import Source
from ..counts.lexicon import TEXT, Lexicon
from ..counts.streaming import count_by
from ..counts.table import Counts, require_columns
from ..counts.tally import Tally
from ..counts.tokenizing import encode
from ..counts.word_order import EncodedTexts
from ..plumbing.frames import column_key
from ..plumbing.messages import counted
from .controls import as_controls, check_design, controlled, default_controls
from .placement import COLUMNS
from .tree import check_paths, placed, speaker_level


def tally_texts(
    settings: SimpleNamespace, texts: Any, paths: Any, controls: Any, apart: Any = None
) -> Tally:
    """See ``RobustHSWLM.fit``. The columns of ``apart`` are more labels, which may be missing."""
    if paths is None:
        if not isinstance(texts, Counts):
            raise TypeError("Expected paths: a DataFrame with a row a text and a column a level.")
        if isinstance(controls, str | list | tuple):
            controls = require_columns(texts.rows, controls)
        controls = as_controls(controls, len(texts))
        paths = texts.rows.drop(columns=controls.columns, errors="ignore")
    paths = check_paths(paths)
    controls = as_controls(controls, len(paths))
    usable = placed(paths) & controlled(controls)
    _check(settings, paths[usable], controls[usable])
    texts = texts if isinstance(texts, Counts) else encode(texts, settings.tokenizer)
    if len(paths) != len(texts):
        raise ValueError(
            f"Expected a row of labels for each of {len(texts)} texts, got {len(paths)}."
        )
    if not usable.all():
        texts, paths, controls = texts[usable], paths[usable], controls[usable]
    _tell_of_nameless(settings, paths)
    lexicon, rows = _lexicon(settings, texts, paths, paths), pd.concat([paths, controls], axis=1)
    rows = rows.join(as_controls(apart, len(usable))[usable])
    if lexicon.each_text:
        rows[TEXT] = np.arange(len(rows))
    if isinstance(texts, Counts):
        return Tally.of_rows(Counts(texts.matrix, texts.terms, rows), lexicon, controls)
    return Tally.unpack(lexicon.count(texts, rows), lexicon, controls)


def tally_corpus(
    settings: SimpleNamespace,
    source: Source | pd.DataFrame,
    levels: Sequence[str] | None,
    controls: Sequence[str] | None,
    period: str | None,
    how: dict[str, Any],
    quoting: bool = False,
    by_period: bool = False,
) -> tuple[Tally, pd.DataFrame]:
    """See ``RobustHSWLM.count_corpus``. Also gives the documents, or an even sample of them.

    A sample keeps its text only for ``quoting``. That, like ``by_period``, keeps periods apart.
    """
    names, kept = spellings(levels), list(spellings(controls))
    speaker = column_key(settings.speaker or "member")
    labels = [*names, *kept, "period", speaker]
    if isinstance(source, pd.DataFrame):
        sample, everyone = of_table(source, how), None
        require_columns(sample, ["text"])
    else:
        sample, everyone = read_sample(source, Options.of(levels, **how), labels)
    whole, everyone = everyone is None, sample if everyone is None else everyone
    path = list(names) or default_levels(everyone)
    if speaker in everyone and speaker not in path + kept and everyone[speaker].notna().any():
        path += [speaker] * (settings.speaker is not None or speaker_level(path) is None)
    require_levels(everyone, path + kept + [speaker] * (settings.speaker is not None))
    if controls is None and period is None and not by_period:
        kept = default_controls(everyone, path)
    require_levels(everyone, ["period"] * by_period)
    dated = by_period or (quoting and "period" in everyone and everyone["period"].notna().any())
    apart = ["period"] * (dated and "period" not in path + kept)
    if whole:
        sample = in_hierarchy(sample, path, period, by_period=by_period)
        tally = tally_texts(settings, sample["text"], sample[path], sample[kept], sample[apart])
    else:
        _check(settings, everyone[path], everyone[kept])
        texts = encode(sample["text"] if quoting else sample.pop("text"), settings.tokenizer)
        lexicon = _lexicon(settings, texts, sample[path], everyone[path])
        del texts
        pa.default_memory_pool().release_unused()
        counts = count_by(source, path, kept + apart, period, settings.tokenizer, lexicon, how)
        tally = Tally.unpack(counts, lexicon, kept)
    names |= spellings(controls)
    counts = Counts(
        tally.counts.matrix, tally.counts.terms, tally.counts.rows.rename(columns=names)
    )
    kept = [names.get(name, name) for name in kept]
    tally, sample.attrs["whole"] = replace(tally, counts=counts, controls=kept, apart=apart), whole
    return tally, sample.rename(columns=names)


def _check(settings: SimpleNamespace, paths: pd.DataFrame, controls: pd.DataFrame) -> None:
    if taken := {*COLUMNS, TEXT, "node", "words"}.intersection([*paths, *controls]):
        raise ValueError(f"Results have a column {taken.pop()!r}: give yours another name.")
    if paths.empty:
        raise ValueError("No text is left that has a path and every control.")
    speaker_level(list(paths), settings.speaker)
    check_design(paths, controls)


def _tell_of_nameless(settings: SimpleNamespace, paths: pd.DataFrame) -> None:
    speaker = speaker_level(list(paths), settings.speaker)
    if speaker is not None and (n := (paths[speaker].isna() & paths.iloc[:, 0].notna()).sum()):
        note = f"Took the {{n}} texts without a {speaker} as one more speaker of their group."
        warnings.warn(counted(note, n), stacklevel=2)


def counting_settings(settings: Any) -> dict[str, Any]:
    """The settings that a tally depends on."""
    names = "speaker", "phrases", "mask_names", "mask_parties"
    return {name: getattr(settings, name) for name in names}


def _lexicon(
    settings: SimpleNamespace,
    texts: EncodedTexts | Counts,
    paths: pd.DataFrame,
    everyone: pd.DataFrame,
) -> Lexicon:
    """Learnt from some texts and their paths, for the speakers and parties of ``everyone``."""
    speaker = speaker_level(list(paths), settings.speaker)
    party = next((name for name in paths if column_key(name) == "party"), paths.columns[0])
    named = speaker is not None and settings.mask_names
    lexicon = Lexicon.learn(
        texts,
        paths[[paths.columns[-1] if speaker is None else speaker]],
        everyone[speaker].dropna().unique() if named else [],
        everyone[party].dropna().unique() if settings.mask_parties else [],
        settings.phrases,
        settings.tokenizer,
    )
    return replace(lexicon, each_text=speaker is None)
