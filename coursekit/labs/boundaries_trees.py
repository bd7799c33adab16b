"""The decision trees of 01_decision_boundaries, grown by scikit-learn."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier

from coursekit import datasets
from coursekit.arrays import Array
from coursekit.labs.controls import Slider
from coursekit.labs.engine import Lab, lab
from coursekit.labs.stage import Draw
from coursekit.plots.boundaries import draw_classes, draw_regions, plane_grid
from coursekit.plots.picture import picture
from coursekit.plots.style import GREY, INK, RED, WIDTH, legend_below

DEPTHS = range(1, 13)
YOUR_FLOWER = (4.9, 1.6)


def _grow(X: Array, t: Array, depth: int, seed: int = 0) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_depth=depth, random_state=seed).fit(X, t)


def _as_questions(tree: DecisionTreeClassifier, iris: datasets.Dataset, node: int = 0) -> list[str]:
    nodes = tree.tree_
    if nodes.children_left[node] < 0:
        return [iris.classes[nodes.value[node].argmax()]]
    lines = [f"Is the {iris.features[nodes.feature[node]]} under {nodes.threshold[node]:.2f} cm?"]
    for answer, child in [("yes", nodes.children_left[node]), ("no", nodes.children_right[node])]:
        first, *rest = _as_questions(tree, iris, child)
        lines += [f"     {answer}:  {first}", *(f"         {line}" for line in rest)]
    return lines


@picture
def tree_boxes(figure: Figure) -> str:
    """A tree of two questions about the petals, and the boxes that it draws."""
    iris = datasets.iris().select("petal length", "petal width")
    # Length and width cut off setosa equally well. This seed takes length, to show both cuts.
    tree = _grow(iris.X, iris.t, 2, seed=2)
    questions, wrong = _as_questions(tree, iris), np.sum(tree.predict(iris.X) != iris.t)
    words, plane = figure.subplots(1, 2, width_ratios=[4, 5])
    words.set_axis_off()
    words.text(0, 0.5, "\n".join(questions), va="center", linespacing=2.2)
    plane.set(xlim=(0.7, 7.2), ylim=(-0.1, 2.7), title=f"{wrong} of 150 flowers are in a wrong box")
    plane.set(xlabel="petal length (cm)", ylabel="petal width (cm)")
    draw_regions(plane, np.eye(3)[tree.predict(plane_grid(plane, 280))], strength=0.18)
    draw_classes(plane, iris.X, iris.t, iris.classes, size=6)
    plane.plot(*YOUR_FLOWER, "*", color=INK, markersize=11, label="your flower")
    legend_below(figure)
    asked = " ".join(" ".join(questions).split())
    return f"A tree cuts the page into three boxes, with {wrong} flowers wrong. It asks: {asked}."


@dataclass(frozen=True)
class Split:
    """A tree of each depth on half of the flowers. `errors` is (depths, training or held out)."""

    training: Array
    trees: list[DecisionTreeClassifier]
    errors: Array

    @classmethod
    def of(cls, iris: datasets.Dataset, seed: int) -> "Split":
        training = np.random.default_rng(seed).permutation(len(iris.t)) % 2 == 0
        trees = [_grow(iris.X[training], iris.t[training], depth) for depth in DEPTHS]
        wrong = np.array([tree.predict(iris.X) != iris.t for tree in trees])
        errors = np.column_stack([wrong[:, half].sum(axis=1) for half in (training, ~training)])
        return cls(training, trees, errors)


@lab
def tree_depth() -> Lab:
    """A tree's boxes on the sepals, with its errors on training and held-out flowers."""
    iris = datasets.iris().select("sepal length", "sepal width")
    splits = {number: Split.of(iris, number) for number in range(1, 11)}

    def compute(depth: int, split: int) -> tuple[Split, int]:
        return splits[split], depth

    def stage(figure: Figure) -> Draw:
        figure.set_size_inches(WIDTH, 3.8)
        plane, curve = figure.subplots(1, 2, width_ratios=[3, 2])
        plane.set(xlim=(4.1, 8.1), ylim=(1.8, 4.6), title="The boxes, and the training flowers")
        plane.set(xlabel="sepal length (cm)", ylabel="sepal width (cm)")
        curve.set(xlim=(0.5, 12.5), ylim=(0, 40), xticks=DEPTHS, xlabel="depth")
        curve.set(ylabel="flowers wrong, of 75", title="Errors")
        draw_classes(plane, np.full((3, 2), np.nan), np.arange(3), iris.classes)
        curve.plot([], [], "--", color=GREY, label="training errors")
        curve.plot([], [], color=RED, label="held-out errors")
        legend_below(figure)
        grid = plane_grid(plane, 160)

        def draw(result: tuple[Split, int]) -> None:
            split, depth = result
            draw_regions(plane, np.eye(3)[split.trees[depth - 1].predict(grid)])
            draw_classes(plane, iris.X[split.training], iris.t[split.training], iris.classes, 6)
            curve.plot(DEPTHS, split.errors[:, 0], "--", color=GREY)
            curve.plot(DEPTHS, split.errors[:, 1], color=RED)
            curve.plot([depth, depth], split.errors[depth - 1], "o", color=INK)

        return draw

    def describe(result: tuple[Split, int]) -> str:
        split, depth = result
        training, held_out = split.errors[depth - 1]
        return (
            f"At depth {depth}, the tree has {split.trees[depth - 1].get_n_leaves()} boxes. "
            f"It gets {training} of 75 training flowers wrong, and {held_out} of 75 held out."
        )

    controls = [Slider("depth", "depth", 1, 1, DEPTHS[-1]), Slider("split", "split", 1, 1, 10)]
    shows = "A tree's boxes over sepal length and width, and both kinds of error at each depth."
    return Lab(shows, controls, compute, stage, describe)
