"""Concept selection: the WordNet sense of each feature that best fits its use in a collection."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from .wordnet import wordnet

RULES = "best", "first", "random", "none"


class Concepts:
    """The concepts of a collection, given its features and their contexts.

    ``rule`` picks each feature's sense: the "best" by similarity, as in the slides, WordNet's
    "first", a "random" one, or "none". A feature with no sense is a concept of its own, and its
    context in the collection is that concept's context.

    Attributes
    ----------
    candidates : a row for each sense of each feature, with its similarity and if it was chosen.
    table : each concept's name and gloss.
    contexts : context(c), concepts by features. Each row has unit length.
    """

    def __init__(
        self, terms: pd.Index, features: sparse.csr_array, rule: str, english: bool = True
    ) -> None:
        if not english:
            self.contexts, self.table = features, pd.DataFrame({"sense": terms, "gloss": ""})
            columns = ["sense", "synonyms", "gloss", "similarity", "chosen"]
            self.candidates = pd.DataFrame(columns=columns, index=terms[:0])
            return
        net = wordnet()
        feature = terms.get_indexer(net.senses["lemma"])
        feature, synset = feature[feature >= 0], net.senses["synset"].to_numpy()[feature >= 0]
        senses = net.contexts(synset, terms).astype(float)
        senses = normalize(senses) if len(synset) else senses
        similarity = _cosines(senses, features, feature)

        merit = {
            "best": similarity.round(9),  # a tie goes to WordNet's commoner sense
            "random": np.random.default_rng(0).random(len(synset)),
        }.get(rule, np.zeros(len(synset)))
        usable = (similarity > 0) & (rule != "none")
        chosen = pd.Series(merit)[usable].groupby(feature[usable]).idxmax().to_numpy(int)
        distinct = chosen[np.unique(synset[chosen], return_index=True)[1]]
        own = np.setdiff1d(np.arange(len(terms)), feature[chosen])

        self.contexts = sparse.vstack([senses[distinct], features[own]], format="csr")
        self.candidates = (
            net.synsets.iloc[synset]
            .set_index(terms[feature])
            .assign(similarity=similarity, chosen=np.isin(np.arange(len(synset)), chosen))
        )
        named = self.candidates.iloc[distinct][["sense", "gloss"]]
        unnamed = pd.DataFrame({"sense": terms[own], "gloss": ""})
        self.table = pd.concat([named, unnamed], ignore_index=True)


def _cosines(senses: sparse.csr_array, features: sparse.csr_array, of: np.ndarray) -> np.ndarray:
    """sim(context(f), context(c)) for each sense c and the feature f that it is a sense ``of``."""
    cells = senses.tocoo()
    if not cells.nnz:
        return np.zeros(len(of))
    features.sort_indices()  # look-ups are then binary searches
    return np.bincount(cells.row, cells.data * features[of[cells.row], cells.col], len(of))
