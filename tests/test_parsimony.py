import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hswlm import parsimonize
from hswlm.hierarchy.parsimony import em, exactly_one

pairs = st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 1000)), min_size=1, max_size=40)


@given(pairs.filter(lambda rows: np.any(rows, axis=0).all()), st.floats(1e-6, 1))
def test_exact_solution_meets_the_optimality_conditions(rows, alpha):
    counts, background = np.array(rows, float).T
    p = parsimonize(counts, background, alpha)
    assert p.sum() == pytest.approx(1) and p.min() >= 0
    assert not p[counts == 0].any()
    seen = counts > 0
    slope = counts[seen] / (alpha * p + (1 - alpha) * background / background.sum())[seen]
    assert slope[p[seen] > 0] == pytest.approx(slope.max(), rel=1e-7)


@pytest.mark.parametrize("alpha", [0.005, 0.1, 0.9])
def test_exact_solution_equals_converged_em(alpha):
    f, b = np.random.default_rng(0).dirichlet(np.ones(60), 2)
    limit = em(f, b, np.array([60]), alpha, steps=100_000, tol=1e-13, threshold=0)
    assert abs(parsimonize(f, b, alpha) - limit).sum() < 1e-7


def test_em_takes_the_papers_step_and_prunes():
    f, b, size = np.array([0.5, 0.5]), np.array([0.9, 0.1]), np.array([2])
    expected = np.array([0.5 * 0.25 / 0.7, 0.5 * 0.25 / 0.3])
    assert em(f, b, size, 0.5, 1, 0, 0) == pytest.approx(expected / expected.sum())
    assert em(f, b, size, 0.5, 99, 1.0, 0) == pytest.approx(expected / expected.sum())
    assert em(f, b, size, 0.5, 1, 0, 0.9).tolist() == [0, 1]


def test_extremes():
    assert parsimonize([1, 3], [5, 1], 1).tolist() == [0.25, 0.75]
    assert parsimonize([1, 3], [0, 0], 0.1).tolist() == [0.25, 0.75]
    assert parsimonize([1, 3], [5, 1], 1e-90) == pytest.approx([0, 1])
    assert parsimonize([7], [1], 0.005).tolist() == [1]


@pytest.mark.parametrize("alpha", [0, -1, 1.01, float("nan"), "0.1", None])
def test_alpha_outside_its_range(alpha):
    with pytest.raises(ValueError, match="alpha"):
        parsimonize([1, 2], [2, 1], alpha)


@pytest.mark.parametrize(
    ("counts", "message"),
    [([0, 0], "all zero"), ([1], "one length"), ([1, -1], "negative"), ([1, np.nan], "finite")],
)
def test_bad_counts(counts, message):
    with pytest.raises(ValueError, match=message):
        parsimonize(counts, [1, 1], 0.1)


@given(st.lists(st.floats(1e-9, 1), min_size=1, max_size=6))
def test_equation_5_as_printed(p):
    printed = sum(x * np.prod(1 - np.delete(p, i)) for i, x in enumerate(p))
    found = np.exp(exactly_one(np.array(p), np.zeros(len(p), int)))
    assert found == pytest.approx([printed], abs=1e-9)
