from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.neural_network import BernoulliRBM

from coursekit.models import rbm


def machine(seed, gaussian=False, visible=4, hidden=3):
    rng = np.random.default_rng(seed)
    shapes = (hidden, visible), visible, hidden
    return rbm.RBM(*(0.8 * rng.normal(size=shape) for shape in shapes), gaussian)


def joint(m):
    """p(v, h) as a table, straight from the energy."""
    V, H = rbm.all_states(len(m.a)), rbm.all_states(len(m.b))
    weights = np.array([[np.exp(m.a @ v + m.b @ h + h @ m.W @ v) for h in H] for v in V])
    return V, H, weights / weights.sum()


@pytest.mark.parametrize("seed", range(3))
def test_marginal_and_conditionals_follow_from_the_energy(seed):
    m = machine(seed)
    V, H, p = joint(m)
    assert np.exp(rbm.log_probability(m, V)) == pytest.approx(p.sum(axis=1))
    assert m.up(V) == pytest.approx(p @ H / p.sum(axis=1)[:, None])
    assert m.down(H) == pytest.approx(p.T @ V / p.sum(axis=0)[:, None])


def test_hidden_probabilities_are_scikit_learns():
    m, V = machine(0), rbm.all_states(4)
    peer = BernoulliRBM(3, n_iter=1).fit(V)
    peer.components_, peer.intercept_visible_, peer.intercept_hidden_ = m.W, m.a, m.b
    assert m.up(V) == pytest.approx(peer.transform(V))


@pytest.mark.parametrize("seed", range(3))
def test_gibbs_sampling_reaches_the_exact_distribution(seed):
    m, rng = machine(seed), np.random.default_rng(seed)
    expected = 20_000 * joint(m)[2].sum(axis=1)
    V, fits = np.zeros((20_000, 4)), []
    for _ in range(20):
        V = m.gibbs_step(V, rng)
        counts = np.bincount((V @ [8, 4, 2, 1]).astype(int), minlength=16)
        fits.append(chisquare(counts, expected).pvalue)
    assert fits[0] < 1e-6 < 0.001 < fits[-1]


def test_the_lessons_plain_steps_are_those_of_the_trainer():
    m, data = machine(0), rbm.all_states(4)[[1, 6, 7, 12, 13]]
    (trained,) = rbm.train(m, data, np.random.default_rng(0), [0.3])
    rng = np.random.default_rng(0)
    data = data[rng.permutation(5)]
    luck = rng.random((5, 3), np.float32), rng.random((5, 4), np.float32)
    fantasy = rbm.gibbs_step(m.W, m.a, m.b, data, *luck)
    stepped = rbm.contrastive_step(m.W, m.a, m.b, data, fantasy, 0.3)
    for plain, fast in zip(stepped, (trained.W, trained.a, trained.b), strict=True):
        assert plain == pytest.approx(fast)


def test_gaussian_gibbs_sampling_reaches_the_density_of_the_free_energy():
    m, rng = machine(1, gaussian=True, visible=1), np.random.default_rng(0)
    V = np.zeros((20_000, 1))
    for _ in range(30):
        V = m.gibbs_step(V, rng)
    grid = np.linspace(-12, 12, 2001)
    density = np.exp(-m.free_energy(grid[:, None]))
    for power in 1, 2:
        assert np.mean(V**power) == pytest.approx(np.average(grid**power, weights=density), abs=0.1)


@pytest.mark.parametrize("name", ["W", "a", "b"])
def test_a_long_chain_steps_along_the_gradient_of_the_exact_likelihood(name):
    m, data = machine(0), rbm.all_states(4)[[1, 6, 7, 12]]
    many = np.tile(data, (5000, 1))
    (after,) = rbm.train(m, many, np.random.default_rng(0), [1.0], len(many), k=15)
    value = getattr(m, name)
    for index in np.ndindex(value.shape):
        nudged = value.copy()
        nudged[index] += 1e-6
        rise = rbm.log_probability(replace(m, **{name: nudged}), data)
        slope = np.mean(rise - rbm.log_probability(m, data)) / 1e-6
        assert (getattr(after, name) - value)[index] == pytest.approx(slope, abs=0.015)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("persistent", [False, True])
def test_training_raises_the_exact_likelihood(seed, persistent):
    rng, V = np.random.default_rng(seed), rbm.bars_and_stripes()
    start = rbm.untrained(V, 12, rng, scale=0.3)
    etas = np.linspace(0.6, 0, 200)
    history = list(rbm.train(start, np.tile(V, (20, 1)), rng, etas, 56, 1, persistent))
    first, middle, last = (
        rbm.log_probability(m, V).mean() for m in (start, history[20], history[-1])
    )
    assert first < middle < last < -np.log(len(V))
    assert last > first + 1.5


def test_a_stack_dreams_from_the_deep_belief_nets_exact_distribution():
    stack = [machine(0, visible=5, hidden=4), machine(1), machine(2, visible=3, hidden=2)]
    top, _, p = joint(stack[2])
    _, _, middle = joint(stack[1])
    p_first = (middle / middle.sum(axis=0)) @ p.sum(axis=1)
    pictures = rbm.dream(stack, np.tile(top[0], (20_000, 1)), np.random.default_rng(0))
    for _ in range(15):
        last = next(pictures)
    assert last.mean(axis=0) == pytest.approx(p_first @ stack[0].down(rbm.all_states(4)), abs=0.005)


def test_what_cannot_be_enumerated_is_refused():
    with pytest.raises(ValueError, match="at most 20"):
        rbm.log_probability(machine(0, visible=784), np.zeros(784))
    with pytest.raises(ValueError, match="binary"):
        rbm.log_probability(machine(0, gaussian=True), np.zeros(4))
