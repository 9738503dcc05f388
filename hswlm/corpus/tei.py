"""ParlaMint's TEI form."""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import pandas as pd
from lxml import etree

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_NOTES = ["{*}note", "{*}gap", "{*}kinesic", "{*}vocal", "{*}incident"]
_PARTY_KINDS = ["parliamentaryGroup", "politicalGroup", "politicalParty"]  # by preference
# As in ParlaMint's own scripts, so that this form and the text agree.
_BELONGING = {"member", "candidateMP", "president", "vicePresident", "secretary", "representative"}
_SIDES = {"coalition": "mutual", "opposition": "active"}  # where a relation names its members


def read_sitting(path: Path) -> pd.DataFrame:
    """A sitting's speeches, with each speaker's party and status on that day."""
    sitting, register = _parse(path), _register_of(path)
    when = sitting.find(".//{*}setting/{*}date")
    date = None if when is None else when.get("when") or when.get("from")
    marks = " ".join(meeting.get("ana", "") for meeting in sitting.iter("{*}meeting"))
    house = next((f"{h} house" for h in ("lower", "upper") if f"#parla.{h}" in marks), None)
    for note in sitting.iter(*_NOTES):
        note.tail = " " + (note.tail or "")
    etree.strip_elements(sitting, *_NOTES, with_tail=False)
    speaker = cache(lambda who: register.speaker(who.lstrip("#"), date or ""))
    rows = [
        {
            "id": speech.get(_ID),
            "date": date,
            "house": house,
            **speaker(speech.get("who", "")),
            "chair": "#chair" in speech.get("ana", "").split(),
            "text": " ".join(map(_text, speech.findall("{*}seg") or [speech])),
        }
        for speech in sitting.iter("{*}u")
    ]
    return pd.DataFrame(rows)


def register_files(sitting: Path) -> tuple[Path, ...]:
    """The files that hold a sitting's speakers: its corpus's root, and what that includes."""
    corpus = sitting.name.partition("_")[0]
    names = [corpus, f"{corpus}.ana"]
    names += [f"{corpus.removesuffix('-en')}-list{kind}" for kind in ("Person", "Org")]
    # Sittings may be in a folder for each year, and may be links.
    for folder in *sitting.absolute().parents[:2], *sitting.resolve().parents[:2]:
        if files := [file for name in names if (file := folder / f"{name}.xml").is_file()]:
            included = (f for file in files for f in _includes(file, file.stat().st_mtime_ns))
            return tuple(dict.fromkeys([*files, *filter(Path.is_file, included)]))
    return ()


@lru_cache(maxsize=8)
def _includes(root: Path, _: int) -> list[Path]:
    lists = _parse(root).iterfind(".//{*}particDesc//{*}include")
    return [root.parent / include.get("href", "") for include in lists]


def _text(part: Any) -> str:
    """A passage's text. The annotated form marks the tokens that no space follows."""
    if part.find(".//{*}w") is None:
        return "".join(part.itertext())
    tokens = (t for t in part.iter("{*}w", "{*}pc") if not t.getparent().tag.endswith("}w"))
    return "".join("".join(t.itertext()).strip() + " " * (t.get("join") != "right") for t in tokens)


class _Register:
    """The persons, parties and coalitions of a corpus."""

    def __init__(self, files: tuple[Path, ...]) -> None:
        roots = [_parse(file) for file in files]
        self.persons = {p.get(_ID): p for root in roots for p in root.iter("{*}person")}
        self.orgs = {f"#{o.get(_ID)}": o for root in roots for o in root.iter("{*}org")}
        self.relations = defaultdict(list)
        for relation in (r for root in roots for r in root.iter("{*}relation")):
            for party in relation.get(_SIDES.get(relation.get("name"), "none"), "").split():
                self.relations[party].append(relation)

    def speaker(self, who: str, date: str) -> dict[str, str | None]:
        if (person := self.persons.get(who)) is None:
            return {}
        posts = [post for post in person.findall("{*}affiliation") if _holds(post, date)]
        orgs = list(dict.fromkeys(p.get("ref") for p in posts if p.get("role") in _BELONGING))
        kinds = {org: self.orgs[org].get("role") for org in orgs if org in self.orgs}
        by_kind = ([org for org in kinds if kinds[org] == kind] for kind in _PARTY_KINDS)
        parties: list[str] = next(filter(None, by_kind), [])
        # A group's member may owe the status to a party, so any affiliation can give it.
        sides = {r.get("name") for org in orgs for r in self.relations[org] if _holds(r, date)}
        names = person.findall("{*}persName")
        return {
            "status": next((side for side in _SIDES if side in sides), None),
            "party": ";".join(map(self._abbreviation, parties)),
            "member": _name(next((n for n in names if _holds(n, date)), names[0]))
            if names
            else who,
            "speaker_id": who,
            "role": "minister" if any(p.get("role") == "minister" for p in posts) else "member",
        }

    def _abbreviation(self, party: str) -> str:
        names = self.orgs[party].findall("{*}orgName")
        short = (name.text for name in names if name.get("full") in ("abb", "init"))
        return next(short, None) or party.partition(".")[2] or party[1:]


def _register_of(sitting: Path) -> _Register:
    files = register_files(sitting)
    register = _cached_register(files, tuple(file.stat().st_mtime_ns for file in files))
    if not (register.persons and register.orgs):
        corpus = sitting.name.partition("_")[0]
        raise ValueError(
            f"{sitting.name} needs its speakers and parties: keep {corpus}.xml, and the listPerson "
            "and listOrg files that it includes, in or above its folder."
        )
    return register


@lru_cache(maxsize=2)
def _cached_register(files: tuple[Path, ...], _: tuple[int, ...]) -> _Register:
    return _Register(files)


def _parse(path: Path) -> Any:
    try:
        tree = etree.parse(path, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise ValueError(f"{path.name} is not well-formed XML: {error}") from error
    if next(tree.iter(etree.Entity), None) is not None:
        raise ValueError(f"{path.name} uses XML entities, which are never expanded.")
    return tree.getroot()


def _holds(element: Any, date: str) -> bool:
    """Whether a date is within an element's from and to, which may be just a year or month."""
    end = element.get("to", "9")
    return bool(element.get("from", "")[:10] <= date and date[: len(end)] <= end)


def _name(name: Any) -> str:
    """A person as the text form writes it: "van Miltenburg, Anouchka"."""
    family = " ".join(part.text or "" for part in name.iter("{*}nameLink", "{*}surname"))
    given = " ".join(part.text or "" for part in name.iter("{*}forename"))
    return ", ".join(filter(None, [family, given])) or "".join(name.itertext())
