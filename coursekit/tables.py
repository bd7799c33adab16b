"""The one reader of users' tables: rosters, gradebooks and the playground's own data.

`read` gives the cells of a file as text, and can write the file back with some cells changed.
`examples` gives numbers and labels, from a file, a DataFrame or arrays.
"""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from coursekit.arrays import Array

MAX_BYTES = 20_000_000
MAX_ROWS = 100_000
MAX_CELLS = 5_000_000
_HEAD = 100  # the separator and the header are sought in this many rows
# What Excel, Numbers and LibreOffice write. Left to choose among all code pages, a detector
# mistakes short Western files for Central European or Chinese ones.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SAVE_AS = 'Save it from your spreadsheet as "CSV UTF-8".'


class TableError(ValueError):
    """The table cannot be read; the message says why, in words for the user."""


def fold(text: str) -> str:
    """What is left of a name when letter case, stray spaces and Unicode form are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` have no surrounding spaces; `source` is the row as the file has it, from `line`."""

    line: int
    cells: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class Table:
    """A file's cells as text.

    `rows` are those below the header, each at least as long as it, without empty rows and
    repeats of the header. `records` is the whole file, titles and all.
    """

    name: str
    header: Row
    rows: tuple[Row, ...]
    records: tuple[Row, ...]
    delimiter: str
    encoding: str
    bom: bytes

    @property
    def titles(self) -> tuple[Row, ...]:
        """The rows above the header that are not empty."""
        return tuple(row for row in self.records if row.line < self.header.line and any(row.cells))

    @property
    def newline(self) -> str:
        source = self.header.source
        return source[len(source.rstrip("\r\n")) :] or "\n"

    def find(self, *names: str) -> int | None:
        """The position of the column with the first of these names that the header has, if any."""
        return _find(self.header.cells, names, self.name)

    def column(self, *names: str) -> int:
        """Like `find`, for a column that must be there."""
        position = self.find(*names)
        if position is None:
            raise _no_column(self.name, names, self.header.cells)
        return position

    def to_bytes(self, changes: Mapping[tuple[int, int], str] | None = None) -> bytes:
        """The file as it was read, byte for byte, but for `changes`: {(row.line, column): text}.

        The text is written as given, so a caller who passes on a user's words must keep them
        from being taken for a formula.
        """
        edits: defaultdict[int, dict[int, str]] = defaultdict(dict)
        for (line, column), text in (changes or {}).items():
            edits[line][column] = text
        if unknown := edits.keys() - {row.line for row in self.records}:
            raise KeyError(f"No row of {self.name} starts at line {min(unknown)}.")
        text = "".join(
            _edited(row.source, edits[row.line], self.delimiter)
            if row.line in edits
            else row.source
            for row in self.records
        )
        try:
            return self.bom + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            letter = text[error.start]
            raise TableError(f"The encoding of {self.name} has no {letter!r}. {_SAVE_AS}") from None


