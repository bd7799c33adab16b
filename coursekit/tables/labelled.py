"""Numbers and class labels from a file, a DataFrame or arrays."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from coursekit.arrays import Array
from coursekit.tables.checks import (
    TableError,
    check_size,
    find_column,
    fold,
    no_column,
    repeated_column,
    some,
)
from coursekit.tables.files import read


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
    label = str(label) if isinstance(label, int) else label  # a DataFrame may number its columns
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
        raise TableError(f"Say which column holds the classes, with label=: {some(header, 20)}.")
    if named:
        position = find_column(header, [label], name)
        if position is None:
            raise no_column(name, [label], header)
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
        return f"{unit}{'s' * (len(rows) > 1)} {some([places[n] for n in rows], 5)}"

    t, classes = _classes(labels)
    notes = []
    if len(unlabelled := np.flatnonzero(t < 0)):
        notes.append(f"Left out for want of a label: {len(unlabelled):,} ({where(unlabelled)}).")
    if not classes:
        raise TableError(f"{name} has no labels: every one is empty or missing.")
    # A row of units or a footnote has no label, and so no say in which columns are numbers.
    labelled = np.flatnonzero(t >= 0)
    t, places = t[labelled], [places[n] for n in labelled]
    columns = [[fold(cells[n]).replace("−", "-") for n in labelled] for cells in columns]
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
            raise repeated_column(name, title)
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
        if len(gaps := np.flatnonzero(np.isnan(features[title]))):
            notes.append(f"Rows with no {title!r}: {len(gaps):,} ({where(gaps)}).")
    if not features:
        raise TableError(" ".join([f"{name} has no column of numbers.", *notes[:10]]))
    X = np.column_stack(list(features.values()))
    return Examples(X, t, tuple(features), classes, tuple(notes))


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
    check_size(name, *shape)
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
