"""Exercises of 10_sparse_coding. Those on finding a code are in sparse_codes.py."""

from collections.abc import Callable, Iterator

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.exercises.sparse_codes import ISTA_STEP, MATCHING_PURSUIT, SOFT_THRESHOLD
from coursekit.models import dictionaries, sparse

_MOST_MISSED = 0.16


def _judge_price(answer: Array) -> Fault | None:
    lam = float(answer)
    if lam < 0:
        return Fault("negative")
    D, (noisy, clean) = dictionaries.strokes(), dictionaries.noisy_digits()
    missed, dearer = (
        sparse.share_missed(clean, sparse.encode(noisy, D, price) @ D)
        for price in (lam, lam + 0.02)
    )
    if missed <= _MOST_MISSED:
        return None
    return Fault("keeps-noise" if dearer < missed else "loses-ink", f"It misses {missed:.1%}.")


GOOD_LAM = Exercise(
    id="sparse.good_lam",
    title="Wash out the noise",
    reference=0.4,
    judge=_judge_price,
    hints=(
        "An atom comes into use only if its overlap with the residual is larger than λ. "
        "Which overlaps do you want to shut out?",
        "Pure noise of deviation $s$ on every pixel overlaps an atom of length 1 by about $s$.",
        "Print `missed_after_cleaning(lam)` for 0.1, 0.2, 0.4, 0.8 and 1.6, and take the best.",
    ),
    mistakes=(
        Mistake("negative", -0.4, "A negative λ would pay atoms to be used. It is a price."),
        Mistake(
            "keeps-noise",
            0.05,
            "That λ is too low: atoms are so cheap that they are spent on copying the noise.",
        ),
        Mistake(
            "loses-ink",
            2.0,
            "That λ is too high: the noise has gone, but strokes have faded or gone with it.",
        ),
    ),
)


def _batches(rng: np.random.Generator) -> Iterator[Case]:
    for signals, atoms, size in [(4, 2, 3), (2, 5, 4), (7, 3, 6), (9, 8, 5)]:
        D = sparse.unit_rows(rng.normal(size=(atoms, size)))
        B = rng.normal(size=(signals, atoms)).round(1) * (rng.random((signals, atoms)) < 0.7)
        B[:, 0] = rng.uniform(0.5, 1.5, signals).round(1)
        if atoms > 4:
            B[:, -1] = 0  # an atom that nothing uses
        yield D, B, rng.normal(size=(signals, size)).round(2), round(rng.uniform(0.1, 0.4), 2)


def _moved(D: Array, B: Array, V: Array, eta: float) -> Array:
    return D + eta * B.T @ (V - B @ D)


def _scaled_by(length: Callable[[Array], Array]) -> Callable[..., Array]:
    return lambda D, B, V, eta: (moved := _moved(D, B, V, eta)) / length(moved)


def _one_signal_at_a_time(D: Array, B: Array, V: Array, eta: float) -> Array:
    for b, v in zip(B, V, strict=True):
        D = D + eta * np.outer(b, v - b @ D)
    return sparse.unit_rows(D)


_COLUMNS = "You scaled the columns. An atom is a row, so take lengths with `axis=1, keepdims=True`."

DICTIONARY_STEP = Exercise(
    id="sparse.dictionary_step",
    title="Improve the dictionary",
    reference=sparse.dictionary_step,
    inputs=_batches,
    hints=(
        "Start with the residuals of the whole batch: one row for each signal, shaped like `V`.",
        r"With residuals $R = V - BD$, the sums for all atoms at once are $B^\top R$, which is "
        "shaped like $D$.",
        "Add `eta * B.T @ R` to `D`. Divide the result by its own "
        "`np.linalg.norm(..., axis=1, keepdims=True)`.",
    ),
    mistakes=(
        Mistake(
            "not-rescaled",
            _moved,
            "The step is right, but the atoms no longer have length 1. Divide each row by its "
            "length, or they will grow to dodge the price.",
        ),
        Mistake("columns", _scaled_by(lambda D: np.linalg.norm(D, axis=0)), _COLUMNS),
        Mistake(
            "no-keepdims",
            _scaled_by(lambda D: np.linalg.norm(D, axis=1)),
            "The lengths have shape (K,), which NumPy lines up with the columns. Ask for them "
            "with `keepdims=True`, so that they have shape (K, 1).",
        ),
        Mistake(
            "whole-matrix",
            _scaled_by(lambda D: np.sqrt(np.sum(D**2))),
            "You divided by the length of the whole matrix. Each row needs its own: `axis=1`.",
        ),
        Mistake(
            "squared-length",
            _scaled_by(lambda D: np.sum(D**2, axis=1, keepdims=True)),
            "You divided by each row's squared length. Take the square root.",
        ),
        Mistake(
            "rows-sum-to-one",
            _scaled_by(lambda D: D.sum(axis=1, keepdims=True)),
            "Your rows add up to 1. It is their length, the root of the sum of squares, that must.",
        ),
        Mistake(
            "uphill",
            lambda D, B, V, eta: sparse.dictionary_step(D, B, V, -eta),
            "The atoms move away from the residuals. The residual is V − BD, and you add it.",
        ),
        Mistake(
            "averaged",
            lambda D, B, V, eta: sparse.dictionary_step(D, B, V, eta / len(V)),
            "You averaged over the batch. The rule sums over it.",
        ),
        Mistake(
            "no-step-size",
            lambda D, B, V, eta: sparse.dictionary_step(D, B, V, 1),
            "You add the whole sum. Multiply it by `eta`.",
        ),
        Mistake(
            "signal-for-residual",
            lambda D, B, V, eta: sparse.unit_rows(D + eta * B.T @ V),
            "You move the atoms towards the signals. Move them towards what is still missing, "
            "V − BD.",
        ),
        Mistake(
            "only-the-change",
            lambda D, B, V, eta: sparse.unit_rows(B.T @ (V - B @ D)),
            "You return the change alone. Add it to `D` before you rescale.",
        ),
        Mistake(
            "moving-residual",
            _one_signal_at_a_time,
            "You change D after each signal. Take all the residuals with the D you were given, "
            "and make one step.",
        ),
    ),
)

EXERCISES = (MATCHING_PURSUIT, SOFT_THRESHOLD, ISTA_STEP, GOOD_LAM, DICTIONARY_STEP)
