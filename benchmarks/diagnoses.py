"""How often `check` gives a wrong answer its cause or its line, and how long it takes.

    python benchmarks/diagnoses.py [FILE ...] [--each] [--busy] [--no-fork]

The answers in benchmarks/answers/ are model-written. The search was tuned on those named
`development`, so only the `held_out` ones measure it. In a file, `== <exercise id>` starts an
answer, with ` 2` after it if it has two mistakes, and `#!` ends each faulty line. `np`, `math`,
`sigmoid`, right versions of earlier answers, and what the lesson has imported and defined by then
are at hand. Ids that start with `plain.` are those
of plain_pack/, which is checked as a student would have it, from its checks file.

A cause is a listed mistake or one of the engine's general ones; a mere symptom, such as a crash or
a wrong shape, is none. Whether the cause is the true one is not judged. A line counts if the search
names a marked one; the line that a crash quotes does not count. Answers that turn out to be right,
or whose definition does not run, are counted and set aside.
"""

import argparse
import ast
import contextlib
import linecache
import math
import os
import re
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coursekit import check, packs
from coursekit.exercises import Exercise, Report, exercises_of, find, recorded
from coursekit.exercises.key import key_for
from coursekit.exercises.library import look_up
from coursekit.exercises.search import find_lines
from coursekit.models.activations import sigmoid

HERE = Path(__file__).resolve().parent
SYMPTOMS = {None, "exception", "wrong-shape", "not-finite", "timeout"}


@dataclass
class Answer:
    id: str
    mistakes: int
    source: str
    faulty: set[int]

    @property
    def loops(self) -> bool:
        return any(isinstance(n, ast.For | ast.While) for n in ast.walk(ast.parse(self.source)))

    def defined(self) -> object:
        """As a notebook's cell would define it."""
        exercise = find(self.id)
        names = {"__name__": "__main__", "np": np, "math": math, "sigmoid": sigmoid}
        run_cell(definitions_before(exercise), names)
        names |= exercise.stand_ins
        run_cell(self.source, names)
        return names[exercise.name]


def run_cell(source: str, names: dict) -> None:
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    exec(compile(source, file, "exec"), names)


def definitions_before(exercise: Exercise) -> str:
    """The lesson's imports, functions, classes and constants, up to the exercise."""
    kept = []
    for lesson in (each for each in packs.COURSE.lessons if each.prefix == exercise.prefix):
        for node in ast.parse(lesson.source.read_text(encoding="utf-8")).body:
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name) if name == exercise.name:
                    break
                case ast.Import() | ast.ImportFrom() | ast.FunctionDef() | ast.ClassDef():
                    kept.append(node)
                case ast.Try([ast.Import(), *_]) | ast.Assign([ast.Name()], ast.Constant()):
                    kept.append(node)
    return "\n".join(map(ast.unparse, kept))


@dataclass
class Result:
    answer: Answer
    report: Report
    seconds: float

    @property
    def cause(self) -> bool:
        return self.report.diagnosis not in SYMPTOMS

    @property
    def line(self) -> bool:
        finding, lines = self.report.finding, [t.rstrip() for t in self.answer.source.split("\n")]
        for place in finding.places if finding else ():
            listed = list(finding.listings[place.listing].lines)
            starts = (n for n in range(len(lines)) if lines[n : n + len(listed)] == listed)
            if any(start + place.line in self.answer.faulty for start in starts):
                return True
        return False

    @property
    def innocent(self) -> bool:
        return bool(self.report.finding) and not self.line


def read(path: Path) -> list[Answer]:
    answers = []
    for block in re.split(r"(?m)^== ", path.read_text(encoding="utf-8"))[1:]:
        heading, *lines = block.rstrip().splitlines()
        exercise_id, *count = heading.split()
        faulty = {number for number, line in enumerate(lines, 1) if "#!" in line}
        source = "".join(line.partition("#!")[0].rstrip() + "\n" for line in lines)
        answers.append(Answer(exercise_id, int(count[0]) if count else 1, source, faulty))
    return answers


