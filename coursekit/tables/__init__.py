"""The one reader of users' tables: rosters, gradebooks and the playground's own data.

`read` gives the cells of a file as text, and can write the file back with some cells changed.
`examples` gives numbers and labels, from a file, a DataFrame or arrays.
"""

from coursekit.tables.checks import MAX_BYTES, MAX_CELLS, MAX_ROWS, TableError, fold
from coursekit.tables.files import Row, Table, read
from coursekit.tables.labelled import Examples, examples

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_ROWS",
    "Examples",
    "Row",
    "Table",
    "TableError",
    "examples",
    "fold",
    "read",
]
