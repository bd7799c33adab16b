"""Everything that needs real workers. All of them listen on 127.0.0.1 alone."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose

from coursekit.models import cluster, downpour, network, optimisers, sandblaster, split_layer, stale

pytest.importorskip("distributed")
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

RNG = np.random.default_rng(0)
X = RNG.normal(size=(103, 6)).astype(np.float32)
LABELS = X[:, :3].argmax(axis=1)
NET = network.mlp([6, 8, 3], RNG)


def worker_processes(client):
    return [psutil.Process(pid) for pid in client.run(os.getpid).values()]


def listening(processes):
    sockets = [socket for process in processes for socket in process.net_connections()]
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


def plain_descent_matches(client, shards):
    options = {"eta": 0.1, "batch_size": 10}
    every = {"fetch_every": 1, "push_every": 1, "update": stale.plain_step, "seed": 5}
    run = downpour.train(client, NET, X, LABELS, 1, shards, pushes=22, **every, **options)
    rng = np.random.default_rng(5)
    *_, last = network.train(NET, X, LABELS, rng, epochs=2, optimiser=optimisers.SGD, **options)
    assert_allclose(run.network.parameters, last.network.parameters, atol=1e-5)
    assert not run.staleness.any() and not run.lost


def pooled_gradient_matches(client):
    w = np.random.default_rng(1).normal(size=len(NET.parameters))
    loss, gradient = sandblaster.objective(client, NET, X, LABELS, portions=5)(w)
    whole = NET.copy()
    whole.parameters[:] = w
    assert loss == pytest.approx(whole.backpropagate(X, LABELS), rel=1e-5)
    assert_allclose(gradient, whole.gradients, atol=1e-5)


def split_layer_matches(client, parts):
    rng = np.random.default_rng(2)
    W, D = rng.normal(size=(7, 6)), rng.normal(size=(103, 7))
    layer = split_layer.SplitLayer(client, W, parts)
    assert_allclose(layer.forward(X), X @ W.T)
    assert_allclose(layer.backward(D), D @ W)
    assert_allclose(layer.gradient(), D.T @ X)


class TestOnALocalCluster:
    @pytest.fixture(scope="class")
    @staticmethod
    def client():
        before = set(psutil.Process().children(recursive=True))
        with cluster.workers(3) as client:
            yield client
        left = set(psutil.Process().children(recursive=True)) - before
        # Python's own resource tracker ends with the interpreter.
        assert [p for p in left if "resource_tracker" not in " ".join(p.cmdline())] == []

    def test_workers_are_processes_that_listen_on_loopback(self, client):
        processes = {psutil.Process(), *worker_processes(client)}
        assert len(processes) == 4
        assert listening(processes) == {"127.0.0.1"}

    def test_one_replica_with_intervals_of_one_is_plain_descent(self, client):
        plain_descent_matches(client, shards=2)

    def test_staleness_counts_the_updates_since_the_fetch(self, client):
        run = downpour.train(client, NET, X, LABELS, 1, pushes=7, fetch_every=6, push_every=2)
        assert run.staleness.tolist() == [0, 1, 2, 0, 1, 2, 0]

    def test_a_push_is_the_sum_of_the_gradients_along_local_steps(self, client):
        every = {"fetch_every": 11, "push_every": 11, "update": stale.plain_step}
        options = {"eta": 0.1, "batch_size": 10}
        run = downpour.train(client, NET, X, LABELS, 1, pushes=1, local_eta=0.1, **every, **options)
        rng = np.random.default_rng(0)
        *_, last = network.train(NET, X, LABELS, rng, epochs=1, optimiser=optimisers.SGD, **options)
        assert_allclose(run.network.parameters, last.network.parameters, atol=1e-5)

    def test_the_pooled_gradient_is_the_single_process_one(self, client):
        pooled_gradient_matches(client)

    def test_a_split_layer_is_the_whole_one(self, client):
        split_layer_matches(client, parts=3)

    def test_an_error_in_a_replica_is_raised_and_not_taken_for_a_loss(self, client):
        with pytest.raises(ValueError, match="mismatch"):
            downpour.train(client, NET, X[:, :4], LABELS, 1)

    def test_bad_input_is_refused(self, client):
        with pytest.raises(ValueError, match="needs 4 workers, but the cluster has 3"):
            downpour.train(client, NET, X, LABELS, 2)
        with pytest.raises(ValueError, match="push_every must be at least 1"):
            downpour.train(client, NET, X, LABELS, 1, push_every=0)
        with pytest.raises(ValueError, match="103 examples but 5 labels"):
            sandblaster.objective(client, NET, X, LABELS[:5])

    def test_training_outlives_a_replicas_process(self, client):
        processes = worker_processes(client)
        every = {"fetch_every": 2, "push_every": 2}
        run = downpour.train(client, NET, X, LABELS, 2, shards=1, crash_at=10, pushes=80, **every)
        assert run.lost == (0,)
        assert len(psutil.wait_procs(processes, timeout=0)[0]) == 1
        assert len(run.pushed_by) == 80 and np.sum(run.pushed_by[10:] == 0) <= 1
        assert run.network.error_rate(X, LABELS) < 0.2 < NET.error_rate(X, LABELS)

    def test_losing_the_last_replica_is_an_error(self, client):
        client.wait_for_workers(3, timeout=120)
        with pytest.raises(RuntimeError, match="Every replica was lost"):
            downpour.train(client, NET, X, LABELS, 1, crash_at=2)


INTERRUPTED = """
import sys, threading, time
import numpy as np, psutil
from coursekit.models import cluster, downpour, network

