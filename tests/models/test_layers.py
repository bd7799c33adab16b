import numpy as np
import pytest
from scipy.signal import correlate

from coursekit.models.layers import Convolution, Dense, Flatten, MaxPool, ReLU, Sigmoid, Weighted

CASES = {
    "dense": (lambda rng: Dense(5, 3, rng), (4, 5)),
    "convolution": (lambda rng: Convolution(2, 3, 3, rng), (4, 2, 5, 7)),
    "padded convolution": (lambda rng: Convolution(2, 3, 4, rng, padding=2), (2, 2, 3, 5)),
    "one-pixel convolution": (lambda rng: Convolution(3, 2, 1, rng), (2, 3, 2, 4)),
    "filter as large as the image": (lambda rng: Convolution(1, 2, 3, rng), (1, 1, 3, 3)),
    "pool": (lambda rng: MaxPool(), (2, 3, 4, 6)),
    "relu": (lambda rng: ReLU(), (3, 5)),
    "sigmoid": (lambda rng: Sigmoid(), (3, 5)),
    "flatten": (lambda rng: Flatten(), (2, 3, 4, 5)),
}


def finite_differences(function, array, h=1e-6):
    slopes = np.empty(array.shape)
    for index in np.ndindex(array.shape):
        value = array[index]
        array[index] = value + h
        above = function()
        array[index] = value - h
        slopes[index] = (above - function()) / (2 * h)
        array[index] = value
    return slopes


@pytest.mark.parametrize("name", CASES)
def test_backward_agrees_with_finite_differences(name):
    rng = np.random.default_rng(0)
    make, shape = CASES[name]
    layer, x = make(rng), rng.normal(size=shape)
    if isinstance(layer, Weighted):
        layer.W, layer.dW = rng.normal(size=(2, *layer.W.shape))
        layer.b, layer.db = rng.normal(size=(2, *layer.b.shape))
    dy = rng.normal(size=layer.forward(x).shape)
    pairs = [(x, layer.backward(dy))]
    if isinstance(layer, Weighted):
        layer.find_gradients(dy)
        pairs += [(layer.W, layer.dW), (layer.b, layer.db)]
    for array, gradient in pairs:
        expected = finite_differences(lambda: np.sum(dy * layer.forward(x)), array)
        np.testing.assert_allclose(gradient, expected, atol=1e-6)


@pytest.mark.parametrize("name", CASES)
def test_layers_stay_in_float32_and_leave_their_arguments_alone(name):
    rng = np.random.default_rng(1)
    make, shape = CASES[name]
    layer, x = make(rng), rng.normal(size=shape).astype(np.float32)
    x.flags.writeable = False
    y = layer.forward(x)
    y.flags.writeable = False
    assert y.dtype == layer.backward(y).dtype == np.float32


def test_convolution_agrees_with_scipy():
    rng = np.random.default_rng(2)
    layer, x = Convolution(2, 3, 3, rng, padding=1), rng.normal(size=(4, 2, 5, 7))
    layer.b[:] = [1, -2, 3]
    framed = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    expected = [[correlate(image, W, mode="valid")[0] for W in layer.W] for image in framed]
    np.testing.assert_allclose(layer.forward(x), expected + layer.b[:, None, None], atol=1e-5)


def test_a_tie_in_pooling_has_one_winner():
    pool = MaxPool()
    pool.forward(np.ones((1, 1, 2, 2)))
    assert pool.backward(np.full((1, 1, 1, 1), 3.0)).ravel().tolist() == [3, 0, 0, 0]


def test_pooling_refuses_an_odd_size():
    with pytest.raises(ValueError, match=r"even height and width, not \(4, 5\)"):
        MaxPool().forward(np.ones((1, 1, 4, 5)))
