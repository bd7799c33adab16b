from types import SimpleNamespace

import numpy as np
import pytest

from coursekit.models import cost_model
from coursekit.models.cost_model import Arrival


def run(replicas, errors=()):
    networks = {
        10 * index: SimpleNamespace(error_rate=lambda X, labels, error=error: error)
        for index, error in enumerate(errors)
    }
    seconds, computing = 0.5 * np.arange(1, 31), np.full(30, 0.3)
    return SimpleNamespace(**locals(), shards=2, serving=0.05)


def test_the_arrival_is_the_first_crossing():
    found = cost_model.arrival(run(1, [0.9, 0.2, 0.0, 0.3]), None, None, 0.95)
    assert (found.pushes, found.seconds) == pytest.approx((17.5, 8.75))
    assert cost_model.arrival(run(1, [0.9, 0.2]), None, None, 0.95).seconds == np.inf


def test_the_fit_recovers_its_figures_and_skips_a_run_that_never_arrived():
    arrivals = [Arrival(pushes, 0) for pushes in (20, 22, 24, np.inf)]
    model = cost_model.fit([run(replicas) for replicas in (1, 2, 3, 4)], arrivals)
    assert list(vars(model).values()) == pytest.approx([0.3, 0.2, 0.1, 20, 0.1])
    # By hand: the replicas set the pace up to 10 of them, and the server beyond.
    assert model.seconds(np.array([1, 5, 21]), 2) == pytest.approx([10, 2.8, 3])


def test_luck_never_makes_staleness_a_benefit():
    assert cost_model.fit([run(1), run(2)], [Arrival(20, 0), Arrival(15, 0)]).penalty == 0


def test_the_fit_needs_a_single_replica_that_arrived():
    with pytest.raises(ValueError, match="one replica that reached"):
        cost_model.fit([run(1), run(2)], [Arrival(np.inf, np.inf), Arrival(15, 0)])
