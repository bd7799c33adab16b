"""The playground: a small network on two features of simulated, shipped or the user's own data."""

from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coursekit import datasets, tables
from coursekit.arrays import Array
from coursekit.labs.controls import Choice, Control, Notches, Player, Slider, Toggle
from coursekit.labs.engine import Frame, Lab, lab
from coursekit.labs.own_data_script import script
from coursekit.labs.stage import Draw
from coursekit.markup import notice, prose
from coursekit.models import playground as model
from coursekit.models.network import Network, softmax
from coursekit.plots.boundaries import draw_regions, plane_grid
from coursekit.plots.style import COLOURS, GREY, INK, MARKERS, RED, WIDTH, legend_below, stamp

_MOST_LAYERS, _MOST_UNITS, _MOST_POINTS_DRAWN = 3, 8, 900
_GRID, _MAP, _GAP = 96, 32, 4  # cells along the regions, a unit's map, and the gap between maps
_CURVES = ({"color": INK}, {"color": RED, "linestyle": "--"})
_SHIPPED = ("iris", "vowels", "heart", "nhanes")


@dataclass(frozen=True)
class _Result:
    data: tables.Examples
    split: model.Split
    moment: model.Moment
    activation: str
    batch: int


@dataclass(frozen=True)
class _Frame(Frame):
    notes: tuple[str, ...] = ()
    script: str = ""

    def html(self) -> str:
        notes = notice(prose("\n".join(self.notes)), "warn") if self.notes else ""
        code = f'<pre style="user-select:all;line-height:1.3">{escape(self.script)}</pre>'
        return super().html() + notes + (notice(code, "quiet") if self.script else "")


class Playground(Lab):
    """`sets` share their features. `loading` is code that reads the only one into `data`.

    With no `loading`, they are the simulated shapes.
    """

    def __init__(self, sets: dict[str, tables.Examples], loading: str | None) -> None:
        self._sets, self._loading = sets, loading
        self._run = lru_cache(8)(self._new_run)
        shows = (
            "The network's decision regions over the data, a map of each hidden unit's output, "
            "and the training and validation error at each step."
        )
        super().__init__(shows, _controls(sets), self._compute_at, self._set_up, _describe)

    def _data(self, shape: str | None) -> tables.Examples:
        return self._sets[shape or next(iter(self._sets))]

    def _split(
        self, shape: str | None, across: str, up: str, noise: float, rng: np.random.Generator
    ) -> model.Split:
        data = self._data(shape)
        columns = [data.features.index(across), data.features.index(up)]
        return model.Split(data.X[:, columns], data.t, noise, rng)

    def _sizes(self, layers: int, units: int) -> list[int]:
        return [2, *[units] * layers, len(self._data(None).classes)]

    def _new_run(
        self,
        across: str,
        up: str,
        noise: float,
        seed: int,
        layers: int,
        units: int,
        activation: str,
        eta: float,
        batch: int,
        shape: str | None = None,
    ) -> model.Run:
        rng = np.random.default_rng(seed)
        split = self._split(shape, across, up, noise, rng)
        return model.Run(split, self._sizes(layers, units), activation, eta, batch, rng)

    def _compute_at(self, steps: int, show_code: bool, **settings: Any) -> _Result:
        run = self._run(**settings)
        data = self._data(settings.get("shape"))
        return _Result(data, run.split, run.at(steps), settings["activation"], settings["batch"])

    def _set_up(
        self,
        figure: Figure,
        across: str,
        up: str,
        noise: float,
        seed: int,
        shape: str | None = None,
    ) -> Draw:
        split = self._split(shape, across, up, noise, np.random.default_rng(seed))
        return _stage(figure, split, self._data(shape).classes, across, up)

    def script(self, **settings: Any) -> str:
        """NumPy code that repeats the run at the current settings, with these in their place."""
        s = self.settings | settings
        features = self._data(None).features
        columns = [features.index(s["across"]), features.index(s["up"])]
        if self._loading is None:
            loading = (
                "from coursekit.models.playground import simulated\n\n"
                f"features, classes = simulated({s['shape']!r})\npoints = features[:, {columns}]"
            )
        else:
            given = ", ".join(f"{name}={code}" for name, code in self.arguments.items())
            loading = self._loading.format(arguments=given, **self.arguments)
            loading += f"\npoints, classes = loaded.X[:, {columns}], loaded.t"
        loading += f"  # {s['across']!r} and {s['up']!r}"
        training = s["activation"], s["eta"], s["batch"], s["noise"], s["seed"]
        steps = s["steps"] // model.STRIDE * model.STRIDE
        return script(loading, self._sizes(s["layers"], s["units"]), *training, steps)

    def frame(self, **settings: Any) -> Frame:
        plain = super().frame(**settings)
        code = self.script(**settings) if (self.settings | settings)["show_code"] else ""
        return _Frame(**vars(plain), notes=self._data(None).notes, script=code)


