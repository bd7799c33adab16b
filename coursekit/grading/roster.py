"""Who is in the class: a roster, or a gradebook from an LMS, matched with who handed in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from coursekit import tables
from coursekit.grading.records import Result, Student, in_order
from coursekit.tables import Row, Table, TableError, fold

_NAMES = ("Full name", "Name", "Student name", "Student")
_FIRST_NAMES = ("First name", "Given name", "Firstname")
_LAST_NAMES = ("Last name", "Surname", "Family name", "Lastname")
_IDS = (
    *("ID", "Username", "Identifier", "Student ID", "User ID", "ID number", "Student number"),
    *("Login", "SIS Login ID", "SIS User ID", "Email", "E-mail", "Email address"),
)
_COLUMNS = (*_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_IDS)
_PARTICIPANT = re.compile(r"(\D{3,})(\d+)")  # "Participant 12", in Moodle's language of the day
NUMBER = re.compile(r"\d+(?:[.,]\d+)?|[.,]\d+")


@dataclass(frozen=True)
class Person:
    """`ids` are all that the row knows them by, folded: numbers, logins and addresses."""

    student: Student
    ids: frozenset[str]
    row: Row


@dataclass(frozen=True)
class Roster:
    """`lms` is the system that exported the table, if any did."""

    table: Table
    lms: str | None
    people: tuple[Person, ...]

    @classmethod
    def read(cls, path: Path) -> "Roster":
        try:
            table = tables.read(path, _COLUMNS)
        except TableError as error:
            table = tables.read(path)  # raises again, unless only the titles were unknown
            if not moodle_maximum(table):
                raise TableError(
                    f"{table.name} needs a column of names or ids, titled such as Name, "
                    f"Last name, ID or Username. Its first row is {table.header.cells[:8]}."
                ) from error
        lms = _exporter(table)
        people = _people(table, lms)
        if not people:
            raise TableError(f"{table.name} lists no students.")
        lines: dict[str, int] = {}
        for person in people:
            first = lines.setdefault(fold(person.student.key), person.row.line)
            if first != person.row.line:
                raise TableError(
                    f"{table.name}: lines {first} and {person.row.line} are both "
                    f"{person.student.label}. Remove one, or give each an ID of their own."
                )
        return cls(table, lms, people)

    def match(self, students: Collection[Student]) -> dict[str, Person]:
        """By each student's key. Whoever could be either of two people is left out."""
        by_id = {fold(person.student.id or ""): person for person in self.people}
        # An LMS's own ids settle it: a namesake who has left must not get another's row.
        own = [student for student in students if self.lms and student.lms == self.lms]
        found = {s.key: by_id[fold(s.id or "")] for s in own if fold(s.id or "") in by_id}
        others = {s.key: s for s in students if not self.lms or s.lms != self.lms}
        for of_student, of_person in (
            (lambda s: {_letters(s.name)}, _spellings),
            # Moodle's participant numbers mean nothing outside their assignment.
            (lambda s: set() if s.lms == "moodle" else {fold(s.id or s.name)}, lambda p: p.ids),
        ):
            taken = {person.row.line for person in found.values()}
            left = [student for key, student in others.items() if key not in found]
            pairs = _sole_pairs(left, self.people, of_student, of_person)
            found |= {key: p for key, p in pairs.items() if p.row.line not in taken}
        return found

    def check(self, results: Sequence[Result]) -> tuple[list[Result], list[Student]]:
        """The results under the roster's spelling of each name, and who handed in nothing."""
        found = self.match({result.student for result in results})
        stranger = f"This student cannot be matched with one row of {self.table.name}."
        checked = []
        for result in results:
            student = result.student
            if person := found.get(student.key):
                listed = person.student
                if listed.name == listed.id:  # the roster has no names
                    listed = replace(listed, name=student.name)
                named = replace(student, name=listed.name) if student.id else listed
                checked.append(replace(result, student=named))
            else:
                checked.append(replace(result, flags=(*result.flags, stranger)))
        present = {person.row.line for person in found.values()}
        missing = [person.student for person in self.people if person.row.line not in present]
        return sorted(checked, key=in_order), missing


