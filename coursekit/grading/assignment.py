"""What to grade against: the course or a pack, a seed for the inputs, and limits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from coursekit import catalog
from coursekit.catalog import Lesson
from coursekit.exercises import Exercise, exercises_of, packs
from coursekit.grading.limits import Limits


@dataclass(frozen=True)
class Pack:
    """An instructor's own exercises. They travel by value, so a worker needs no `folder`."""

    folder: Path
    exercises: Mapping[Lesson, Sequence[Exercise]]

    @classmethod
    def load(cls, folder: Path) -> "Pack":
        return cls(folder.resolve(), packs.load(folder))


@dataclass(frozen=True)
class Assignment:
    """The default is the course with the inputs that `check` uses, so that the two agree."""

    pack: Pack | None = None
    seed: int = 0
    limits: Limits = Limits()
    sandboxed: bool = True
    # Kept out of the sandbox even if inside Python's own folders: submissions, results, packs.
    hidden: tuple[Path, ...] = ()

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        """By name, in the order of the course."""
        lessons = self.pack.exercises if self.pack else catalog.LESSONS
        return {lesson.name: lesson for lesson in lessons}

    def candidates(self, exercise_ids: Collection[str]) -> list[str]:
        """The lessons that may hold these exercises, told without loading any."""
        prefixes = {exercise_id.partition(".")[0] for exercise_id in exercise_ids}
        return [name for name, one in self.lessons.items() if self.pack or one.prefix in prefixes]

    def exercises(self, name: str) -> Sequence[Exercise]:
        """The course's are imported only now, since some bring heavy libraries with them."""
        lesson = self.lessons[name]
        return self.pack.exercises[lesson] if self.pack else exercises_of(lesson.prefix)
