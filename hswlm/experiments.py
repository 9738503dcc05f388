"""The experiments that notebooks run, under public names."""

from .evaluation.chosen_labels import ask, with_few_labels
from .evaluation.few_labels import kept, texts_of
from .evaluation.invariance import contrast, divergences
from .evaluation.members import read_members
from .evaluation.published import published
from .evaluation.replication import after_shuffling, on_new_speakers, scoreboard
from .figures.parliament import plot_replication

__all__ = [
    "after_shuffling",
    "ask",
    "contrast",
    "divergences",
    "kept",
    "on_new_speakers",
    "plot_replication",
    "published",
    "read_members",
    "scoreboard",
    "texts_of",
    "with_few_labels",
]
