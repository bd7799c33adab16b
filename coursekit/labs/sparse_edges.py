"""Labs and figures of 10_sparse_coding on photographs, where the dictionary is learned."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Notches, Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.markup import counted
from coursekit.models import dictionaries, patches, sparse
from coursekit.models.dictionaries import EDGE_ATOMS, PATCH
from coursekit.plots.picture import picture
from coursekit.plots.style import GREY, INK, RED, WIDTH, stamp
from coursekit.plots.tiles import draw_image, image_panel, mosaic
from coursekit.progress import progress

_BATCHES, _EVERY, _ETA = 200, 5, 0.003
_FEW = 6
_CROP = np.s_[60:204, 170:314]


def _tiles(D: Array, columns: int) -> Array:
    return mosaic(D.reshape(-1, *PATCH), columns, signed=True)


def _missed_with_few(V: Array, D: Array) -> float:
    D = sparse.unit_rows(D)
    return sparse.share_missed(V, sparse.matching_pursuit(V, D, _FEW) @ D)


@dataclass(frozen=True)
class _Learning:
    """A dictionary and its score after every few batches; they stop early if it breaks down."""

    snapshots: list[Array]
    missed: list[float]


@lab
def growing_atoms(dictionary_step: Callable[..., Array] | None = None) -> Lab:
    """A dictionary learning from whitened photographs, batch by batch."""
    rule = Rule("dictionary_step", dictionary_step, sparse.dictionary_step)

    def update(D: Array, B: Array, V: Array) -> Array:
        return np.asarray(rule(D, B, V, _ETA), np.float32)

    def train(lam: float) -> _Learning:
        rng = np.random.default_rng(0)
        V = dictionaries.photograph_patches(30_000, rng)
        held_out = dictionaries.photograph_patches(300, rng, held_out=True)
        learning = sparse.learn_dictionary(V, EDGE_ATOMS, lam, rng, _BATCHES, update=update)
        snapshots = []
        for batch, D in enumerate(progress(learning, "Learning", _BATCHES + 1)):
            if not 1e-12 < np.abs(D).max() < 1e12:
                break
            if batch % _EVERY == 0:
                snapshots.append(D)
        return _Learning(snapshots, [_missed_with_few(held_out, D) for D in snapshots])

    def compute(trained: _Learning, batch: int) -> tuple[_Learning, int]:
        return trained, min(batch // _EVERY, len(trained.snapshots) - 1)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 4.2)
        atoms, curve = figure.subplots(1, 2, width_ratios=[2.7, 1])
        image_panel(atoms, _tiles(np.zeros((EDGE_ATOMS, 144)), 16).shape, "All 160 atoms")
        curve.set(xlim=(-5, _BATCHES + 5), ylim=(0, 100), xlabel="batch", title="Unseen patches")
        curve.set_ylabel(f"missed with {_FEW} atoms (%)")

        def draw(result: tuple[_Learning, int]) -> None:
            run, now = result
            draw_image(atoms, _tiles(run.snapshots[now], 16))
            batches, missed = _EVERY * np.arange(len(run.missed)), 100 * np.array(run.missed)
            curve.plot(batches, missed, color=GREY)
            curve.plot(batches[now], missed[now], "o", color=RED, markeredgecolor=INK)
            if batches[-1] < _BATCHES:
                stamp(curve, "broke down", y=0.1)

        return draw

    controls = [
        Notches("lam", "price λ", 1.0, (0.1, 0.3, 1.0, 2.0)),
        Player("batch", "batch", 0, 0, _BATCHES, step=_EVERY),
    ]
    shows = "The atoms of a dictionary as it learns, and how much six of them miss of a patch."
    return Lab(shows, controls, compute, stage, _describe_learning, [rule], train)


def _describe_learning(result: tuple[_Learning, int]) -> str:
    run, now = result
    words = (
        f"After {now * _EVERY} batches, {_FEW} steps of matching pursuit miss "
        f"{run.missed[now]:.0%} of the unseen patches."
    )
    if len(run.snapshots) <= _BATCHES // _EVERY:
        return f"{words} Learning stopped early: the atoms blew up, vanished or became NaN."
    lengths = np.linalg.norm(run.snapshots[now], axis=1)
    if not np.allclose(lengths, 1, atol=0.01):
        words += f" The atoms' lengths run from {lengths.min():.3g} to {lengths.max():.3g}, not 1."
    return words


@picture
def atoms_beside_components(figure: Figure) -> str:
    """What sparse coding and PCA make of the same patches."""
    figure.set_size_inches(WIDTH, 3.0)
    both = {
        "Sparse coding: 60 atoms": dictionaries.edges(),
        "PCA: the first 60 components": dictionaries.principal_components(),
    }
    for axes, (title, D) in zip(figure.subplots(1, 2), both.items(), strict=True):
        tiles = _tiles(D[:60], 10)
        image_panel(axes, tiles.shape, title)
        draw_image(axes, tiles)
    return (
        "On the left, short edges and bars at many angles, each in one part of its patch. "
        "On the right, ripples and chequers that fill the whole patch."
    )


@dataclass(frozen=True)
class _Rebuilt:
    steps: int
    pictures: list[Array]
    missed: list[float]


@lab
def rebuilt_photograph() -> Lab:
    """An unseen photograph, tile by tile, from a few atoms or a few principal components."""
    plain = datasets.photographs()[-1] / np.float32(255)
    versions = {"plain": plain[_CROP], "whitened": 0.5 + patches.whiten(plain)[_CROP] / 8}
    both = dictionaries.edges(), dictionaries.principal_components()

    def compute(steps: int, photograph: str) -> _Rebuilt:
        tiles = patches.windows(versions[photograph][None], PATCH, stride=PATCH[0])
        brightness = tiles.mean(axis=(3, 4), keepdims=True)
        V = (tiles - brightness).reshape(-1, 144)
        sums = [sparse.matching_pursuit(V, D, steps) @ D for D in both]
        laid = [patches.overlap_add(s.reshape(tiles.shape) + brightness, PATCH[0])[0] for s in sums]
        return _Rebuilt(steps, laid, [sparse.share_missed(V, s) for s in sums])

    def stage(figure: Figure, photograph: str) -> Draw:
        figure.set_size_inches(WIDTH, 3.25)
        panels = figure.subplots(1, 3)
        for axes, title in zip(panels, ["Original", "From atoms", "From PCA"], strict=True):
            image_panel(axes, versions[photograph].shape, title)
        draw_image(panels[0], versions[photograph])

        def draw(result: _Rebuilt) -> None:
            for axes, image in zip(panels[1:], result.pictures, strict=True):
                draw_image(axes, image)

        return draw

    def describe(result: _Rebuilt) -> str:
        return (
            f"With {counted(result.steps, 'term')} for each tile of 144 pixels, "
            f"atoms miss {result.missed[0]:.0%} of the detail, "
            f"and principal components {result.missed[1]:.0%}."
        )

    controls = [
        Slider("steps", "terms a tile", 1, 1, 30),
        Choice("photograph", "photograph", "plain", list(versions)),
    ]
    shows = "A man at a camera, beside copies rebuilt from atoms and from principal components."
    return Lab(shows, controls, compute, stage, describe)
