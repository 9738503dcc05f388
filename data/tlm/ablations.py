"""TLM and GraphTLM with one choice changed at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from hswlm.hierarchy.parsimony import parsimonize
from hswlm.tlm import latent
from hswlm.tlm.graph_tlm import GraphTLM
from hswlm.tlm.tlm import TLM


class LiteralTLM(TLM):
    """The slides' decision rule as printed, Π P[f, t], which counts P[t] once for every word."""

    def _posterior(self, counts: sparse.csr_array) -> np.ndarray:
        p_f_and_t = self.p_ft_ * self.p_t_
        return softmax(latent.log_joint(counts, p_f_and_t, np.ones_like(self.p_t_)), axis=1)


class ParsimoniousTLM(TLM):
    """HSWLM's parsimonious model of each topic, in place of its terms by mutual information."""

    def _labelled_terms(self, n: np.ndarray, y: np.ndarray) -> np.ndarray:
        background = self.collection_.counts.sum(axis=0)
        return np.array([parsimonize(t, background, 0.5) if t.any() else t for t in n.T]).T


class ParsimoniousGraphTLM(GraphTLM, ParsimoniousTLM):
    """GraphTLM on ``ParsimoniousTLM``."""


def ablations(descriptions: Mapping[Any, str] | None = None) -> dict[str, TLM]:
    """Each variant by name. Those of a model follow the model itself."""
    return {
        "TLM": TLM(descriptions),
        "TLM: P[t] for every word": LiteralTLM(descriptions),
        "TLM: no topic pages": TLM(),
        "TLM: no EM": TLM(descriptions, steps=0),
        "TLM: three EM steps": TLM(descriptions, steps=3),
        "TLM: first sense": TLM(descriptions, senses="first"),
        "TLM: random sense": TLM(descriptions, senses="random"),
        "TLM: no WordNet senses": TLM(descriptions, senses="none"),
        "TLM: window of two": TLM(descriptions, window=2),
        "TLM: parsimonious terms": ParsimoniousTLM(descriptions),
        "GraphTLM": GraphTLM(descriptions),
        "GraphTLM: no topic pages": GraphTLM(),
        "GraphTLM: no TLM": GraphTLM(descriptions, tlm_weight=0),
        "GraphTLM: no propagation": GraphTLM(descriptions, propagation_weight=0),
        "GraphTLM: no self-training": GraphTLM(descriptions, rounds=0),
        "GraphTLM: no smoothing": GraphTLM(descriptions, smoothing=0),
        "GraphTLM: parsimonious terms": ParsimoniousGraphTLM(descriptions),
    }