def workers():
    return [p for p in psutil.Process().children() if "spawn_main" in " ".join(p.cmdline())]

def announce_start():
    while not workers():
        time.sleep(0.05)
    print("now", flush=True)

def announce_training(items, label, total):
    for item in items:
        if item == 3:
            print("now", flush=True)
        yield item

if sys.argv[1] == "starting":
    threading.Thread(target=announce_start, daemon=True).start()
else:
    downpour.progress = announce_training
net = network.mlp([2, 2], np.random.default_rng(0))
try:
    with cluster.workers(2) as client:
        downpour.train(client, net, np.eye(2), np.arange(2), 1, 1, pushes=10**9)
except KeyboardInterrupt:
    print("left:", len(workers()))
"""


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT to a process group, as Jupyter does")
@pytest.mark.parametrize(
    ("moment", "send"), [("starting", "killpg"), ("training", "killpg"), ("training", "kill")]
)
def test_an_interrupt_leaves_no_worker(moment, send):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + INTERRUPTED
    command = [sys.executable, "-c", script, moment]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            assert "now\n" in run.stdout  # reads up to that line
            getattr(os, send)(run.pid, signal.SIGINT)
            assert run.communicate(timeout=180)[0] == "left: 0\n"
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)


def test_the_same_code_runs_on_a_scheduler_and_workers_from_the_command_line(tmp_path):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    card, started = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *local]
        started.append(process := stack.enter_context(subprocess.Popen(command, cwd=tmp_path)))
        stack.callback(process.kill)

    def eventually(attempt):
        deadline = time.monotonic() + 180
        while True:
            try:
                return attempt()
            except (OSError, ValueError):
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)

    with ExitStack() as stack:
        start("scheduler", "--port", "0", "--scheduler-file", str(card))
        address = eventually(lambda: json.loads(card.read_text(encoding="utf-8"))["address"])
        for _ in range(2):
            start("worker", address, "--no-nanny", "--nthreads", "1")
        with ExitStack() as connection:
            client = eventually(lambda: connection.enter_context(cluster.workers(2, address)))
            assert listening(psutil.Process(process.pid) for process in started) == {"127.0.0.1"}
            plain_descent_matches(client, shards=1)
            pooled_gradient_matches(client)
            split_layer_matches(client, parts=2)
        assert [process.poll() for process in started] == [None] * 3


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match="pip install distributed"), cluster.workers(1):
        pass
