"""Scores that the instructor sets by hand, in a file that grading reads and never changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from coursekit import tables
from coursekit.grading.assignment import Assignment
from coursekit.grading.records import ByHand, Grades, Mark, Result, Student, in_order
from coursekit.grading.roster import NUMBER, number
from coursekit.tables import TableError, fold

FILE = "overrides.csv"
COLUMNS = ("student", "exercise", "score", "comment")


@dataclass(frozen=True)
class Override:
    """Without an `exercise`, the score is the whole lesson's."""

    place: str  # the file and line, for messages
    student: str
    lesson: str
    exercise: str | None
    score: float
    comment: str


def read(path: Path, assignment: Assignment) -> list[Override]:
    table = tables.read(path, COLUMNS)
    student, exercise, score = (table.column(title) for title in COLUMNS[:3])
    comment = table.find("comment")
    overrides = []
    for row in table.rows:
        place, text = f"{table.name}, line {row.line}", row.cells[score]
        lesson, exercise_id, most = _target(row.cells[exercise], assignment, place)
        if not NUMBER.fullmatch(text) or number(text) > most:
            raise TableError(f"{place}: the score must be from 0 to {most:g}, not {text!r}.")
        remark = "" if comment is None else row.cells[comment]
        overrides.append(
            Override(place, row.cells[student], lesson, exercise_id, number(text), remark)
        )
    return overrides


def apply(overrides: Sequence[Override], grades: Grades, assignment: Assignment) -> Grades:
    rows: dict[str, list[Result]] = defaultdict(list)
    for result in grades.results:
        rows[result.student.key].append(result)
    known: dict[str, dict[str, Student]] = defaultdict(dict)
    for student in (*(result.student for result in grades.results), *grades.missing):
        for name in (student.name, student.id or student.name, student.label):
            known[fold(name)][student.key] = student

    # Exercises first, so that a lesson's score records the total that it really replaced.
    for override in sorted(overrides, key=lambda override: not override.exercise):
        student = _named(override, known)
        own = rows[student.key]
        if not any(row.counts and row.lesson == override.lesson for row in own):
            _make_row(override, student, own, assignment)
        own[:] = [
            _changed(row, override) if row.counts and row.lesson == override.lesson else row
            for row in own
        ]
    results = sorted((row for own in rows.values() for row in own), key=in_order)
    return replace(
        grades, results=results, missing=[s for s in grades.missing if s.key not in rows]
    )


def _target(name: str, assignment: Assignment, place: str) -> tuple[str, str | None, float]:
    """The lesson, the exercise if one is named, and the most that it can score."""
    for lesson in assignment.lessons:
        if fold(name) == fold(lesson):
            return lesson, None, sum(exercise.points for exercise in assignment.exercises(lesson))
    known = {
        fold(exercise.id): (lesson, exercise.id, exercise.points)
        for lesson in assignment.candidates([fold(name)])
        for exercise in assignment.exercises(lesson)
    }
    if fold(name) not in known:
        choice = f" Did you mean one of {', '.join(known)}?" if known else ""
        raise TableError(f"{place}: {name!r} is no exercise's id and no lesson's name.{choice}")
    return known[fold(name)]


def _named(override: Override, known: dict[str, dict[str, Student]]) -> Student:
    # A name copied from the gradebook may carry the apostrophe that keeps it from being a formula.
    name = fold(override.student)
    found = [*(known.get(name) or known.get(name.removeprefix("'"), {})).values()]
    if not found:
        raise TableError(
            f"{override.place}: there is no student {override.student!r}. "
            "Give the name or id as the gradebook has it."
        )
    if len(found) > 1:
        labels = " or ".join(repr(student.label) for student in found)
        raise TableError(f"{override.place}: {override.student!r} is ambiguous. Write {labels}.")
    return found[0]


def _make_row(
    override: Override, student: Student, own: list[Result], assignment: Assignment
) -> None:
    """For work that was marked outside the grader. It settles a file that could not be read."""
    if override.exercise:
        raise TableError(
            f"{override.place}: {student.label} has no graded notebook for {override.lesson}. "
            f"To score the whole lesson, write {override.lesson} as the exercise."
        )
    row = next((row for row in own if row.problem and row.needs_person), None)
    if row:
        own.remove(row)
    marks = (Mark.not_graded(e, "Marked by hand.") for e in assignment.exercises(override.lesson))
    own.append(replace(row or Result("", student), lesson=override.lesson, exercises=tuple(marks)))


def _changed(result: Result, override: Override) -> Result:
    if (override.exercise or override.lesson) in dict(result.changes):
        raise TableError(f"{override.place}: an earlier line already sets this score.")
    if not override.exercise:
        return replace(result, by_hand=ByHand(override.score, result.score, override.comment))
    marks = (
        replace(m, score=override.score, by_hand=ByHand(override.score, m.score, override.comment))
        if m.id == override.exercise
        else m
        for m in result.exercises
    )
    return replace(result, exercises=tuple(marks))
