"""The results folder: marks saved as they come, so that a run can resume, and results.json."""

import hashlib
import inspect
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, is_dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from coursekit.datasets import DATA
from coursekit.grading.assignment import Assignment
from coursekit.grading.notebook import Cell
from coursekit.grading.records import FORMAT_VERSION, Marks, Result
from coursekit.grading.sandbox import KIT

_SAVED = ".saved"


class Store:
    """One file a notebook, named by its content, and good while its exercises stay the same."""

    def __init__(self, folder: Path, assignment: Assignment) -> None:
        self.folder = folder
        self._fingerprint = cache(partial(_fingerprint, assignment))
        (folder / _SAVED).mkdir(parents=True, exist_ok=True)

    @staticmethod
    def key(cells: Sequence[Cell]) -> str:
        content = json.dumps([(cell.is_code, cell.source, cell.shown) for cell in cells])
        return hashlib.sha256(content.encode("ascii")).hexdigest()

    def load(self, key: str) -> Marks | None:
        # Whatever is missing, damaged, stale or of another version is simply graded again.
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self._path(key).read_bytes())
            marks = Marks.from_json(saved["marks"])
            current = FORMAT_VERSION, self._fingerprint(marks.lesson)
            if (saved["version"], saved["fingerprint"]) == current:
                return marks
        return None

    def save(self, key: str, marks: Marks) -> None:
        if marks.lesson and not any(mark.retry for mark in marks.exercises):
            saved = {"version": FORMAT_VERSION, "fingerprint": self._fingerprint(marks.lesson)}
            with replacing(self._path(key)) as stream:
                stream.write(json.dumps({**saved, "marks": asdict(marks)}))

    def finish(self, results: Iterable[Result]) -> None:
        with replacing(self.folder / "results.json") as stream:
            write_json(results, stream)

    def _path(self, key: str) -> Path:
        return self.folder / _SAVED / f"{key}.json"


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """Write a file whole or not at all. Line ends are written as given."""
    partial_file = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial_file.open("w", encoding=encoding, newline="") as stream:
            yield stream
        partial_file.replace(path)
    finally:
        partial_file.unlink(missing_ok=True)


def write_json(results: Iterable[Result], stream: IO[str]) -> None:
    """One submission a line, so that a large class is never held as text."""
    stream.write(f'{{"version": {FORMAT_VERSION}, "submissions": [')
    for index, result in enumerate(results):
        stream.write(("\n" if index == 0 else ",\n") + json.dumps(result.to_json()))
    stream.write("\n]}\n")


def _fingerprint(assignment: Assignment, lesson: str) -> str:
    """Changes with all that a mark rests on: the exercises, the kit, its data and the settings."""
    settings = assignment.seed, assignment.limits, assignment.sandboxed, sys.version, np.__version__
    digest = hashlib.sha256(repr(settings).encode("utf-8"))
    for part in _describe(tuple(assignment.lessons[lesson]), {}):
        digest.update(part.encode("utf-8") if isinstance(part, str) else part)
    folders = [KIT / name for name in ("exercises", "grading", "models", "worlds")]
    for source in (*sorted(KIT.glob("*.py")), *folders, DATA, *assignment.sources):
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _describe(value: Any, seen: dict[int, Any]) -> Iterator[str | bytes]:
    """Like a pickle, but the same in every run, and with a function's code rather than its name."""
    if isinstance(value, str | bytes | int | float | complex | np.generic | None):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield repr(value.shape)
        yield repr(value.tolist()) if value.dtype.hasobject else value.tobytes()
    elif id(value) not in seen:
        seen[id(value)] = value
        yield type(value).__name__
        for part in _parts(value):
            yield from _describe(part, seen)


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if inspect.iscode(value):
        return value.co_code, value.co_consts, value.co_names
    if inspect.isfunction(value := getattr(value, "__wrapped__", value)):
        file = Path(value.__code__.co_filename)
        source = hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
        if KIT in file.parents:  # covered whole, and its closures may hold caches
            return (value.__qualname__,)
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return source, value.__code__, value.__defaults__, closure
    return vars(value).values() if is_dataclass(value) and not isinstance(value, type) else ()
