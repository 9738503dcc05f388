"""WordNet as tables: the lemma of each word, its senses, and each sense's context.

NLTK's reader builds one Python object a synset, which takes many times longer than a fit. So we
read its files once (the format is WordNet's ``wndb``), and keep the tables in the cache.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ..corpus.nltk_data import WORDNET_PARTS, locate, read_file
from ..counts import cleaning, tokenizing, tokens
from ..counts.table import Counts, add_rows, links
from ..plumbing.files import cached

# WordNet's rules of detachment, as ending:replacement.
_ENDINGS = {
    "n": ": s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": ": s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": ": er: est: er:e est:e",
    "r": ":",
}
# scikit-learn's list holds some words that can name a topic.
_TOPICAL = "amount bill bottom cry detail empty fill fire front interest mill system thick thin"
STOP_WORDS = ENGLISH_STOP_WORDS - set(_TOPICAL.split())
NO_WORD = r"[\d.,]*|[a-z]"  # a number, or a lone letter


class WordNet:
    """Princeton's WordNet.

    Attributes
    ----------
    senses : a row for each (lemma, synset), in WordNet's order: nouns first, commonest first.
    synsets : each synset's name, synonyms and gloss.
    """

    def __init__(self, tables: dict[str, pd.DataFrame]) -> None:
        self.senses, self.synsets = tables["senses"], tables["synsets"]
        self.lemma = tables["forms"].set_index("form")["lemma"]
        size, terms = len(self.synsets), tables["terms"]["term"]
        synset, term, count = tables["glosses"].to_numpy().T
        self._glosses = Counts(sparse.coo_array((count, (synset, term)), (size, len(terms))), terms)
        synset, other = tables["near"].to_numpy().T
        self._near = links(synset, other, (size, size))

    def lemmas(self, words: pd.Index) -> pd.Series:
        """Each word's lemma: missing for English stop words, numbers and lone letters."""
        return lemmas(words, self.lemma)

    def contexts(self, synsets: np.ndarray, terms: pd.Index) -> sparse.csr_array:
        """Counts of ``terms`` in the synonyms and glosses of synsets, hypernyms and hyponyms."""
        return self._near[synsets] @ self._glosses.over(terms)


@cache
def wordnet() -> WordNet:
    """WordNet, from the cache if this code and this copy of the data have built it before."""
    files = __file__, cleaning.__file__, tokenizing.__file__, tokens.__file__
    code, sample = [Path(f).read_bytes() for f in files], read_file(locate("wordnet"), "index.adv")
    return WordNet(cached(_read)(code, sample, sorted(STOP_WORDS)))


def _read(*_depends_on: object) -> dict[str, pd.DataFrame]:
    """Parse WordNet's data, index and exception files."""
    corpus = locate("wordnet", thorough=True)

    def lines(name: str) -> list[str]:
        return [line for line in read_file(corpus, name).splitlines() if line[0] != " "]

    synsets, senses, forms = {}, [], []
    for pos, file in WORDNET_PARTS.items():
        for line in lines(f"data.{file}"):
            head, gloss = line.split("|", 1)
            offset, _, _, size, *fields = head.split()
            end = 2 * int(size, 16)
            words = [word.split("(")[0] for word in fields[:end:2]]
            pointers = fields[end + 1 : end + 1 + 4 * int(fields[end])]
            near = [pos + pointers[i + 1] for i, kind in enumerate(pointers) if kind in ("@", "~")]
            synsets[pos + offset] = (words, gloss.strip(), [pos + offset, *near])
        index = [line.split() for line in lines(f"index.{file}")]
        for lemma, _, size, *fields in index:
            for number, offset in enumerate(fields[-int(size) :], 1):
                senses.append((lemma, f"{lemma}.{pos}.{number:02}", pos + offset))
        forms += _forms([entry[0] for entry in index], lines(f"{file}.exc"), _ENDINGS[pos])

    row = {key: number for number, key in enumerate(synsets)}
    name = {(lemma, key): name for lemma, name, key in senses}
    table = pd.DataFrame(
        [
            (name[words[0].lower(), key], ", ".join(words), gloss)
            for key, (words, gloss, _) in synsets.items()
        ],
        columns=["sense", "synonyms", "gloss"],
    )
    lemma = pd.DataFrame(forms, columns=["form", "lemma"]).drop_duplicates("form")
    counts = tokenizing.count(table["synonyms"] + " " + table["gloss"])
    term, terms = pd.factorize(lemmas(counts.terms, lemma.set_index("form")["lemma"]), sort=True)
    cells = add_rows(counts.matrix.T.tocsr(), term, len(terms)).T.tocoo()
    return {
        "forms": lemma[lemma["form"] != lemma["lemma"]],
        "senses": pd.DataFrame(
            [(lemma, row[key]) for lemma, _, key in senses if lemma.isalnum()],
            columns=["lemma", "synset"],
        ),
        "synsets": table,
        "near": pd.DataFrame(
            [(row[key], row[other]) for key, (*_, near) in synsets.items() for other in near],
            columns=["synset", "other"],
        ),
        "glosses": pd.DataFrame({"synset": cells.row, "term": cells.col, "count": cells.data}),
        "terms": pd.DataFrame({"term": terms}),
    }


def _forms(lemmas: list[str], exceptions: list[str], endings: str) -> list[tuple[str, str]]:
    """Each form that a lemma of one part of speech can take, the shortest lemma first."""
    known = {lemma for lemma in lemmas if lemma.isalnum()}
    irregular = {form: bases for form, *bases in map(str.split, exceptions)}
    pairs = [(form, base) for form in irregular for base in irregular[form] if base in known]
    for ending, replacement in (rule.split(":") for rule in endings.split()):
        for lemma in known:
            if lemma.endswith(replacement):
                form = lemma.removesuffix(replacement) + ending
                # Short lemmas are mostly symbols, and "gas" and "boss" are not plurals.
                if form == lemma or not (form in irregular or len(lemma) < 3 or form[-2:] == "ss"):
                    pairs.append((form, lemma))
    return sorted(pairs, key=lambda pair: (len(pair[1]), pair))


def lemmas(words: pd.Index, lemma: pd.Series) -> pd.Series:
    bare = pd.Series(words.str.removesuffix("'s"))
    dropped = bare.isin(STOP_WORDS) | bare.str.fullmatch(NO_WORD)
    return bare.map(lemma).astype("str").fillna(bare).mask(dropped)
