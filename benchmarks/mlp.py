"""A 784-128-10 MLP beside scikit-learn, PyTorch and its bare matrix products.

    python benchmarks/mlp.py [THREADS]

All train with ReLU, cross-entropy and plain SGD on the same shuffled float32 digits, in batches
of 64. The bare products are the five that a step needs, on one batch that stays in the cache,
written into arrays made beforehand. Each turn is 200 steps.
"""

import sys
import warnings
from collections.abc import Callable

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits
from torch_peer import clock_for, cross_check, race, ratio, torch_epoch, twin

from coursekit import datasets
from coursekit.models.layers import Sigmoid
from coursekit.models.network import mlp, train
from coursekit.models.optimisers import SGD

DIGITS, BATCH_SIZE, ETA, REPEATS = 12_800, 64, 0.1, 21


def bare_products(rng: np.random.Generator) -> Callable[[], None]:
    shapes = [(BATCH_SIZE, 784), (128, 784), (BATCH_SIZE, 128), (10, 128), (BATCH_SIZE, 10)]
    x, W, hidden, V, y = (rng.random(shape, np.float32) for shape in shapes)
    pairs = [(W, x.T), (V, hidden.T), (y.T, hidden), (y, V), (hidden.T, x)]
    products = [(a, b, a @ b) for a, b in pairs]

    def run() -> None:
        for _ in range(DIGITS // BATCH_SIZE):
            for a, b, out in products:
                np.matmul(a, b, out=out)

    return run


def main(threads: int) -> None:
    images, labels = (array[:DIGITS] for array in datasets.mnist())
    X, rng = images.reshape(-1, 784).astype(np.float32) / 255, np.random.default_rng(0)
    network = mlp([784, 128, 10], rng)
    cross_check("ReLU MLP", network, X[:BATCH_SIZE], labels[:BATCH_SIZE])
    sigmoids = mlp([784, 128, 10], rng, Sigmoid)
    cross_check("sigmoid MLP", sigmoids, X[:BATCH_SIZE], labels[:BATCH_SIZE])

    epochs = train(
        network, X, labels, rng, epochs=1 + REPEATS, eta=ETA, optimiser=SGD, batch_size=BATCH_SIZE
    )
    model = twin(network)
    sgd = torch.optim.SGD(model.parameters(), ETA)
    classifier = MLPClassifier(
        (128,), solver="sgd", alpha=0, momentum=0, nesterovs_momentum=False, learning_rate_init=ETA,
        batch_size=BATCH_SIZE, max_iter=1, warm_start=True, random_state=0,
    )  # fmt: skip
    losses: dict[str, float] = {}
    runners = {
        "scikit-learn": lambda: losses.update({"scikit-learn": classifier.fit(X, labels).loss_}),
        "PyTorch": lambda: losses.update(PyTorch=torch_epoch(model, sgd, X, labels, BATCH_SIZE)),
        "coursekit": lambda: losses.update(coursekit=next(epochs).loss),
        "bare products": bare_products(rng),
    }
    times = race(runners, REPEATS, clock_for(threads))
    for name, seconds in times.items():
        loss = f", last loss {losses[name]:.3f}" if name in losses else ""
        print(f"{name:14}{np.median(seconds) * 60_000 / DIGITS:5.2f} s per 60,000 digits{loss}")
    ours = times["coursekit"]
    for peer in ("scikit-learn", "PyTorch"):
        print(f"{ratio(times[peer], ours)} the speed of {peer}; target at least 1.5x")
    print(f"{ratio(ours, times['bare products'])} the time of the products; target at most 1.25x")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # one epoch a turn is meant
    threads = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        main(threads)
