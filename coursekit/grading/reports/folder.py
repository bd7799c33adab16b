"""The files of a results folder."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path

from coursekit.grading import overrides
from coursekit.grading.assignment import Assignment
from coursekit.grading.records import Grades
from coursekit.grading.reports import gradebook, pages
from coursekit.grading.reports.upload import Upload
from coursekit.grading.store import SAVED, replacing

_WRITTEN = ("gradebook.csv", "upload.csv", "results.json", "report.html", "feedback")


def claim(out: Path, inputs: Iterable[Path]) -> None:
    """Make sure that writing there will destroy nothing of the instructor's."""
    if out.exists() and not out.is_dir():
        raise NotADirectoryError(f"--out needs a folder, and {out} is a file.")
    read = {path.resolve() for path in inputs}
    if out.resolve() in read:
        raise ValueError(f"--out needs a folder of its own, and {out} is being read.")
    for path in (out / name for name in _WRITTEN):
        if path.resolve() in read or (path.exists() and not (out / SAVED).is_dir()):
            raise ValueError(f"Grading would replace {path}. Move it, or choose another --out.")


def write(out: Path, grades: Grades, assignment: Assignment) -> Iterator[str]:
    """Yields what the instructor should be told."""
    _write_text(out / "results.json", gradebook.as_json(grades))
    yield from _write_table(out / "gradebook.csv", gradebook.as_csv(grades))
    _write_text(out / "report.html", pages.class_report(grades, assignment))

    (out / "feedback").mkdir(exist_ok=True)
    stale = {path.name for path in (out / "feedback").iterdir()}
    for name, text in pages.feedback(grades, assignment):
        _write_text(out / "feedback" / name, [text])
        stale.discard(name)
    for name in filter(pages.PAGE_NAME.fullmatch, stale):
        (out / "feedback" / name).unlink(missing_ok=True)
    for folder in (out, out / SAVED, out / "feedback"):
        for draft in folder.glob(".*.partial"):  # left by a run that was killed
            draft.unlink(missing_ok=True)

    if not (out / overrides.FILE).exists():
        _write_text(out / overrides.FILE, ["\ufeff", ",".join(overrides.COLUMNS), "\r\n"])
    yield from _write_table(out / "upload.csv", None)  # an old one would hold old marks
    yield f"Wrote report.html, gradebook.csv, results.json and feedback to {out}"


def write_upload(out: Path, upload: Upload, grades: Grades, assignment: Assignment) -> list[str]:
    content, remarks = upload.fill(grades.results, assignment.lessons)
    kept = [*_write_table(out / "upload.csv", content)]
    return [*kept, f"Upload {out / 'upload.csv'}", *(f"  {remark}" for remark in remarks)]


def _write_text(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as stream:
        stream.writelines(piece.encode("utf-8", errors="replace") for piece in pieces)


def _write_table(path: Path, content: bytes | None) -> Iterator[str]:
    """Replace the file, or remove it. One that has been edited since it was written is kept."""
    record = path.parent / SAVED / f"{path.name}.digests"
    ours = record.read_text(encoding="ascii").split() if record.exists() else []
    if path.exists() and sha256(path.read_bytes()).hexdigest() not in ours:
        names = (path.with_suffix(f".edited-{n}.csv") for n in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        yield (
            f"{path.name} had been edited, and is kept as {kept.name}. "
            f"Scores that are to last belong in {overrides.FILE}."
        )
    if content is None:
        path.unlink(missing_ok=True)
        return
    # Recorded first, and beside the old digest, so that a kill in between does no harm.
    _write_text(record, [" ".join([*ours[-1:], sha256(content).hexdigest()])])
    with replacing(path) as stream:
        stream.write(content)