def moodle_maximum(table: Table) -> int | None:
    """The position of "Maximum Grade" in a Moodle worksheet, told by form: titles are localised."""
    first = [_PARTICIPANT.fullmatch(row.cells[0]) for row in table.rows]
    if len({match and fold(match[1]) for match in first}) != 1 or not first[0]:
        return None
    for column in reversed(range(2, len(table.header.cells) - 2)):
        cells = [row.cells[column] for row in table.rows]
        if all(map(NUMBER.fullmatch, cells)) and len(set(map(number, cells))) == 1:
            return column
    return None


def number(text: str) -> float:
    return float(text.replace(",", "."))


def _exporter(table: Table) -> str | None:
    titles = set(map(fold, table.header.cells))
    if {"student", "id", "section"} <= titles:
        return "canvas"
    if "username" in titles and any(re.search(r"\|\s*\d+$", title) for title in titles):
        return "blackboard"
    return "moodle" if moodle_maximum(table) else None


def _people(table: Table, lms: str | None) -> tuple[Person, ...]:
    id_columns = [c for title in _IDS if (c := table.find(title)) is not None]
    whole, first, last = table.find(*_NAMES), table.find(*_FIRST_NAMES), table.find(*_LAST_NAMES)
    if first is not None and last is None:  # "Name" beside "First name" is the surname
        whole, last = None, whole
    elif last is not None and first is None:
        whole, first = None, whole
    name_columns = [whole] if whole is not None else [c for c in (first, last) if c is not None]
    if lms == "moodle" and not name_columns and len({row.cells[1] for row in table.rows}) > 2:
        name_columns = [1]  # unless marking is anonymous, and this is the status
    people = []
    for row in table.rows:
        name = " ".join(" ".join(row.cells[column] for column in name_columns).split())
        ids = [_id(row.cells[column]) for column in id_columns if row.cells[column]]
        if lms == "moodle":
            ids = [_PARTICIPANT.sub(r"\2", row.cells[0]), *ids]
        elif lms:  # Canvas has rows of points and of settings, without an id.
            own = _id(row.cells[table.column("ID" if lms == "canvas" else "Username")])
            name, ids = (name, [own, *ids]) if own else ("", [])
        if name or ids:
            known = {fold(part) for text in ids for part in (text, text.partition("@")[0])}
            student = Student(name or ids[0], lms, ids[0] if ids else None)
            people.append(Person(student, frozenset(known), row))
    return tuple(people)


def _id(cell: str) -> str:
    """A column of ids with a gap, as Canvas's has, comes back from pandas as 11.0, 12.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _letters(name: str) -> str:
    """Without spaces, punctuation and accents, as a file name may have it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def _spellings(person: Person) -> set[str]:
    """Given name first or last, wherever the one ends and the other starts."""
    words = re.split(r"[\s,]+", person.student.name)
    return {_letters("".join(words[n:] + words[:n])) for n in range(len(words))} - {""}


def _sole_pairs(
    students: Iterable[Student],
    people: Iterable[Person],
    of_student: Callable[[Student], Iterable[str]],
    of_person: Callable[[Person], Iterable[str]],
) -> dict[str, Person]:
    """Students and people who share a key with each other, and with nobody else."""
    index = defaultdict(list)
    for person in people:
        for key in of_person(person):
            index[key].append(person)
    candidates = {s.key: [p for key in of_student(s) for p in index[key]] for s in students}
    claims = Counter(person.row.line for found in candidates.values() for person in found)
    return {
        key: found[0]
        for key, found in candidates.items()
        if len(found) == 1 and claims[found[0].row.line] == 1
    }
