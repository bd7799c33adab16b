"""The exercises of 10_sparse_coding that find a code for a given dictionary."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from coursekit.arrays import Array
from coursekit.exercises.exercise import Case, Exercise, Mistake
from coursekit.models import sparse


def _pursuits(rng: np.random.Generator) -> Iterator[Case]:
    for atoms, size, steps in [(3, 2, 1), (3, 2, 2), (4, 6, 3), (3, 5, 6), (9, 6, 7), (5, 8, 9)]:
        D = sparse.unit_rows(rng.normal(0.4, 1, (atoms, size)))
        v = rng.normal(size=size).round(2)
        overlaps = D @ v
        # Every other signal overlaps most with an atom that it must subtract.
        yield v * np.sign(overlaps[np.abs(overlaps).argmax()]) * (-1) ** steps, D, steps


def _pursue(
    v: Array,
    D: Array,
    steps: int,
    merit: Callable[[Array, Array], Array] = lambda overlaps, b: np.abs(overlaps),
    amount: Callable[[float], float] = lambda overlap: overlap,
    entry: Callable[[float, float], float] = lambda old, amount: old + amount,
    shrink: Callable[..., Array] = lambda v, r, b, atom, amount: r - amount * atom,
) -> Array:
    """Matching pursuit, with any of its four parts replaced."""
    b, r = np.zeros(len(D)), v
    for _ in range(steps):
        overlaps = D @ r
        i = np.argmax(merit(overlaps, b))
        b[i] = entry(b[i], amount(overlaps[i]))
        r = shrink(v, r, b[i], D[i], amount(overlaps[i]))
    return b


def _overwrite_and_rebuild(v: Array, D: Array, steps: int) -> Array:
    b = np.zeros(len(D))
    for _ in range(steps):
        overlaps = D @ (v - b @ D)
        i = np.abs(overlaps).argmax()
        b[i] = overlaps[i]
    return b


def _pursue_in_place(v: Array, D: Array, steps: int) -> Array:
    b = sparse.matching_pursuit(v, D, steps)
    v -= b @ D
    return b


_OVERWRITES = "An atom can be chosen more than once. Add to its entry with `+=`; don't replace it."

MATCHING_PURSUIT = Exercise(
    id="sparse.matching_pursuit",
    title="Matching pursuit",
    reference=sparse.matching_pursuit,
    inputs=_pursuits,
    hints=(
        "Keep a code `b`, which starts as K zeros. Each step changes one of its entries.",
        r"The residual is $\mathbf{r} = \mathbf{v} - \mathbf{b}D$, and `D @ r` gives its overlap "
        "with every atom.",
        "In a loop: compute the residual and the overlaps, find `i = np.argmax(np.abs(overlaps))`, "
        "and add `overlaps[i]` to `b[i]`. Return `b` after the loop.",
    ),
    mistakes=(
        Mistake(
            "ignores-negative",
            partial(_pursue, merit=lambda overlaps, b: overlaps),
            "You pick the most positive overlap. A large negative one is just as useful, since an "
            "atom can be subtracted: choose by `np.abs`.",
        ),
        Mistake(
            "sign-lost",
            partial(_pursue, amount=abs),
            "You add the overlap's absolute value. Choose by size, but add it with its sign.",
        ),
        Mistake("overwrites", partial(_pursue, entry=lambda old, amount: amount), _OVERWRITES),
        Mistake("overwrites", _overwrite_and_rebuild, _OVERWRITES),
        Mistake(
            "stale-residual",
            partial(_pursue, shrink=lambda v, r, b, atom, amount: v),
            "You pick the same atom every time, because the residual never changes. Take the "
            "overlaps with what is left, inside the loop.",
        ),
        Mistake(
            "forgets-earlier-atoms",
            partial(_pursue, shrink=lambda v, r, b, atom, amount: v - amount * atom),
            "Your residual is `v` less only the latest atom. Subtract all that you have used.",
        ),
        Mistake(
            "subtracts-twice",
            partial(_pursue, shrink=lambda v, r, b, atom, amount: r - b * atom),
            "When an atom comes up again, you take its whole entry `b[i]` off the residual. Only "
            "the new overlap is still in there.",
        ),
        Mistake(
            "unscaled-atom",
            partial(_pursue, shrink=lambda v, r, b, atom, amount: r - atom),
            "You subtract the bare atom from the residual. Multiply it by its overlap first.",
        ),
        Mistake(
            "residual-grows",
            partial(_pursue, shrink=lambda v, r, b, atom, amount: r + amount * atom),
            "You add the atom to the residual. What the code explains comes off it.",
        ),
        Mistake(
            "never-again",
            partial(_pursue, merit=lambda overlaps, b: np.abs(overlaps) * (b == 0)),
            "You bar atoms that are in use already. Later steps can make one useful again.",
        ),
        Mistake(
            "top-overlaps",
            lambda v, D, steps: D @ v * (np.abs(D @ v) >= np.sort(np.abs(D @ v))[-steps:][0]),
            "You keep the largest overlaps with `v` itself, so similar atoms explain the same "
            "thing twice. Work out the residual again after each choice.",
        ),
        Mistake(
            "one-step",
            lambda v, D, steps: _pursue(v, D, 1),
            "You stop after one step. Is the `return` inside the loop?",
        ),
        Mistake(
            "returns-sum",
            lambda v, D, steps: _pursue(v, D, steps) @ D,
            "That is the rebuilt signal, `b @ D`. Return the code `b`.",
        ),
        Mistake(
            "in-place",
            _pursue_in_place,
            "The code is right, but `r = v` gives the same array a second name, so `r -= ...` "
            "eats the caller's signal. Start from `v.copy()`.",
        ),
    ),
)


def _values(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([2.0, -1.25, 0.25, -0.125]), 0.5
    for size in 6, 9, 20:
        threshold = round(rng.uniform(0.3, 0.9), 2)
        yield np.append(rng.normal(0, 1.5, size).round(2), [threshold, -threshold, 0]), threshold
    yield rng.normal(size=5).round(2), 0.0


def _one_number_only(z: Array, threshold: float) -> Array:
    return z - threshold if z > threshold else np.minimum(z + threshold, 0)


SOFT_THRESHOLD = Exercise(
    id="sparse.soft_threshold",
    title="The soft threshold",
    reference=sparse.soft_threshold,
    inputs=_values,
    hints=(
        "Treat size and sign apart. The size shrinks but cannot go below zero; the sign stays.",
        r"$S(z, \theta) = \operatorname{sign}(z)\,\max(|z| - \theta,\, 0)$.",
        "Subtract the threshold from `np.abs(z)`, pass that through `np.maximum(..., 0)`, and "
        "multiply by `np.sign(z)`.",
    ),
    mistakes=(
        Mistake(
            "hard",
            lambda z, t: z * (np.abs(z) > t),
            "That is a hard threshold. The entries that survive must also move towards zero.",
        ),
        Mistake(
            "hard",
            lambda z, t: z * (np.abs(z) >= t),
            "That is a hard threshold. The entries that survive must also move towards zero.",
        ),
        Mistake(
            "positive-only",
            lambda z, t: np.maximum(z - t, 0),
            "All your negative entries become zero. Large ones should survive too.",
        ),
        Mistake(
            "positive-only",
            lambda z, t: np.sign(z) * np.maximum(z - t, 0),
            "All your negative entries become zero. Shrink the size, `np.abs(z)`, not `z` itself.",
        ),
        Mistake(
            "sign-lost",
            lambda z, t: np.maximum(np.abs(z) - t, 0),
            "The sizes are right, but negative entries come out positive. Put the sign back.",
        ),
        Mistake(
            "overshoots",
            lambda z, t: z - t * np.sign(z),
            "Small entries pass through zero and come out on the other side. Stop them at zero.",
        ),
        Mistake(
            "negatives-grow",
            lambda z, t: (z - t) * (np.abs(z) > t),
            "You subtract the threshold from negative entries too, which moves them away from "
            "zero. For those, add it.",
        ),
        Mistake(
            "clipped",
            lambda z, t: np.clip(z, -t, t),
            "You return the part that should be taken away. Subtract it from `z`.",
        ),
        Mistake(
            "largest-entry",
            lambda z, t: np.sign(z) * np.max(np.abs(z) - t, 0),
            "`np.max(a, 0)` finds the largest entry along axis 0. To compare each entry with zero, "
            "use `np.maximum(a, 0)`.",
        ),
        Mistake(
            "one-number-only",
            _one_number_only,
            "`if` and Python's `max` decide once, but `z` is a whole array. Use `np.maximum` or "
            "`np.where`, which decide for each entry.",
        ),
    ),
)


def _steps(rng: np.random.Generator) -> Iterator[Case]:
    for atoms, size in [(3, 2), (4, 6), (9, 5), (14, 8)]:
        D = sparse.unit_rows(rng.normal(size=(atoms, size)))
        b = rng.normal(size=atoms).round(2) * (np.arange(atoms) % 3 != 2)
        lam, eta = rng.uniform([0.4, 0.15], [0.8, 0.35]).round(2).tolist()
        yield b, rng.normal(size=size).round(2), D, lam, eta


def _slipping(step: Callable[[Array, Array, float, float], Array]) -> Callable[..., Array]:
    """A step written in terms of b, the overlaps with the residual, λ and η."""
    return lambda b, v, D, lam, eta: step(b, D @ (v - b @ D), lam, eta)


_S = sparse.soft_threshold

ISTA_STEP = Exercise(
    id="sparse.ista_step",
    title="One step of ISTA",
    reference=sparse.ista_step,
    inputs=_steps,
    builds_on=(SOFT_THRESHOLD,),
    hints=(
        "There are two moves: downhill on the squared error, and then towards zero.",
        r"$\mathbf{b} \leftarrow S(\mathbf{b} + \eta\,D\mathbf{r},\ \eta\lambda)$, where "
        r"$\mathbf{r} = \mathbf{v} - \mathbf{b}D$.",
        "Compute `r = v - b @ D`, then `z = b + eta * (D @ r)`, and hand `z` to your "
        "`soft_threshold` with the threshold `eta * lam`.",
    ),
    mistakes=(
        Mistake(
            "threshold-lam",
            _slipping(lambda b, pull, lam, eta: _S(b + eta * pull, lam)),
            "Your threshold is λ. The step size scales both moves, so it is ηλ.",
        ),
        Mistake(
            "threshold-eta",
            _slipping(lambda b, pull, lam, eta: _S(b + eta * pull, eta)),
            "Your threshold is η, so the price plays no part. It is ηλ.",
        ),
        Mistake(
            "threshold-divided",
            _slipping(lambda b, pull, lam, eta: _S(b + eta * pull, lam / eta)),
            "Your threshold is λ/η. Multiply them: a longer step shrinks more.",
        ),
        Mistake(
            "uphill",
            _slipping(lambda b, pull, lam, eta: _S(b - eta * pull, eta * lam)),
            "You step uphill. With the residual v − bD, its overlaps are added to b.",
        ),
        Mistake(
            "no-threshold",
            _slipping(lambda b, pull, lam, eta: b + eta * pull),
            "That is the first move alone. Pass the result through `soft_threshold`.",
        ),
        Mistake(
            "threshold-first",
            _slipping(lambda b, pull, lam, eta: _S(b, eta * lam) + eta * pull),
            "You shrink first and step afterwards, which undoes the zeros. Shrink last.",
        ),
        Mistake(
            "shrinks-the-change",
            _slipping(lambda b, pull, lam, eta: b + _S(eta * pull, eta * lam)),
            "You shrink only the change. Add it to b first, and shrink the total.",
        ),
        Mistake(
            "forgets-b",
            _slipping(lambda b, pull, lam, eta: _S(eta * pull, eta * lam)),
            "The old code is missing. The step starts from b, so add the change to it.",
        ),
        Mistake(
            "no-step-size",
            _slipping(lambda b, pull, lam, eta: _S(b + pull, eta * lam)),
            "You add the whole of each overlap. Multiply it by `eta`.",
        ),
        Mistake(
            "slope-of-price",
            _slipping(lambda b, pull, lam, eta: b + eta * (pull - lam * np.sign(b))),
            "That is plain descent on the price, which steps over zero and never rests there. "
            "Use `soft_threshold`.",
        ),
        Mistake(
            "signal-for-residual",
            lambda b, v, D, lam, eta: _S(b + eta * D @ v, eta * lam),
            "You take the overlaps with `v`. Take them with the residual, `v - b @ D`.",
        ),
        Mistake(
            "atoms-as-columns",
            lambda b, v, D, lam, eta: _S(b + eta * D.T @ (v - D @ b), eta * lam),
            "You treat the atoms as columns. Here they are rows: the sum is `b @ D`, and the "
            "overlaps are `D @ r`.",
        ),
    ),
)
