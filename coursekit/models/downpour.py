"""Downpour SGD (Dean et al. 2012): replicas that never wait for each other, and a sharded server.

Each shard is a Dask actor and each replica a Dask task, all in processes of their own.
"""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from coursekit.arrays import Array
from coursekit.models import cluster
from coursekit.models.network import Network
from coursekit.models.stale import Update, adagrad_step
from coursekit.progress import progress

if TYPE_CHECKING:
    from distributed import Client

_SNAPSHOTS = 16
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Settings:
    """Training ends after `pushes` updates. The server steps by `update` with `eta`; between
    fetches, a replica moves its own copy by plain descent with `local_eta`."""

    pushes: int = 160
    fetch_every: int = 20
    push_every: int = 20
    batch_size: int = 100
    eta: float = 0.05
    local_eta: float = 0.4
    update: Update = adagrad_step
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("pushes", "fetch_every", "push_every", "batch_size"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, but is {getattr(self, name)}.")


class Shard:
    """One slice of the weights. Its version is the number of updates that it has made."""

    def __init__(self, w: Array, settings: Settings) -> None:
        self.w, self.G, self.settings = w, np.zeros_like(w), settings
        self.log: list[tuple[int, int, float, float]] = []
        self.snapshots = {0: w}
        self.began: tuple[float, float] | None = None
        self.busy = 0.0
        self.open = True

    def version(self) -> int:
        return len(self.log)

    def fetch(self) -> tuple[Array, int]:
        self.began = self.began or (time.perf_counter(), time.process_time())
        return self.w, self.version()

    def push(self, g: Array, fetched: int, replica: int, computing: float) -> bool:
        """Apply a gradient that was found from version `fetched`. Says whether more are wanted."""
        if self.open and self.began:
            self.w, self.G = self.settings.update(self.w, self.G, g, self.settings.eta)
            seconds = time.perf_counter() - self.began[0]
            self.log.append((replica, self.version() - fetched, seconds, computing))
            self.busy = time.process_time() - self.began[1]
            self.open = self.version() < self.settings.pushes
            if self.version() % max(1, self.settings.pushes // _SNAPSHOTS) == 0 or not self.open:
                self.snapshots[self.version()] = self.w
        return self.open

    def close(self) -> None:
        self.open = False

    def record(self) -> tuple[dict[int, Array], Array, float]:
        return self.snapshots, np.array(self.log), self.busy


def batches(X: Array, labels: Array, size: int, seed: int) -> Iterator[tuple[Array, Array]]:
    """Mini-batches without end, shuffled afresh for each epoch."""
    rng = np.random.default_rng(seed)
    while True:
        order = rng.permutation(len(X))
        for start in range(0, len(X), size):
            chosen = order[start : start + size]
            yield X[chosen], labels[chosen]


def run_replica(
    number: int,
    network: Network,
    share: tuple[Array, Array],
    shards: Sequence[Any],
    settings: Settings,
    crash_at: int | None,
) -> None:
    """Fetch, compute and push, until no shard wants more."""
    network = network.copy()
    accrued, computing = np.zeros_like(network.gradients), 0.0
    stream = batches(*share, settings.batch_size, settings.seed + number)
    for step in count():
        if step % settings.fetch_every == 0:
            slices, versions = zip(*_results([shard.fetch() for shard in shards]), strict=True)
            network.parameters[:] = np.concatenate(slices)
            if crash_at is not None and versions[0] >= crash_at:
                break
        began = time.perf_counter()
        network.backpropagate(*next(stream))
        accrued += network.gradients
        network.parameters -= settings.local_eta * network.gradients
        computing += time.perf_counter() - began
        if (step + 1) % settings.push_every == 0:
            parts = zip(shards, np.array_split(accrued, len(shards)), versions, strict=True)
            if not any(_results([shard.push(g, v, number, computing) for shard, g, v in parts])):
                break
            accrued, computing = np.zeros_like(accrued), 0.0
    if crash_at is not None:
        os._exit(1)  # as a failing machine would, without a word to anyone


def _results(calls: Sequence[Any]) -> list[Any]:
    return [call.result() for call in calls]


@dataclass(frozen=True)
class Run:
    """The arrays have one entry for each push, as the first shard saw it."""

    replicas: int
    shards: int
    networks: dict[int, Network]  # the server's weights, by the number of pushes so far
    pushed_by: Array
    staleness: Array  # updates made between the replica's fetch and this push
    seconds: Array  # since the first fetch
    computing: Array  # seconds that the replica spent on this push's gradients
    serving: float  # processor seconds that a shard's process spent, per push
    lost: tuple[int, ...]  # the replicas whose processes died

    @property
    def network(self) -> Network:
        return self.networks[len(self.seconds)]


def train(
    client: "Client",
    network: Network,
    X: Array,
    labels: Array,
    replicas: int,
    shards: int = 2,
    crash_at: int | None = None,
    **options: Any,
) -> Run:
    """Train a copy of `network` on `shards` + `replicas` workers; `options` are `Settings`.

    With `crash_at`, replica 0 ends its own process once the server has made that many updates.
    """
    settings = Settings(**options)
    if len(X) != len(labels):
        raise ValueError(f"There are {len(X)} examples but {len(labels)} labels.")
    if not 1 <= replicas <= len(X) or shards < 1:
        raise ValueError(f"{replicas} replicas and {shards} shards cannot train {len(X)} examples.")
    if crash_at is not None and crash_at >= settings.pushes:
        raise ValueError(f"crash_at is {crash_at}, but the run ends at {settings.pushes} pushes.")
    hosts = cluster.addresses(client, shards + replicas)
    server = [
        client.submit(Shard, w, settings, actor=True, workers=host, pure=False).result()
        for w, host in zip(np.array_split(network.parameters, shards), hosts, strict=False)
    ]
    try:
        shares = [
            client.scatter([(X[i::replicas], labels[i::replicas])], workers=host, hash=False)[0]
            for i, host in enumerate(hosts[shards:])
        ]
        client.run(_load, workers=hosts)
        tasks = []
        for i, host in enumerate(hosts[shards:]):
            job = i, network, shares[i], server, settings, None if i else crash_at
            tasks.append(client.submit(run_replica, *job, workers=host, pure=False))
        label = f"replicas: {replicas}" + (", one will crash" if crash_at is not None else "")
        for _ in progress(_updates(server[0], tasks), label, settings.pushes):
            pass
        lost = tuple(i for i, task in enumerate(tasks) if task.status != "finished")
        if len(lost) == replicas:
            raise RuntimeError("Every replica was lost, so training could not finish.")
        snapshots, logs, busy = zip(*_results([shard.record() for shard in server]), strict=True)
    finally:
        for shard in server:
            shard.close()  # after an interrupt, this is what stops the replicas

    networks = {version: network.copy() for version in snapshots[0]}
    for version, copy in networks.items():
        copy.parameters[:] = np.concatenate([slices[version] for slices in snapshots])
    who, staleness, seconds, computing = logs[0].T
    by_push = who.astype(int), staleness.astype(int), seconds, computing
    return Run(replicas, shards, networks, *by_push, max(busy) / settings.pushes, lost)


def _load() -> None:
    """Calling this on a worker imports the kit there, before the clock starts."""


def _updates(shard: Any, tasks: Sequence[Any]) -> Iterator[int]:
    """Count the server's updates until every replica has finished or is lost."""
    seen, done = 0, False
    while not done:
        time.sleep(_POLL_SECONDS)
        done = all(task.done() for task in tasks)
        for task in tasks:
            if task.status == "error":
                task.result()
        version = shard.version().result()
        yield from range(seen, version)
        seen = version
