"""Labs of 08_backpropagation that look at a single step. Training is in `backprop_training`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Player, Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import backprop
from coursekit.models.backprop import Network
from coursekit.plots.networks import Diagram, signed
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREEN, GREY, RED, WIDTH, legend_below

SMALL_NETWORK = [
    np.array([[-0.5, 1.0, 1.0], [0.5, -2.0, 1.0]]),
    np.array([[0.5, -2.0, 1.0], [-0.5, 1.5, -1.0]]),
]
INPUT, TARGETS = np.array([1.0, 0.5]), np.array([1.0, 0.0])
_UNITS = ("x₁", "x₂", "A", "B", "C", "D")
_PHASES = (
    "The example arrives",
    "Forward: the hidden outputs",
    "Forward: the outputs, and the error",
    "Back: the outputs' deltas",
    "Back: the hidden deltas",
    "On each wire, the change η δ x",
    "The new weights, and a new forward pass",
)
_LAYER_AT_WORK = {1: 1, 2: 2, 3: 2, 4: 1}
_RING: dict[str, Any] = {"ls": "", "marker": "o", "ms": 11, "mfc": "none", "color": BLUE}
_CROSS: dict[str, Any] = {"ls": "", "marker": "x", "mew": 2, "color": RED}
_BAND: dict[str, Any] = {"color": GREY, "alpha": 0.2}


@picture
def network_diagram(figure: Figure, network: Network) -> str:
    """A network of two inputs, two hidden units and two outputs, with its weights."""
    if [np.shape(W) for W in network] != [(2, 3), (2, 3)]:
        raise ValueError("This diagram is of a network with two layers, each of shape (2, 3).")
    figure.set_size_inches(7.0, 3.2)
    diagram = Diagram(figure.subplots(), (2, 2, 2))
    diagram.draw_wires(network)
    diagram.label_weights(network)
    diagram.draw_units(_UNITS)
    diagram.add_legend_entries()
    legend_below(figure)
    return (
        "Inputs x₁ and x₂ feed hidden units A and B, which feed outputs C and D. Each wire shows "
        "its weight, and each layer's biases come from a dummy 1."
    )


@dataclass(frozen=True)
class _Step:
    phase: int
    eta: float
    before: list[Array]
    deltas: list[Array]
    changes: Network
    network: Network
    after: list[Array]


@lab
def one_backprop_step(
    forward: Callable[..., list[Array]] | None = None,
    output_deltas: Callable[..., Array] | None = None,
    hidden_deltas: Callable[..., Array] | None = None,
) -> Lab:
    """One example through the small network: forward, back, and the change to each weight."""
    run, outer, inner = rules = (
        Rule("forward", forward, backprop.forward),
        Rule("output_deltas", output_deltas, backprop.output_deltas),
        Rule("hidden_deltas", hidden_deltas, backprop.hidden_deltas),
    )

    def compute(phase: int, x2: float, eta: float) -> _Step:
        x = np.array([INPUT[0], x2])
        _, hidden, y = before = run(SMALL_NETWORK, x)
        delta_out = outer(y, TARGETS)
        deltas = [inner(hidden, SMALL_NETWORK[1][:, 1:], delta_out), delta_out]
        changes = [eta * np.outer(d, [1, *a]) for d, a in zip(deltas, (x, hidden), strict=True)]
        network = [W + change for W, change in zip(SMALL_NETWORK, changes, strict=True)]
        return _Step(phase, eta, before, deltas, changes, network, run(network, x))

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.9)
        axes = figure.subplots()
        diagram = Diagram(axes, (2, 2, 2), margin=0.28)
        diagram.draw_wires(SMALL_NETWORK)
        diagram.draw_units(_UNITS)
        diagram.add_legend_entries()
        for unit, target in enumerate(TARGETS):
            diagram.note(2, unit, f"target {target:g}", "right")
        title = axes.set_title(_PHASES[0], animated=True, fontweight="bold")
        legend_below(figure)

        def draw(step: _Step) -> None:
            title.set_text(_PHASES[step.phase])
            _draw_phase(diagram, step)

        return draw

    controls = [
        Player("phase", "phase", 0, 0, len(_PHASES) - 1, milliseconds=3000),
        Slider("x2", "input x₂", INPUT[1].item(), -1, 1, step=0.25),
        Slider("eta", "step size η", 1.0, 0.25, 4, step=0.25),
    ]
    shows = "A network of two inputs, hidden units A and B and outputs C and D, taking one step."
    return Lab(shows, controls, compute, stage, _describe_phase, rules)


def _draw_phase(diagram: Diagram, step: _Step) -> None:
    if step.phase < 5:
        diagram.label_weights(SMALL_NETWORK)
    else:
        diagram.label_weights(step.changes if step.phase == 5 else step.network, ".3f")
    layers = step.after if step.phase == 6 else step.before
    for unit in range(2):
        diagram.note(0, unit, signed(layers[0][unit]), "left")
        for layer in range(1, min(step.phase, 2) + 1):
            lines = [f"y = {signed(layers[layer][unit], '.3f')}"]
            if 5 - layer <= step.phase < 6:
                lines.append(f"δ = {signed(step.deltas[layer - 1][unit], '.3f')}")
            diagram.note(layer, unit, "\n".join(lines), "below")
    if step.phase in _LAYER_AT_WORK:
        places = diagram.places[_LAYER_AT_WORK[step.phase]]
        diagram.axes.plot(*places.T, "o", ms=31, mfc="none", mew=3, color=GREEN)


def _factor(value: float) -> str:
    text = signed(round(value, 3))
    return f"({text})" if text.startswith("−") else text


def _products(weights: Array, values: Array) -> str:
    return " + ".join(f"{_factor(w)} × {_factor(v)}" for w, v in zip(weights, values, strict=True))


def _describe_phase(step: _Step) -> str:
    (W, V), (x, hidden, y), (delta_hidden, delta_out) = SMALL_NETWORK, step.before, step.deltas
    error, new_error = (0.5 * np.sum((out - TARGETS) ** 2) for out in (y, step.after[2]))
    a, c = _factor(hidden[0]), _factor(y[0])
    return (
        f"The input is ({signed(x[0])}, {signed(x[1])}), and each wire shows its weight. "
        f"The step size will be {step.eta:g}.",
        f"A's output is σ({signed(W[0, 0])} + {_products(W[0, 1:], x)}) = {a}. Check B yourself.",
        f"C's output is σ({signed(V[0, 0])} + {_products(V[0, 1:], hidden)}) = {c}. "
        f"With D's miss as well, E = {error:.3f}.",
        f"C's delta is y (1 − y)(t − y) = {c} × (1 − {c}) × (1 − {c}) = "
        f"{signed(delta_out[0], '.3f')}. Check D yourself.",
        f"A collects the deltas of C and D through its two outgoing weights: {a} × (1 − {a}) × "
        f"[{_products(V[:, 1], delta_out)}] = {signed(delta_hidden[0], '.3f')}. Check B yourself.",
        f"The weight to C from A changes by η × C's delta × A's output = {step.eta:g} × "
        f"{_factor(delta_out[0])} × {a} = {signed(step.changes[1][0, 1], '.3f')}.",
        f"E was {error:.3f}, and is now {new_error:.3f}. "
        + ("The step went downhill." if new_error < error else "It did not fall: check the signs."),
    )[step.phase]


def _suspect(number: int, network: Network, x: Array, t: Array) -> Network:
    """A step of size 1 with one of the three bugs that the lesson reveals."""
    _, hidden, y = backprop.forward(network, x)
    dummy, delta_out = 0 if number == 2 else 1, backprop.output_deltas(y, t)
    new_out = network[1] + np.outer(delta_out, [dummy, *hidden])
    blame = delta_out @ (new_out if number == 3 else network[1])[:, 1:]
    delta_hidden = blame if number == 1 else hidden * (1 - hidden) * blame
    return [network[0] + np.outer(delta_hidden, [dummy, *x]), new_out]


def _disagree(measured: Array, implied: Array) -> Array:
    return ~np.isclose(measured, implied, rtol=0, atol=1e-6)


@lab
def gradient_check(
    step: Callable[..., Network] | None = None,
    numerical_gradient: Callable[..., Array] | None = None,
) -> Lab:
    """The slopes that a step of backpropagation implies, over the measured ones."""
    learn, measure = rules = (
        Rule("step", step, backprop.step),
        Rule("numerical_gradient", numerical_gradient, backprop.numerical_gradient),
    )
    W, V = SMALL_NETWORK
    options = ["yours", "suspect 1", "suspect 2", "suspect 3"]

    def compute(tested: str) -> tuple[Array, Array]:
        measured = [
            measure(lambda nudged: backprop.error([nudged, V], INPUT, TARGETS), W),
            measure(lambda nudged: backprop.error([W, nudged], INPUT, TARGETS), V),
        ]
        if number := options.index(tested):
            stepped = _suspect(number, SMALL_NETWORK, INPUT, TARGETS)
        else:
            stepped = learn(SMALL_NETWORK, INPUT, TARGETS, 1.0)
        return np.reshape(measured, (2, 6)), (np.array(SMALL_NETWORK) - stepped).reshape(2, 6)

    def stage(figure: Figure) -> Draw:
        panels = figure.subplots(1, 2, sharey=True)
        wires = [("AB", ("1", "x₁", "x₂"), "Hidden"), ("CD", ("1", "A", "B"), "Output")]
        for axes, (units, sources, name) in zip(panels, wires, strict=True):
            axes.set_xticks(range(6), [f"{source}→{unit}" for unit in units for source in sources])
            axes.set(xlim=(-0.5, 5.5), ylim=(-0.4, 0.6), xlabel="weight", title=f"{name} layer")
            axes.axhline(0, color=GREY, linewidth=0.8)
        panels[0].set_ylabel("slope ∂E/∂w")
        panels[0].plot([], [], label="measured", **_RING)
        panels[0].plot([], [], label="from the step", **_CROSS)
        panels[0].bar(-9, 0, label="they disagree", **_BAND)
        legend_below(figure)

        def draw(slopes: tuple[Array, Array]) -> None:
            for axes, measured, implied in zip(panels, *slopes, strict=True):
                axes.bar(np.flatnonzero(_disagree(measured, implied)), 1, 0.5, -0.4, **_BAND)
                axes.plot(np.clip(measured, -0.39, 0.59), **_RING)
                axes.plot(np.clip(implied, -0.39, 0.59), **_CROSS)

        return draw

    def describe(slopes: tuple[Array, Array]) -> str:
        measured, implied = slopes
        apart = _disagree(measured, implied)
        if not apart.any():
            return "All twelve slopes agree to within a millionth."
        return (
            f"Slopes that disagree: {apart[0].sum()} of 6 in the hidden layer, {apart[1].sum()} of "
            f"6 in the output layer. The largest gap is {np.abs(measured - implied).max():.2g}."
        )

    shows = "Each weight's measured slope as a ring, and the slope from backpropagation as a cross."
    controls = [Choice("tested", "step under test", "yours", options)]
    return Lab(shows, controls, compute, stage, describe, rules)
