"""Which of the notebook's variables a statement reads and binds."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Names:
    reads: frozenset[str] = frozenset()  # as it runs, before it has bound them itself
    reads_later: frozenset[str] = frozenset()  # when a function that it defines is called
    binds: frozenset[str] = frozenset()  # on some path through it
    replaces: frozenset[str] = frozenset()  # on every path, so that the old value is gone


@lru_cache(maxsize=512)
def names_of(node: ast.AST) -> Names:
    scope = _Scope()
    scope.visit(node)
    return Names(*map(frozenset, (scope.reads, scope.later, scope.binds, scope.replaces)))


def parameters(function: Function) -> list[str]:
    """Positional ones first."""
    given = function.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [parameter.arg for parameter in every if parameter]


def body_of(function: Function) -> list[ast.AST]:
    return [function.body] if isinstance(function, ast.Lambda) else [*function.body]


def local_names(function: Function) -> set[str]:
    return _inside(function)[1]


@lru_cache(maxsize=512)
def _inside(function: Function) -> tuple["_Scope", set[str]]:
    scope = _Scope()
    scope.visit_all(body_of(function))
    return scope, (scope.binds | set(parameters(function))) - scope.globals


class _Scope(ast.NodeVisitor):
    """Visits in the order of execution. Annotations are left out: the grader never runs them."""

    def __init__(self) -> None:
        self.reads: set[str] = set()
        self.later: set[str] = set()
        self.binds: set[str] = set()
        self.replaces: set[str] = set()
        self.globals: set[str] = set()

    def visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node)

    def bind(self, name: str | None) -> None:
        if name:
            self.binds.add(name)
            self.replaces.add(name)

    def read(self, names: Iterable[str]) -> None:
        self.reads.update(name for name in names if name not in self.replaces)

    def either(self, *paths: Iterable[ast.AST | None]) -> None:
        before, after = self.replaces, []
        for path in paths:
            self.replaces = set(before)
            self.visit_all(path)
            after.append(self.replaces)
        self.replaces = set.intersection(*after)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self.bind(node.id)
        else:
            self.read([node.id])

    def visit_Global(self, node: ast.Global) -> None:
        self.globals.update(node.names)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit_all([node.value, *node.targets])

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value:
            self.visit_all([node.value, node.target])

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.read([node.target.id])
        self.visit_all([node.value, node.target])

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if alias.asname or isinstance(node, ast.ImportFrom) and alias.name != "*":
                self.bind(alias.asname or alias.name)
            else:  # `import a.b` adds to `import a.c`, and `*` to another `*`.
                self.binds.add(alias.name.partition(".")[0])

    visit_ImportFrom = visit_Import

    def visit_If(self, node: ast.If | ast.While) -> None:
        self.visit(node.test)
        self.either(node.body, node.orelse)

    visit_While = visit_If

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        self.either([node.target, *node.body, *node.orelse], [])

    def visit_Try(self, node: ast.Try | ast.TryStar) -> None:
        self.either([*node.body, *node.orelse], *([handler] for handler in node.handlers))
        self.visit_all(node.finalbody)

    visit_TryStar = visit_Try

    def visit_ExceptHandler(self, node: ast.ExceptHandler | ast.MatchAs | ast.MatchStar) -> None:
        self.bind(node.name)
        self.generic_visit(node)

    visit_MatchAs = visit_MatchStar = visit_ExceptHandler

    def visit_Match(self, node: ast.Match) -> None:
        self.visit(node.subject)
        self.either([], *([case] for case in node.cases))

    def visit_FunctionDef(self, node: Function) -> None:
        self.visit_all(getattr(node, "decorator_list", ()))
        self.visit_all([*node.args.defaults, *node.args.kw_defaults])
        inner, local = _inside(node)
        self.later |= (inner.reads | inner.later) - local
        self.bind(getattr(node, "name", None))

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self.visit_all([*node.decorator_list, *node.bases, *node.keywords])
        inner = _Scope()
        inner.visit_all(node.body)
        self.read(inner.reads)
        self.later |= inner.later
        self.bind(node.name)

    def visit_ListComp(self, node: Comprehension) -> None:
        inner = _Scope()
        targets: set[str] = set()
        for loop in node.generators:
            inner.visit_all([loop.iter, loop.target, *loop.ifs])
            targets |= names_of(loop.target).binds
        inner.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.read(inner.reads)
        self.later |= inner.later - targets
        self.binds |= inner.binds - targets  # by `:=`

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp
