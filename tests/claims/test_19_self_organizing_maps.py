"""What 19_self_organizing_maps says, checked by really training maps."""

from functools import cache

import numpy as np
import pytest

from coursekit import datasets, labs
from coursekit.models import som
from coursekit.models.linear import standardise

VOWELS = datasets.vowels()
X = standardise(VOWELS.X)
SEEDS = range(3)
pytestmark = pytest.mark.slow


@cache
def vowel_map(seed, sigmas=(3, 0.5)):
    rng = np.random.default_rng(seed)
    *_, (_, W) = som.train(som.random_map(10, 10, X, rng), X, 5000, rng, sigma=sigmas)
    return W


def test_a_narrow_pull_moves_the_winner_alone_and_a_wide_one_moves_all():
    lab = labs.one_pull()
    assert "50% of its way to x, the unit below it 0%" in lab.frame(sigma=0.2).readout
    before, after = lab.result(eta=0).moved, lab.result(sigma=8).moved
    assert np.all(after[..., 1] > before[..., 1] + 0.1)
    assert np.all(after.std(axis=(0, 1)) < 0.8 * before.std(axis=(0, 1)))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_wide_neighbourhood_orders_and_a_narrow_one_fits(seed):
    rng = np.random.default_rng(seed)
    square = rng.random((800, 2))
    start = som.random_map(10, 10, square, rng)
    usual, narrow, wide = (
        dict(som.train(start, square, 3000, rng, sigma=s)) for s in [(3, 0.5), (0.1, 0.1), (3, 3)]
    )
    fit, order = som.quantisation_error, som.topographic_error
    assert fit(usual[100], square) > 2 * fit(start, square) > 2 * fit(usual[3000], square)
    assert order(usual[100], square) < 0.1 and order(wide[3000], square) < 0.05
    assert order(narrow[3000], square) > 0.8
    assert fit(narrow[3000], square) < fit(usual[3000], square) < fit(wide[3000], square) / 2
    assert np.abs(wide[3000] - 0.5).max() < 0.35


def test_the_lab_shows_what_the_text_says():
    lab = labs.unfolding_map(step=3000)
    errors = lab.result().errors
    assert errors[1:6, 0].max() > 2 * errors[0, 0] and errors[5, 1] < 0.1
    assert lab.result(first=0.1, last=0.1).errors[-1, 1] > 0.8
    chain = lab.result(units="chain of 60").maps[-1][0]
    assert np.linalg.norm(np.diff(chain, axis=0), axis=1).sum() > 3.5

    W = lab.result(data="clusters").maps[-1]
    centres = np.array([[0.2, 0.2], [0.8, 0.3], [0.4, 0.8]])
    stranded = som.distances(W, centres).min(axis=0).reshape(10, 10) > 0.18
    assert 0.03 < stranded.mean() < 0.3
    assert som.u_matrix(W)[stranded].mean() > 2 * som.u_matrix(W)[~stranded].mean()


def test_the_notebook_trains_the_map_that_the_check_does(solved):
    np.testing.assert_allclose(solved("19_self_organizing_maps")[0]["W"], vowel_map(0))


def test_high_voices_lie_on_the_left():
    pitch = vowel_map(0)[..., 0]
    assert pitch[:, :3].mean() > 0.5 and pitch[:, -3:].mean() < -0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_words_form_patches_that_pitch_draws_out(seed):
    places = som.winners(vowel_map(seed), X)
    wins = np.zeros((10, 10, 10))
    np.add.at(wins, (*places.T, VOWELS.t), 1)
    assert wins.max(axis=2).sum() / len(X) > 0.6  # guessing would give 0.1
    heed, hid = (np.argwhere(wins.any(axis=2) & (wins.argmax(axis=2) == word)) for word in (0, 1))
    assert np.abs(heed[:, None] - hid).sum(axis=2).min() == 1

    def middle(chosen):
        return places[chosen].mean(axis=0)

    low, high = X[:, 0] < -0.7, X[:, 0] > 0.7
    gaps = [
        middle(low & (VOWELS.t == word)) - middle(high & (VOWELS.t == word)) for word in range(10)
    ]
    assert np.linalg.norm(gaps, axis=1).mean() > 3


@pytest.mark.parametrize("seed", SEEDS)
def test_a_narrower_ending_buys_fit_with_order(seed):
    usual, narrow = vowel_map(seed), vowel_map(seed, (3, 0.1))
    assert som.quantisation_error(narrow, X) < 0.46 < som.quantisation_error(usual, X)
    assert som.topographic_error(usual, X) < som.topographic_error(narrow, X) < 0.15
