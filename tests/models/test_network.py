import pickle
import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import special
from scipy.optimize import approx_fprime
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from coursekit import datasets
from coursekit.models import lenet
from coursekit.models.layers import Convolution, Dense, Flatten, MaxPool, ReLU, Sigmoid
from coursekit.models.network import Network, cross_entropy, mlp, softmax, train
from coursekit.models.optimisers import SGD, Adam, cosine


def small_convnet(rng):
    first = [Convolution(2, 3, 3, rng, padding=1), MaxPool(), ReLU()]
    second = [Convolution(3, 2, 2, rng), Sigmoid(), Flatten(), Dense(12, 3, rng)]
    return Network(first + second, np.float64), rng.normal(size=(5, 2, 6, 8)), np.arange(5) % 3


def test_softmax_and_cross_entropy_agree_with_scipy_and_scikit_learn():
    scores, labels = np.random.default_rng(0).normal(size=(7, 3)), np.arange(7) % 3
    y = special.softmax(scores, axis=1)
    np.testing.assert_allclose(softmax(scores + 1000), y)
    assert cross_entropy(scores + 1000, labels)[0] == pytest.approx(log_loss(labels, y))


def test_a_hopeless_score_has_a_finite_loss():
    assert cross_entropy(np.float32([[500, -500]]), np.array([1]))[0] == 1000


def test_the_whole_gradient_agrees_with_finite_differences():
    network, X, labels = small_convnet(np.random.default_rng(1))
    network.backpropagate(X, labels)

    def loss(w):
        network.parameters[:] = w
        return cross_entropy(network.forward(X), labels)[0]

    expected = approx_fprime(network.parameters.copy(), loss)
    np.testing.assert_allclose(network.gradients, expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("optimiser", [SGD, Adam])
def test_training_follows_scikit_learn(optimiser):
    rng = np.random.default_rng(2)
    X, labels = rng.normal(size=(20, 4)), np.arange(20) % 3
    network = Network(mlp([4, 6, 3], rng).layers, np.float64)
    peer = MLPClassifier(
        (6,), solver=optimiser.__name__.lower(), alpha=0, momentum=0, learning_rate_init=0.05
    ).partial_fit(X, labels, classes=[0, 1, 2])
    peer.coefs_ = [layer.W.T.copy() for layer in network.weighted]
    peer.intercepts_ = [layer.b.copy() for layer in network.weighted]
    del peer._optimizer  # forget the step that set it up
    for snapshot in train(network, X, labels, rng, epochs=70, eta=0.05, optimiser=optimiser):
        assert snapshot.loss == pytest.approx(peer.partial_fit(X, labels).loss_, rel=1e-3)


def test_an_sgd_step():
    w = np.array([1.0, 2.0])
    SGD(w).step(np.array([4.0, -2.0]), 0.5)
    assert w.tolist() == [-1, 3]


def test_cosine_falls_from_one_to_zero():
    assert [cosine(done) for done in (0, 0.5, 1)] == pytest.approx([1, 0.5, 0])


def test_training_yields_separate_snapshots_and_leaves_the_network_alone():
    rng = np.random.default_rng(3)
    network, X, labels = small_convnet(rng)
    before = network.parameters.copy()
    snapshots = list(train(network, X, labels, rng, epochs=3, eta=0.01, batch_size=2, every=4))
    assert [snapshot.step for snapshot in snapshots] == [4, 8, 9]
    assert np.array_equal(network.parameters, before)
    assert not np.array_equal(snapshots[0].network.parameters, snapshots[1].network.parameters)


@pytest.mark.parametrize("clone", [Network.copy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_clone_has_its_own_flat_parameters(clone):
    network, X, _ = small_convnet(np.random.default_rng(4))
    other = clone(network)
    assert np.array_equal(other.forward(X), network.forward(X))
    other.parameters[:] = 0
    assert not other.forward(X).any()
    assert network.forward(X).any()


def test_scoring_in_batches_equals_scoring_at_once():
    rng = np.random.default_rng(5)
    network, X = mlp([4, 5, 3], rng), rng.normal(size=(257, 4))
    np.testing.assert_allclose(network.scores(X), network.forward(X), atol=1e-5)
    np.testing.assert_allclose(network.probabilities(X), softmax(network.forward(X)), atol=1e-5)
    assert network.error_rate(X, network.forward(X).argmax(axis=1)) == 0
    assert network.scores(X[:0]).shape == (0, 3)


def test_memory_does_not_grow_with_the_number_of_images_scored():
    def peak(count):
        network, images = lenet.untrained(np.random.default_rng(0)), np.zeros((count, 28, 28), "u1")
        tracemalloc.start()
        network.predict(images)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(2000) < 1.05 * peak(300)


@pytest.mark.slow
def test_forward_and_backward_passes_agree_with_pytorch():
    pytest.importorskip("torch", reason="PyTorch is only a cross-check, not a dependency")
    peer = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "torch_peer.py"))
    rng = np.random.default_rng(6)
    images, labels = (array[:32] for array in datasets.mnist())
    for network in lenet.untrained(rng), lenet.fully_connected([128], rng):
        assert peer["disagreement"](network, images, labels) < 1e-4
    assert peer["disagreement"](*small_convnet(rng)) < 1e-10
