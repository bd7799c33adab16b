"""From what happened to an answer to its mark. A zero always comes with its reason."""

from collections.abc import Sequence
from dataclasses import replace

from coursekit.exercises import Exercise, Report
from coursekit.grading import limits
from coursekit.grading.analysis.answers import Placed
from coursekit.grading.records import GRADER_FAULT, Mark
from coursekit.grading.running.job import GraderFault, Job, Outcome
from coursekit.student_code import Failure

_NEEDS_OUTSIDE = {"FileNotFoundError", "PermissionError", "EOFError", "URLError"}


def mark_of(exercise: Exercise, job: Job, outcome: Outcome, report: Report | None) -> Mark:
    if outcome.reply is None:
        mark = _zero(exercise, "error", *_stopped(job, outcome.ended))
        return _doubt_timeout(mark, job, outcome)
    setup = outcome.reply.setup
    if report is None:
        cause = next((failure for failure in setup if failure.hung), setup[0])
        if cause.kind == "NotImplementedError":
            message = f"`{exercise.name}` needs code that is still blank."
            return _zero(exercise, "not attempted", None, message)
        mark = _zero(exercise, "error", "timeout" if cause.hung else "exception", cause.explain())
    else:
        texts = _safe(report.message), _safe(report.detail)
        mark = Mark(
            exercise.id, report.status, report.score, exercise.points, report.diagnosis, *texts
        )
        if report.status == "passed":
            return mark
        if setup:
            mark = replace(mark, notes=(_safe(f"Before the answer ran: {setup[0].explain()}"),))
    return _doubt_surroundings(exercise, _doubt_timeout(mark, job, outcome), outcome.reply.failures)


def missing_answer(exercise: Exercise, code: Sequence[Placed]) -> Mark:
    """No usable definition: it is mistyped, still blank, or gone."""
    name = exercise.name
    own = [placed for placed in code if name in placed.statement.names.binds]
    for placed in reversed(own):
        if error := placed.statement.error:
            message = f"Python cannot read `{name}` in cell {placed.cell}. {error}"
            mark = _zero(exercise, "error", "syntax-error", message)
            return replace(mark, source=_safe(placed.statement.code))
    if own:
        mark = _zero(exercise, "not attempted", None, f"`{name}` is still blank.")
        return replace(mark, source=_safe(own[-1].statement.code))
    return _zero(exercise, "not attempted", None, f"The notebook has no answer called `{name}`.")


def fault_message(error: BaseException) -> str:
    cause = str(error) if isinstance(error, GraderFault) else f"{type(error).__name__}: {error}"
    return _safe(f"{GRADER_FAULT} ({cause}). This is not the student's fault.")


def _zero(exercise: Exercise, status: str, diagnosis: str | None, message: str) -> Mark:
    return Mark(exercise.id, status, 0, exercise.points, diagnosis, _safe(message))


def _stopped(job: Job, ended: str) -> tuple[str, str]:
    megabytes = {"memory": job.memory_bytes // limits.MB, "output": job.reply_bytes // limits.MB}
    return {
        "time": ("timeout", "Your code had no end in sight and was stopped."),
        "memory": ("memory", f"Your code was stopped for using over {megabytes['memory']} MB."),
        "output": ("too-large", f"Your answer gave back over {megabytes['output']} MB."),
        "crash": ("crash", "Your code ended the Python process before it gave an answer."),
    }[ended]


def _doubt_timeout(mark: Mark, job: Job, outcome: Outcome) -> Mark:
    least = min(job.seconds, job.setup_seconds)
    if mark.diagnosis != "timeout" or outcome.cpu_seconds > 0.8 * least:
        return mark
    flag = "It ran out of time with little use of the processor: it waits, or the machine was busy."
    return replace(mark, flags=(flag,), retry=True)


def _doubt_surroundings(exercise: Exercise, mark: Mark, failures: Sequence[Failure]) -> Mark:
    """The answer may be right where the student ran it."""
    for failure in failures:
        if failure.kind == "ModuleNotFoundError":
            reason = f"The answer needs a package that the grader lacks: {failure.message}."
            return Mark.not_graded(exercise, _safe(reason))
    if any(failure.kind in _NEEDS_OUTSIDE for failure in failures):
        flag = (
            "The answer needs a file, the network or typed input, which the grader does not give."
        )
        return replace(mark, flags=(*mark.flags, flag))
    return mark


def _safe(text: str) -> str:
    """Short, and free of the half characters that cannot be written to a file."""
    return text[: limits.TEXT_CHARACTERS].encode("utf-8", errors="replace").decode("utf-8")
