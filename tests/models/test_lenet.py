import numpy as np
import pytest

from coursekit import datasets
from coursekit.models import lenet


@pytest.mark.slow
def test_the_shipped_weights_match_the_papers_error():
    images, labels = datasets.mnist("test")
    assert len(labels) == 10_000
    assert np.sum(lenet.pretrained().predict(images) != labels) <= 80


def test_the_maps_have_the_papers_sizes():
    outputs = lenet.pretrained().activations(np.zeros((1, 28, 28), np.uint8))
    sizes = list(dict.fromkeys(output.shape[1:] for output in outputs))[1:]
    assert sizes == [
        (6, 28, 28),
        (6, 14, 14),
        (16, 10, 10),
        (16, 5, 5),
        (400,),
        (120,),
        (84,),
        (10,),
    ]


def test_lists_of_integers_and_no_images_at_all_are_fine():
    images, network = datasets.mnist("train")[0][:3], lenet.pretrained()
    assert network.predict(images.tolist()).tolist() == [5, 0, 4]
    assert network.predict(images[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        (np.zeros((28, 28), np.uint8), "single image"),
        (np.zeros((2, 784), np.uint8), r"\(784,\)"),
        (np.full((2, 28, 28), 0.5), "from 0 to 1"),
        (np.full((2, 28, 28), 300), "to 255"),
    ],
)
def test_other_images_are_refused_with_the_cause(images, cause):
    with pytest.raises(ValueError, match=cause):
        lenet.pretrained().predict(images)


def test_weights_of_another_version_are_refused(tmp_path, monkeypatch):
    np.savez(tmp_path / "weights.npz", version=2)
    monkeypatch.setattr(lenet, "WEIGHTS", tmp_path / "weights.npz")
    with pytest.raises(ValueError, match="version 2"):
        lenet.pretrained()
