"""`coursekit grade`: one notebook, a student's own folder, or a whole class."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from coursekit import progress
from coursekit.grading import batch, downloads, executors, own_folder, terminal
from coursekit.grading.assignment import Assignment
from coursekit.grading.files import Reader
from coursekit.grading.records import GRADER_FAULT, Result
from coursekit.grading.store import Store, write_json

INTERRUPTED = 130
_NO_SANDBOX = (
    "No sandbox, because {}. The notebooks' code will run with your own access to files and "
    "the network."
)


def grade(
    paths: Sequence[str | Path],
    *,
    as_json: bool = False,
    out: str | Path | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    assignment: Assignment | None = None,
) -> int:
    """Print the results, and give the exit code: 0, or 1 if the grader itself failed anywhere.

    Bad input raises ValueError or OSError, with a message of one line.
    """
    given, folder = [Path(path) for path in paths], Path(out) if out else None
    assignment = assignment or Assignment()
    if timeout is not None:
        if not 0 < timeout <= 86_400:
            raise ValueError(f"--timeout must be above 0 and at most a day, not {timeout:g} s.")
        assignment = replace(assignment, limits=replace(assignment.limits, seconds=timeout))
    try:
        results = grade_paths(given, assignment, folder, scheduler)
    except KeyboardInterrupt:
        _say("Stopped. The same command carries on from here." if folder else "Stopped.")
        return INTERRUPTED

    if as_json:
        write_json(results, sys.stdout)
    else:
        if own_folder.is_own(given):
            lines = terminal.own_progress(results, assignment.lessons)
        elif _is_one_file(given):
            lines = terminal.one_notebook(results[0])
        else:
            lines = terminal.whole_class(results)
        for line in lines:
            print(terminal.printable(line, sys.stdout.encoding))
    reasons = (reason for result in results for reason in result.needs_person)
    return int(any(GRADER_FAULT in reason for reason in reasons))


def grade_paths(
    paths: Sequence[Path],
    assignment: Assignment,
    out: Path | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """A row for every submission. With `out`, marks are saved as they come, and used again."""
    _check_paths(paths, out)
    kept_out = [path.resolve() for path in (*paths, *([out] if out else []))]
    assignment = replace(assignment, hidden=(*assignment.hidden, *kept_out))
    own = own_folder.is_own(paths)
    with Reader() as reader:
        hand_ins = downloads.collect(paths, reader, assignment.lessons, skip=[out] if out else [])
        if own:
            hand_ins = own_folder.select(hand_ins, paths[0], assignment.lessons)
        if not hand_ins:
            raise ValueError(f"There is nothing to grade in {', '.join(map(str, paths))}.")
        with executors.workers(assignment, len(hand_ins), scheduler) as workers:
            if workers.unsafe and not own:
                _say(_NO_SANDBOX.format(workers.unsafe))
            store = Store(out, workers.assignment) if out else None
            marking = batch.mark_all(hand_ins, reader, workers, store)
            results = batch.results_of(_with_progress(marking, len(hand_ins)))
    if _is_one_file(paths) and results[0].problem:
        raise ValueError(f"{paths[0]}: {results[0].problem}")
    if store:
        store.finish(results)
    return results


def _check_paths(paths: Sequence[Path], out: Path | None) -> None:
    if not paths:
        raise ValueError("Name a notebook, a folder or a zip to grade.")
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"{path}: There is no such file or folder.")
        if not path.is_file() and not path.is_dir():
            raise ValueError(f"{path}: This is neither a file nor a folder.")
        if out and path.resolve() == out.resolve():
            raise ValueError(f"--out needs a folder of its own, and {out} is being graded.")
    if out and out.exists() and not out.is_dir():
        raise NotADirectoryError(f"--out needs a folder, and {out} is a file.")


def _is_one_file(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and paths[0].is_file() and paths[0].suffix.lower() != ".zip"


def _with_progress(items: Iterable[progress.Item], total: int) -> list[progress.Item]:
    token = progress.destination.set(sys.stderr)  # stdout may be JSON
    try:
        return list(progress.progress(items, "Grading", total) if total > 1 else items)
    finally:
        progress.destination.reset(token)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
