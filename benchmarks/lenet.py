"""LeNet training beside PyTorch on the CPU:  python benchmarks/lenet.py [THREADS]

Both have the same layers, starting weights, digits, batches of 64 and Adam (PyTorch's fused one).
PyTorch runs in both its memory formats, and the faster counts. Each turn is 50 steps.
"""

import sys
from collections.abc import Callable

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch_peer import clock_for, cross_check, race, ratio, torch_epoch, twin

from coursekit import datasets
from coursekit.models import lenet
from coursekit.models.network import train

DIGITS, BATCH_SIZE, ETA, REPEATS = 3200, 64, 0.001, 11


def main(threads: int) -> None:
    images, labels = (array[:DIGITS] for array in datasets.mnist())
    rng = np.random.default_rng(0)
    network = lenet.untrained(rng)
    cross_check("LeNet", network, images[:BATCH_SIZE], labels[:BATCH_SIZE])

    losses: dict[str, float] = {}
    epochs = train(network, images, labels, rng, epochs=1 + REPEATS, eta=ETA, batch_size=BATCH_SIZE)

    def peer(name: str, memory_format: torch.memory_format) -> Callable[[], None]:
        model = twin(network).to(memory_format=memory_format)
        adam = torch.optim.Adam(model.parameters(), ETA, fused=True)
        return lambda: losses.update({name: torch_epoch(model, adam, images, labels, BATCH_SIZE)})

    formats = {"PyTorch": torch.contiguous_format, "PyTorch, channels last": torch.channels_last}
    runners = {name: peer(name, memory_format) for name, memory_format in formats.items()}
    runners["coursekit"] = lambda: losses.update(coursekit=next(epochs).loss)
    times = race(runners, REPEATS, clock_for(threads))
    for name, seconds in times.items():
        epoch = np.median(seconds) * 60_000 / DIGITS
        print(f"{name:24}{epoch:5.1f} s per 60,000 digits, last loss {losses[name]:.3f}")
    faster = min(formats, key=lambda name: np.median(times[name]))
    print(f"{ratio(times[faster], times['coursekit'])} the speed of {faster}")
    print(f"on {threads} thread(s); the target is 1x, the aim 1.25x")


if __name__ == "__main__":
    threads = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        main(threads)
