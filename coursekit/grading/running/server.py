"""A worker's long-lived server: it has NumPy loaded, and forks the children that run jobs.

A child serves one notebook at most. Jobs and replies travel over a socket that the server only
hands on, so no student's code is ever in the memory that the next child inherits.
"""

import ctypes
import gc
import os
import pickle
import resource
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np

from coursekit.exercises import attempt
from coursekit.grading import limits
from coursekit.grading.running import child, wire
from coursekit.grading.running.job import Reply

_IDLE_SECONDS = 120  # on a cluster, nobody may be left to close it
_PR_SET_DUMPABLE = 4


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    # bubblewrap makes this process 1 of a namespace, which the others in it cannot signal.
    sandboxed = os.getpid() == 1
    if sandboxed:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # nor read or write its memory
        child.set_limit(resource.RLIMIT_NPROC, limits.PROCESSES)
    scratch = Path.cwd() if sandboxed else Path(tempfile.mkdtemp(prefix="coursekit-"))
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
    tempfile.tempdir = None
    os.chdir(scratch)
    try:
        with suppress(OSError):  # the grader has gone
            _serve(control, scratch, sandboxed)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _serve(control: socket.socket, scratch: Path, sandboxed: bool) -> None:
    _rehearse()
    clean = _state(scratch, sandboxed)
    # A child may have left something that cannot be undone. The grader then starts a new server.
    while _state(scratch, sandboxed) == clean:
        control.settimeout(_IDLE_SECONDS)
        preload, channels, _, _ = socket.recv_fds(control, 4096, 1)
        if not channels:
            return
        control.settimeout(None)
        for module in preload.decode("ascii").split():
            with suppress(Exception):  # the child will meet the same error, and report it
                import_module(module)
        gc.freeze()  # so that collecting garbage in the child does not copy these pages
        pid = os.fork()
        if pid == 0:
            control.close()
            _become_child(channels[0])
        os.close(channels[0])
        try:
            control.sendall(b"%d" % pid)
            control.recv(1)  # the grader is done with this child, or has died
        finally:
            report = _end(pid, sandboxed)
        _empty(scratch)
        control.sendall(report)


def _rehearse() -> None:
    """What Python and NumPy set up on first use is then inherited, and not paid by each child."""
    for _ in range(10):
        tried = attempt(lambda a: a.T @ a, [(np.ones((3, 2)),)], {}, _IDLE_SECONDS)
        wire.encode(pickle.loads(pickle.dumps(Reply(tried, []))))


def _become_child(channel: int) -> None:
    try:
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with socket.socket(fileno=channel).makefile("rwb") as stream:
            job = pickle.load(stream)
            os.dup2(1, 2)  # from here on the log is not ours, but the student's to flood
            child.limit_resources(job)
            while True:  # until the server ends this process
                child.work(job, stream)  # type: ignore[arg-type]
                job = pickle.load(stream)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _end(pid: int, sandboxed: bool) -> bytes:
    """Kill the child and all that it started. Gives its exit code and processor time."""
    # As process 1 of the sandbox, -1 means every other process in the sandbox.
    for target in (-1 if sandboxed else -pid, pid):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    with suppress(ChildProcessError):
        while sandboxed:
            os.wait()
    return b"%d %f" % (os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime)


def _empty(scratch: Path) -> None:
    with suppress(OSError, RecursionError):
        for path in scratch.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def _state(scratch: Path, sandboxed: bool) -> list[object]:
    """All that one child could change for the next."""
    kinds = [getattr(resource, name) for name in dir(resource) if name.startswith("RLIMIT_")]
    shared = sorted(Path("/proc/sysvipc").glob("*")) if sandboxed else []
    return [
        [*scratch.iterdir()],
        scratch.stat().st_mode,
        os.getpriority(os.PRIO_PROCESS, 0),
        os.sched_getaffinity(0),
        os.sched_getscheduler(0),
        *map(resource.getrlimit, kinds),
        *(path.read_bytes() for path in shared),
    ]
