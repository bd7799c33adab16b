"""RBM training beside scikit-learn's BernoulliRBM, at equal work.

Both run persistent contrastive divergence with one Gibbs step: 784 visible and 256 hidden units,
the same float32 digits, batch size, step size and epochs, on one thread. Each time is the best of
three. scikit-learn's pseudo-likelihood of held-out digits shows that both have learned.
"""

import time

import numpy as np
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from coursekit import datasets
from coursekit.models import rbm

HIDDEN, ETA, BATCH_SIZE, EPOCHS, DIGITS = 256, 0.05, 64, 2, 12_800


def main() -> None:
    pixels = (datasets.mnist()[0][: DIGITS + 5000].reshape(-1, 784) > 127).astype(np.float32)
    V, held_out = pixels[:DIGITS], pixels[DIGITS:]
    peer = BernoulliRBM(
        HIDDEN, learning_rate=ETA, batch_size=BATCH_SIZE, n_iter=EPOCHS, random_state=0
    )
    peer_times, our_times = [], []
    for _ in range(3):
        start = time.process_time()
        peer.fit(V)
        peer_times.append(time.process_time() - start)

        start = time.process_time()
        rng = np.random.default_rng(0)
        ours = rbm.untrained(V, HIDDEN, rng)
        *_, ours = rbm.train(ours, V, rng, [ETA] * EPOCHS, BATCH_SIZE, persistent=True)
        our_times.append(time.process_time() - start)

    peer_score = peer.score_samples(held_out).mean()
    peer.components_, peer.intercept_visible_, peer.intercept_hidden_ = ours.W, ours.a, ours.b
    our_score = peer.score_samples(held_out).mean()
    print(f"scikit-learn: {min(peer_times):.2f} s, pseudo-likelihood {peer_score:.1f}")
    print(f"coursekit:    {min(our_times):.2f} s, pseudo-likelihood {our_score:.1f}")
    print(f"{min(peer_times) / min(our_times):.2f}x the speed (target 1.5x)")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
