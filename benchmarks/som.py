"""Our self-organizing map beside MiniSom's, on the standardised vowels.

Needs MiniSom, which the course does not install. Run: python benchmarks/som.py

A narrow neighbourhood buys a low quantisation error with a high topographic one, so each MiniSom
setting stands beside schedules of ours that aim at the same balance. Those schedules were
chosen on other seeds than these. Both maps are scored by MiniSom's own code.
"""

import time

import numpy as np
from minisom import MiniSom

from coursekit import datasets
from coursekit.models import som
from coursekit.models.linear import standardise

SIDE, STEPS, SEEDS = 10, 10_000, range(20, 30)
PAIRS = [  # MiniSom's options, and ours
    ({}, {"sigma": (1.5, 0.2), "eta": (0.5, 0.05)}),
    ({"sigma": 2}, {}),
    ({"sigma": 3}, {"sigma": (3.0, 0.75)}),
    ({"sigma": 2, "decay_function": "linear_decay_to_zero"}, {"sigma": (3.0, 0.55)}),
]


def theirs(X, options, seed):
    peer = MiniSom(SIDE, SIDE, X.shape[1], random_seed=seed, **options)
    peer.random_weights_init(X)
    peer.train(X, STEPS, random_order=True)
    return peer.get_weights()


def ours(X, options, seed):
    rng = np.random.default_rng(seed)
    *_, (_, W) = som.train(som.random_map(SIDE, SIDE, X, rng), X, STEPS, rng, **options)
    return W


def measure(train, X, setting):
    """Mean quantisation error, topographic error and CPU seconds."""
    judge, runs = MiniSom(SIDE, SIDE, X.shape[1]), []
    for seed in SEEDS:
        start = time.process_time()
        W = train(X, setting, seed)
        seconds = time.process_time() - start
        judge.get_weights()[:] = W
        runs.append((judge.quantization_error(X), judge.topographic_error(X), seconds))
    return np.mean(runs, axis=0)


def main():
    X = standardise(datasets.vowels().X)
    print(f"{SIDE} x {SIDE} units, {STEPS} steps, mean of {len(SEEDS)} seeds")
    for options, our_options in PAIRS:
        print(f"\nMiniSom {options or 'defaults'}; ours {our_options or 'defaults'}")
        print(f"{'':20}{'ours':>9}{'MiniSom':>9}{'ratio':>7}")
        names = ("quantisation error", "topographic error", "CPU seconds")
        results = measure(ours, X, our_options), measure(theirs, X, options)
        for name, our, their in zip(names, *results, strict=True):
            print(f"{name:20}{our:9.4f}{their:9.4f}{our / their:7.2f}")


if __name__ == "__main__":
    main()