def read(
    path: str | PathLike[str],
    expect: Iterable[str] = (),
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a CSV file as a spreadsheet saves it, or raise a TableError that names the cause.

    The header is the row with the most of the column names in `expect`, and must have one.
    With none expected, it is the first row that is as wide as the rows usually are.
    """
    path = Path(path).expanduser()
    text, encoding, bom = _decode(_contents(path), path.name, encoding)
    delimiter = delimiter or _delimiter(text)
    records = tuple(_records(text, delimiter, path.name))
    filled = [row for row in records if any(row.cells)]
    if not filled:
        raise TableError(f"{path.name} is empty.")
    header = _header(filled[:_HEAD], tuple(expect), path.name)
    below = [row for row in filled if row.line > header.line and row.cells != header.cells]
    _check_size(path.name, len(below), len(header.cells))
    rows = tuple(_fitted(row, header, delimiter, path.name) for row in below)
    return Table(path.name, header, rows, records, delimiter, encoding, bom)


def _contents(path: Path) -> bytes:
    if path.suffix.lower() in {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}:
        raise TableError(f"{path.name} is a workbook, not a CSV file. {_SAVE_AS}")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableError(f"Cannot read {path.absolute()}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise TableError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB for a table.")
    return data


def _decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str, bytes]:
    """The text, then the encoding and byte-order mark that turn it back into `data`."""
    from chardet import detect

    encoding = (
        encoding or detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise TableError(f"{name} is not text. {_SAVE_AS}")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise TableError(f"{name} is not text in the encoding {encoding}. {_SAVE_AS}") from None
    # These codecs would write a mark of their own, in this machine's byte order.
    unmarked = {"utf-8-sig": "utf-8", "utf-16": "utf-16-be" if data[:1] == b"\xfe" else "utf-16-le"}
    encoding = codecs.lookup(encoding).name
    encoding = (unmarked | {"ascii": "utf-8"}).get(encoding, encoding)  # room for any new text
    return text, encoding, data[: len(data) - len(text.encode(encoding))]


def _delimiter(text: str) -> str:
    from clevercsv import Detector

    lines = (line for line in io.StringIO(text, newline=None) if line.strip())
    sample = "".join(islice(lines, _HEAD))[:30_000]
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","  # one column needs none


def _records(text: str, delimiter: str, name: str) -> Iterator[Row]:
    source: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            source.append(line)
            yield line

    line = 1
    _check_size(name, 1, text.count(delimiter))
    try:
        reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
        for count, cells in enumerate(reader):
            _check_size(name, count - _HEAD, 1)
            yield Row(line, tuple(cell.strip() for cell in cells), "".join(source))
            line += len(source)
            source.clear()
    except csv.Error as error:
        raise TableError(
            f"{name}, line {line}: a quotation mark is unclosed or out of place, "
            f"or a cell is far too long ({error})."
        ) from None


def _check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise TableError(f"{name} is over the limit of {MAX_ROWS:,} rows for a table.")
    if rows * columns > MAX_CELLS:
        raise TableError(f"{name} is over the limit of {MAX_CELLS:,} cells for a table.")


def _width(row: Row) -> int:
    return max(position for position, cell in enumerate(row.cells, 1) if cell)


def _header(rows: Sequence[Row], expect: Sequence[str], name: str) -> Row:
    # Titles are one cell wide and may outnumber the rows, so they have no say in what is usual.
    widths = Counter(width for row in rows if (width := _width(row)) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    first_wide = next(row for row in rows if _width(row) >= usual)
    if not expect:
        return first_wide
    wanted = set(map(fold, expect))

    def matches(row: Row) -> int:
        return len(wanted.intersection(map(fold, row.cells)))

    header = max(rows, key=lambda row: (matches(row), _width(row) >= usual))
    if not matches(header):
        raise _no_column(name, expect, first_wide.cells)
    return header


def _fitted(row: Row, header: Row, delimiter: str, name: str) -> Row:
    columns = len(header.cells)
    if any(row.cells[columns:]):
        raise TableError(
            f"{name}, line {row.line} has {_width(row)} cells, but the header on line "
            f"{header.line} has {columns}. A cell that holds {delimiter!r} needs quotation marks."
        )
    return Row(row.line, row.cells + ("",) * (columns - len(row.cells)), row.source)


def _find(header: Sequence[str], names: Sequence[str], table: str) -> int | None:
    for name in names:
        found = [position for position, cell in enumerate(header) if fold(cell) == fold(name)]
        if len(found) > 1:
            raise _repeated_column(table, name)
        if found:
            return found[0]
    return None


def _repeated_column(table: str, name: str) -> TableError:
    return TableError(f"{table} has several columns named {name!r}. Rename all but one.")


def _no_column(table: str, names: Sequence[str], header: Sequence[str]) -> TableError:
    wanted = " or ".join(map(repr, names))
    return TableError(f"{table} has no column {wanted}. Its columns are {_some(header, 20)}.")


def _some(items: Sequence[object], most: int) -> str:
    shown = ", ".join(repr(item)[:60] for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _edited(source: str, edits: Mapping[int, str], delimiter: str) -> str:
    """One row with new text in some cells. csv.writer would requote the others too."""
    body = source.rstrip("\r\n")
    mark = re.escape(delimiter)
    cells = re.findall(f'{mark}( *"(?:[^"]|"")*"|[^{mark}]*)', delimiter + body)
    cells += [""] * (max(edits) + 1 - len(cells))
    for column, text in edits.items():
        quote = cells[column].startswith('"') or re.search(f'["\r\n{mark}]', text)
        cells[column] = '"' + text.replace('"', '""') + '"' if quote else text
    return delimiter.join(cells) + source[len(body) :]


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled rows: X is (N, M), with NaN for a missing cell, and `classes[t[n]]` is a label.

    `notes` tell the user of every row and column that was left out or has a gap.
    """

    X: Array
    t: Array
    features: tuple[str, ...]
    classes: tuple[str, ...]
    notes: tuple[str, ...] = ()


_NO_LABEL = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_NO_LABEL |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # a formula failed
# "none" and "-" can be classes, but not numbers.
_NO_NUMBER = _NO_LABEL | {"none", "-", "–", "—", "inf", "-inf", "infinity"}


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def examples(
    data: Any,
    label: Any = None,
    *,
    decimal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Examples:
    """The numeric columns and the labels of a user's table.

    `data` is a CSV path or a DataFrame, with `label` the name of a column; or an (N, M) array
    or a DataFrame, with `label` the N labels. `decimal` is "." or ",", for a file that leaves
    it open whether 1.234 is about one or about a thousand.
    """
    if decimal not in (None, ".", ","):
        raise TableError(f'decimal must be "." or ",", not {decimal!r}.')
    named = isinstance(label, str)
    if isinstance(data, str | PathLike):
        table = read(data, [label] if named else [], delimiter=delimiter, encoding=encoding)
        name, unit, places = table.name, "line", [row.line for row in table.rows]
        header = list(table.header.cells)
        columns = [[row.cells[j] for row in table.rows] for j in range(len(header))]
        points_are_decimal = table.delimiter == ","
    else:
        name, unit, points_are_decimal = "The data", "row", True
        header, columns = _text_columns(data, name)
        places = list(range(len(columns[0])))
    if not places:
        raise TableError(f"{name} has no rows below its header.")

    if label is None:
        raise TableError(f"Say which column holds the classes, with label=: {_some(header, 20)}.")
    if named:
        position = _find(header, [label], name)
        if position is None:
            raise _no_column(name, [label], header)
        del header[position]
        labels = columns.pop(position)
    elif np.shape(label) in [(len(places),), (len(places), 1)]:
        labels = [str(value) for value in np.ravel(label)]
    else:
        raise TableError(
            f"{name} has {len(places):,} rows and needs one label for each, "
            f"but the labels have shape {np.shape(label)}."
        )

    def where(rows: Array) -> str:
        return f"{unit}{'s' * (len(rows) > 1)} {_some([places[n] for n in rows], 5)}"

    t, classes = _classes(labels)
    notes = []
    if len(unlabelled := np.flatnonzero(t < 0)):
        notes.append(f"Left out for want of a label: {len(unlabelled):,} ({where(unlabelled)}).")
    columns = [[fold(cell).replace("−", "-") for cell in cells] for cells in columns]
    marks = [_decimal_marks(cells) for cells in columns]
    evident = {found[0] for found in marks if len(found) == 1}
    uses = Counter(map(fold, header))
    features: dict[str, Array] = {}
    for title, cells, found in zip(header, columns, marks, strict=True):
        title = " ".join(title.split())
        if all(cell in _NO_NUMBER for cell in cells):
            notes += [f"Column {title!r} is left out: it is empty."] if title else []
            continue
        if not title:
            notes.append("A column without a name is left out.")
            continue
        if uses[fold(title)] > 1:
            raise _repeated_column(name, title)
        found = [mark for mark in found if mark == (decimal or mark)]
        if not found:
            n = _first_misfit(cells, decimal)
            notes.append(
                f"Column {title!r} is left out: {cells[n][:40]!r} in {unit} {places[n]} "
                "is not a number, or is not written like the others."
            )
            continue
        if len(found) > 1 and len(evident) == 1:
            found = list(evident)
        if len(found) > 1:
            open_marks = "," if points_are_decimal else ".,"
            for n, cell in enumerate(cells):
                if cell not in _NO_NUMBER and any(mark in cell for mark in open_marks):
                    raise TableError(
                        f"{name}, {unit} {places[n]}: {cell!r} in column {title!r} may have a "
                        'decimal mark or a thousands mark. Say which: decimal="." or decimal=",".'
                    )
        features[title] = _numbers(cells, found[0])
        if len(gaps := np.flatnonzero(np.isnan(features[title]) & (t >= 0))):
            notes.append(f"Rows with no {title!r}: {len(gaps):,} ({where(gaps)}).")
    if not features:
        raise TableError(" ".join([f"{name} has no column of numbers.", *notes[:10]]))
    X = np.column_stack(list(features.values()))
    return Examples(X[t >= 0], t[t >= 0], tuple(features), classes, tuple(notes))


def _text_columns(data: Any, name: str) -> tuple[list[str], list[list[str]]]:
    """A DataFrame or array as text, so that it meets the same checks as a file."""
    try:
        shape = np.shape(data)
    except ValueError:
        raise TableError(f"{name} has rows of different lengths.") from None
    if len(shape) != 2 or not shape[1]:
        raise TableError(
            f"{name} must be a CSV path, a DataFrame, or an array with a row for each example "
            f"and a column for each feature, but it is a {type(data).__name__} of shape {shape}."
        )
    _check_size(name, *shape)
    titles = getattr(data, "columns", [f"x{j + 1}" for j in range(shape[1])])
    columns = np.asarray(data, dtype=object).T
    return list(map(str, titles)), [list(map(str, column)) for column in columns]


def _decimal_marks(cells: Iterable[str]) -> list[str]:
    """The decimal marks under which every cell is a number or missing."""
    distinct = set(cells) - _NO_NUMBER
    return [mark for mark, number in _NUMBER.items() if all(map(number.fullmatch, distinct))]


def _first_misfit(cells: Sequence[str], decimal: str | None) -> int:
    """The first cell that is no number, under the decimal mark that suits the most cells."""
    misfits = (
        [n for n, cell in enumerate(cells) if not (cell in _NO_NUMBER or number.fullmatch(cell))]
        for mark, number in _NUMBER.items()
        if mark == (decimal or mark)
    )
    return min(misfits, key=len)[0]


def _numbers(cells: Iterable[str], decimal: str) -> Array:
    plain = _TO_PLAIN[decimal]
    values = np.array([np.nan if c in _NO_NUMBER else float(c.translate(plain)) for c in cells])
    return np.where(np.isfinite(values), values, np.nan)


def _classes(labels: Sequence[str]) -> tuple[Array, tuple[str, ...]]:
    """Each label's class, or −1 if it is missing, and each class's commonest spelling."""
    counts = Counter(labels)
    keys: dict[str, Any] = {
        text: key for text in counts if (key := fold(text).removesuffix(".")) not in _NO_LABEL
    }
    plain = [key.replace("−", "-") for key in keys.values()]
    if (marks := _decimal_marks(plain)) and _NO_NUMBER.isdisjoint(plain):  # 1 is 1.0, and 2 < 10
        keys = dict(zip(keys, _numbers(plain, marks[0]), strict=True))
    numbers = {key: number for number, key in enumerate(sorted(set(keys.values())))}
    names = {keys[text]: " ".join(text.split()) for text in sorted(keys, key=counts.__getitem__)}
    t = np.array([numbers[keys[text]] if text in keys else -1 for text in labels])
    return t, tuple(names[key] for key in numbers)