@lab
def playground(
    data: Any = None,
    label: Any = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Playground:
    """Train a small network on two features, and watch it learn.

    labs.playground()                       simulated shapes
    labs.playground("iris")                 or "vowels", "heart", "nhanes"
    labs.playground("mine.csv", "species")  a CSV file or a DataFrame, and its label column
    labs.playground(X, t)                   an (N, M) array and N labels

    `decimal`, `delimiter` and `encoding` settle what a file leaves open.
    """
    if data is None:
        if label is not None:
            raise tables.TableError(
                "There is a label but no data: give a file, DataFrame or array."
            )
        names = model.SHAPE_FEATURES, ("class 0", "class 1")
        shapes = {shape: tables.Examples(*model.simulated(shape), *names) for shape in model.SHAPES}
        return Playground(shapes, None)
    if isinstance(data, str) and data in _SHIPPED and label is None:
        loading = f"from coursekit import datasets\n\nloaded = datasets.{data}()"
        data = getattr(datasets, data)()
    elif isinstance(data, datasets.Dataset):
        loading = "\nloaded = {data}"
    else:
        loading = "from coursekit import tables\n\nloaded = tables.examples({arguments})"
    if isinstance(data, datasets.Dataset):
        found = tables.Examples(data.X.copy(), data.t.copy(), data.features, data.classes)
    else:
        found = tables.examples(
            data, label, decimal=decimal, delimiter=delimiter, encoding=encoding
        )
    _check(found)
    return Playground({"data": found}, loading)


def _check(data: tables.Examples) -> None:
    if len(data.features) < 2:
        problem = f"needs two columns of numbers, but found only {data.features[0]!r}."
    elif not 2 <= len(data.classes) <= len(COLOURS):
        some = ", ".join(map(repr, data.classes[:12]))
        problem = (
            f"tells 2 to {len(COLOURS)} classes apart, but the labels have "
            f"{len(data.classes):,}{': ' * bool(some)}{some}. Is that the right column?"
        )
    elif len(data.t) < 6:
        problem = f"needs at least 6 labelled rows, but found {len(data.t)}."
    else:
        return
    raise tables.TableError(" ".join([f"The playground {problem}", *data.notes[:10]]))


def _controls(sets: dict[str, tables.Examples]) -> list[Control]:
    data = next(iter(sets.values()))
    fullest = np.argsort(np.isnan(data.X).sum(axis=0), kind="stable")
    across, up = (data.features[column] for column in sorted(fullest[:2]))
    shapes = [Choice("shape", "data", "rings", list(sets))] if len(sets) > 1 else []
    return [
        *shapes,
        *([Slider("noise", "noise", 0.0, 0.0, 1.0, step=0.05)] if shapes else []),
        Choice("across", "across", across, data.features),
        Choice("up", "up", up, data.features),
        Slider("layers", "hidden layers", 1, 0, _MOST_LAYERS),
        Slider("units", "units in each", 4, 1, _MOST_UNITS),
        Choice("activation", "activation", "tanh", list(model.ACTIVATIONS)),
        Slider("eta", "step size η", 0.1, 0.001, 10.0, step=0.1, log=True),
        Notches("batch", "batch size", 10, (1, 2, 5, 10, 20, 50, 100, 200)),
        Slider("seed", "seed", 0, 0, 20),
        *([] if shapes else [Slider("noise", "noise", 0.0, 0.0, 1.0, step=0.05)]),
        Player("steps", "steps", 600, 0, model.MOST_STEPS, step=model.STRIDE),
        Toggle("show_code", "Show as code", False),
    ]


def _as_text(name: str) -> str:
    """A user's word for matplotlib, which reads $…$ as a formula and hides a leading _."""
    short = name if len(name) <= 24 else name[:23] + "…"
    return " " * short.startswith("_") + short.replace("$", r"\$")


def _stage(
    figure: Figure, split: model.Split, classes: tuple[str, ...], across: str, up: str
) -> Draw:
    figure.set_size_inches(WIDTH, 4.5)
    panels = figure.subplot_mosaic("RH;RE", height_ratios=[1.15, 1])
    regions, hidden, curves = panels.values()
    _set_up_points(regions, split, classes)
    regions.set(xlabel=_as_text(across), ylabel=_as_text(up), title="Decision regions")
    _set_up_maps(hidden)
    ceiling = 1.5 * np.log(len(classes))  # guessing evenly scores ln K
    curves.set(xlim=(0, model.MOST_STEPS), ylim=(0, ceiling), xlabel="step", ylabel="error E")
    for name, style in zip(["training E", "validation E"], _CURVES, strict=True):
        curves.plot([], [], label=name, **style)
    legend_below(figure, columns=7)
    plane, coarse = (split.inputs(plane_grid(regions, side)) for side in (_GRID, _MAP))

    def draw(result: _Result) -> None:
        network, errors = result.moment.network, result.moment.errors
        if np.isfinite(errors[-1]).all():
            y = softmax(network.forward(plane))
            # Half of the tint goes to the winner, so that even a doubtful boundary shows.
            draw_regions(regions, (y + np.eye(len(classes))[y.argmax(axis=1)]) / 2, 0.38)
            _draw_maps(hidden, network, coarse, result.activation)
        else:
            stamp(regions, "diverged")
        steps = model.STRIDE * np.arange(len(errors))
        for curve, style in zip(np.minimum(errors.T, 100), _CURVES, strict=True):
            curves.plot(steps, curve, linewidth=1.4, marker=".", markevery=[-1], **style)
        if not errors[-1].max() < ceiling:
            stamp(curves, "E is off the top", y=0.82)

    return draw


def _set_up_points(axes: Axes, split: model.Split, classes: tuple[str, ...]) -> None:
    share = min(1, _MOST_POINTS_DRAWN / len(split.t))
    training, validation = (
        rows[: round(share * len(rows))] for rows in (split.training, split.validation)
    )
    for index, name in enumerate(classes):
        colour = COLOURS[index]
        style: dict[str, Any] = {"linestyle": "", "marker": MARKERS[index], "markersize": 4.5}
        for rows, face, edge in [(training, colour, "white"), (validation, "white", colour)]:
            points = split.points[rows[split.t[rows] == index]]
            width = 0.3 if rows is training else 1
            axes.plot(*points.T, mfc=face, mec=edge, mew=width, animated=True, **style)
        axes.plot([], [], color=colour, label=_as_text(name), **style)
    axes.plot([], [], "o", mfc="white", mec=GREY, markersize=4.5, label="hollow: validation")
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())


