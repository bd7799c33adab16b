"""Labs and figures of 18_graphical_models: Bayesian networks."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coursekit.labs.controls import Choice, Notches
from coursekit.labs.engine import Lab, lab
from coursekit.labs.rule import Rule
from coursekit.labs.stage import Draw
from coursekit.models import bayes_net
from coursekit.plots.picture import picture
from coursekit.plots.style import BLUE, GREY, INK, WIDTH

_PLACES = {
    "burglary": (-1.0, 2.0),
    "earthquake": (1.0, 2.0),
    "alarm": (0.0, 1.0),
    "john_calls": (-1.0, 0.0),
    "mary_calls": (1.0, 0.0),
}
_HALF_WIDTH, _HALF_HEIGHT = 0.45, 0.27
_ANSWERS = {"unknown": None, "yes": 1, "no": 0}


def _draw_graph(axes: Axes, name_height: float) -> None:
    axes.set(xlim=(-2.9, 2.9), ylim=(-0.35, 2.35))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": INK, "mutation_scale": 16}
    for name, node in bayes_net.burglary().items():
        x, y = _PLACES[name]
        sides = [x - _HALF_WIDTH, x + _HALF_WIDTH]
        axes.fill_between(sides, y - _HALF_HEIGHT, y + _HALF_HEIGHT, fc="white", ec=GREY)
        axes.text(x, y + name_height, name, ha="center", va="center", zorder=4)
        for parent_x, parent_y in map(_PLACES.__getitem__, node.parents):
            lean = 0.2 * (x - parent_x)
            ends = (x - lean, y + _HALF_HEIGHT), (parent_x + lean, parent_y - _HALF_HEIGHT)
            axes.annotate("", *ends, arrowprops=arrow)


@picture
def alarm_network(figure: Figure) -> str:
    """The graph, with each variable's table."""
    figure.set_size_inches(WIDTH, 3.0)
    axes = figure.subplots()
    _draw_graph(axes, 0)
    for name, (parents, table) in bayes_net.burglary().items():
        rows = []
        for values, p in table.items():
            given = ", ".join(f"{parent} = {v}" for parent, v in zip(parents, values, strict=True))
            rows.append(f"P(1 | {given}) = {p}" if given else f"P(1) = {p}")
        (x, y), side = _PLACES[name], -1 if _PLACES[name][0] < 0 else 1
        align = "right" if side < 0 else "left"
        axes.text(x + 0.58 * side, y, "\n".join(rows), ha=align, va="center", fontsize=9)
    return (
        "Arrows lead from burglary and earthquake to alarm, and from alarm to john_calls and "
        "mary_calls. Beside each variable is its probability of being 1, given its parents."
    )


class _Beliefs(NamedTuple):
    evidence: Mapping[str, int]
    posteriors: Mapping[str, float]  # of all that is unobserved


@lab
def burglar_alarm(posterior: Callable[..., float] | None = None) -> Lab:
    """What to believe about each variable, given what has been observed."""
    rule = Rule("posterior", posterior, bayes_net.posterior)

    def compute(prior: float, **answers: Any) -> _Beliefs:
        network, given = bayes_net.burglary(prior), {n: _ANSWERS[a] for n, a in answers.items()}
        evidence = {name: value for name, value in given.items() if value is not None}
        unobserved = [name for name in network if name not in evidence]
        return _Beliefs(evidence, {name: rule(network, name, evidence) for name in unobserved})

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.0)
        axes = figure.subplots()
        _draw_graph(axes, 0.13)
        axes.set_xlim(-2, 2)

        def draw(beliefs: _Beliefs) -> None:
            for name, (x, y) in _PLACES.items():
                left, bottom = x - _HALF_WIDTH, y - _HALF_HEIGHT
                if name in beliefs.evidence:
                    words = f"observed: {'yes' if beliefs.evidence[name] else 'no'}"
                    sides = [left, x + _HALF_WIDTH]
                    axes.fill_between(sides, bottom, y + _HALF_HEIGHT, color=GREY, alpha=0.3, lw=0)
                else:
                    p = beliefs.posteriors[name]
                    words, length = f"P = {p:.3g}", 2 * _HALF_WIDTH * min(max(p, 0), 1)
                    axes.fill_between([left, left + length], bottom, bottom + 0.09, fc=BLUE)
                axes.text(x, y - 0.06, words, ha="center", va="center", weight="bold")

        return draw

    def describe(beliefs: _Beliefs) -> str:
        seen = ", ".join(f"{name} = {value}" for name, value in beliefs.evidence.items())
        found = ", ".join(f"{name} {p:.3g}" for name, p in beliefs.posteriors.items())
        return f"Given {seen or 'nothing'}, the probabilities are: {found}."

    observable = ["john_calls", "mary_calls", "earthquake", "alarm"]
    controls = [
        *(Choice(name, name, "unknown", list(_ANSWERS)) for name in observable),
        Notches("prior", "P(burglary)", 0.001, (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)),
    ]
    shows = "The alarm network, each variable marked as observed or with its probability."
    return Lab(shows, controls, compute, stage, describe, [rule])
