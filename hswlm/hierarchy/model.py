"""The HSWLM estimator."""

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..counts.lexicon import Lexicon
from ..counts.table import Counts, add_rows, distinct_rows
from ..counts.tally import Tally
from ..counts.tokenizing import Tokenizer, count
from ..plumbing.estimators import check_at_least, check_is_fitted, settings_of
from ..plumbing.messages import progress, suggest
from . import parsimony, sparse_models
from .families import Families
from .fitted import Hierarchy
from .permutation import holding
from .stages import Solver, Step, generalize, specify
from .tree import Tree, check_paths, placed, speaker_level

MAX_ROUNDS = 200
_STAGES = {
    "both": ["specification", "generalization"],
    "specification": ["specification"],
    "generalization": ["generalization"],
    "none": [],
}


class HSWLM(Hierarchy):
    """A small language model for each node of a hierarchy.

    Parameters
    ----------
    alpha : the share of a text that its own model must explain; smaller keeps fewer words.
    rounds : how often to run the two stages, or "stable" to run until no model moves by more
        than ``round_tol`` in total variation.
    solver : "exact" for the closed form, or "em" for the paper's EM, which takes ``em_steps``,
        ``em_tol`` and the pruning threshold ``em_threshold``.
    anchored : start each later round from the text again, under the whole collection's model.
        Without it, later rounds follow the paper and wear the models away.
    stages : "both", or "specification", "generalization" or "none" for an ablation.
    tokenizer, stop_words, min_count : a function from a text to its words, words to drop, and
        the fewest uses that a word needs in the whole corpus.

    Attributes
    ----------
    terms_, nodes_ : the vocabulary, and a DataFrame of the nodes' paths.
    models_, counts_ : sparse matrices, nodes by terms, of probabilities and of raw counts.
    settings_ : the settings as they were at the time of ``fit``.
    changes_ : for each round, how far the models moved and how many terms they hold.
    """

    def __init__(
        self,
        alpha: float = 0.005,
        rounds: int | str = 1,
        solver: str = "exact",
        *,
        anchored: bool = False,
        round_tol: float = 1e-3,
        stages: str = "both",
        em_steps: int = 100,
        em_tol: float = 0.0,
        em_threshold: float = 1e-5,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[str] | None = None,
        min_count: int = 1,
    ) -> None:
        self.alpha = alpha
        self.rounds = rounds
        self.solver = solver
        self.anchored = anchored
        self.round_tol = round_tol
        self.stages = stages
        self.em_steps = em_steps
        self.em_tol = em_tol
        self.em_threshold = em_threshold
        self.tokenizer = tokenizer
        self.stop_words = stop_words
        self.min_count = min_count

    def fit(self, texts: Any, paths: pd.DataFrame | None = None) -> Self:
        """Estimate every node's model from strings, token lists or ``Counts``.

        ``paths`` has one column a level, from the top down; ``Counts`` bring their own.
        """
        self.check_settings()
        counts = labelled_counts(texts, paths, self.tokenizer)
        counts = counts.prune(self.stop_words, self.min_count if self.min_count > 1 else 0)
        if not counts.matrix.count_nonzero():
            raise ValueError("No words are left: the texts are empty, or all words were dropped.")
        self.settings_ = settings_of(self)
        self.tree_, self.terms_ = Tree(counts.rows), counts.terms
        self.counts_ = sparse.vstack(self.tree_.accumulate(counts.matrix))
        self.models_, self.changes_ = self._estimate(lambda round_, step: None)
        return self

    def top_terms(
        self, n: int | None = 20, levels: Iterable[str] | None = None, rates: bool = False
    ) -> pd.DataFrame:
        """Each node's ``n`` likeliest terms (all, for ``None``), with their raw counts.

        ``levels`` keeps only the nodes of those levels. ``rates`` adds speakers and rates, as
        ``RobustHSWLM`` gives them.
        """
        check_is_fitted(self)
        top = self.models_
        if levels is not None:
            top = sparse_models.refill(
                top, top.data * sparse_models.spread(top, self._of_levels(levels))
            )
        top = top if n is None else sparse_models.largest(top, n)
        node = sparse_models.spread(top, np.arange(top.shape[0]))
        order = np.lexsort((-top.data, node))
        term, uses = top.indices[order], sparse_models.look_up(self.counts_, top)[order]
        table = self.nodes_.iloc[node].reset_index(drop=True)
        table = table.assign(term=self.terms_[term], probability=top.data[order], count=uses)
        return pd.concat([table, self._rates(node, term)], axis=1) if rates else table

    def _rates(self, node: np.ndarray, term: np.ndarray) -> pd.DataFrame:
        size = len(self.nodes_)
        own = self.counts_ - add_rows(self.counts_, self.tree_.up, size)  # less the children's
        own = sparse_models.refill(own, own.data * (own.data > 1e-9))
        tally = Tally(
            Counts(own, self.terms_, self.nodes_),
            holding(own, np.ones(own.nnz, np.int32)),
            own.sum(axis=1),
            Lexicon.of(),
        )
        return Families(tally, None).rates(node, term)

    def evidence(self, node: Any, speaker: str | None = None) -> pd.DataFrame:
        """Every term that a node uses: its probability, raw count and number of speakers.

        Speakers are the names in the level ``speaker``, wherever they appear below the node. By
        default that is ``member``, or else the level below the node.
        """
        tree, model, number = self.tree_, self[node], self.tree_.find(node)
        level = speaker_level(tree.levels, speaker)
        level = level or tree.levels[min(tree.depth[number], len(tree.levels) - 1)]
        used, below = self.counts_[[number]], tree.below(number, level)
        person, names = pd.factorize(tree.nodes[level].iloc[below])
        speakers = add_rows(self.counts_[below], person, len(names))
        table = pd.DataFrame(index=self.terms_[used.indices]).assign(
            probability=lambda table: model.reindex(table.index, fill_value=0.0),
            count=used.data,
            speakers=(speakers > 0).sum(axis=0)[used.indices],
        )
        return table.sort_values(["probability", "count"], ascending=False, kind="stable")

    def trace(self, node: Any, term: str) -> pd.DataFrame:
        """A term's probability in a node's model after each step, and what became of it."""
        check_is_fitted(self)
        number, column = self.tree_.find(node), self._column(term)
        path, depth = self.tree_.paths[number], self.tree_.depth[number]
        row = number - self.tree_.starts[depth]
        start = sparse_models.distributions(self.counts_[[number]])[0, column]
        steps = [(0, "counting", "", 0.0, start, "used" if start else "never used")]

        def watch(round_: int, step: Step) -> None:
            if step.depth != depth:
                return
            before, after = steps[-1][4], step.models[row, column]
            before = start if self.settings_.anchored and round_ != steps[-1][0] else before
            background = step.backgrounds[step.own[row], column]
            against = (
                " / ".join(map(str, path[: step.against])) or "the root"
                if step.against < depth
                else f"each {self.tree_.levels[step.against - 1]} below"
            )
            fate = "kept" if after else "lost" if before else "absent"
            steps.append((round_, step.stage, against, background, after, fate))

        self._estimate(watch)
        columns = ["round", "stage", "against", "background", "probability", "fate"]
        return pd.DataFrame(steps, columns=columns)

    def _estimate(
        self, watch: Callable[[int, Step], None]
    ) -> tuple[sparse.csr_array, pd.DataFrame]:
        fitted = self.settings_
        solve: Solver = partial(parsimony.exact, alpha=fitted.alpha)
        if fitted.solver == "em":
            solve = partial(
                parsimony.em,
                alpha=fitted.alpha,
                steps=fitted.em_steps,
                tol=fitted.em_tol,
                threshold=fitted.em_threshold,
            )
        depths = range(len(self.tree_.parents))
        start = [
            sparse_models.distributions(self.counts_[self.tree_.span(depth)]) for depth in depths
        ]
        theta, changes = list(start), []
        stable = fitted.rounds == "stable"
        for round_ in progress(
            range(1, 1 + (MAX_ROUNDS if stable else int(fitted.rounds))), "Rounds"
        ):
            ancestors, last = theta, list(theta)
            if fitted.anchored and round_ > 1:
                ancestors, theta = [start[0], *theta[1:]], list(start)
            stages = {
                "specification": specify(theta, ancestors, self.tree_, solve),
                "generalization": generalize(theta, self.tree_, solve),
            }
            for step in progress(
                chain(*(stages[name] for name in _STAGES[fitted.stages])), "Steps"
            ):
                watch(round_, step)
            moved = np.concatenate(list(map(sparse_models.distance, theta, last)))
            changes.append((round_, moved.mean(), moved.max(), sum(layer.nnz for layer in theta)))
            if stable and moved.max() <= fitted.round_tol:
                break
        else:
            if stable:
                from sklearn.exceptions import ConvergenceWarning

                warnings.warn(f"Not stable after {MAX_ROUNDS} rounds.", ConvergenceWarning, 3)
        return sparse.vstack(theta), pd.DataFrame(
            changes, columns=["round", "mean change", "max change", "terms"]
        )

    def check_settings(self) -> None:
        """Raise the error that ``fit`` would, before any text is read."""
        parsimony.check_alpha(self.alpha)
        for name, known in ("solver", ["exact", "em"]), ("stages", list(_STAGES)):
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"There is no {name}={value!r}. {suggest(value, known)}")
        if self.rounds != "stable" and not (isinstance(self.rounds, Integral) and self.rounds > 0):
            raise ValueError(f"Expected rounds of 1 or more, or 'stable', got {self.rounds!r}.")
        check_at_least(self, em_steps=1, em_tol=0.0, em_threshold=0.0, round_tol=0.0, min_count=0.0)


def labelled_counts(texts: Any, paths: Any, tokenizer: Tokenizer | None = None) -> Counts:
    """Counts with one row for each distinct path."""
    if paths is not None:
        paths = check_paths(paths)
        counts, kept = count(texts, paths, tokenizer), placed(paths)
        if kept.all():
            return counts
        return counts[np.unique(distinct_rows(paths)[0][kept])].prune(min_count=1)
    if not isinstance(texts, Counts):
        raise TypeError("Expected paths: a DataFrame with a row a text and a column a level.")
    kept = placed(check_paths(texts.rows))
    return texts if kept.all() else texts[kept].prune(min_count=1)
