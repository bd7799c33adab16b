"""What the grader sends to a child process, and what comes back."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from coursekit.exercises import Attempt
from coursekit.student_code import Failure

# Limits count processor time, as `check` does; code that only waits gets this many times as long.
WAITING_FACTOR = 5
# Python stops a late answer itself, and can name its line. Force is used this much later.
GRACE_SECONDS = 2


class Step(NamedTuple):
    cell: int
    line: int
    code: str


@dataclass(frozen=True)
class Program:
    """Run `steps`, with right versions of the answers in `borrowed`; then take `expression`."""

    steps: tuple[Step, ...]
    expression: str
    borrowed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    """Holds inputs and earlier exercises' answers, but never this one's or its outputs."""

    program: Program
    cases: list[tuple[Any, ...]] | None
    stand_ins: dict[str, Any]
    setup_seconds: float
    seconds: float
    memory_bytes: int
    reply_bytes: int

    @property
    def most_cpu_seconds(self) -> float:
        return self.setup_seconds + self.seconds + 2 * GRACE_SECONDS


@dataclass
class Reply:
    """`setup` holds what the steps raised. No `attempt` means that they left no answer."""

    attempt: Attempt | None
    setup: list[Failure]


@dataclass(frozen=True)
class Outcome:
    """Either a `reply`, or why it `ended` without: "time", "memory", "output" or "crash"."""

    reply: Reply | None
    ended: str = ""
    cpu_seconds: float = 0.0


class GraderFault(Exception):
    """Something failed that is not the student's code. It must never become a zero."""
