"""Telling, long before a time limit would, that a running `while` loop can never end.

A loop is stuck once it has come round to the same instruction with the same values in all the
variables that steer it. Where anything else could steer it, such as chance, the clock, a helper or
a caught exception, nothing is concluded.
"""

import ast
import dis
import linecache
import pickle
import time
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from inspect import CO_OPTIMIZED
from types import FrameType
from typing import Any

import numpy as np

_PURE = {"abs", "all", "any", "bool", "enumerate", "float", "int", "len", "list", "max", "min"}
_PURE |= {"range", "round", "sorted", "str", "sum", "tuple", "zip"}
_PURE_MODULES = ("math", "numpy")
_CATCHING = ast.Try | ast.TryStar | ast.With
_UNFOLLOWED = _CATCHING | ast.Yield | ast.YieldFrom | ast.Await | ast.Match
_JUMPS = ast.Break | ast.Continue | ast.Return | ast.Raise | ast.Assert
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp
_LEAST_WORK = 0.05  # seconds between two equal looks: a thread that waits also stays as it was
_MOST_ENTRIES = 10_000


class _Unknown(Exception):
    """The loop is steered by something whose state cannot be seen."""


class LoopWatch:
    """Looks at one thread's loops, now and then, from another thread."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, tuple[float, int]] = {}
        # At each frame's last look: its instruction, its variables, and how often it had moved on.
        self._last: dict[FrameType, tuple[int, dict[str, Any], int]] = {}

    def is_stuck(self, frames: Sequence[FrameType]) -> bool:
        """`frames` are those that the student wrote, the outermost first."""
        for frame in frames:
            module = _parsed("".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals)))
            at, line, values = frame.f_lasti, frame.f_lineno, dict(frame.f_locals)
            around = [*_around(module, line or 0)] if module else []
            if not around or any(isinstance(node, _CATCHING) for node in around):
                return False
            try:
                state = _state(frame, values, around)
            except _Unknown:
                continue
            last_at, last_values, moves = self._last.get(frame, (at, values, 0))
            assigned = any(value is not values.get(name) for name, value in last_values.items())
            moves += assigned or at != last_at or "JUMP" in dis.opname[frame.f_code.co_code[at]]
            self._last[frame] = at, values, moves
            work = time.process_time() - time.thread_time()
            work_then, moves_then = self._seen.setdefault((frame, at, state), (work, moves))
            if moves > moves_then and work > work_then + _LEAST_WORK:
                return True
        return False


@lru_cache(maxsize=8)
def _parsed(source: str) -> ast.Module | None:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return None


def _around(node: ast.AST, line: int) -> Iterator[ast.AST]:
    """All that spans the line, the outermost first."""
    for inner in ast.iter_child_nodes(node):
        if getattr(inner, "lineno", line) <= line <= getattr(inner, "end_lineno", line):
            yield inner
            yield from _around(inner, line)


def _state(frame: FrameType, values: dict[str, Any], around: list[ast.AST]) -> int:
    """A digest of the values that settle whether the loops around the frame's line will end."""
    starts = [n for n, node in enumerate(around) if isinstance(node, ast.FunctionDef)]
    if not (starts and frame.f_code.co_flags & CO_OPTIMIZED):
        raise _Unknown
    function, *inside = around[starts[-1] :]
    loops = [node for node in inside if isinstance(node, ast.While | ast.For)]
    if (
        getattr(function, "name", None) != frame.f_code.co_name
        or not any(isinstance(loop, ast.While) for loop in loops)
        or any(isinstance(node, _COMPREHENSIONS) for node in inside)
        or any(isinstance(node, _UNFOLLOWED) for node in ast.walk(loops[0]))
        or any(isinstance(node, ast.Nonlocal) for node in ast.walk(around[0]))
    ):
        raise _Unknown
    counters = {_counter(loop, loops[0]) for loop in loops if isinstance(loop, ast.For)}
    own = _stored(function) | values.keys()
    steering = _steering(loops[0], values)
    for name in steering - own:
        found = frame.f_globals.get(name)
        if getattr(found, "__name__", "") not in _PURE_MODULES and (
            name not in _PURE or name in frame.f_globals
        ):
            raise _Unknown
    state = [values.get(name) for name in sorted(steering & own | counters)]
    if not all(map(_is_plain, state)):
        raise _Unknown
    return hash(pickle.dumps(state))


def _counter(loop: ast.For, outermost: ast.AST) -> str:
    """The variable that tells one pass of a `for` loop from all its others."""
    match loop:
        case ast.For(ast.Name(name), ast.Call(ast.Name("range"))):
            stores = (n for n in ast.walk(outermost) if isinstance(n, ast.Name) and n.id == name)
            if sum(isinstance(node.ctx, ast.Store) for node in stores) == 1:
                return name
    raise _Unknown


def _steering(loop: ast.stmt, values: dict[str, Any]) -> set[str]:
    """The names in the conditions of `while` loops and of jumps, and all that feeds them."""
    steps = [*_steps(loop, set())]
    names = {name for _, needs, steers in steps if steers for name in needs}
    mutable = {name for name, value in values.items() if not np.isscalar(value)}
    # A number stays its own under `+=`. Set in any other way, the name may come to hold a list.
    rebound = (_stored(step) for step, _, _ in steps if not isinstance(step, ast.AugAssign))
    shared = mutable.union(*rebound)
    while True:
        feeding = [
            needs
            for step, needs, _ in steps
            if names & _stored(step) or (names & shared and _may_alter(step, shared))
        ]
        if all(needs <= names for needs in feeding):
            return names
        names = names.union(*feeding)


def _steps(statement: ast.stmt, guards: set[str]) -> Iterator[tuple[ast.AST, set[str], bool]]:
    """Each simple statement or heading, the names that it hangs on, and whether it steers."""
    if isinstance(statement, ast.If | ast.While | ast.For):
        heading = (
            ast.Tuple([statement.target, statement.iter], ast.Load())
            if isinstance(statement, ast.For)
            else statement.test
        )
        guards = guards | _needed(heading)
        yield heading, guards, isinstance(statement, ast.While)
        for inner in (*statement.body, *statement.orelse):
            yield from _steps(inner, guards)
    elif isinstance(statement, ast.Return | ast.Raise):
        yield ast.Pass(), guards, True
    else:
        yield statement, guards | _needed(statement), isinstance(statement, _JUMPS)


def _needed(node: ast.AST) -> set[str]:
    """`np.random` counts as a name, and as one that nothing is known of."""
    parts = [*ast.walk(node)]
    chance = {"np.random" for part in parts if getattr(part, "attr", "") == "random"}
    return chance | {part.id for part in parts if isinstance(part, ast.Name)}


def _stored(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if not isinstance(name.ctx, ast.Load)}


def _may_alter(step: ast.AST, mutable: set[str]) -> bool:
    """Could it change a list or an array in place? Then it could change any, under another name."""
    for part in ast.walk(step):
        match part:
            case ast.Call(ast.Name("len")):
                pass
            case ast.Call() | ast.Subscript(ctx=ast.Store() | ast.Del()):
                return True
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                return True
            case ast.AugAssign(ast.Name(name)) if name in mutable:
                return True
    return False


def _is_plain(value: Any, depth: int = 0) -> bool:
    """Small, and with no state but what it shows."""
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return value.size <= _MOST_ENTRIES and not value.dtype.hasobject
    if type(value) in (list, tuple) and depth < 2 and len(value) ** 2 <= _MOST_ENTRIES:
        return all(_is_plain(item, depth + 1) for item in value)
    return value is None or type(value) in (bool, int, float, str)
