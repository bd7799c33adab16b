"""What every table is held to: its size and its column names, with the errors that say so."""

import unicodedata
from collections.abc import Sequence

MAX_BYTES = 20_000_000
MAX_ROWS = 100_000
MAX_CELLS = 5_000_000


class TableError(ValueError):
    """The table cannot be read; the message says why, in words for the user."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows. The fault is in the file, so our own frames would only hide it."""
        return [str(self)]


def fold(text: str) -> str:
    """What is left of a name when letter case, stray spaces and Unicode form are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise TableError(f"{name} is over the limit of {MAX_ROWS:,} rows for a table.")
    if rows * columns > MAX_CELLS:
        raise TableError(f"{name} is over the limit of {MAX_CELLS:,} cells for a table.")


def find_column(header: Sequence[str], names: Sequence[str], table: str) -> int | None:
    for name in names:
        found = [position for position, cell in enumerate(header) if fold(cell) == fold(name)]
        if len(found) > 1:
            raise repeated_column(table, name)
        if found:
            return found[0]
    return None


def repeated_column(table: str, name: str) -> TableError:
    return TableError(f"{table} has several columns named {name!r}. Rename all but one.")


def no_column(table: str, names: Sequence[str], header: Sequence[str]) -> TableError:
    wanted = " or ".join(map(repr, names))
    return TableError(f"{table} has no column {wanted}. Its columns are {some(header, 20)}.")


def some(items: Sequence[object], most: int) -> str:
    shown = ", ".join(repr(item)[:60] for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")
