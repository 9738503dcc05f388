"""Saying what a study covers, and how it was done."""

from importlib.metadata import version
from typing import Any

import pandas as pd

from ..counts.table import stop_list
from ..hierarchy.siblings import FEWEST, FOLD
from ..hierarchy.study import Study
from ..hierarchy.tree import speaker_level
from ..plumbing.frames import column_key
from ..plumbing.messages import counted, some

_PAPER = (
    "Dehghani, M., Azarbonyad, H., Kamps, J. and Marx, M. (2016). Two-way parsimonious "
    "classification models for evolving hierarchies. CLEF 2016, 69–82. "
    "doi:10.1007/978-3-319-44564-9_6"
)
_FDR = (
    "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B, 57(1), "
    "289–300."
)


class Coverage:
    """What a study covers: a name for all of its text, each period's size, and its ministers."""

    def __init__(self, study: Study) -> None:
        self.study, self.version = study, version("hswlm")
        self.speaker = speaker_level(study.tally.levels, study.counting.speaker)
        self.levels = " > ".join(map(str, study.tally.levels[: study.depth]))
        labels = study.documents.rename(columns=column_key).filter(["period", "date"])
        periods = labels.get("period", pd.Series()).dropna().unique()
        self.span = "All periods" if len(periods) else "All texts"
        if study.period is not None or len(periods) == 1:
            self.span = str(periods[0] if study.period is None else study.period)
        self.sizes = {period: self._size(period, labels) for period in {None, *study.parts}}
        self.ministers = ministers(study)
        self._losses = [note for note in study.notes if note.startswith("Left out")]

    def facts(self, model: Any) -> dict[str, str]:
        """The source, period, settings, rows left out and ministers, under those headings."""
        study, within = self.study, self._within(None)
        periods = [str(period) for period in study.parts if period is not None]
        found = {
            "Source": f"{study.source}: {self.sizes[None]}.",
            "Periods": f"{some(periods, 12)}; each is fitted by itself." if periods else self.span,
            "Levels": self.levels + f", compared{within}" * bool(within),
            "Settings": " ".join([f"{_setting(model)}.", *_dropped(model, self.speaker)]),
            "Left out": " ".join(self._losses) or "No rows.",
            "Notes": " ".join(note for note in study.notes if note not in self._losses),
            "Ministers": self.ministers,
        }
        return {heading: text for heading, text in found.items() if text}

    def methods(self, model: Any, period: Any) -> list[str]:
        """A paragraph for a paper, and its references."""
        study, when = self.study, self.study.period if period is None else period
        text = [
            f"We found each node's own terms in the hierarchy {self.levels} of {study.source}"
            + f", period {when}" * (when is not None)
            + f" ({self.sizes[period]}), with the Python package hswlm {self.version}."
        ]
        if study.paper:
            text.append(
                "We used the hierarchical significant words language models of Dehghani et al. "
                f"(2016), with α = {model.alpha:g}, which keep the words that no other level "
                "explains, and test none of them."
            )
        else:
            within = self._within(period)
            unit = self.speaker or "node of the level below, or else each text,"
            text.append(
                "Its RobustHSWLM extends the hierarchical significant words language models of "
                f"Dehghani et al. (2016). It compares a node with its siblings{within}"
                f", with each {unit} as one unit of evidence. A term is established if at least "
                f"{FEWEST} such units use it, the node's rate is at least {FOLD} times the "
                f"others', and it passes a test at a false discovery rate of {model.fdr:g} "
                "(Benjamini and Hochberg 1995): a permutation test for groups, and a binomial one "
                "on texts for single speakers. Other terms are marked as tentative."
            )
        text += _dropped(model, self.speaker)
        text.append(
            "Rates are uses in 1,000 words, averaged over speakers, with 95% intervals that allow "
            "for clustering by speaker."
        )
        text += [note.split(" By party")[0] for note in self._losses]
        return [" ".join([*text, self.ministers]).strip(), *[_FDR] * (not study.paper), _PAPER]

    def _size(self, period: Any, labels: pd.DataFrame) -> str:
        tally, at = self.study.tally, self.study.parts.get(period, slice(None))
        said = counted("{n} words", int(tally.words[at].sum()))
        if self.speaker is not None:
            said += counted(" by {n} speakers", tally.counts.rows[self.speaker].iloc[at].nunique())
        labels = labels if period is None else labels[labels["period"] == period]
        dates = labels.get("date", pd.Series()).dropna()
        if len(dates) and dates.dtype.kind == "M" and self.study.documents.attrs["whole"]:
            said += f", from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
        return said

    def _within(self, period: Any) -> str:
        controls = map(str, self.study.tally.controls)
        names = [name for name in controls if period is None or column_key(name) != "period"]
        return f" within the same {' and '.join(names)}" * bool(names)


def ministers(study: Study) -> str:
    """Whether speeches for the cabinet are in it, if the corpus may have any."""
    columns = study.documents.rename(columns=column_key)
    roles = columns.get("role", pd.Series()).dropna().astype("str").str.lower()
    if n := (roles == "minister").sum():
        return f"Ministers' speeches are included: {max(n / len(columns), 0.01):.0%} of the texts."
    if (roles == "member").any():
        return "Ministers' speeches are not included."
    parliament = {"party", "member"} <= set(columns) and {"status", "period", "date"} & set(columns)
    return "No role marks ministers, so any speeches of theirs are included." * bool(parliament)


def _setting(model: Any) -> str:
    if hasattr(model, "alpha"):
        return f"The paper's HSWLM, with α = {model.alpha:g}"
    return f"RobustHSWLM, at a false discovery rate of {model.fdr:g}"


def _dropped(model: Any, speaker: Any) -> list[str]:
    stops = len(set(map(str.lower, stop_list(model.stop_words))))
    told = {
        "Set phrases of up to four words count as terms too.": getattr(model, "phrases", False),
        "Speakers' names are not counted.": speaker and getattr(model, "mask_names", False),
        "Parties' names are not counted.": getattr(model, "mask_parties", False),
        counted("We dropped {n} stopwords.", stops).replace("stopword", "stop word"): stops,
        f"We dropped terms with under {model.min_count} uses.": model.min_count > 1,
    }
    return [sentence for sentence, holds in told.items() if holds]
