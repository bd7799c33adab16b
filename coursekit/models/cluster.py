"""Worker processes, from Dask: on this computer, or on a cluster that is already running."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import Client

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 180
# Dask's own monitoring, and its eager return of freed memory, cost more than a small net's step.
_LEAN = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


@contextmanager
def workers(count: int, address: str | None = None) -> Iterator["Client"]:
    """A client of `count` new worker processes, which end with the `with` block, however it ends.

    Given the `address` of a scheduler, it uses that cluster's workers, and leaves them running.
    """
    if count < 1:
        raise ValueError(f"A cluster needs at least one worker, not {count}.")
    try:
        import dask
        from distributed import Client, LocalCluster
    except ImportError:
        raise ImportError(
            "This needs Dask, which the course's `dask` extra installs. "
            "Run `%pip install distributed` in a cell, and restart the kernel."
        ) from None

    if address is not None:
        with Client(address, timeout=30) as client:
            addresses(client, count)
            yield client
        return

    print(f"\rStarting {count} worker process{'es' * (count > 1)}…", flush=True)
    with (
        dask.config.set(_LEAN),
        # Dask's defaults listen on every interface, and some probe an outside address.
        LocalCluster(
            n_workers=0,  # they start inside the `with`, so an interrupted start is cleared up too
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as local,
        Client(local, timeout=_START_SECONDS, direct_to_workers=True) as client,
    ):
        local.scale(count)
        client.wait_for_workers(count, timeout=_START_SECONDS)
        yield client


def addresses(client: "Client", count: int) -> list[str]:
    """The addresses of `count` different workers."""
    found = sorted(client.nthreads())
    if len(found) < count:
        raise ValueError(f"This needs {count} workers, but the cluster has {len(found)}.")
    return found[:count]
