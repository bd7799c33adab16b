"""Time to a fixed accuracy: as Downpour's runs measured it, and as a model carries it further."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coursekit.arrays import Array
from coursekit.models.downpour import Run


@dataclass(frozen=True)
class Arrival:
    """When a run first had the target accuracy; both are infinite if it never did."""

    pushes: float
    seconds: float


def arrival(run: Run, X: Array, labels: Array, target: float) -> Arrival:
    """Interpolated between the two snapshots on either side of the target."""
    before: tuple[int, float] | None = None
    for version, network in run.networks.items():
        accuracy = 1 - network.error_rate(X, labels)
        if accuracy >= target:
            if before is None:
                raise ValueError(f"The untrained network already has an accuracy of {target}.")
            pushes = float(np.interp(target, [before[1], accuracy], [before[0], version]))
            clock = np.append(0, run.seconds)
            return Arrival(pushes, float(np.interp(pushes, np.arange(len(clock)), clock)))
        before = version, accuracy
    return Arrival(np.inf, np.inf)


@dataclass(frozen=True)
class CostModel:
    """Every replica and shard has a machine to itself, and the network is never the limit."""

    computing: float  # seconds of gradients in one push
    waiting: float  # seconds that a replica spends on one fetch and one push
    serving: float  # seconds that a server of one shard would spend on the same
    pushes: float  # to the target, with one replica
    penalty: float  # each further replica adds this share of `pushes`

    def seconds(self, replicas: Array, shards: int, work: float = 1) -> Array:
        """Pushes needed, times the gap between pushes. `work` multiplies `computing`."""
        needed = self.pushes * (1 + self.penalty * (replicas - 1))
        cycle = work * self.computing + self.waiting
        return needed * np.maximum(cycle / replicas, self.serving / shards)


def fit(runs: Sequence[Run], arrivals: Sequence[Arrival]) -> CostModel:
    """Times come from the run with one replica, and the penalty from all, by least squares."""
    reached = {r.replicas: a.pushes for r, a in zip(runs, arrivals, strict=True)}
    reached = {replicas: pushes for replicas, pushes in reached.items() if np.isfinite(pushes)}
    if 1 not in reached:
        raise ValueError("The model needs a run with one replica that reached the target.")
    alone = next(run for run in runs if run.replicas == 1)
    computing, cycle = alone.computing.mean(), alone.seconds[-1] / len(alone.seconds)
    others = np.array(list(reached)) - 1
    extra = np.array(list(reached.values())) / reached[1] - 1
    penalty = max(0.0, others @ extra / max(1, others @ others))
    serving = alone.serving * alone.shards
    return CostModel(computing, max(0.0, cycle - computing), serving, reached[1], penalty)
