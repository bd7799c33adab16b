"""What to grade against: lessons with their exercises, a seed for the inputs, and limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from coursekit import catalog
from coursekit.exercises import Exercise, exercises_of
from coursekit.grading.limits import Limits


class CourseLessons(Mapping[str, Sequence[Exercise]]):
    """The course's own. It holds nothing, so each worker imports them for itself."""

    def __getitem__(self, lesson: str) -> Sequence[Exercise]:
        return exercises_of(_prefixes()[lesson])

    def __iter__(self) -> Iterator[str]:
        return iter(_prefixes())

    def __len__(self) -> int:
        return len(_prefixes())


@cache
def _prefixes() -> dict[str, str]:
    return {
        lesson.name: lesson.prefix
        for lesson in catalog.LESSONS
        if find_spec(f"coursekit.exercises.{lesson.prefix}")
    }


@dataclass(frozen=True)
class Assignment:
    """The default is the course with the inputs that `check` uses, so that the two agree.

    Exercises travel to workers by cloudpickle, and stand-ins and cases go on into the sandbox,
    where only the kit can be imported. So load any others with `runpy.run_path`, or name their
    modules to `cloudpickle.register_pickle_by_value`.
    """

    lessons: Mapping[str, Sequence[Exercise]] = field(default_factory=CourseLessons)
    seed: int = 0
    limits: Limits = Limits()
    sandboxed: bool = True
    # Kept out of the sandbox even if inside Python's own folders: submissions, results, packs.
    hidden: tuple[Path, ...] = ()
    # Files besides the exercises' own modules, a change to which makes saved results stale.
    sources: tuple[Path, ...] = ()