def _set_up_maps(axes: Axes) -> None:
    axes.set(xlim=(0.5, _MOST_UNITS + 0.5), ylim=(_MOST_LAYERS + 0.5, 0.5), ylabel="hidden layer")
    axes.set(xticks=range(1, _MOST_UNITS + 1), yticks=range(1, _MOST_LAYERS + 1), xlabel="unit")
    axes.set_title("Each hidden unit over the same plane (dark is high)")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _draw_maps(axes: Axes, network: Network, plane: Array, activation: str) -> None:
    layers = network.activations(plane)[1::2]
    if not layers:
        axes.text(0.5, 0.5, "no hidden units", transform=axes.transAxes, ha="center", color=INK)
        return
    cell, edge = _MAP + _GAP, _GAP // 2
    sheet = np.full((_MOST_LAYERS, cell, _MOST_UNITS, cell), np.nan)
    for row, y in enumerate(layers):
        if activation == "tanh":
            y = (y + 1) / 2
        elif activation == "ReLU":  # unbounded, so each is shown up to its own peak
            y = y / np.maximum(y.max(axis=0), 1e-12)
        maps = y.reshape(_MAP, _MAP, -1)[::-1].transpose(0, 2, 1)
        sheet[row, edge:-edge, : y.shape[1], edge:-edge] = 0.15 + 0.85 * maps
    image = colormaps["Purples"](sheet.reshape(_MOST_LAYERS * cell, -1), bytes=True)
    axes.imshow(image, extent=(*axes.get_xlim(), *axes.get_ylim()), aspect="auto")


def _describe(result: _Result) -> str:
    split, moment = result.split, result.moment
    epochs = moment.steps / np.ceil(len(split.training) / result.batch)
    words = [f"After {moment.steps:,} steps ({epochs:,.1f} epochs)."]
    if np.isfinite(moment.errors[-1]).all():
        for name, E, wrong in zip(
            ["Training", "Validation"], moment.errors[-1], moment.wrong, strict=True
        ):
            words.append(f"{name}: E = {E:.{'3f' if E < 1e4 else '3g'}}, {wrong:.1%} wrong.")
    else:
        words.append("Training has diverged: E is no longer a number. Lower η.")
    commonest = np.bincount(split.t[split.training]).argmax()
    words.append(
        f"\n{len(split.training):,} examples train and {len(split.validation):,} validate. "
        f"Always answering {result.data.classes[commonest]!r} gets "
        f"{np.mean(split.t[split.validation] != commonest):.1%} of those wrong."
    )
    if split.incomplete:
        words.append(f"Rows left out for want of one of these two features: {split.incomplete:,}.")
    if split.complete > len(split.t):
        words.append(f"They are a random sample of the {split.complete:,} rows.")
    if len(split.t) > _MOST_POINTS_DRAWN:
        words.append(f"{_MOST_POINTS_DRAWN} are drawn.")
    return " ".join(words)
