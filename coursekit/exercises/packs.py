"""An instructor's pack: a folder with pack.toml, lessons/ and exercises/."""

import re
import runpy
import tomllib
from pathlib import Path

from coursekit.catalog import LESSONS, Lesson
from coursekit.exercises.exercise import Exercise
from coursekit.student_code import Failure

MANIFEST = "pack.toml"
_VERSION = 1


def containing(path: Path) -> Path | None:
    """The pack that `path` is, or whose lessons folder or lesson it is."""
    return next((p for p in [path, *path.parents][:3] if (p / MANIFEST).is_file()), None)


def load(folder: Path) -> dict[Lesson, tuple[Exercise, ...]]:
    """Each lesson with the exercises that it checks. This runs the pack's exercise files."""
    _check_version(folder)
    known: dict[str, Exercise] = {}
    for path in sorted(folder.glob("exercises/*.py")):
        known |= {exercise.id: exercise for exercise in _exercises_in(path)}
    lessons = {}
    for source in sorted(folder.glob("lessons/*.py")):
        calls = r"""^[^#\n]*\bcheck\(\s*["']([^"']+)["']"""
        checked = set(re.findall(calls, source.read_text(encoding="utf-8-sig"), re.MULTILINE))
        if unknown := sorted(checked - set(known)):
            raise ValueError(f"{source} checks {unknown[0]!r}, which is in no file in exercises/.")
        if exercises := tuple(exercise for exercise in known.values() if exercise.id in checked):
            lessons[Lesson(source.stem, exercises[0].prefix, source.stem)] = exercises
    if not lessons:
        raise ValueError(f"No lesson in {folder / 'lessons'} calls `check` on an exercise.")
    return lessons


def _check_version(folder: Path) -> None:
    path = folder / MANIFEST
    if not path.is_file():
        raise ValueError(
            f"{folder} is not a pack: it has no {MANIFEST}. `coursekit pack` makes one."
        )
    try:
        version = int(tomllib.loads(path.read_text(encoding="utf-8-sig"))["version"])
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} should hold the line `version = {_VERSION}`.") from None
    if version > _VERSION:
        raise ValueError(f"{folder} is a pack for a newer coursekit. Upgrade to use it.")


def _exercises_in(path: Path) -> tuple[Exercise, ...]:
    if path.stem in {lesson.prefix for lesson in LESSONS}:
        raise ValueError(f"{path}: the course has exercises called {path.stem!r}. Choose another.")
    try:
        exercises = runpy.run_path(str(path), run_name=f"pack_{path.stem}").get("EXERCISES")
    except Exception as error:
        failure = Failure.of(error)
        where = f" at `{failure.line}`" if failure.line else ""
        raise ValueError(f"{path} stops{where} with {failure.kind}: {failure.message}") from None
    if not isinstance(exercises, tuple | list) or not all(
        isinstance(e, Exercise) for e in exercises
    ):
        raise ValueError(f"{path} should end with `EXERCISES = (FIRST, SECOND, ...)`.")
    for exercise in exercises:
        if exercise.prefix != path.stem or not exercise.name.isidentifier():
            raise ValueError(
                f"{path}: the id {exercise.id!r} should be '{path.stem}.<answer's name>'."
            )
    return tuple(exercises)
