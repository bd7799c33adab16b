"""`check` and `hint`, and the course's exercises: one module a lesson, named by its prefix."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from coursekit.catalog import LESSONS
from coursekit.exercises import recorded
from coursekit.exercises.assess import assess
from coursekit.exercises.attempt import Attempt, Call, attempt
from coursekit.exercises.exercise import Exercise, Fault, Mistake
from coursekit.exercises.key import AnswerKey
from coursekit.exercises.report import Report

__all__ = [
    "AnswerKey",
    "Attempt",
    "Call",
    "Exercise",
    "Fault",
    "Hint",
    "Mistake",
    "Report",
    "assess",
    "attempt",
    "check",
    "exercises_of",
    "find",
    "hint",
]

_hints_asked: Counter[str] = Counter()


def exercises_of(prefix: str) -> tuple[Exercise, ...]:
    """A lesson's exercises, in the order of its notebook."""
    return tuple(import_module(f"{__name__}.{prefix}").EXERCISES)


def find(exercise_id: str) -> Exercise:
    if recording := _handed_out(exercise_id):
        return recording.exercise
    prefix, prefixes = exercise_id.partition(".")[0], [lesson.prefix for lesson in LESSONS]
    nearest = get_close_matches(prefix, prefixes, n=1)
    known = {exercise.id: exercise for near in nearest for exercise in exercises_of(near)}
    if exercise_id not in known:
        choice = f"Did you mean one of {', '.join(known)}?" if known else ""
        if prefix not in prefixes:
            choice += (
                f" If it is your instructor's, put {prefix}{recorded.SUFFIX} beside this notebook."
            )
        raise ValueError(f"There is no exercise {exercise_id!r}. {choice.strip()}")
    return known[exercise_id]


def _handed_out(exercise_id: str) -> recorded.Recording | None:
    """A pack's exercise, from the checks file in the notebook's folder."""
    if not isinstance(exercise_id, str):
        raise TypeError('The first argument is the exercise\'s id, such as "descent.gradient".')
    path = Path(exercise_id.partition(".")[0] + recorded.SUFFIX)
    if not path.is_file():
        return None
    recordings = recorded.read(path)
    if exercise_id not in recordings:
        raise ValueError(
            f"There is no exercise {exercise_id!r}; {path} has {', '.join(recordings)}."
        )
    return recordings[exercise_id]


_key_for = cache(AnswerKey.of)


def check(exercise_id: str, answer: Any) -> Report:
    """Try `answer`, a function or a value, and say what is wrong with it, if anything."""
    if recording := _handed_out(exercise_id):
        return recording.check(answer)
    exercise = find(exercise_id)
    key = _key_for(exercise)
    return assess(exercise, key, attempt(answer, key.cases, exercise.stand_ins, exercise.seconds))


@dataclass(frozen=True, repr=False)
class Hint:
    """The hints shown so far, in Markdown, out of `total`."""

    shown: tuple[str, ...]
    total: int

    def __repr__(self) -> str:
        parts = [f"**Hint {n} of {self.total}.** {text}" for n, text in enumerate(self.shown, 1)]
        if len(self.shown) < self.total:
            parts.append("*Run this again for the next hint.*")
        return "\n\n".join(parts)

    _repr_markdown_ = __repr__


def hint(exercise_id: str) -> Hint:
    """One more hint each time it is called: a nudge, then the formula, then the steps."""
    hints = find(exercise_id).hints
    _hints_asked[exercise_id] += 1
    return Hint(hints[: _hints_asked[exercise_id]], len(hints))
