import numpy as np
import pytest

from coursekit import labs
from coursekit.labs.controls import Slider
from coursekit.labs.engine import Lab
from coursekit.labs.view import View


def test_a_frame_leaves_nothing_behind_for_the_next():
    lab = labs.step_size()
    first = lab.frame().picture.png
    assert lab.frame(eta=0.03, steps=2000).picture.png != first
    assert lab.frame().picture.png == first


def test_a_wrong_function_is_run_as_it_is():
    frame = labs.step_size(gradient=lambda w, X, t: X.T @ (t - X @ w)).frame()
    assert "Running your `gradient`" in frame.credit
    assert "check yours" in frame.readout and not frame.problem


@pytest.mark.parametrize(
    ("gradient", "words"),
    [
        (lambda w, X, t: None, "returned nothing"),
        (lambda w, X, t: t, "shape (100,)"),
        (lambda w, X, t: w @ X, "ValueError"),
        (lambda w, X, t: w * np.nan, "no longer a number"),
    ],
)
def test_a_broken_function_is_explained_beside_a_picture(gradient, words):
    frame = labs.step_size(gradient=gradient).frame()
    assert words in frame.problem + frame.readout
    assert frame.picture.png.startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_function_that_hangs_is_stopped():
    def gradient(w, X, t):
        while True:
            pass

    assert "no end in sight" in labs.step_size(gradient=gradient).frame().problem


def test_a_function_cannot_spoil_the_labs_data():
    def gradient(w, X, t):
        slope = X.T @ (X @ w - t)
        X[:] = 0
        return slope

    assert labs.step_size(gradient=gradient).frame().readout == labs.step_size().frame().readout


def test_the_line_of_code_gives_the_frame_on_the_screen():
    view = View(labs.step_size())
    view.inputs["eta"].value = 0.000123456789
    view.inputs["inputs"].value = "standardised"
    assert view.lab.code() == "labs.step_size(eta=0.000123, steps=200, inputs='standardised')"
    assert eval(view.lab.code()).frame().picture.png == view.frame.picture.png


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"eta": 5}, "runs from"), ({"inputs": "cooked"}, "one of"), ({"rate": 1}, "no setting")],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        labs.step_size(**settings)


def test_training_waits_for_its_button():
    runs = []
    lab = Lab(
        "Nothing.",
        [Slider("size", "size", 1, 1, 5), Slider("epoch", "epoch", 0, 0, 5)],
        train=lambda size: runs.append(size) or size,
        compute=lambda trained, epoch: (trained, epoch),
        stage=lambda figure: lambda result: None,
        describe=str,
    )
    view = View(lab)
    view.inputs["size"].value = view.inputs["epoch"].value = 3
    assert (runs, view.frame.readout) == ([1], "(1, 3)")
    assert "press Train" in view.status.value
    view.train_button.click()
    assert (runs, view.frame.readout, view.status.value) == ([1, 3], "(3, 3)", "")
