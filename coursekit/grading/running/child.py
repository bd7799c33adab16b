"""In the student's process: run the statements that an answer needs, then try the answer."""

import __future__

import builtins
import io
import linecache
import math
import os
import pickle
import random
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from types import ModuleType
from typing import IO, Any

import numpy as np

from coursekit.exercises import Attempt, Call, attempt
from coursekit.grading import limits
from coursekit.grading.running import wire
from coursekit.grading.running.job import GRACE_SECONDS, WAITING_FACTOR, Job, Reply, Step
from coursekit.student_code import Failure, Printout, time_limit

if sys.platform != "win32":
    import resource


def work(job: Job, replies: IO[bytes]) -> None:
    pid, namespace = os.getpid(), _notebook_namespace()
    namespace.update({name: _unwatched(job.stand_ins[name]) for name in job.program.borrowed})
    _send(replies, wire.STARTED)

    reply = Reply(None, [])
    _allow_cpu(job.setup_seconds)
    try:
        with time_limit(job.setup_seconds):
            for step in job.program.steps:
                try:
                    exec(_compiled(step, "exec"), namespace)
                except (Exception, SystemExit, KeyboardInterrupt) as error:
                    reply.setup.append(Failure.of(error))  # the answer may do without this step
            answer = eval(_compiled(Step(0, 1, job.program.expression), "eval"), namespace)
    except BaseException as error:
        reply.setup.append(Failure.of(error))
    else:
        _send(replies, wire.ANSWERING)
        _allow_cpu(job.seconds)
        try:
            reply.attempt = attempt(answer, job.cases, job.stand_ins, job.seconds)
        except (KeyboardInterrupt, MemoryError, RecursionError) as error:
            reply.attempt = Attempt([Call(failure=Failure.of(error))])
    if os.getpid() != pid:  # the answer forked, and this is the copy
        os._exit(0)
    _send(replies, wire.encode(reply))


def _send(replies: IO[bytes], message: bytes) -> None:
    replies.write(message)
    replies.flush()


def _compiled(step: Step, mode: str) -> Any:
    filename, text = f"<cell {step.cell}, line {step.line}>", step.code + "\n"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    return compile(text, filename, mode, flags=__future__.annotations.compiler_flag)


class _Shell:
    """What is left of IPython, for a magic in the middle of an answer: it does nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *arguments, **keywords: None


def _notebook_namespace() -> dict[str, Any]:
    notebook = sys.modules["__main__"] = ModuleType("__main__")
    vars(builtins).update(get_ipython=_Shell, display=_Shell().display)
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), Printout(), Printout()
    # An answer that draws unseeded numbers gets the same mark every time.
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    return vars(notebook)


def _unwatched(right: Any) -> Any:
    """A lent answer. Calling it is not "calling the kit's own", which `attempt` watches for."""
    if not callable(right):
        return deepcopy(right)

    def lent(*arguments: Any, **keywords: Any) -> Any:
        watcher = sys.gettrace()
        sys.settrace(None)
        try:
            return right(*arguments, **keywords)
        finally:
            sys.settrace(watcher)

    return lent


def limit_resources(job: Job) -> None:
    if sys.platform == "win32":
        return
    set_limit(resource.RLIMIT_CORE, 0)
    set_limit(resource.RLIMIT_FSIZE, limits.SCRATCH_BYTES)
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb", buffering=0) as usage:  # noqa: PTH123
            in_use = int(usage.read().split()[0]) * resource.getpagesize()
        set_limit(resource.RLIMIT_AS, in_use + job.memory_bytes)


def set_limit(kind: int, most: int) -> None:
    with suppress(ValueError):  # a lower one is in force
        resource.setrlimit(kind, (most, most))


def _allow_cpu(seconds: float) -> None:
    if sys.platform != "win32":
        soft = math.ceil(time.process_time() + seconds + GRACE_SECONDS)
        with suppress(ValueError):
            resource.setrlimit(
                resource.RLIMIT_CPU, (soft, resource.getrlimit(resource.RLIMIT_CPU)[1])
            )


def main() -> None:
    """As a fresh process: the job comes on stdin, the reply goes to the file named, and the process
    ends with the one whose id follows.
    """
    import faulthandler

    import psutil

    def end() -> None:
        with suppress(psutil.Error):
            for started in psutil.Process().children(recursive=True):
                started.kill()
        os._exit(0)

    def follow(grader: psutil.Process) -> None:
        grader.wait()
        end()

    threading.Thread(target=follow, args=[psutil.Process(int(sys.argv[2]))], daemon=True).start()
    job = pickle.load(sys.stdin.buffer)
    # No thread of Python's can end an answer that is stuck in C.
    faulthandler.dump_traceback_later(WAITING_FACTOR * job.most_cpu_seconds + 5, exit=True)
    with open(sys.argv[1], "wb") as replies:  # noqa: PTH123
        limit_resources(job)
        work(job, replies)
    end()
