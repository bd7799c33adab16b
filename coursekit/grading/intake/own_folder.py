"""A student's own folder, as `coursekit lab` makes it: all of it is one person's work."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from coursekit.grading.intake.downloads import HandIn
from coursekit.grading.intake.lms import Origin
from coursekit.grading.records import Student

_MANIFEST = ".coursekit.json"


def is_own(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and (paths[0] / _MANIFEST).is_file()


def select(hand_ins: Sequence[HandIn], folder: Path, lessons: Collection[str]) -> list[HandIn]:
    """Its notebooks without the backups. One under its lesson's own name outranks any copy."""
    student = Student(folder.resolve().name)
    usual = {(f"{lesson}.ipynb",) for lesson in lessons}
    return [
        replace(hand_in, origin=Origin(student, attempt=hand_in.file.parts in usual), notes=())
        for hand_in in hand_ins
        if hand_in.file.suffix == ".ipynb" and not hand_in.is_backup and not hand_in.file.members
    ]
