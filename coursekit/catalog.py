"""Which lessons there are, and where their notebooks lie."""

from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOKS = _PACKAGE / "_notebooks"
if not NOTEBOOKS.is_dir():
    NOTEBOOKS = _PACKAGE.parent / "notebooks"
SOURCES = _PACKAGE.parent / "lessons"


@dataclass(frozen=True)
class Lesson:
    """`prefix` starts the lesson's exercise ids and names its files in labs/ and exercises/."""

    name: str
    prefix: str
    title: str


CORE = (
    Lesson("00_start_here", "start", "Start here"),
    Lesson("01_decision_boundaries", "boundaries", "Decision boundaries"),
    Lesson("02_perceptron", "perceptron", "The perceptron"),
    Lesson("03_step_size", "descent", "Step size"),
    Lesson("04_delta_rule", "delta", "The delta rule"),
    Lesson("05_xor", "xor", "XOR and hidden layers"),
    Lesson("06_logistic_regression", "logistic", "Logistic regression"),
    Lesson("07_calibration", "calibration", "Calibration"),
    Lesson("08_backpropagation", "backprop", "Backpropagation"),
    Lesson("09_overfitting", "overfitting", "Overfitting"),
    Lesson("10_sparse_coding", "sparse", "Sparse coding"),
    Lesson("11_alvinn", "alvinn", "A network that drives"),
)
ELECTIVES = (
    Lesson("12_lenet", "lenet", "LeNet"),
    Lesson("13_object_recognition", "objects", "Object recognition"),
    Lesson("14_deep_belief_networks", "belief", "Deep belief networks"),
    Lesson("15_training_at_scale", "scale", "Training at scale"),
    Lesson("16_recurrent_networks", "recurrent", "Recurrent networks"),
    Lesson("17_growing_and_pruning", "pruning", "Growing and pruning"),
    Lesson("18_graphical_models", "graphical", "Graphical models"),
    Lesson("19_self_organizing_maps", "som", "Self-organizing maps"),
)
LESSONS = CORE + ELECTIVES
