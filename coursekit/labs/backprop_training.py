"""Labs of 08_backpropagation that train: the encoder, XOR from many seeds, and the vowels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Notches, Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import backprop, restarts, threshold
from coursekit.models.backprop import Network
from coursekit.plots.boundaries import draw_classes, draw_regions, plane_grid
from coursekit.plots.style import BLUE, GREY, INK, RED, WIDTH, legend_below, line_style
from coursekit.plots.tiles import draw_image
from coursekit.progress import progress

_ENCODER_EPOCHS = 1000
_SEEDS, _XOR_EPOCHS, _RECORD_EVERY = 40, 4000, 40
_CORNERS, _XOR = threshold.all_rows(2), np.array([[0.0], [1.0], [1.0], [0.0]])
_VOWEL_UNITS, _VOWEL_EPOCHS = (1, 2, 4, 16), 60


@dataclass(frozen=True)
class _Encoding:
    epoch: int
    network: Network
    hidden: Array
    outputs: Array
    errors: Array


@lab
def encoder_838(step: Callable[..., Network] | None = None) -> Lab:
    """Eight patterns copied through three hidden units."""
    rule, patterns = Rule("step", step, backprop.step), np.eye(8)

    def train(seed: int) -> tuple[list[Network], Array]:
        history = [backprop.random_network((8, 3, 8), np.random.default_rng(seed))]
        for _ in progress(range(_ENCODER_EPOCHS), "Training"):
            network = history[-1]
            for pattern in patterns:
                network = rule(network, pattern, pattern, 1.0)
            history.append(network)
        return history, np.array([backprop.error(past, patterns, patterns) for past in history])

    def compute(trained: tuple[list[Network], Array], epoch: int) -> _Encoding:
        history, errors = trained
        _, hidden, outputs = backprop.forward(history[epoch], patterns)
        return _Encoding(epoch, history[epoch], hidden, outputs, errors)

    def stage(figure: Figure) -> Draw:
        code, copy, curve = figure.subplots(1, 3, width_ratios=[3, 6, 7])
        for axes, units, name in [(code, 3, "hidden"), (copy, 8, "output")]:
            axes.set(xlim=(0.5, units + 0.5), ylim=(8.5, 0.5), title=f"{name.title()} values")
            axes.set(xticks=range(1, units + 1), yticks=range(1, 9), xlabel=f"{name} unit")
        code.set_ylabel("the input that is on")
        figure.colorbar(ScalarMappable(cmap="Blues"), ax=copy, ticks=[0, 1])
        curve.set(xlim=(-20, _ENCODER_EPOCHS + 20), ylim=(0, 8.5), xlabel="epoch", ylabel="E")
        curve.set_title("Error on all eight")

        def draw(state: _Encoding) -> None:
            for axes, values in [(code, state.hidden), (copy, state.outputs)]:
                extent = (*axes.get_xlim(), *axes.get_ylim())
                draw_image(axes, values, cmap="Blues", extent=extent, aspect="auto")
            errors = np.minimum(state.errors, 8.4)
            curve.plot(errors, color=BLUE)
            curve.plot(state.epoch, errors[state.epoch], "o", color=INK)

        return draw

    def describe(state: _Encoding) -> str:
        codes = ["".join("01"[int(value > 0.5)] for value in row) for row in state.hidden]
        right = np.sum(state.outputs.argmax(axis=1) == np.arange(8))
        return (
            f"At epoch {state.epoch:,}, E = {state.errors[state.epoch]:.2f}, and the right output "
            f"is the largest for {right} of 8 inputs. Rounded, the hidden values are "
            f"{', '.join(codes)}: {len(set(codes))} different."
        )

    controls = [
        Slider("seed", "seed", 0, 0, 9),
        Player("epoch", "epoch", 0, 0, _ENCODER_EPOCHS, step=10),
    ]
    shows = "The hidden and output values for each of eight inputs, and the error by epoch."
    return Lab(shows, controls, compute, stage, describe, [rule], train)


@dataclass(frozen=True)
class XorRuns:
    """`errors` and `solved` are (moments, seeds), at the moments listed in `epochs`."""

    networks: Network
    epochs: Array
    errors: Array
    solved: Array

    @property
    def typical_epochs(self) -> float:
        """The median time to a solution, among the runs that end solved."""
        return float(np.median(self.epochs[self.solved.argmax(axis=0)][self.solved[-1]]))


@lru_cache(maxsize=32)
def _train_on_xor(scale: float, eta: float, momentum: float, hidden: int) -> XorRuns:
    generators = map(np.random.default_rng, range(_SEEDS))
    start = restarts.stack([backprop.random_network((2, hidden, 1), g, scale) for g in generators])
    outputs = [restarts.predict(start, _CORNERS)]
    training = restarts.train(start, _CORNERS, _XOR, eta, _XOR_EPOCHS, momentum)
    for epoch, networks in enumerate(progress(training, "Training", _XOR_EPOCHS), 1):
        if epoch % _RECORD_EVERY == 0:
            outputs.append(restarts.predict(networks, _CORNERS))
    misses = np.abs(np.array(outputs) - _XOR)[..., 0]
    epochs = _RECORD_EVERY * np.arange(len(outputs))
    return XorRuns(networks, epochs, 0.5 * np.sum(misses**2, axis=2), (misses < 0.5).all(axis=2))


@lab
def xor_from_many_seeds() -> Lab:
    """Forty runs of online backpropagation on XOR, and where one of them ends."""

    def compute(trained: XorRuns, seed: int) -> tuple[XorRuns, int, Network]:
        return trained, seed, [W[seed] for W in trained.networks]

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.7)
        curves, plane = figure.subplots(1, 2, width_ratios=[2, 1])
        curves.set(xlim=(0, _XOR_EPOCHS), ylim=(-0.01, 0.7), xlabel="epoch", ylabel="E")
        curves.set_title(f"Error on all four rows, from {_SEEDS} seeds")
        curves.plot([], [], color=BLUE, linewidth=0.8, label="ends solved")
        curves.plot([], [], color=RED, linewidth=0.8, linestyle="--", label="does not")
        curves.plot([], [], color=INK, linewidth=2.5, label="chosen seed")
        plane.set(xlim=(-0.3, 1.3), ylim=(-0.3, 1.3), xticks=[0, 1], yticks=[0, 1], aspect="equal")
        plane.set(xlabel="x₁", ylabel="x₂", title="Its output at the end")
        draw_classes(plane, _CORNERS, _XOR[:, 0], ["target 0", "target 1"], 11, animated=True)
        legend_below(figure)
        grid = plane_grid(plane, 60)

        def draw(result: tuple[XorRuns, int, Network]) -> None:
            runs, seed, network = result
            for solved, colour, dashes in [(True, BLUE, "-"), (False, RED, "--")]:
                errors = runs.errors.T[runs.solved[-1] == solved]
                lines = [np.column_stack([runs.epochs, run]) for run in errors]
                bundle = LineCollection(lines, colors=colour, linewidths=0.7, linestyles=dashes)
                curves.add_collection(bundle, autolim=False)
            curves.plot(runs.epochs, runs.errors[:, seed], color=INK, linewidth=2.5)
            draw_regions(plane, backprop.predict(network, grid)[:, 0], strength=0.5)
            for (x1, x2), (y,) in zip(_CORNERS, backprop.predict(network, _CORNERS), strict=True):
                plane.text(x1, x2 + 0.1, f"{y:.2f}", ha="center")

        return draw

    def describe(result: tuple[XorRuns, int, Network]) -> str:
        runs, seed, _ = result
        solved, final = runs.solved[-1], runs.errors[-1]
        speed = f", typically by epoch {runs.typical_epochs:,.0f}" if solved.any() else ""
        ending = "solved" if solved[seed] else "unsolved"
        return (
            f"Solved: {solved.sum()} of {_SEEDS}{speed}. The worst is seed {final.argmax()}. "
            f"Seed {seed} ends {ending}, at E = {final[seed]:.3f}."
        )

    controls = [
        Choice("scale", "start within ±", 0.05, (0.05, 0.3, 1, 5)),
        Choice("eta", "step size η", 0.5, (0.1, 0.5, 2)),
        Choice("momentum", "momentum α", 0, (0, 0.5, 0.9)),
        Choice("hidden", "hidden units", 2, (2, 3, 4)),
        Slider("seed", "seed", 0, 0, _SEEDS - 1),
    ]
    shows = "The error by epoch for forty runs on XOR, and one run's output over the input plane."
    return Lab(shows, controls, compute, stage, describe, train=_train_on_xor)


class Vowels:
    """F1 and F2 of ten vowels, with every fourth speaker held out."""

    def __init__(self) -> None:
        self.words = datasets.vowels().select("F1", "F2")
        self.held_out = np.asarray(self.words.groups) % 4 == 0
        self.X = self.standardised(self.words.X)

    def standardised(self, hertz: Array) -> Array:
        known = self.words.X[~self.held_out]
        return (hertz - known.mean(axis=0)) / known.std(axis=0)

    def learn(self, hidden: int, seed: int = 0) -> tuple[list[Network], Array]:
        """The network by epoch, and its percentage right: (epochs, training or held out)."""
        rng, known, t = np.random.default_rng(seed), ~self.held_out, self.words.t
        start = backprop.random_network((2, hidden, 10), rng)
        training = backprop.train(
            start, self.X[known], np.eye(10)[t[known]], 0.3, _VOWEL_EPOCHS, rng, batch_size=20
        )
        history = [start, *training]
        right = np.array([backprop.predict(past, self.X).argmax(axis=1) == t for past in history])
        return history, 100 * np.column_stack([right[:, part].mean(1) for part in (known, ~known)])


@lab
def vowel_regions() -> Lab:
    """The regions that a network gives to ten vowels, by its size and its time in training."""
    vowels = Vowels()

    def train() -> dict[int, tuple[list[Network], Array]]:
        return {hidden: vowels.learn(hidden) for hidden in progress(_VOWEL_UNITS, "Training")}

    def compute(
        trained: dict[int, tuple[list[Network], Array]], hidden: int, epoch: int
    ) -> tuple[Network, Array, int]:
        history, scores = trained[hidden]
        return history[epoch], scores, epoch

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 4.4)
        plane, curve = figure.subplots(1, 2, width_ratios=[2, 1])
        plane.set(xlim=(150, 1250), ylim=(500, 3700), xlabel="F1 (Hz)", ylabel="F2 (Hz)")
        plane.set_title("The network's answer, and the held-out words")
        words, shown = vowels.words, vowels.held_out
        draw_classes(
            plane, words.X[shown], words.t[shown], words.classes, markeredgewidth=0, animated=True
        )
        curve.set(xlim=(-1, _VOWEL_EPOCHS + 1), ylim=(0, 100), xlabel="epoch", ylabel="% right")
        curve.set_title("Words recognised")
        styles = [line_style(1) | {"color": GREY}, line_style(0) | {"color": INK}]
        for name, style in zip(["training speakers", "held-out speakers"], styles, strict=True):
            curve.plot([], [], label=name, **style)
        legend_below(figure)
        grid = vowels.standardised(plane_grid(plane, 110))

        def draw(result: tuple[Network, Array, int]) -> None:
            network, scores, epoch = result
            draw_regions(plane, np.eye(10)[backprop.predict(network, grid).argmax(axis=1)])
            for column, style in zip(scores.T, styles, strict=True):
                curve.plot(column, **style)
            curve.plot(epoch, scores[epoch, 1], "o", color=INK)

        return draw

    def describe(result: tuple[Network, Array, int]) -> str:
        _, scores, epoch = result
        return (
            f"At epoch {epoch}, the network gets {scores[epoch, 0]:.0f}% of the training words "
            f"right, and {scores[epoch, 1]:.0f}% of the held-out speakers' words."
        )

    controls = [
        Notches("hidden", "hidden units", 1, _VOWEL_UNITS),
        Player("epoch", "epoch", _VOWEL_EPOCHS, 0, _VOWEL_EPOCHS, milliseconds=200),
    ]
    shows = "Ten vowels in the plane of F1 and F2 over a network's regions, and its score by epoch."
    return Lab(shows, controls, compute, stage, describe, train=train)
