"""Dictionary learning beside scikit-learn's MiniBatchDictionaryLearning, to the same objective.

Both learn 192 atoms from the same whitened 12×12 patches, in float32 batches of 256, on one
thread. scikit-learn runs a fixed number of batches with "cd", the faster of its two solvers. The
kit's time is how long it took to reach as low a held-out objective. Scoring is not timed.
"""

import time
import warnings

import numpy as np
from sklearn.decomposition import MiniBatchDictionaryLearning
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.models import patches, sparse

ATOMS, LAM, BATCH_SIZE, PEER_BATCHES = 192, 1.0, 256, 60


def score(D: Array, held_out: Array) -> float:
    return float(sparse.objective(sparse.encode(held_out, D, LAM, 100), held_out, D, LAM).mean())


def run_peer(V: Array) -> tuple[float, Array]:
    rng = np.random.default_rng(1)
    peer = MiniBatchDictionaryLearning(
        ATOMS, alpha=LAM, batch_size=BATCH_SIZE, fit_algorithm="cd", random_state=0
    )
    start = time.process_time()
    for _ in range(PEER_BATCHES):
        peer.partial_fit(V[rng.integers(len(V), size=BATCH_SIZE)])
    return time.process_time() - start, peer.components_


def run_kit(V: Array) -> list[tuple[float, Array]]:
    start = time.process_time()
    learning = sparse.learn_dictionary(V, ATOMS, LAM, np.random.default_rng(1), 100, BATCH_SIZE)
    return [(time.process_time() - start, D) for D in learning]


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    rng = np.random.default_rng(0)
    white = patches.whiten(datasets.photographs())
    V = patches.sample(white[:, :384], (12, 12), 50_000, rng)
    held_out = patches.sample(white[:, 384:], (12, 12), 1000, rng)
    ours = [(seconds, score(D, held_out)) for seconds, D in run_kit(V)[::5]]
    peer_seconds, D = run_peer(V)
    goal = score(D, held_out)
    print(f"scikit-learn: objective {goal:.3f} in {peer_seconds:.2f} s")
    reached = [(seconds, value) for seconds, value in ours if value <= goal]
    if not reached:
        raise SystemExit(f"coursekit: not reached; its best is {min(v for _, v in ours):.3f}")
    seconds, value = reached[0]
    print(f"coursekit:    objective {value:.3f} in {seconds:.2f} s")
    print(f"{peer_seconds / seconds:.1f}x the speed (target 10x)")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
