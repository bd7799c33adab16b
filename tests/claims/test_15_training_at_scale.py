"""What 15_training_at_scale says. No test here depends on how long anything takes."""

import numpy as np
import pytest

from coursekit import labs
from coursekit.models import stale


@pytest.fixture
def names(solved):
    return solved("15_training_at_scale")[0]


def test_half_a_step_survives_a_staleness_of_two_but_not_three():
    lab = labs.stale_bowl()
    assert np.abs(lab.result(staleness=2)[2][-20:]).max() < 0.05
    assert np.abs(lab.result(staleness=3)[2][-20:]).max() > 2
    assert "converges" in lab.frame(staleness=2).readout
    assert "diverges" in lab.frame(staleness=3).readout


def test_the_edge_falls_as_one_over_the_staleness():
    assert stale.edge(0) == 2
    assert stale.edge(100) == pytest.approx(1.6 / 100, rel=0.03)


def test_the_budget_needs_a_step_far_below_the_edge():
    def settled(share):
        path = stale.bowl_path(1, 4, share * stale.edge(20) / 4, 20, 600)
        return np.abs(path[150:]).max() <= 0.01

    assert [settled(share) for share in (0.1, 0.3, 0.4, 0.5, 0.9)] == [0, 1, 1, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_adagrad_bears_eight_replicas_and_plain_steps_do_not(seed):
    lab = labs.stale_replicas(seed=seed)

    def final(**settings):
        return [run[-1] for run in lab.result(**settings)[1:]]

    plain, adagrad = final()
    assert min(plain, adagrad) > 79
    stale_plain, stale_adagrad = final(replicas=8)
    assert stale_plain < 50 and 4 < adagrad - stale_adagrad < 17
    careful_plain, bold_adagrad = final(replicas=8, plain_eta=0.1, adagrad_eta=0.4)
    assert stale_plain < careful_plain < stale_adagrad
    assert bold_adagrad < 45


def test_downpour_passes_96_percent_though_a_replica_is_lost(names):
    run = names["unlucky"]
    assert run.lost == (0,) and run.shards == 2
    assert len(run.pushed_by) == 160 and np.sum(run.pushed_by[40:] == 0) <= 1
    assert run.network.error_rate(names["X_test"], names["test_labels"]) < 0.04


def test_only_several_replicas_make_gradients_stale(names):
    assert not names["runs"][0].staleness.any()
    assert names["unlucky"].staleness.any()
    assert np.isfinite(names["arrivals"][0].seconds)


def test_the_workers_numbers_are_those_of_one_process(names):
    assert max(np.abs(each).max() for each in names["differences"].values()) < 1e-5
    assert np.abs(names["from_here"]).max() > 0.01
    assert 20 <= names["found"].nfev <= 30
    assert names["blasted"].error_rate(names["X_test"], names["test_labels"]) < 0.12


def test_the_cost_model_has_the_shape_described(names):
    lab = labs.scaling_model(names["runs"], names["arrivals"])
    gain, full = lab.result(penalty=0, shards=1)
    assert gain.max() <= max(full, 1) * 1.001 and (np.diff(gain) > -1e-9).all()
    assert lab.result(penalty=0, shards=8)[1] > full < lab.result(penalty=0, shards=1, work=10)[1]
    assert lab.result(penalty=0.05, shards=64, work=100)[0].max() < 20
    gain, full = lab.result(penalty=0.05, shards=1)
    assert (np.diff(gain[int(full) :]) < 0).all()
