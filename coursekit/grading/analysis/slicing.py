"""The statements of a notebook that one answer depends on, in the order to run them."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from coursekit.grading.analysis.answers import Answer, Placed, defines, is_stub
from coursekit.grading.analysis.changes import Tracker
from coursekit.grading.analysis.names import names_of
from coursekit.grading.analysis.statements import Statement
from coursekit.grading.running.job import Program, Step


class Slicer:
    """A lean slicer follows evident changes only; a `wary` one keeps all that could matter.

    `answers` are the lesson's answers by name. A lean slicer takes calls of them to change
    nothing, as is so of right ones, so that a wrong one cannot spoil another exercise.
    """

    def __init__(self, code: Sequence[Placed], answers: Collection[str], wary: bool) -> None:
        self.code, self.wary = code, wary
        self.writers: dict[str, list[int]] = defaultdict(list)
        self.written = {n for p in code for n in p.statement.names.binds if defines(p.statement, n)}
        tracker = Tracker(wary, trusted=() if wary else answers)
        for position, placed in enumerate(code):
            statement = placed.statement
            if statement.node and not (
                is_stub(statement) and statement.names.binds <= self.written
            ):
                for name in tracker.step(statement.node) | statement.names.binds:
                    self.writers[name].append(position)

    def program(self, answer: Answer, lent: Collection[str]) -> Program:
        """`lent` names the earlier answers for which the exercise has right versions."""
        end = len(self.code) if self.wary and not answer.checked else answer.position
        # What was left blank is not filled in, or code that came with the notebook could score.
        replaced = () if self.wary else self.written.intersection(lent)
        search = _Search(self, end - 0.5, lent, replaced)
        needed = names_of(ast.parse(answer.expression))
        search.run(needed.reads | needed.reads_later)
        order = search.in_order()
        if not self.wary:  # so that `from numpy import *` cannot replace an answer `gradient`
            order.sort(key=lambda i: "*" not in self.code[i].statement.names.binds)
        steps = [Step(p.cell, p.statement.line, p.statement.code) for p in map(self.at, order)]
        return Program(tuple(steps), answer.expression, tuple(sorted(search.borrowed)))

    def at(self, position: int) -> Placed:
        return self.code[position]

    def source(self, answer: Answer, program: Program) -> str:
        """The statements that make the answer, with what it needs from the same cells."""
        cells = {self.code[i].cell for i in self.suppliers(answer.expression, answer.position)}
        shown = sorted(step for step in program.steps if step.cell in cells)
        return "\n".join(step.code for step in shown) or answer.expression

    def suppliers(self, name: str, position: float) -> list[int]:
        """The statements that give `name` the value that it has at `position`."""
        writers, found = self.writers.get(name, []), []
        for earlier in reversed(writers[: bisect_left(writers, position)]):
            found.append(earlier)
            if name in self.code[earlier].statement.names.replaces:
                break
        return found[::-1]

    def suppliers_anywhere(self, name: str, position: float) -> list[int]:
        """The same, but a helper may also come from `import *`, or from a cell further down."""
        found = self.suppliers(name, position)
        if any(name in self.code[i].statement.names.binds for i in found):
            return found + [i for i in self.suppliers("*", position) if self.wary and i > found[0]]
        stars = self.suppliers("*", position)
        if hasattr(builtins, name) or (stars and not self.wary):
            return stars + found
        for later in self.writers.get(name, []):
            if later > position and name in self.code[later].statement.names.binds:
                cell = self.code[later].cell
                rest = [i for i in self.writers[name] if i >= later and self.code[i].cell == cell]
                return stars + found + rest
        return self.writers.get("*", []) + found


@dataclass
class _Search:
    slicer: Slicer
    end: float  # between two statements
    lent: Collection[str]
    replaced: Collection[str]
    borrowed: set[str] = field(default_factory=set)
    included: set[int] = field(default_factory=set)
    needs: dict[float, set[int]] = field(default_factory=lambda: defaultdict(set))

    def run(self, names: Collection[str]) -> None:
        # Each want is: this name, as it is at that position, for the statement at `user`.
        wants: list[tuple[str, float, float]] = [(name, self.end, self.end) for name in names]
        seen = set()
        while wants:
            want = name, position, user = wants.pop()
            if want in seen:
                continue
            seen.add(want)
            if name in self.lent and position == self.end:
                continue  # the check itself lends it
            if name in self.replaced:
                self.borrowed.add(name)
                continue
            for supplier in self.slicer.suppliers_anywhere(name, position):
                statement = self.slicer.at(supplier).statement
                if position == user:
                    self.needs[user].add(supplier)
                # A function looks its globals up when it is called, not when it is defined.
                wants += [(inner, user, user) for inner in statement.names.reads_later]
                if self.slicer.wary:  # `g = partial(f)` or `net = Net()` may put off such a call
                    wants += [(inner, supplier, user) for inner in self._code_read_by(supplier)]
                if supplier not in self.included:
                    self.included.add(supplier)
                    wants += [(inner, supplier, supplier) for inner in _read_at_once(statement)]

    def _code_read_by(self, position: int) -> list[str]:
        slicer = self.slicer
        return [
            name
            for name in slicer.at(position).statement.names.reads
            if any(
                slicer.at(i).statement.names.reads_later for i in slicer.suppliers(name, position)
            )
        ]

    def in_order(self) -> list[int]:
        """The notebook's order, except that what stands too far down is brought forward."""
        order: list[int] = []
        started = set()

        def add(position: int) -> None:
            if position not in started:
                started.add(position)
                for needed in sorted(self.needs[position]):
                    add(needed)
                order.append(position)

        for position in sorted(self.included):
            add(position)
        return order


def _read_at_once(statement: Statement) -> frozenset[str]:
    match statement.node:
        case ast.FunctionDef() | ast.ClassDef() | ast.Assign(value=ast.Lambda()):
            return statement.names.reads
    return statement.names.reads | statement.names.reads_later
