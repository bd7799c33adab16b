"""A cell as top-level statements, in spite of magics and of syntax errors beside them."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from coursekit.grading.analysis.names import Names, names_of

_FILENAME = "<submitted cell>"
warnings.filterwarnings("ignore", module=_FILENAME)  # such as a student's "\d"
_PARSING = threading.Lock()  # ast.parse of Python 3.11 is not safe between threads

# These run their Python in the notebook's own namespace. Other magics define nothing.
_TRANSPARENT_CELL = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.MULTILINE)
_CARRIES_ON = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_MEANT_TO_DEFINE = re.compile(r"^\s*(?:def|class)\s+(\w+)|^(\w+)\s*=(?!=)", re.MULTILINE)
_MOST_ERRORS = 10
_MOST_JOINS = 30


@dataclass(frozen=True, eq=False)
class Statement:
    """`code` parses by itself, unless there is an `error`. `line` counts within its cell."""

    code: str
    line: int
    names: Names
    node: ast.stmt | None = None
    error: str | None = None


# Most cells are the same throughout a class. The caches here are small, since each entry keeps a
# syntax tree alive, and memory should not grow with the class.
@lru_cache(maxsize=256)
def split(source: str) -> tuple[Statement, ...]:
    try:
        return _parse(source, 1)
    except SyntaxError:
        return tuple(_salvage(_without_magics(source)))


def _parse(source: str, first_line: int) -> tuple[Statement, ...]:
    try:
        with _PARSING:
            body = ast.parse(source, _FILENAME).body
        lines = source.encode("utf-8").split(b"\n")
        return tuple(
            Statement(code, first_line + _start(node) - 1, names_of(part), part)
            for node in body
            for code, part in _pieces(node, lines)
        )
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from None


def _start(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _pieces(node: ast.stmt, lines: list[bytes]) -> Iterator[tuple[str, ast.stmt]]:
    # One name an import: an answer that needs `datasets` should not wait for `labs`.
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            single = type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]})
            yield ast.unparse(single), single
        return
    own = lines[_start(node) - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][node.col_offset :]
    yield b"\n".join(own).decode("utf-8"), node


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    source = _TIMED_LINE.sub(r"\1", _TRANSPARENT_CELL.sub(r"\1", source))
    text = source.lstrip("\n")
    try:
        return "\n" * (len(source) - len(text)) + TransformerManager().transform_cell(text)
    except Exception:  # IPython's tokenizer gives up on some broken code, in several ways.
        return source


def _salvage(source: str) -> Iterator[Statement]:
    """Parse block by block, so that a syntax error spoils only the statement that it is in."""
    lines = source.split("\n")
    starts = [n for n, line in enumerate(lines) if n == 0 or not _CARRIES_ON.match(line)]
    starts.append(len(lines))
    block = errors = 0
    while block < len(starts) - 1 and errors < _MOST_ERRORS:
        first, failures = starts[block], []
        # First the block alone; then with the next ones, as a long string or a decorator needs.
        ends = range(block + 1, min(block + _MOST_JOINS, len(starts)))
        for end in (len(starts) - 1, *ends) if block == 0 else ends:
            try:
                yield from _parse("\n".join(lines[first : starts[end]]), first + 1)
                break
            except SyntaxError as error:
                failures.append((end, error))
        else:
            end, errors = block + 1, errors + 1
            yield _broken(lines[first : starts[end]], first, dict(failures)[end])
        block = end


def _broken(lines: list[str], offset: int, error: SyntaxError) -> Statement:
    code = "\n".join(lines).rstrip()
    meant = _MEANT_TO_DEFINE.search(code)
    defines = frozenset([meant[1] or meant[2]] if meant else [])
    line = min(error.lineno or 1, len(lines))
    message = f"{type(error).__name__}: {error.msg}, in line {offset + line} of its cell"
    message += f": {lines[line - 1].strip()[:200]}"
    return Statement(code, offset + 1, Names(binds=defines, replaces=defines), error=message)
