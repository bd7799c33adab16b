"""Calling a student's function: is it blank, has it hung, at which line did it raise?"""

import ctypes
import io
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_LIBRARIES = (sys.prefix, sys.base_prefix, str(Path(__file__).parent), "<frozen")

# Widgets answer on a thread of their own. Swapping sys.stdout and drawing with matplotlib are
# both process-wide, so checks, labs and figures take turns.
turn = threading.RLock()

# What Python's and NumPy's commonest complaints mean, by a phrase of theirs.
_MEANINGS = {
    "mismatch in its core dimension": (
        "`A @ B` needs as many columns in A as there are rows in B. Check the order of the two, "
        "and whether one needs `.T`."
    ),
    "not aligned": (
        "`np.dot(A, B)` needs as many columns in A as there are rows in B. Check the order of "
        "the two, and whether one needs `.T`."
    ),
    "does not have enough dimensions": "One side of `@` is a single number. Use `*` for those.",
    "broadcast": (
        "`*`, `+` and `-` work entry by entry, so the shapes must fit. "
        "A matrix product is written `@`."
    ),
    "truth value of an array": (
        "`if`, `and`, `or`, `max` and `min` want single values, and got a whole array. "
        "Use `np.where`, `&`, `|` or `np.maximum` entry by entry, or `.all()` for one verdict."
    ),
    "converted to Python scalars": (
        "`float` and the functions of `math` take one number. For arrays, use NumPy's."
    ),
    "bitwise_xor": "In Python a power is written `**`, not `^`.",
    "for ^": "In Python a power is written `**`, not `^`.",
    "Cannot cast ufunc": "An array of integers cannot take fractions in place. Make a new array.",
    "is not defined": (
        "Check the spelling. If the name belongs to an earlier cell, that cell has to run first."
    ),
    "object is not callable": (
        "A name followed by `(` is called as a function. Is a `*` missing, or has a variable "
        "taken a function's name?"
    ),
    "out of bounds": "Indices start at 0 and end at one less than the length of that axis.",
    "NoneType": "Something here is `None`, which is what a function without `return` gives.",
    "positional argument": "The call and the `def` line disagree on the number of arguments.",
}


class TimeUp(BaseException):
    """Not an `Exception`, so that a student's `except Exception` cannot swallow it."""


@dataclass(frozen=True)
class Failure:
    """An exception as plain data. `line` is the student's own line, where there is one."""

    kind: str
    message: str
    line: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
        line = (own[-1].line or "") if own else ""
        return cls(type(error).__name__, str(error)[:400], line[:200])

    @property
    def hung(self) -> bool:
        return self.kind == TimeUp.__name__

    def explain(self) -> str:
        where = f" at the line `{self.line}`" if self.line else ""
        if self.hung:
            return (
                f"Your code had no end in sight and was stopped{where}. "
                "Look for a loop whose condition never changes."
            )
        meaning = next((text for key, text in _MEANINGS.items() if key in self.message), "")
        return f"Your code stopped{where} with {self.kind}: {self.message}\n{meaning}".strip()


class Printout(io.TextIOBase):
    """Stands in for stdout, and keeps only the start of a flood of prints."""

    LIMIT = 600

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        self.text += text[: self.LIMIT - len(self.text)]
        return len(text)


def is_blank(value: object) -> bool:
    """Is this the `...` that a notebook leaves for a value, or a list that still holds one?"""
    return value is ... or (isinstance(value, list | tuple) and any(v is ... for v in value))


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TimeUp` in this thread once it has had `seconds` of processor time.

    Processor time, so that a busy machine does not fail a right answer; code that only waits
    gets five times as long. Signals would not do: Windows has no alarm, and widgets call back
    off the main thread.
    """
    thread = ctypes.c_ulong(threading.get_ident())
    finished = threading.Event()
    firing = threading.Lock()
    wall_start, cpu_start = time.monotonic(), time.process_time()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            wait = 0.1
            waited, worked = time.monotonic() - wall_start, time.process_time() - cpu_start
            with firing:
                if (worked > seconds or waited > 5 * seconds) and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TimeUp))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        with firing:
            finished.set()
        watcher.join()