def hand_out_plain_pack() -> None:
    exercises = exercises_of(packs.load(HERE / "plain_pack").lessons[0])
    Path(f"plain{recorded.SUFFIX}").write_text(recorded.record(exercises), encoding="utf-8")


def measured(answer: Answer, function: object, busy: bool) -> Result:
    clock = _processor_time if busy else time.perf_counter
    start = clock()
    report = check(answer.id, function, explain=not busy)
    if busy and report.status != "passed":
        found = look_up(answer.id)
        keys = getattr(found, "keys", None) or [key_for(found)]
        report = report.pointing_at(find_lines(function, find(answer.id), keys, 2.7, wait=60))
    return Result(answer, report, clock() - start)


def _processor_time() -> float:
    return sum(os.times()[:4])


def row(label: str, results: list[Result]) -> str:
    def share(test) -> str:
        return f"{sum(map(test, results)) / len(results):.1%}"

    times = [result.seconds for result in results]
    cells = [
        share(lambda r: r.cause or r.line),
        share(lambda r: r.cause),
        share(lambda r: r.line),
        share(lambda r: r.innocent),
        f"{statistics.median(times):.2f} s",
        f"{max(times):.2f} s",
    ]
    return f"| {label} | {len(results)} | {' | '.join(cells)} |"


def table(results: list[Result]) -> str:
    course = [result for result in results if not result.answer.id.startswith("plain.")]
    plain = [result for result in results if result.answer.id.startswith("plain.")]
    groups = {
        "The course": course,
        "with loops": [result for result in course if result.answer.loops],
        "without loops": [result for result in course if not result.answer.loops],
        "one mistake": [result for result in course if result.answer.mistakes == 1],
        "two mistakes": [result for result in course if result.answer.mistakes > 1],
        "Plain Python": plain,
        "plain, one mistake": [result for result in plain if result.answer.mistakes == 1],
        "plain, two mistakes": [result for result in plain if result.answer.mistakes > 1],
    }
    heading = (
        "| | Answers | Cause or line | Cause | Line | Only innocent lines | Median | Longest |"
    )
    rows = [row(label, group) for label, group in groups.items() if group]
    return "\n".join([heading, "|---" * 8 + "|", *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path, help="by default, the held-out answers")
    parser.add_argument("--each", action="store_true", help="print a line for each answer")
    parser.add_argument("--busy", action="store_true", help="count processor time, not the clock's")
    parser.add_argument("--no-fork", action="store_true", help="search as on Windows and macOS")
    options = parser.parse_args()
    files = options.files or sorted(HERE.glob("answers/held_out*.txt"))
    answers = [answer for path in files for answer in read(path)]
    if not answers:
        parser.error("there are no answers to measure")
    if options.no_fork and hasattr(os, "fork"):
        del os.fork
    results, broken = [], 0
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        hand_out_plain_pack()
        for number, answer in enumerate(answers, 1):
            try:
                function = answer.defined()
            except Exception as error:
                print(f"{number} {answer.id} does not run: {error!r}", flush=True)
                broken += 1
                continue
            result = measured(answer, function, options.busy)
            results.append(result)
            if options.each:
                found = "line" if result.line else "INNOCENT" if result.innocent else "-"
                cause = result.report.diagnosis or result.report.status
                print(f"{number} {answer.id} {cause} {found} {result.seconds:.2f}", flush=True)
    wrong = [result for result in results if result.report.status in ("failed", "error")]
    print(table(wrong))
    partial = sum(r.line and r.report.finding.edits == 0 for r in wrong)
    print(f"\nOf the lines, {partial} were named as mending only a part of the answer.")
    print(f"Set aside: {len(results) - len(wrong)} right or blank, {broken} that do not run.")


if __name__ == "__main__":
    main()
