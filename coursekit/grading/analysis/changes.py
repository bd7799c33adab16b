"""Which variables a statement changes without binding them.

`w[0] = 1` changes `w`. So do `w.sort()`, `train(w)` if `train` updates its argument, and
`row *= 2` after `row = w[0]`. Reading the code cannot settle every case, so a `Tracker` follows
either the changes that are evident or, if `wary`, all that are possible.
"""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from coursekit.grading.analysis.names import Function, body_of, local_names, names_of, parameters

_CHANGING_METHODS = {
    *("fill", "partition", "put", "resize", "sort", "fit", "fit_transform", "partial_fit"),
    *("add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"),
}
# Drawing a random number counts as looking: nobody's state of the generator survives a rerun.
_LOOKING_METHODS = {*dir(np.ndarray), *dir(np.random.Generator), "items", "keys", "predict"}
_CHANGE_FIRST_ARGUMENT = {
    *("at", "copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask", "shuffle"),
    *("next", "setattr", "heappush", "heappop"),
}
_GIVE_VIEWS = {
    *("asarray", "diagonal", "flip", "ravel", "reshape", "split", "squeeze", "transpose", "view"),
    *("dict", "enumerate", "get", "items", "list", "reversed", "tuple", "values", "zip"),
}
_ONLY_SHOW = {"check", "display", "hint", "labs", "len", "plots", "plt", "print"}


@dataclass(frozen=True)
class _Bind:
    name: str
    views: frozenset[str] = frozenset()  # variables whose memory the new value may share
    node: ast.AST | None = None  # the import, function or class that it now names


@dataclass(frozen=True)
class _Change:
    names: frozenset[str]
    of_data_only: bool = False  # `np.pi = 3` changes the module, but `plt.show()` does not


@dataclass(frozen=True)
class _Call:
    name: str
    is_method: bool
    root: str | None  # `np` in np.random.seed(0)
    receiver: frozenset[str]
    arguments: tuple[frozenset[str], ...]
    keywords: tuple[tuple[str | None, frozenset[str]], ...]

    @property
    def passed(self) -> frozenset[str]:
        return frozenset().union(*self.arguments, *(names for _, names in self.keywords))


@dataclass
class Tracker:
    """Give `step` each statement in turn. Functions in `trusted` are taken to change nothing."""

    wary: bool
    trusted: Collection[str] = ()
    code: dict[str, ast.AST] = field(default_factory=dict)
    methods: dict[str, Function] = field(default_factory=dict)
    _memory: dict[str, frozenset[object]] = field(default_factory=dict)
    _holders: dict[object, set[str]] = field(default_factory=dict)
    _effects: dict[ast.AST, tuple[set[str], set[str]]] = field(default_factory=dict)

    def step(self, node: ast.AST) -> set[str]:
        changed: set[str] = set()
        for event in _events(node):
            if isinstance(event, _Bind):
                self._bind(event)
                continue
            if isinstance(event, _Call):
                names = self._call(event)
            else:
                names = {n for n in event.names if not (event.of_data_only and n in self.code)}
            for name in names:
                changed.add(name)
                for block in self._memory.get(name, ()):
                    changed |= self._holders[block]
        return changed

    def _bind(self, event: _Bind) -> None:
        views = [self._memory.get(name, ()) for name in event.views if name not in self.code]
        blocks = frozenset().union(*views) or frozenset([object()])
        for block in self._memory.get(event.name, ()):
            self._holders[block].discard(event.name)
        for block in blocks:
            self._holders.setdefault(block, set()).add(event.name)
        self._memory[event.name] = blocks
        self.code.pop(event.name, None)
        if event.node:
            self.code[event.name] = event.node
        if isinstance(event.node, ast.ClassDef):
            self.methods.update({m.name: m for m in event.node.body if isinstance(m, Function)})

    def _call(self, call: _Call) -> set[str]:
        changed = set(dict(call.keywords).get("out", ()))
        if call.name in _CHANGE_FIRST_ARGUMENT and call.arguments:
            changed |= call.arguments[0]
        if call.is_method and (call.name in _CHANGING_METHODS or self.wary):
            changed |= call.receiver
        own = self.methods.get(call.name) if call.is_method else self.code.get(call.name)
        if call.is_method and call.root in self.code:
            own = None  # a module's function
        if isinstance(own, Function) and call.name not in self.trusted:
            arguments = (call.receiver, *call.arguments) if call.is_method else call.arguments
            updated, outer = self._effects_of(own)
            for parameter, names in (
                *zip(parameters(own), arguments, strict=False),
                *call.keywords,
            ):
                changed |= names if parameter in updated else set()
            changed |= outer
        if self.wary and call.root not in _ONLY_SHOW:
            changed |= call.passed
        changed = {name for name in changed if name not in self.code}
        if call.name == "seed" and call.root:
            changed.add(call.root)
        return changed

    def _effects_of(self, function: Function) -> tuple[set[str], set[str]]:
        """The parameters, and the notebook's variables, that calling it changes."""
        if function not in self._effects:
            self._effects[function] = set(), set()  # in case it calls itself
            local = local_names(function)
            code = {name: node for name, node in self.code.items() if name not in local}
            inner = Tracker(self.wary, self.trusted, code, self.methods, _effects=self._effects)
            # The caller's objects go by names that the body cannot rebind.
            for name in parameters(function):
                inner._bind(_Bind(f"<{name}"))
                inner._bind(_Bind(name, frozenset([f"<{name}"])))
            for name in names_of(function).reads_later - code.keys():
                inner._bind(_Bind(name))
            changed: set[str] = set()
            for node in body_of(function):
                changed |= inner.step(node) | names_of(node).binds
            updated = {name[1:] for name in changed if name.startswith("<")}
            self._effects[function] = updated, {n for n in changed - local if n.isidentifier()}
        return self._effects[function]


