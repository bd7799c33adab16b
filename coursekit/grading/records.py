"""What grading produces: a `Result` for each submission, with a `Mark` for each exercise."""

from dataclasses import asdict, dataclass
from typing import Any

FORMAT_VERSION = 1
# Beside the four statuses of `check`: the grader could not judge, so there is no score.
NOT_GRADED = "not graded"
GRADER_FAULT = "The grader failed"  # starts the message, or problem, of what is not the student's


@dataclass(frozen=True, slots=True)
class Student:
    """`id` is Canvas's user id, Moodle's participant id or Blackboard's username."""

    name: str
    lms: str | None = None
    id: str | None = None

    @property
    def key(self) -> str:
        """What tells students apart, even two with one name."""
        return f"{self.lms}:{self.id}" if self.lms else f"name:{self.name}"


@dataclass(frozen=True, slots=True)
class Mark:
    """One exercise of one notebook. `notes` are for the student, `flags` ask for a person."""

    id: str
    status: str
    score: float | None
    max_score: float
    diagnosis: str | None = None
    message: str = ""
    detail: str = ""  # a failing example, for fixed-width type
    source: str = ""
    notes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    retry: bool = False  # it may be the machine's doing, so it is not saved


@dataclass(frozen=True, slots=True)
class Marks:
    """What follows from a notebook's content alone, whoever handed it in."""

    lesson: str | None = None
    exercises: tuple[Mark, ...] = ()
    problem: str | None = None  # why there are no marks
    flags: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Marks":
        exercises = tuple(
            Mark(**{**mark, "notes": tuple(mark["notes"]), "flags": tuple(mark["flags"])})
            for mark in data["exercises"]
        )
        return cls(data["lesson"], exercises, data["problem"], tuple(data["flags"]))


@dataclass(frozen=True, slots=True)
class Result:
    """One row of the gradebook. A file that could not be graded has a `problem` and no lesson."""

    file: str
    student: Student
    lesson: str | None = None
    exercises: tuple[Mark, ...] = ()
    problem: str | None = None
    late: bool = False
    submitted: str | None = None  # ISO 8601, where the LMS says
    superseded_by: str | None = None  # the file that counts in place of this one
    notes: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()

    @property
    def score(self) -> float | None:
        """None, never zero, unless every exercise could be judged."""
        scores = [mark.score for mark in self.exercises if mark.score is not None]
        return sum(scores) if scores and len(scores) == len(self.exercises) else None

    @property
    def max_score(self) -> float | None:
        return sum(mark.max_score for mark in self.exercises) if self.exercises else None

    @property
    def needs_person(self) -> tuple[str, ...]:
        """Every reason why a person should look at this row; empty if there is none."""
        if self.superseded_by:
            return ()
        return self.flags + tuple(f"{m.id}: {flag}" for m in self.exercises for flag in m.flags)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "student": self.student.name,
            "lms": self.student.lms,
            "student_id": self.student.id,
            "lesson": self.lesson,
            "score": self.score,
            "max_score": self.max_score,
            "problem": self.problem,
            "late": self.late,
            "submitted": self.submitted,
            "superseded_by": self.superseded_by,
            "notes": self.notes,
            "needs_person": self.needs_person,
            "exercises": [asdict(mark) for mark in self.exercises],
        }
