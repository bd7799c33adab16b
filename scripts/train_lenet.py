"""Make the LeNet weights that the course ships.

    python scripts/train_lenet.py --validate    try settings; saves nothing, sees no test digit
    python scripts/train_lenet.py               train on all 60,000, save, then test once

The run is seeded, but another processor rounds differently and ends at slightly other weights.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from coursekit import datasets
from coursekit.models import lenet
from coursekit.models.distortions import distort
from coursekit.models.network import train
from coursekit.models.optimisers import cosine

HELD_OUT = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--validate", action="store_true", help="hold out the last 10,000 digits")
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--eta", type=float, default=0.003)
    parser.add_argument("--elastic", type=float, default=0.7, help="bending, in pixels")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=lenet.WEIGHTS)
    options = parser.parse_args()

    start, rng = time.perf_counter(), np.random.default_rng(options.seed)
    images, labels = datasets.mnist("train")
    used = len(images) - HELD_OUT if options.validate else len(images)
    network = lenet.untrained(rng)
    snapshots = train(
        network,
        images[:used],
        labels[:used],
        rng,
        epochs=options.epochs,
        eta=options.eta,
        schedule=cosine,
        augment=partial(distort, elastic=options.elastic),
    )
    for epoch, snapshot in enumerate(snapshots, 1):
        network = snapshot.network
        seconds = f"{time.perf_counter() - start:.0f} s, {time.process_time():.0f} s of CPU"
        print(f"epoch {epoch}/{options.epochs}: loss {snapshot.loss:.4f} ({seconds})", flush=True)

    if options.validate:
        print(f"validation error {network.error_rate(images[used:], labels[used:]):.2%}")
    else:
        np.savez(options.out, version=lenet.WEIGHTS_VERSION, parameters=network.parameters)
        print(f"test error {network.error_rate(*datasets.mnist('test')):.2%}")


if __name__ == "__main__":
    with threadpool_limits(1):  # the products are too small to share, and the sums keep one order
        main()
