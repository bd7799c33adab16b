"""Sparse RBMs, stacked so that each layer sees a larger part of the picture than the one below.

A layer is one small RBM applied at many places. Its input and output are maps of shape
(N, rows, columns, units); a grey picture is a map with one unit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coursekit.arrays import Array
from coursekit.models import patches, rbm

MAX_PATCHES = 20_000
FACE_SIDE = 76


@dataclass(frozen=True)
class Plan:
    """`units` hidden units see a square of side `field`, at every `stride`-th place."""

    units: int
    field: int
    stride: int
    activity: float
    eta: float
    decay: float
    epochs: int
    excitatory: bool = False


FACE_PLANS = (
    Plan(units=36, field=8, stride=4, activity=0.06, eta=0.03, decay=0.02, epochs=10),
    Plan(
        units=36, field=8, stride=5, activity=0.05, eta=0.15, decay=0.005, epochs=8, excitatory=True
    ),
    Plan(
        units=16, field=3, stride=1, activity=0.06, eta=0.5, decay=0.002, epochs=30, excitatory=True
    ),
)
DIGIT_PLAN = Plan(units=100, field=8, stride=2, activity=0.04, eta=0.5, decay=0, epochs=10)


@dataclass(frozen=True)
class Layer:
    machine: rbm.RBM
    plan: Plan

    def up(self, maps: Array) -> Array:
        """p(h = 1 | v) at every place."""
        view = _fields(maps, self.plan)
        # A few pictures at a time, because their overlapping fields have to be copied out.
        pieces = np.split(view, range(100, len(view), 100))
        H = [self.machine.up(piece.reshape(-1, len(self.machine.a))) for piece in pieces]
        return np.concatenate(H).reshape(*view.shape[:3], -1)

    def project(self, maps: Array) -> Array:
        """Wᵀh at every place, averaged where fields overlap."""
        field, stride = self.plan.field, self.plan.stride
        pieces = (maps @ self.machine.W).reshape(*maps.shape[:3], field, field, -1)
        cover = patches.overlap_add(np.ones_like(pieces[:1]), stride)
        return patches.overlap_add(pieces, stride) / cover


def _fields(maps: Array, plan: Plan) -> Array:
    return patches.windows(maps, (plan.field, plan.field), plan.stride)


def learn_layer(
    maps: Array, plan: Plan, rng: np.random.Generator, gaussian: bool = False
) -> Iterator[Layer]:
    """Yield the untrained layer, and then the layer after each epoch."""
    view = _fields(maps, plan)
    chosen = rng.permutation(np.prod(view.shape[:3]))[:MAX_PATCHES]
    V = view[np.unravel_index(chosen, view.shape[:3])].reshape(len(chosen), -1)
    start = rbm.untrained(V, plan.units, rng, gaussian, scale=0.5 / V.shape[1] ** 0.5)
    start = replace(start, b=start.b + float(np.log(plan.activity)))
    yield Layer(start, plan)
    etas = [plan.eta] * plan.epochs
    for machine in rbm.train_sparse(
        start, V, rng, etas, plan.activity, plan.decay, plan.excitatory
    ):
        yield Layer(machine, plan)


def learn_stack(
    pictures: Array, rng: np.random.Generator, plans: Sequence[Plan] = FACE_PLANS
) -> Iterator[tuple[Layer, ...]]:
    """Greedy training: yield the finished layers and, on top, each stage of the one in training."""
    maps = pictures[..., None]
    finished: tuple[Layer, ...] = ()
    for plan in plans:
        for layer in learn_layer(maps, plan, rng, gaussian=not finished):
            yield (*finished, layer)
        finished += (layer,)
        maps = layer.up(maps)


def draw_features(stack: Sequence[Layer]) -> Array:
    """A picture of each top unit: the sum of the features below, weighted by its connections.

    Only weights go into it. No picture from the data does, and no bias.
    """
    maps = np.eye(stack[-1].plan.units, dtype=np.float32)[:, None, None]
    for layer in reversed(stack):
        maps = layer.project(maps)
    return maps[..., 0]


def prepare_faces(photographs: Array) -> Array:
    """Whiten the faces, cut each to the square that best fits their average, add mirror images."""
    white = np.tanh(0.7 * patches.whiten(photographs, cutoff=0.25))  # tames glints and hairlines
    below_hair = np.pad(white[:, 22:], ((0, 0), (0, 6), (0, 0)), mode="edge")
    crops = patches.windows(below_hair, (FACE_SIDE, FACE_SIDE))
    count, rows, columns = crops.shape[:3]
    faces = crops[:, rows // 2, columns // 2]
    spectra = np.fft.rfft2(below_hair)  # to try a template at every place at once
    for _ in range(3):
        average = faces.mean(axis=0)
        template = np.pad((average + average[:, ::-1])[8:-8, 8:-8], 8)
        overlaps = np.fft.irfft2(spectra * np.fft.rfft2(template, below_hair.shape[1:]).conj())
        fit = overlaps[:, :rows, :columns]
        faces = crops[np.arange(count), *np.divmod(fit.reshape(count, -1).argmax(axis=1), columns)]
    return 1.2 * np.vstack([faces, faces[:, :, ::-1]]) / faces.std()