@lru_cache(maxsize=512)
def _events(node: ast.AST) -> tuple[_Bind | _Change | _Call, ...]:
    return tuple(_walk(node))


def _walk(node: ast.AST) -> Iterator[_Bind | _Change | _Call]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield _Bind(node.name, node=node)
        case ast.Import() | ast.ImportFrom():
            yield from (_Bind(name, node=node) for name in names_of(node).binds)
        case ast.Lambda():
            pass
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
            yield _Bind(name, node=function)
        case ast.Assign():
            yield from _walk(node.value)
            for target in node.targets:
                yield from _assign(target, node.value)
        case ast.AnnAssign() | ast.NamedExpr() if node.value:
            yield from _walk(node.value)
            yield from _assign(node.target, node.value)
        case ast.AugAssign():
            yield from _walk(node.value)
            yield _Change(_views(node.target))
        case ast.For():
            yield from _walk(node.iter)
            yield from _assign(node.target, node.iter)
            for inner in (*node.body, *node.orelse):
                yield from _walk(inner)
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method) as call):
            yield from _walk(call)
            if method.attr not in _LOOKING_METHODS:  # why else throw its result away?
                yield _Change(_views(method), of_data_only=True)
        case ast.Delete():
            yield from (_Change(_views(t)) for t in node.targets if not isinstance(t, ast.Name))
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _walk(child)
            if isinstance(node, ast.Call):
                yield _describe(node)


def _assign(target: ast.expr, value: ast.expr) -> Iterator[_Bind | _Change]:
    match target:
        case ast.Name():
            yield _Bind(target.id, _views(value))
        case ast.Starred():
            yield from _assign(target.value, value)
        case ast.Tuple() | ast.List():
            values = getattr(value, "elts", ())
            values = values if len(values) == len(target.elts) else [value] * len(target.elts)
            for pair in zip(target.elts, values, strict=True):
                yield from _assign(*pair)
        case _:
            yield _Change(_views(target))


def _describe(call: ast.Call) -> _Call:
    root = call.func
    while isinstance(root, ast.Attribute | ast.Subscript):
        root = root.value
    return _Call(
        name=_called(call),
        is_method=isinstance(call.func, ast.Attribute),
        root=getattr(root, "id", None),
        receiver=_views(call.func),
        arguments=tuple(map(_views, call.args)),
        keywords=tuple((keyword.arg, _views(keyword.value)) for keyword in call.keywords),
    )


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _views(node: ast.expr) -> frozenset[str]:
    """The variables whose memory the value of `node` may share."""
    inner: Iterable[ast.expr] = ()
    match node:
        case ast.Name():
            return frozenset([node.id])
        case ast.Attribute() | ast.Subscript() | ast.Starred():
            inner = [node.value]
        case ast.Tuple() | ast.List():
            inner = node.elts
        case ast.Dict():
            inner = node.values
        case ast.IfExp():
            inner = [node.body, node.orelse]
        case ast.Call() if _called(node) in _GIVE_VIEWS:
            inner = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
    return frozenset().union(*map(_views, inner))
