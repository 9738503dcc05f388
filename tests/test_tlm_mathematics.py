"""The equations of TLM and of its transductive rivals, which need no corpus."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import xlogy
from sklearn.datasets import make_moons
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from hswlm.baselines.sgt import sgt, spectrum
from hswlm.baselines.tsvm import svm, tsvm
from hswlm.tlm import latent, refinement
from hswlm.tlm.graph import Space
from hswlm.tlm.neighbours import Neighbours

seeds = st.integers(0, 10_000)
strengths = st.floats(0.01, 100)


def log_posterior(n, p_fc, p_ct, p0_fc, p0_ct, a, b):
    """What MAP-EM climbs: the log-likelihood and both Dirichlet log-priors, less a constant."""
    return xlogy(n, p_fc @ p_ct).sum() + xlogy(a * p0_fc, p_fc).sum() + xlogy(b * p0_ct, p_ct).sum()


def problem(seed):
    """Counts that leave some features and topics unseen, and priors from sparse contexts."""
    rng = np.random.default_rng(seed)
    features, concepts, topics = rng.integers(1, 9, 3)
    contexts = rng.random((features, features)) * (rng.random((features, features)) < 0.4)
    contexts = sparse.csr_array(normalize(contexts + np.eye(features)))
    senses = sparse.csr_array(normalize(rng.random((concepts, features))))
    n = rng.poisson(3, (features, topics)) * (rng.random((features, topics)) < 0.4)
    p0_ct = latent.concept_prior(senses, rng.random((features, topics)))
    return n, latent.feature_prior(contexts, senses), p0_ct


@given(seeds, strengths, strengths)
def test_em_never_lowers_the_posterior(seed, a, b):
    n, p0_fc, p0_ct = problem(seed)
    priors = p0_fc.toarray(), p0_ct
    p, heights = priors, []
    for _ in range(8):
        heights.append(log_posterior(n, *p, *priors, a, b))
        p = latent.em_step(n, *p, *priors, a, b)
    assert np.diff(heights).min() >= -1e-9


@given(seeds, strengths, strengths, st.integers(0, 4), st.sampled_from([0, 50]))
def test_the_fast_routes_equal_dense_em(seed, a, b, steps, few):
    n, p0_fc, p0_ct = problem(seed)
    p = priors = p0_fc.toarray(), p0_ct
    for _ in range(steps):
        p = latent.em_step(n, *p, *priors, a, b)
    with patch.object(latent, "_FEW_TOPICS", few):
        p_ft, p_ct = latent.map_em(n, p0_fc, p0_ct, a, b, steps)
    np.testing.assert_allclose(p_ft, p[0] @ p[1])
    np.testing.assert_allclose(p_ct, p[1])
    np.testing.assert_allclose(p_ft.sum(axis=0), 1)


def test_one_step_follows_the_written_equations():
    n, p0_fc, p0_ct = problem(3)
    p0_fc = p0_fc.toarray()
    joint = p0_fc[:, :, None] * p0_ct[None]  # f, c, t
    shared = n[:, None, :] * joint / joint.sum(axis=1, keepdims=True)
    p_fc, p_ct = latent.em_step(n, p0_fc, p0_ct, p0_fc, p0_ct, 2, 3)
    assert n.any()
    np.testing.assert_allclose(p_fc, normalize(2 * p0_fc + shared.sum(axis=2), "l1", axis=0))
    np.testing.assert_allclose(p_ct, normalize(3 * p0_ct + shared.sum(axis=0), "l1", axis=0))


@given(seeds)
def test_mutual_information_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    present, y = rng.integers(0, 2, (12, 2)), np.eye(2)[rng.integers(0, 2, 12)]
    found = latent.mutual_information(sparse.csr_array(present), y)
    for f, t in np.ndindex(2, 2):
        speaks_for = 12 * present[:, f] @ y[:, t] > present[:, f].sum() * y[:, t].sum()
        expected = speaks_for * mutual_info_score(present[:, f], y[:, t].astype(int))
        assert found[f, t] == pytest.approx(expected, abs=1e-12)


@given(seeds)
def test_spreading_reaches_its_closed_form(seed):
    rng = np.random.default_rng(seed)
    graph, own = normalize(rng.random((6, 6)), "l1"), rng.random((6, 2))
    expected = 0.4 * np.linalg.solve(np.eye(6) - 0.6 * graph, own)
    np.testing.assert_allclose(refinement.spread(graph, own, 0.6, 60), expected)


def test_the_index_finds_nearly_all_true_neighbours():
    rng = np.random.default_rng(0)
    rates = rng.gamma(0.2, 2, (30, 120))[rng.integers(0, 30, 5000)]
    space = Space.of(sparse.csr_array(rng.poisson(rates).astype(float)))
    exact = np.argsort(-space.points[:200] @ space.points.T)[:, 1:21]
    assert (
        np.mean(np.take_along_axis((graph := space.graph.toarray())[:200], exact, axis=1) > 0)
        > 0.95
    )
    assert not graph.diagonal().any()


def stripes(seed=0):
    """Two long, flat clouds, labelled at opposite ends: the labels alone suggest the wrong cut."""
    truth = np.repeat([1, -1], 100)
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-1.4, 1.4, len(truth)), truth + rng.normal(0, 0.15, len(truth))
    return _with_two_labels(x, y, truth, (-1.4, 1), (1.4, -1))


def moons(seed=0):
    """Two interlocking arcs, which no straight line separates."""
    points, arc = make_moons(200, noise=0.05, random_state=seed)
    return _with_two_labels(*points.T, 1 - 2 * arc, (-1, 0.2), (2, 0.3))


def _with_two_labels(x, y, truth, *places):
    label = np.zeros_like(truth)
    for place in places:
        nearest = np.hypot(x - place[0], y - place[1]).argmin()
        label[nearest] = truth[nearest]
    return pd.DataFrame({"x": x, "y": y, "truth": truth, "label": label})


def arrays(points):
    return points[["x", "y"]].to_numpy(), points["label"].to_numpy(), points["truth"].to_numpy()


@pytest.mark.parametrize("seed", range(3))
def test_unlabelled_points_turn_the_svm_into_the_gap(seed):
    x, y, truth = arrays(stripes(seed))
    assert svm(x[y != 0], y[y != 0], np.ones(2)).score(x, truth) < 0.8
    assert tsvm(x, y).score(x, truth) == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_follows_arcs_that_no_line_separates(seed):
    x, y, truth = arrays(moons(seed))
    assert tsvm(x, y).score(x, truth) < 0.9
    assert np.mean(np.sign(sgt(spectrum(kneighbors_graph(x, 10)), y)) == truth) > 0.99


def test_the_transducer_meets_its_constraints():
    x, y, _ = arrays(moons())
    v = spectrum(kneighbors_graph(x, 10), d=20)
    w = np.linalg.lstsq(v, sgt(v, y))[0]  # with one label a class, the threshold is zero
    assert w @ w == pytest.approx(len(x))


@pytest.mark.parametrize(("size", "share"), [(1, 1), (40, 1), (2000, 1), (9000, 0.9)])
def test_the_index_finds_the_nearest_points(size, share):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, 20))[rng.integers(30, size=size)] + rng.normal(size=(size, 20))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    found = Neighbours(points).search(points, 5)[:200].toarray()
    cosines = points[:200] @ points.T
    nearest = cosines >= np.sort(cosines)[:, -min(5, size), None]
    assert (found > 0).sum(axis=1).max() <= 5 and (found[nearest] > 0).mean() >= share
    np.testing.assert_allclose(found[found > 0], cosines[found > 0], atol=1e-5)
