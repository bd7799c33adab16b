import numpy as np
import pytest
from numpy.testing import assert_allclose

from coursekit.models import steering


def test_the_hill_is_pomerleaus():
    t = steering.encode(steering.DIRECTIONS[10])
    assert_allclose(t[8:13], [0.67032, 0.90484, 1, 0.90484, 0.67032], atol=1e-5)
    assert steering.encode(np.zeros(7)).shape == (7, 30)


def test_decoding_undoes_encoding_far_more_finely_than_one_output():
    for value in np.linspace(-0.7, 0.7, 57):
        assert steering.decode(steering.encode(value)) == pytest.approx(value, abs=0.15 * 2 / 29)


def test_of_two_hills_the_higher_is_followed():
    y = steering.encode(-0.6) + 0.8 * steering.encode(0.6)
    assert steering.decode(y) == pytest.approx(-0.6, abs=0.01)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_hill_cut_off_by_the_end_still_decodes_to_its_side(side):
    assert 0.85 < side * steering.decode(steering.encode(side)) < 1


def test_the_trained_network_takes_plain_pixels_however_bright():
    rng = np.random.default_rng(0)
    wanted = rng.uniform(-0.5, 0.5, 300)
    images = 5 + 3 * steering.encode(wanted).reshape(-1, 5, 6)
    network = steering.train(images, steering.encode(wanted), rng, epochs=40)
    assert [W.shape for W in network] == [(4, 31), (30, 5)]
    assert np.abs(list(map(steering.driver(network), images)) - wanted).mean() < 0.04


def test_targets_that_are_not_hills_are_refused():
    with pytest.raises(ValueError, match=r"one encoded hill a row.*\(3,\)"):
        steering.train(np.zeros((3, 5, 6)), [0.1, 0.2, 0.3], np.random.default_rng(0))
