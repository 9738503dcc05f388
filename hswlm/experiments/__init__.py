"""What several notebooks share: toys, the two papers' protocols, and their stored results."""

from ..baselines.sgt import sgt, spectrum
from ..baselines.tsvm import tsvm
from ..corpus.simulated import planted_words
from ..plots.confirmed import plot_replication
from ..plumbing.messages import progress
from .chosen_labels import ask, with_few_labels
from .few_labels import hide_labels, learning_curves, methods, score, summarize, table_of, texts_of
from .invariance import contrast, divergences
from .members import Members, read_members
from .outlines import largest_node, outline
from .replication import after_shuffling, listers, on_new_speakers, scoreboard
from .stored import kept, published, swept
from .toys import toy_parliament, toy_sentences

__all__ = [
    "Members",
    "after_shuffling",
    "ask",
    "contrast",
    "divergences",
    "hide_labels",
    "kept",
    "largest_node",
    "learning_curves",
    "listers",
    "methods",
    "on_new_speakers",
    "outline",
    "planted_words",
    "plot_replication",
    "progress",
    "published",
    "read_members",
    "score",
    "scoreboard",
    "sgt",
    "spectrum",
    "summarize",
    "swept",
    "table_of",
    "texts_of",
    "toy_parliament",
    "toy_sentences",
    "tsvm",
    "with_few_labels",
]
