"""Labs of 14_deep_belief_networks on stacks of machines, and on what their features are worth."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Notches, Player
from coursekit.labs.engine import Lab, lab
from coursekit.labs.stage import Draw
from coursekit.models import hierarchy, pretraining, rbm
from coursekit.plots.style import BLUE, GREY, INK, ORANGE, WIDTH
from coursekit.plots.tiles import draw_image, image_panel, mosaic
from coursekit.progress import progress

_DREAM_STEPS, _EVERY = 300, 5
_EPOCHS = [plan.epochs for plan in hierarchy.FACE_PLANS]
_SHOWN = ((36, 18), (36, 9), (8, 4))  # each layer's units, and how many stand in a row
_LABELS = (10, 30, 100, 300)


@lab
def dreaming_digits(stack: Sequence[rbm.RBM]) -> Lab:
    """Samples of a deep belief net for 28 × 28 pictures, from random states of its top RBM."""
    rng = np.random.default_rng(0)
    start = rbm.flip(np.full((42, len(stack[-1].a)), 0.5, np.float32), rng)
    dreams = list(islice(rbm.dream(stack, start, rng), 0, _DREAM_STEPS + 1, _EVERY))

    def compute(step: int) -> tuple[int, Array]:
        return step, mosaic(dreams[step // _EVERY].reshape(-1, 28, 28), 14)

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 2.05)
        axes = figure.subplots()
        image_panel(axes, compute(0)[1].shape)
        return lambda result: draw_image(axes, result[1])

    def describe(result: tuple[int, Array]) -> str:
        return f"42 separate chains after {result[0]} Gibbs steps, each passed down to the pixels."

    controls = [Player("step", "Gibbs step", 0, 0, _DREAM_STEPS, step=_EVERY)]
    shows = "Pictures that the net makes up: blots at first, and later shapes like digits."
    return Lab(shows, controls, compute, stage, describe)


@cache
def _face_layers() -> list[list[hierarchy.Layer]]:
    """For each of the three layers, its state before training and after every epoch."""
    learning = hierarchy.learn_stack(
        hierarchy.prepare_faces(datasets.faces()[0]), np.random.default_rng(0)
    )
    states: list[list[hierarchy.Layer]] = [[] for _ in _EPOCHS]
    for stack in progress(learning, "Learning faces", sum(_EPOCHS) + len(_EPOCHS)):
        states[len(stack) - 1].append(stack[-1])
    return states


@lab
def face_hierarchy() -> Lab:
    """Three layers learning from faces, one after another, beside the same layers untrained."""
    states = _face_layers()

    def compute(epoch: int) -> tuple[list[int], list[Array]]:
        done = np.clip(epoch - np.cumsum([0, *_EPOCHS[:-1]]), 0, _EPOCHS).tolist()
        stack = [layer[epochs] for layer, epochs in zip(states, done, strict=True)]
        return done, [
            mosaic(hierarchy.draw_features(stack[: depth + 1])[:units], columns, signed=True)
            for depth, (units, columns) in enumerate(_SHOWN)
        ]

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 5.6)
        untrained = compute(0)[1]
        heights = [tiles.shape[0] / tiles.shape[1] for tiles in untrained]
        panels = figure.subplots(3, 2, height_ratios=heights)
        names = ["layer 1 (8 × 8 pixels)", "layer 2 (36 × 36)", "layer 3 (76 × 76; 8 of 16 units)"]
        for (before, after), tiles, name in zip(panels, untrained, names, strict=True):
            image_panel(before, tiles.shape, f"Untrained: {name}")
            image_panel(after, tiles.shape, f"Learning: {name}")
            draw_image(before, tiles)

        def draw(result: tuple[list[int], list[Array]]) -> None:
            for axes, tiles in zip(panels[:, 1], result[1], strict=True):
                draw_image(axes, tiles)

        return draw

    def describe(result: tuple[list[int], list[Array]]) -> str:
        shares = [f"{done} of {total}" for done, total in zip(result[0], _EPOCHS, strict=True)]
        return "Epochs so far: {} for layer 1, {} for layer 2, {} for layer 3.".format(*shares)

    controls = [Player("epoch", "epoch", sum(_EPOCHS), 0, sum(_EPOCHS), milliseconds=250)]
    shows = (
        "Three layers of features. Untrained, all are noise. Trained, they are edges; "
        "then eyes, noses and mouths; then whole faces."
    )
    return Lab(shows, controls, compute, stage, describe)


@cache
def _readouts() -> tuple[dict[str, Array], dict[str, Array]]:
    """The random and learned filters, and the test errors with each kind of feature."""
    pool, test = (
        (images[:2000] / np.float32(255), labels[:2000])
        for images, labels in map(datasets.mnist, ["train", "test"])
    )
    plan = hierarchy.DIGIT_PLAN
    learning = hierarchy.learn_layer(pool[0][..., None], plan, np.random.default_rng(0))
    random, *_, learned = progress(learning, "Learning filters", plan.epochs + 1)
    layers = {"random filters": random, "learned filters": learned}
    each = [count // 10 for count in _LABELS]
    scoring = pretraining.readout_errors({"pixels": None, **layers}, pool, test, each)
    errors = dict(progress(scoring, "Scoring", 3))
    return {name: layer.machine.W for name, layer in layers.items()}, errors


@lab
def few_labels() -> Lab:
    """A linear classifier of digits, on pixels, random filters and filters learned unlabelled."""
    filters, errors = _readouts()

    def compute(labels: int) -> dict[str, Array]:
        return {name: 100 * table[_LABELS.index(labels)] for name, table in errors.items()}

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 2.9)
        *sheets, bars = figure.subplots(1, 3, width_ratios=[1, 1, 1.3])
        for axes, (name, W) in zip(sheets, filters.items(), strict=True):
            tiles = mosaic(W.reshape(-1, 8, 8), 10, signed=True)
            image_panel(axes, tiles.shape, name.capitalize())
            draw_image(axes, tiles)
        bars.set(xlim=(-0.6, 2.6), ylim=(0, 75), ylabel="test error (%)")
        bars.set_title("Five choices of labelled digits")
        bars.set_xticks(range(3), [name.replace(" ", "\n") for name in errors])

        def draw(result: dict[str, Array]) -> None:
            bars.bar(range(3), [e.mean() for e in result.values()], color=[GREY, ORANGE, BLUE])
            for place, draws in enumerate(result.values()):
                bars.plot(place + np.linspace(-0.2, 0.2, len(draws)), draws, ".", color=INK)

        return draw

    def describe(result: dict[str, Array]) -> str:
        means = ", ".join(f"{name} {draws.mean():.0f}%" for name, draws in result.items())
        return f"Mean error on 2,000 test digits: {means}."

    controls = [Notches("labels", "labelled digits", _LABELS[0], _LABELS)]
    shows = "Random filters, learned filters like bits of strokes, and three bars of test error."
    return Lab(shows, controls, compute, stage, describe)
