"""The data sets that ship with the course. data/README.md says where each comes from.

Every call gives arrays of its own, so changing what you were given harms nothing.
"""

import csv
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from coursekit.arrays import Array

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data inside the package; a checkout has it beside it.
DATA = _PACKAGE / "_data"
if not DATA.is_dir():
    DATA = _PACKAGE.parent / "data"


@dataclass(frozen=True, eq=False)
class Dataset:
    """N labelled examples of M features.

    X is (N, M), with no dummy column; `features` names its columns. t is (N,), and
    `classes[t[n]]` names the class of example n. Where several examples come from one
    person, `groups` (N,) says from whom, so that a test can hold out whole people.
    """

    X: Array
    t: Array
    features: tuple[str, ...]
    classes: tuple[str, ...]
    groups: Array | None = None

    def select(self, *features: str) -> "Dataset":
        """The same examples with only the named features, in that order."""
        columns = [_position(name, self.features, "feature") for name in features]
        groups = None if self.groups is None else self.groups.copy()
        X = self.X.take(columns, axis=1)
        return replace(self, X=X, t=self.t.copy(), features=features, groups=groups)


def iris() -> Dataset:
    """150 flowers of three species, with the length and width of sepal and petal in cm."""
    flowers = _iris()
    return flowers.select(*flowers.features)


@cache
def _iris() -> Dataset:
    """Read once, since a lesson and its labs ask for it many times."""
    columns = _columns("iris.csv")
    return _dataset(columns, columns.pop("species"), ("setosa", "versicolor", "virginica"))


def iris_pair(
    negative: str = "versicolor",
    positive: str = "virginica",
    features: tuple[str, ...] = ("petal length", "petal width"),
) -> Dataset:
    """The 100 flowers of two species: t is 0 for `negative` and 1 for `positive`."""
    flowers = _iris().select(*features)
    pair = [_position(name, flowers.classes, "species") for name in (negative, positive)]
    if negative == positive:
        raise ValueError(f"A pair needs two different species, but both are {negative!r}.")
    kept = (flowers.t == pair[0]) | (flowers.t == pair[1])
    t = (flowers.t[kept] == pair[1]).astype(int)
    return Dataset(flowers.X[kept], t, flowers.features, (negative, positive))


def heart() -> Dataset:
    """The 297 Cleveland patients, of 303, with all 13 findings; t is 1 for heart disease."""
    columns = _columns("heart.csv")
    complete = np.all([cells != "" for cells in columns.values()], axis=0)
    columns = {name: cells[complete] for name, cells in columns.items()}
    return _dataset(columns, columns.pop("diagnosis"), ("healthy", "ill"))


def nhanes(outcome: str = "stroke") -> Dataset:
    """4,920 US adults; t is 1 for those who say they have had a "stroke" (or "heart attack").

    These are self-reported past events, not the risk ahead: for teaching only.
    """
    outcomes = ("stroke", "heart attack")
    _position(outcome, outcomes, "outcome")
    columns = _columns("nhanes.csv")
    answers = {name: columns.pop(name) for name in outcomes}[outcome]
    return replace(_dataset(columns, answers, ("0", "1")), classes=(f"no {outcome}", outcome))


def vowels() -> Dataset:
    """Ten vowels, each said twice by 76 speakers (`groups`): pitch F0 and formants F1–F3 in Hz."""
    columns = _columns("vowels.csv")
    del columns["voice"]
    speakers = columns.pop("speaker").astype(int)
    words = ("heed", "hid", "head", "had", "hud", "hod", "hawed", "hood", "who'd", "heard")
    return replace(_dataset(columns, columns.pop("word"), words), groups=speakers)


def mnist(split: str = "train") -> tuple[Array, Array]:
    """Handwritten digits, uint8 (N, 28, 28), and their labels: 60,000 "train" or 10,000 "test"."""
    _position(split, ("train", "test"), "split")
    with np.load(DATA / f"mnist_{split}.npz") as file:
        return file["images"], file["labels"].astype(int)


def photographs() -> Array:
    """Ten grey photographs, uint8 (10, 512, 512)."""
    with np.load(DATA / "photographs.npz") as file:
        return file["images"]


def faces() -> tuple[Array, Array]:
    """The ORL faces, uint8 (N, 112, 92), and which of 40 people, from 0, each one shows."""
    with np.load(DATA / "faces.npz") as file:
        return file["images"], file["person"].astype(int)


def sunspots() -> tuple[Array, Array]:
    """The years 1700 to 2008, and the mean sunspot number of each."""
    columns = _columns("sunspots.csv")
    return columns["year"].astype(int), columns["sunspots"].astype(float)


def names() -> list[str]:
    """First names from the 1990 US census, in lower case and alphabetical order, each once."""
    return [str(name) for name in _columns("names.csv")["name"]]


def _columns(name: str) -> dict[str, Array]:
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows).T, strict=True))


def _dataset(columns: dict[str, Array], labels: Array, classes: tuple[str, ...]) -> Dataset:
    X = np.column_stack(list(columns.values())).astype(float)
    t = np.array([classes.index(label) for label in labels.tolist()])
    return Dataset(X, t, tuple(columns), classes)


def _position(name: str, names: tuple[str, ...], kind: str) -> int:
    if name not in names:
        raise ValueError(f"There is no {kind} {name!r}. Choose from {', '.join(map(repr, names))}.")
    return names.index(name)
