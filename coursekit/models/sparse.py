"""Sparse coding: v ≈ Σ bᵢ φᵢ, with few of the bᵢ in use.

The dictionary `D` is (K, M), one unit-length atom φᵢ a row, so the sum is `b @ D`. A signal `v`
is (M,) and its code `b` is (K,); a batch `V` (N, M) has the codes `B` (N, K).
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from coursekit.arrays import Array


def unit_rows(D: Array) -> Array:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(D, axis=-1, keepdims=True)
    return D / np.where(lengths > 0, lengths, 1)


def matching_pursuit(v: Array, D: Array, steps: int) -> Array:
    """The code after `steps` times adding the atom that overlaps most with what is left of v."""
    b = np.zeros_like(v @ D.T, dtype=np.result_type(v, D, 1.0))
    for _ in range(steps):
        overlaps = (v - b @ D) @ D.T
        best = np.argmax(np.abs(overlaps), axis=-1, keepdims=True)
        b += overlaps * (np.arange(len(D)) == best)
    return b


def share_missed(V: Array, rebuilt: Array) -> float:
    """Σ ‖v − rebuilt‖² / Σ ‖v‖²: 0 for a perfect copy, and 1 for a blank one."""
    return float(np.sum((V - rebuilt) ** 2) / np.sum(V**2))


def objective(B: Array, V: Array, D: Array, lam: float) -> Array:
    """E = ½ ‖v − bD‖² + λ Σ |bᵢ|, for each signal."""
    return 0.5 * np.sum((V - B @ D) ** 2, axis=-1) + lam * np.sum(np.abs(B), axis=-1)


def soft_threshold(z: Array, threshold: float) -> Array:
    """sign(z) · max(|z| − threshold, 0)."""
    return z - np.clip(z, -threshold, threshold)


def safe_step(D: Array) -> float:
    """η = 1 / (the largest eigenvalue of DDᵀ), a step with which ISTA never raises E."""
    smaller = min(D, D.T, key=len)  # DDᵀ and DᵀD have the same largest eigenvalue
    return 1 / float(np.linalg.eigvalsh(smaller @ smaller.T)[-1])


def ista_step(B: Array, V: Array, D: Array, lam: float, eta: float) -> Array:
    """b ← soft_threshold(b + η (v − bD) Dᵀ, ηλ)."""
    return soft_threshold(B + eta * (V - B @ D) @ D.T, eta * lam)


def fista(V: Array, D: Array, lam: float) -> Iterator[Array]:
    """ISTA with momentum: step k + 1 starts from bₖ + (k − 1)/(k + 2) · (bₖ − bₖ₋₁)."""
    eta = safe_step(D)
    # b + η (v − bD) Dᵀ = b (I − ηDDᵀ) + ηvDᵀ, which is one matrix product a step in place of two.
    drive = eta * (V @ D.T)
    mixing = np.eye(len(D), dtype=drive.dtype) - eta * (D @ D.T)
    B = ahead = np.zeros_like(drive)
    k = 0
    while True:
        previous, B = B, soft_threshold(ahead @ mixing + drive, eta * lam)
        yield B
        k += 1
        ahead = B + (k - 1) / (k + 2) * (B - previous)


def encode(V: Array, D: Array, lam: float, steps: int = 50) -> Array:
    """The codes after `steps` steps of FISTA."""
    return next(islice(fista(V, D, lam), steps - 1, None))


def dictionary_step(D: Array, B: Array, V: Array, eta: float) -> Array:
    """D ← D + η Bᵀ(V − BD), and then each atom back to length 1."""
    return unit_rows(D + eta * B.T @ (V - B @ D))


def refit_atoms(D: Array, BtB: Array, BtV: Array) -> Array:
    """Move each atom in turn to the unit vector that is best for the codes, given the others."""
    D = D.copy()
    for i in np.flatnonzero(np.diag(BtB)):
        atom = BtV[i] - BtB[i] @ D + BtB[i, i] * D[i]
        D[i] = atom / np.sqrt(atom @ atom)
    return D


def learn_dictionary(
    V: Array,
    atoms: int,
    lam: float,
    rng: np.random.Generator,
    batches: int = 100,
    batch_size: int = 256,
    update: Callable[[Array, Array, Array], Array] | None = None,
) -> Iterator[Array]:
    """Yield a dictionary of noise, and then the dictionary after each batch.

    Each batch is encoded, and the atoms are refitted to running sums of BᵀB and BᵀV (Mairal et
    al. 2010), or changed by `update(D, B, batch)` if that is given.
    """
    D = unit_rows(rng.standard_normal((atoms, V.shape[1]))).astype(V.dtype)
    BtB, BtV = np.zeros((atoms, atoms), V.dtype), np.zeros_like(D)
    yield D
    for seen in range(batches):
        batch = V[rng.integers(len(V), size=batch_size)]
        B = encode(batch, D, lam, steps=15)
        if update:
            D = update(D, B, batch)
        else:
            memory = (seen / (seen + 1)) ** 10  # early codes came from poor atoms: let them fade
            BtB = memory * BtB + B.T @ B
            BtV = memory * BtV + B.T @ batch
            D = refit_atoms(D, BtB, BtV)
        yield D
