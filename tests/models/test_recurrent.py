import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

from coursekit import datasets
from coursekit.models import recurrent


def problem(seed):
    rng = np.random.default_rng(seed)
    net = recurrent.Net(*(rng.normal(0, 0.6, shape) for shape in (3, (3, 3), 3, 3, ())))
    return net, rng.normal(size=(5, 7)), rng.normal(size=5)


def sunspots():
    years, counts = datasets.sunspots()
    X, t = recurrent.windows(counts / 100, 9)
    past = years[9:] <= 1920
    return X[past], t[past], X[~past], t[~past]


def test_two_steps_by_hand():
    W = np.array([[0.0, 0.5], [0.0, 0.0]])
    net = recurrent.Net(np.array([1.0, 2.0]), W, np.zeros(2), np.array([3.0, 0.0]), np.array(0.25))
    expected = 3 * np.tanh(0.7 + 0.5 * np.tanh(2 * 0.1)) + 0.25
    assert_allclose(recurrent.predict(net, np.array([[0.1, 0.7]])), [expected])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", recurrent.Net._fields)
def test_backpropagation_through_time_matches_finite_differences(seed, name):
    net, X, t = problem(seed)
    w = getattr(net, name)

    def error(flat):
        return recurrent.error(net._replace(**{name: flat.reshape(w.shape)}), X, t)

    slope = getattr(recurrent.gradient(net, X, t), name)
    assert slope.shape == w.shape
    assert_allclose(slope.ravel(), approx_fprime(w.ravel(), error), atol=1e-5)


@pytest.mark.parametrize("gain", [0.5, 1.0, 1.5])
def test_at_rest_the_gradient_goes_as_the_gain_to_the_power_of_the_lag(gain):
    net = recurrent.random_net(6, np.random.default_rng(0), gain)
    sizes = recurrent.gradient_by_lag(net, np.zeros((2, 30)))
    assert_allclose(sizes, np.linalg.norm(net.v) * gain ** np.arange(30))


def test_clipping_shortens_only_long_gradients_and_keeps_their_direction():
    assert_allclose(recurrent.clip(np.array([3.0, -4]), 1), [0.6, -0.8])
    assert_allclose(recurrent.clip(np.array([3.0, -4]), 6), [3, -4])


def test_the_first_epoch_is_one_step_of_descent_with_decay():
    net, X, t = problem(1)
    before, after = recurrent.train(net, X, t, eta=0.01, epochs=1, decay=0.3)
    assert_allclose(before.W, problem(1)[0].W)
    assert_allclose(after.W, net.W - 0.01 * (recurrent.gradient(net, X, t).W + 0.3 * net.W))


def test_an_autoregression_continues_a_sine():
    wave = np.sin(0.4 * np.arange(60))
    forecaster = recurrent.autoregression(*recurrent.windows(wave[:40], 2))
    assert_allclose(forecaster(recurrent.windows(wave[38:], 2)[0]), wave[40:])


def test_fed_its_own_output_a_sum_of_the_last_two_gives_fibonaccis_numbers():
    ahead = recurrent.run_on(lambda X: X.sum(axis=1), np.array([[1.0, 1]]), 5)
    assert_allclose(ahead, [[2, 3, 5, 8, 13]])


def test_one_sequence_at_a_time_adds_up_to_the_batch():
    net, X, t = problem(0)
    total = np.zeros((3, 3))
    for x, target in zip(X, t, strict=True):
        h = recurrent.unroll(x, net.u, net.W, net.b)
        delta = recurrent.deltas(h, net.W, net.v, target - h[-1] @ net.v - net.c)
        total += recurrent.shared_gradient(h, delta)
    assert_allclose(total, recurrent.gradient(net, X, t).W)


@pytest.mark.parametrize("length", [0, 5])
def test_a_window_that_does_not_fit_is_refused(length):
    with pytest.raises(ValueError, match="from 1 to 4"):
        recurrent.windows(np.arange(5.0), length)


def test_the_baselines_match_statsmodels():
    X, t, X_test, t_test = sunspots()
    forecast = recurrent.autoregression(X, t)(X_test)
    assert 100 * recurrent.rmse(forecast, t_test) == pytest.approx(17.44, abs=0.005)
    forecast = recurrent.persistence(X_test)
    assert 100 * recurrent.rmse(forecast, t_test) == pytest.approx(30.44, abs=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_the_net_forecasts_sunspots_better_than_persistence(seed):
    """The settings were chosen by fitting up to 1870 and scoring 1871 to 1920."""
    X, t, X_test, t_test = sunspots()
    start = recurrent.random_net(6, np.random.default_rng(seed))
    *_, net = recurrent.train(start, X, t, eta=0.1 / len(X), epochs=600, decay=0.1)
    persistence = recurrent.rmse(recurrent.persistence(X_test), t_test)
    assert recurrent.rmse(recurrent.predict(net, X_test), t_test) < 0.8 * persistence
