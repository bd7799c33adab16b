import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from coursekit.models import ising

# Onsager (1949) and Yang (1952): the magnetisation at each temperature.
ONSAGER = {1.5: 0.9864996026214945, 2.0: 0.911319377877496, 2.25: 0.671854026683279, 2.3: 0.0}


def test_the_energy_counts_each_pair_once():
    rng = np.random.default_rng(0)
    x, h = rng.choice([-1, 1], (4, 6)), rng.normal(size=(4, 6))
    inside = np.sum(x[1:] * x[:-1]) + np.sum(x[:, 1:] * x[:, :-1])
    assert ising.energy(x, 0.7, h) == pytest.approx(-0.7 * inside - np.sum(h * x))


def test_enumeration_gives_the_known_correlation_along_a_chain():
    grids, p = ising.exact_distribution((1, 5), 0.6)
    assert p @ (grids[:, 0, 0] * grids[:, 0, 3]) == pytest.approx(np.tanh(0.6) ** 3)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(3, 3), (2, 4)])
def test_gibbs_agrees_with_enumeration(shape):
    rng = np.random.default_rng(1)
    h = rng.normal(0, 0.5, shape)
    grids, p = ising.exact_distribution(shape, 0.25, h)
    samples = np.array(list(ising.gibbs(np.ones(shape), 0.25, h, 10_000, rng)), dtype=float)
    exact, drawn = grids.reshape(len(grids), -1), samples.reshape(len(samples), -1)
    assert_allclose(drawn.mean(axis=0), p @ exact, atol=0.05)
    assert_allclose(drawn.T @ drawn / len(drawn), exact.T * p @ exact, atol=0.05)


def test_onsagers_formula():
    assert_allclose([ising.onsager(1 / T) for T in ONSAGER], list(ONSAGER.values()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("T", "expected", "slack"),
    [(1.5, ONSAGER[1.5], 0.002), (2.0, ONSAGER[2.0], 0.008), (3.5, 0, 0.05)],
)
def test_gibbs_agrees_with_onsager(T, expected, slack):
    rng = np.random.default_rng(0)
    samples = list(ising.gibbs(np.ones((80, 80)), 1 / T, 0, 600, rng))[100:]
    middles = [x[12:-12, 12:-12] for x in samples]  # the edges have fewer neighbours
    assert np.mean([abs(x.mean()) for x in middles]) == pytest.approx(expected, abs=slack)


def test_icm_descends_to_a_grid_that_no_single_flip_improves():
    rng = np.random.default_rng(0)
    h = rng.normal(size=(7, 9))
    path = list(ising.icm(rng.choice([-1, 1], h.shape), 0.8, h, 15))
    energies = [ising.energy(x, 0.8, h) for x in path]
    assert np.all(np.diff(energies) <= 0)
    flips = 1 - 2 * np.eye(h.size).reshape(-1, *h.shape)
    assert min(ising.energy(path[-1] * flip, 0.8, h) for flip in flips) > energies[-1]


def test_with_no_prior_a_pixel_is_believed_as_far_as_the_noise_allows():
    noisy = np.array([[1, -1]])
    assert_allclose(ising.probability_up(noisy, 0, ising.evidence_field(noisy, 0.2)), [[0.8, 0.2]])


@pytest.mark.parametrize("seed", range(3))
def test_both_methods_clean_a_noisy_ring_and_gibbs_cleans_it_better(seed):
    rng = np.random.default_rng(seed)
    radius = np.hypot(*(np.indices((64, 64)) - 31.5))
    image = np.where((radius > 12) & (radius < 25), 1, -1)
    noisy = ising.add_noise(image, 0.2, rng)
    h = ising.evidence_field(noisy, 0.2)
    *_, by_icm = ising.icm(noisy, 1.0, h, 10)
    by_gibbs = ising.vote(np.array(list(ising.gibbs(noisy, 1.0, h, 60, rng))[20:]))
    assert np.mean(noisy != image) == pytest.approx(0.2, abs=0.02)
    assert np.mean(by_gibbs != image) < np.mean(by_icm != image) < 0.05


def test_the_last_sample_breaks_a_tied_vote():
    assert_array_equal(ising.vote(np.array([[1, -1, 1], [-1, 1, 1]])), [-1, 1, 1])


def test_bad_input_is_refused_with_its_cause():
    with pytest.raises(ValueError, match="only −1 and \\+1"):
        next(ising.icm(np.eye(4), 1, 0, 1))
    with pytest.raises(ValueError, match="at most 16"):
        ising.exact_distribution((5, 5), 1)
    with pytest.raises(ValueError, match="between 0 and 1"):
        ising.evidence_field(np.ones((2, 2)), 0)
