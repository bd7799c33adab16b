"""Small edits of one expression. The cost is lower for the slips that learners make more often."""

import ast
from ast import Add, BinOp, Div, FloorDiv, MatMult, Mod, Mult, Pow, Sub
from collections.abc import Iterator
from itertools import combinations
from math import inf
from typing import Any

from coursekit.exercises.search import trees
from coursekit.exercises.search.brackets import is_bracketed, regroupings, retypings
from coursekit.exercises.search.survey import INT, UNKNOWN, Kind, Scope
from coursekit.exercises.search.trees import (
    AT,
    attribute,
    binary,
    call,
    changed,
    constant,
    item,
    keyword,
    name,
    span,
    unary,
)

# The cost, the kind of edit (after a colon, which one of that kind), and the new expression.
Change = tuple[float, str, ast.expr]

OPERATORS: dict[type, dict[type[ast.operator], float]] = {
    Add: {Sub: 1, Mult: 2},
    Sub: {Add: 1, Div: 2.5, Mult: 2.5},
    Mult: {MatMult: 1, Div: 1.5, Add: 2, Pow: 1.5, Sub: 2.5},
    Div: {Mult: 1, FloorDiv: 1.5, Sub: 2.5, Mod: 2.5},
    FloorDiv: {Div: 1, Mod: 1.5, Mult: 2},
    Mod: {FloorDiv: 1.5},
    MatMult: {Mult: 1},
    Pow: {Mult: 1.5},
    ast.BitXor: {Pow: 1},
    ast.BitAnd: {ast.BitOr: 1},
    ast.BitOr: {ast.BitAnd: 1},
}
_COMPARISONS: list[list[type[ast.cmpop]]] = [
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.In, ast.NotIn],
    [ast.Is, ast.IsNot, ast.Eq],
]
# Functions that are taken for one another.
_FAMILIES = [
    family.split()
    for family in (
        "sum mean prod max cumsum",
        "mean median std var",
        "max min argmax argmin",
        "maximum minimum max min",
        "sort argsort",
        "zeros ones eye",
        "empty zeros",
        "zeros_like ones_like copy",
        "any all",
        "dot outer multiply",
        "log log2 log10 exp",
        "sqrt square abs sign",
        "floor ceil round",
        "int round float",
        "sin cos tan tanh",
        "append extend",
        "vstack hstack column_stack concatenate",
        "asarray array",
    )
]
_TAKES_AXIS = {
    *("sum", "mean", "max", "min", "std", "var", "norm", "argmax", "argmin", "prod", "any", "all"),
    *("cumsum", "concatenate", "stack", "sort", "argsort", "roll", "flip", "repeat", "diff"),
}
_BUILT_IN = {"sum", "max", "min", "abs", "int", "round", "float", "any", "all"}


def slips(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    """Edits that change or take out something that is there, or add a mere sign or step."""
    if isinstance(getattr(node, "ctx", None), ast.Store):
        yield from _targets(node, scope)
        return
    match node:
        case BinOp():
            yield from _arithmetic(node, scope)
            if not isinstance(parent, BinOp) or is_bracketed(node, parent):
                yield from ((cost, "brackets", new) for cost, new in regroupings(node))
                yield from ((cost, "operator", new) for cost, new in retypings(node, OPERATORS))
        case ast.Call():
            yield from _calls(node, scope)
        case ast.Subscript():
            yield from _indexing(node, scope)
        case ast.Slice():
            yield from _slices(node)
        case ast.Constant(value=str()):
            yield from ((1.5, "key", constant(key)) for key in sorted(scope.vocabulary.survey.keys))
        case ast.Constant():
            yield from _constants(node.value)
        case _:
            yield from _others(node, scope)
    if not _is_value(node, parent, scope):
        return
    kind, literal = scope.kind(node), isinstance(node, ast.Constant)
    yield from _substitutes(node, kind, scope, _container(parent))
    if kind in (INT, UNKNOWN) and not literal:
        yield 1.25, "off by one:+", binary(node, Add, 1)
        yield 1.25, "off by one:-", binary(node, Sub, 1)
    if kind.numeric and not literal and not _is_factor(node, parent):
        yield 1.75, "sign", unary(ast.USub, node)
    if len(kind.shape) > 1:
        yield 1.25, "transpose", attribute(node, "T")
    shared = isinstance(node, ast.Name | ast.Subscript | ast.Attribute)
    if shared and kind.tag in ("array", "list") and isinstance(parent, ast.Assign | ast.Call):
        yield 1.75, "copy", call(attribute(node, "copy"))
    if kind.tag == "list" and isinstance(parent, ast.Assign) and not isinstance(node, ast.List):
        loop = ast.comprehension(changed(name("_"), ctx=trees.STORE), node, [], 0)
        yield 1.75, "copy", ast.ListComp(call(attribute(name("_"), "copy")), [loop], **AT)
    if kind.tag == "bool" and not literal:
        yield 2, "condition:not", unary(ast.Not, node)


def omissions(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    """Edits that bring in something left out: a call, a factor, a term, a part of an array."""
    if not _is_value(node, parent, scope) or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    kind = scope.kind(node)
    if isinstance(node, ast.Constant):
        if kind.numeric and isinstance(parent, ast.Assign | ast.Return):
            yield from ((3.5 + t.cost, "variable", t.node) for t in scope.terms)
        return
    if isinstance(node, BinOp | ast.Call):
        # One that shares nothing with what it replaces is another answer, and no edit of this.
        names = trees.names_in(node)
        for cost, other, other_kind, _ in scope.products:
            if other_kind == kind and names & trees.names_in(other):
                yield 2.75 + cost, "product", other
    if kind == INT and isinstance(node, ast.Name):  # a position, for what stands there
        yield from ((2.75, "index", item(t.node, node)) for t in scope.variables if t.kind.sized)
    if kind.sized:
        yield from _reshapings(node, kind, scope)
    if kind.tag == "bool":
        yield from _guards(node, scope)
        yield from _conditions(node, scope)
    if kind.tag == "list" and not _is_summand(node, parent):
        lists = (term for term in scope.terms if term.kind.tag == "list")
        yield from ((2.5 + t.cost, f"term:+{t.text}", binary(node, Add, t.node)) for t in lists)
    if kind.tag in ("list", "bool", "str", "NoneType", "dict", "set"):
        return
    yield from _wrappings(node, kind, scope)
    factor, summand = _is_factor(node, parent), _is_summand(node, parent)
    for cost, other, other_kind, text in scope.terms:
        if not _combine(kind, other_kind):
            continue
        # An array is seldom what a number lacks, nor a fraction what a position does.
        cost += 3 + (kind == INT and other_kind != INT) + (other_kind.shape > kind.shape)
        if not factor:
            yield cost, f"factor:*{text}", binary(node, Mult, other)
            yield cost + 0.5 * (other_kind != INT), f"factor:/{text}", binary(node, Div, other)
        if not summand:
            cost += 0.5 * factor + 0.5 * (kind != other_kind)
            yield cost, f"term:+{text}", binary(node, Add, other)
            yield cost, f"term:-{text}", binary(node, Sub, other)
        if kind != INT and other_kind != INT and not factor and cost <= 3.75:
            rest = binary(1, Sub, other)
            for slope in (rest, binary(other, Mult, rest), binary(1, Sub, binary(other, Pow, 2))):
                yield cost + 0.5, "factor", binary(node, Mult, slope)


def _is_value(node: ast.expr, parent: ast.AST, scope: Scope) -> bool:
    if isinstance(node, ast.Slice | ast.Starred | ast.Lambda | ast.GeneratorExp | ast.Tuple):
        return False
    if isinstance(parent, ast.Expr) or (isinstance(parent, ast.Call) and parent.func is node):
        return False
    return scope.kind(node).tag != "code"


def _is_factor(node: ast.expr, parent: ast.AST) -> bool:
    """Then scaling the whole product does the same as scaling this."""
    return isinstance(parent, BinOp) and isinstance(parent.op, Mult | Div | MatMult)


def _is_summand(node: ast.expr, parent: ast.AST) -> bool:
    return isinstance(parent, BinOp) and isinstance(parent.op, Add | Sub)


def _combine(one: Kind, other: Kind) -> bool:
    if not (one.numeric and other.numeric):
        return one.tag == other.tag
    return all(a == b or 1 in (a, b) for a, b in zip(one.shape[::-1], other.shape[::-1]))  # noqa: B905


def _container(parent: ast.AST) -> str:
    """The list that `parent` puts something into. NumPy hangs on a list that holds itself."""
    match parent:
        case ast.Call(func=ast.Attribute(value=ast.Name(id=text))):
            return text
        case ast.Assign(targets=[ast.Subscript() as target]):
            return ast.unparse(target).partition("[")[0]
    return ""


def _substitutes(node: ast.expr, kind: Kind, scope: Scope, container: str) -> Iterator[Change]:
    if isinstance(node, ast.Name | ast.Attribute):
        base = 1.5
    else:
        base = 2.25 if isinstance(node, ast.Subscript | ast.Constant | ast.Call) else 2.75
    text = ast.unparse(node) if base < 2 else ""
    for term in scope.terms:
        if term.text not in (text, container) and term.node is not node:
            resized = kind.tag == term.kind.tag and len(kind.shape) == len(term.kind.shape)
            near = 0.25 if kind.like(term.kind) else 1 if scope.loose or resized else 2.5
            cost = base + term.cost + (0 if kind == term.kind else near)
            yield cost, f"variable:{text}>{term.text}", term.node
    if kind.numeric and not isinstance(node, ast.Constant):
        yield from ((3, "number", constant(value)) for value in (0, 1))


def _targets(node: ast.expr, scope: Scope) -> Iterator[Change]:
    if isinstance(node, ast.Tuple):
        yield from ((1.5, "order", changed(node, elts=each)) for each in _swaps(node.elts))
        return
    if isinstance(node, ast.Subscript):
        for cost, kind, new in _indexing(node, scope):
            if isinstance(new, ast.Subscript | ast.Name):
                yield cost, kind, changed(new, ctx=trees.STORE)
    elif isinstance(node, ast.Name | ast.Attribute):
        for term in scope.variables:
            yield 2.25, "variable", changed(term.node, ctx=trees.STORE)
        if isinstance(node, ast.Name):
            yield 2.5, "variable", changed(node, id="unused")
    if not isinstance(node, ast.Starred | ast.List):
        whole = changed(node, ctx=trees.LOAD)
        for index in scope.counters:
            yield 2, "index", changed(item(whole, index.node), ctx=trees.STORE)
        yield 2.5, "index", changed(item(whole, span()), ctx=trees.STORE)


def _swaps(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(min(len(items), 6)), 2):
        new = list(items)
        new[i], new[j] = new[j], new[i]
        yield new


def _without_one(items: list[Any]) -> Iterator[list[Any]]:
    return ([*items[:index], *items[index + 1 :]] for index in range(len(items)))


def _arithmetic(node: BinOp, scope: Scope) -> Iterator[Change]:
    left, right, operator = node.left, node.right, type(node.op)
    arrays = scope.kind(left).tag == scope.kind(right).tag == "array"
    for other, cost in OPERATORS.get(operator, {}).items():
        if other is not MatMult or arrays or scope.kind(left) == UNKNOWN:
            kind = "sign" if {operator, other} == {Add, Sub} else "operator"
            yield cost, f"{kind}:{other.__name__}", changed(node, op=other())
    if operator not in (Add, Mult) or scope.kind(left).tag in ("list", "str"):
        yield 1, "order", changed(node, left=right, right=left)
    if operator in (Mult, MatMult) and arrays:
        yield 1.5, "operator:outer", call("np.outer", left, right)
        yield 2, "operator:outer", call("np.outer", right, left)
        yield 2, "order", binary(right, MatMult, left)
        yield 2, "order", binary(attribute(right, "T"), MatMult, left)
        yield 2, "order", binary(right, MatMult, attribute(left, "T"))
    if operator is Mult and isinstance(left, ast.List) and len(left.elts) == 1:  # [row] * n
        loop = ast.comprehension(changed(name("_"), ctx=trees.STORE), call("range", right), [], 0)
        yield 1.5, "copy", ast.ListComp(left.elts[0], [loop], **AT)
    for kept, dropped in ((left, right), (right, left)):
        yield 1.25 if isinstance(dropped, ast.Constant) else 1.75, "extra", kept
    if isinstance(left, ast.UnaryOp):
        yield 1.25, "brackets", changed(left, operand=changed(node, left=left.operand))
    for side, call_ in (("left", left), ("right", right)):  # f(a) + b as f(a + b)
        if isinstance(call_, ast.Call) and call_.args:
            inside = changed(node, **{side: call_.args[0]})
            yield 1.25, "brackets", changed(call_, args=[inside, *call_.args[1:]])


def _calls(node: ast.Call, scope: Scope) -> Iterator[Change]:
    function, arguments = node.func, node.args
    called = getattr(function, "attr", None) or getattr(function, "id", "")
    method = isinstance(function, ast.Attribute) and scope.kind(function.value).tag != "code"
    others = dict.fromkeys(o for family in _FAMILIES if called in family for o in family)
    if isinstance(function, ast.Name) and called not in _BUILT_IN | {"range", "len", "zip"}:
        for helper in scope.vocabulary.helpers_taking(len(arguments)):
            yield 2, "function", changed(node, func=name(helper))
    for other in others:
        if isinstance(function, ast.Attribute):
            new: ast.expr = changed(function, attr=other)
        else:
            new = name(other) if other in _BUILT_IN else attribute(name(trees.NUMPY), other)
        if other != called:
            yield 1.5, f"function:{other}", changed(node, func=new)
    if others and not method and scope.loose:  # Python's or `math`'s, where NumPy's was needed
        yield 1.5, "function", changed(node, func=attribute(name(trees.NUMPY), called))
    if called in _TAKES_AXIS:
        yield from _axes(node, called, method)
    if called in ("zeros_like", "ones_like", "empty_like", "array", "full", "full_like"):
        yield 2, "type", changed(node, keywords=[keyword("dtype", name("float"))])
    if called == "pop" and not arguments:
        yield 1.25, "argument:0", changed(node, args=[constant(0)])
    if called == "copy":
        yield 2, "type", call(attribute(node, "astype"), name("float"))
    if called == "dot" and len(arguments) + method == 2:
        pair = [function.value, *arguments] if method else arguments  # type: ignore[attr-defined]
        yield 1.5, "order", binary(pair[1], MatMult, pair[0])
    if called in ("range", "arange", "enumerate"):
        yield from _ranges(node, called)
    yield from ((1.25, "order", changed(node, args=each)) for each in _swaps(arguments))
    yield from ((2, "extra", changed(node, keywords=each)) for each in _without_one(node.keywords))
    if len(arguments) > 1:
        yield from ((2, "extra", changed(node, args=each)) for each in _without_one(arguments))
        if scope.loose:
            yield 2, "brackets", changed(node, args=[ast.Tuple(arguments, trees.LOAD, **AT)])
    if scope.kind(node) == UNKNOWN:  # it never returned, so an argument may be missing
        for term in scope.variables:
            for place in range(len(arguments) + 1):
                longer = [*arguments[:place], term.node, *arguments[place:]]
                yield 2.75 + term.cost, "argument", changed(node, args=longer)
    inputs = [function.value, *arguments] if method else arguments  # type: ignore[attr-defined]
    yield from ((1.75, "extra", each) for each in inputs[:3] if not isinstance(each, ast.Starred))
    if inputs and isinstance(inner := inputs[0], BinOp | ast.Call):
        yield from _turned_inside_out(node, inner, ("func", "value") if method else ("args", 0))


def _turned_inside_out(node: ast.Call, inner: ast.expr, path: trees.Path) -> Iterator[Change]:
    """f(a + b) as f(a) + b or a + f(b), and f(g(a)) as g(f(a))."""
    ways: list[trees.Path] = [("left",), ("right",)]
    if isinstance(inner, ast.Call):
        ways = [("args", 0)] if inner.args else []
    for way in ways:
        moved = trees.replaced(node, path, trees.at(inner, way))
        yield 1.5, "brackets", trees.replaced(inner, way, moved)


def _axes(node: ast.Call, called: str, method: bool) -> Iterator[Change]:
    if isinstance(node.func, ast.Name):
        node = changed(node, func=attribute(name(trees.NUMPY), called))
    if all(each.arg != "keepdims" for each in node.keywords):
        yield 1.5, "axis:kept", changed(node, keywords=[*node.keywords, keyword("keepdims", True)])
    rest = [each for each in node.keywords if each.arg not in ("axis", "keepdims")]
    if called not in ("roll", "repeat"):
        node = changed(node, args=node.args[: 0 if method else 1])
    for axis in (0, 1, -1, None, 2, (0, 1), (1, 2), (1, 3), (0, 2)):
        cost = 1.25 if axis in (0, 1, -1, None) else 2.75
        keywords = [*rest, keyword("axis", axis)]
        yield cost, f"axis:{axis}", changed(node, keywords=keywords)
        kept = [*keywords, keyword("keepdims", True)]
        yield cost + 0.5, f"axis:{axis} kept", changed(node, keywords=kept)


def _ranges(node: ast.Call, called: str) -> Iterator[Change]:
    arguments, one = node.args, constant(1)
    if called == "enumerate":
        yield 1.5, "off by one", changed(node, args=[*arguments[:1], one])
        return
    yield 2, "order", item(node, span(step=-1))
    if len(arguments) == 1:
        yield 1.25, "off by one:from 1", changed(node, args=[one, *arguments])
        yield 1.75, "off by one", changed(node, args=[one, binary(arguments[0], Add, 1)])
    elif len(arguments) == 2:
        yield 2, "argument", changed(node, args=[*arguments, constant(-1)])
        yield 2.5, "argument", changed(node, args=[*arguments, constant(2)])
    if len(arguments) > 1:
        for shift in (Add, Sub):
            ends = [binary(end, shift, 1) for end in arguments[:2]]
            yield 1.75, "off by one", changed(node, args=[*ends, *arguments[2:]])


def _indexing(node: ast.Subscript, scope: Scope) -> Iterator[Change]:
    whole, index = node.value, node.slice
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    yield 1.75, "index:none", whole
    if len(parts) > 1:
        yield from ((2, "index", item(whole, *each)) for each in _without_one(parts))
    if isinstance(whole, ast.Subscript):
        yield 1.25, "order", item(item(whole.value, index), whole.slice)
    if len(scope.kind(whole).shape) > len(parts):
        yield 1.5, "index:column", item(whole, span(), *parts)
        for counter in scope.counters:
            yield 2, "index", item(whole, *parts, counter.node)
            yield 2, "index", item(whole, counter.node, *parts)
    for place, part in enumerate(parts):
        if isinstance(part, ast.Slice):
            others = [end for end in (part.lower, part.upper) if end]
        else:
            others = [span(), span(part), span(None, part)]
        for other in others:
            yield 2.5, "index", item(whole, *parts[:place], other, *parts[place + 1 :])


def _slices(node: ast.Slice) -> Iterator[Change]:
    lower, upper = node.lower, node.upper
    yield 1.5, "index:lower", changed(node, lower=None if lower else constant(1))
    yield 1.5, "index:upper", changed(node, upper=None if upper else constant(-1))
    yield 2, "index:step", changed(node, step=None if node.step else constant(-1))
    if lower and upper:
        yield 1.75, "index:length", changed(node, upper=binary(lower, Add, upper))
        for shift in (Add, Sub):
            yield 2, "off by one", span(binary(lower, shift, 1), binary(upper, shift, 1))
    elif end := lower or upper:
        yield 1.75, "index:ends", changed(node, lower=upper, upper=lower)
        opposite = unary(ast.USub, end)
        yield 1.75, "index:end", span(None, opposite) if lower else span(opposite)


def _constants(value: Any) -> Iterator[Change]:
    if isinstance(value, bool):
        yield 1, "condition", constant(not value)
    elif isinstance(value, int | float):
        near = {value + 1: 1.0, value - 1: 1.0, -value: 1.5, 0: 1.5, 1: 1.5}
        far = {2: 2.0, -1: 2, 0.5: 2, value * 2: 2, value / 2: 2, inf: 2, -inf: 2, 1e-6: 2.75}
        for other, cost in (far | near).items():
            if other != value:
                yield cost, f"number:{other}", constant(other)


def _others(node: ast.expr, scope: Scope) -> Iterator[Change]:
    match node:
        case ast.UnaryOp(operand=operand):
            yield 1, "sign:none", operand
            if isinstance(operand, BinOp):
                yield 1.5, "brackets", changed(operand, left=changed(node, operand=operand.left))
        case ast.Compare(ops=operators):
            for place, operator in enumerate(operators):
                for other in next(family for family in _COMPARISONS if type(operator) in family):
                    if not isinstance(operator, other):
                        new = trees.replaced(node, ("ops", place), other())
                        yield 1, f"comparison:{other.__name__}", new
            yield 2.5, "extra", node.left
            if scope.kind(node.left).sized:  # the first few, and not the small ones
                yield 1.75, "index", item(node.left, span(None, node.comparators[0]))
        case ast.BoolOp(op=operator, values=values):
            both = isinstance(operator, ast.And)
            yield 1, "condition", changed(node, op=ast.Or() if both else ast.And())
            yield 2, "order", changed(node, values=values[::-1])
            yield 2, "operator", binary(values[0], ast.BitAnd if both else ast.BitOr, values[1])
            yield from ((2, "extra", value) for value in values)
        case ast.IfExp(body=body, orelse=otherwise):
            yield 1.25, "order", changed(node, body=otherwise, orelse=body)
            yield from ((2, "extra", value) for value in (body, otherwise))
        case ast.Tuple(elts=items) | ast.List(elts=items):
            yield from ((1.25, "order", changed(node, elts=each)) for each in _swaps(items))
            yield from ((2, "extra", changed(node, elts=each)) for each in _without_one(items))
            if len(items) == 1:
                yield 2, "extra", items[0]
            if len(items) < 3:
                extras = [(0.0, constant(n)) for n in (0, 1)] + [t[:2] for t in scope.terms]
                for cost, extra in extras:
                    yield cost + 2 + 0.75 * bool(items), "term", changed(node, elts=[*items, extra])
        case ast.Attribute(value=value, attr=field):
            if field == "T":
                yield 1, "transpose:none", value
            elif scope.kind(node).tag == "code" and scope.kind(value).tag != "code":
                yield 2, "brackets", call(node)
        case ast.Name(id=text) if scope.kind(node) == UNKNOWN:  # perhaps not defined
            yield 2, "function", attribute(name(trees.NUMPY), text)


def _wrappings(node: ast.expr, kind: Kind, scope: Scope) -> Iterator[Change]:
    whole = kind == INT
    yield 2.5 + whole, "power", binary(node, Pow, 2)
    yield 2.5, "factor:*2", binary(node, Mult, 2)
    yield 2.5, "factor:/2", binary(node, FloorDiv if whole else Div, 2)
    yield 2.5 + whole, "call:abs", call("abs", node)
    yield 2.5 + whole, "call:sqrt", call("np.sqrt", node)
    yield 3.25, "call:clip", call("np.maximum", node, 0)
    if whole:
        return
    for function in ("np.exp", "np.log", "np.tanh", "np.sign", *scope.vocabulary.helpers_taking(1)):
        yield 3, f"call:{function}", call(function, node)
    if not kind.shape:
        yield 3, "call:int", call("int", node)
    yield 3, "term:1-", binary(1, Sub, node)
    yield 3, "term:+1", binary(node, Add, 1)
    yield 3, "term:-1", binary(node, Sub, 1)
    yield 3.5, "call:step", trees.compare(node, ast.Gt, 0)
    yield 3.5, "call:threshold", call("np.where", trees.compare(node, ast.Gt, 0), 1, -1)


def _reshapings(node: ast.expr, kind: Kind, scope: Scope) -> Iterator[Change]:
    likely = 2.5 if scope.loose else 3.25
    yield 2.75, "order:reversed", item(node, span(step=-1))
    yield likely, "index:rest", item(node, span(1))
    yield likely, "index:but last", item(node, span(None, -1))
    yield likely, "call:len", call("len", node)
    for function in ("np.sum", "np.mean"):
        yield likely, f"call:{function}", call(function, node)
    for function in ("np.max", "np.min", "np.argmax", "np.argmin"):
        yield likely + 0.75, f"call:{function}", call(function, node)
    if kind.tag == "list":
        yield likely, "call:array", call("np.array", node)
        yield likely, "call:range", call("range", call("len", node))
    else:
        yield 2.5, "axis:new", item(node, span(), None)
        yield likely + 0.5, "term:bias", call("np.append", 1, node)
    if not isinstance(node, ast.Name):  # a variable's entries are among the scope's terms
        for index in (*(counter.node for counter in scope.counters), 0, -1):
            yield likely + 0.25, "index", item(node, index)
    if len(kind.shape) > 1:
        yield likely, "call:ravel", call("np.ravel", node)
        yield 2.75, "order:columns", item(node, span(), span(step=-1))
        yield likely, "index:columns", item(node, span(), span(1))
        yield 3.5, "call:diagonal", call("np.diag", node)
        for function in ("np.sum", "np.mean"):
            for axis in (0, 1):
                yield likely, f"call:{function} {axis}", call(function, node, axis=axis)


def _guards(node: ast.expr, scope: Scope) -> Iterator[Change]:
    """A second condition, which keeps a counter in its bounds."""
    limits = [term for term in scope.terms if term.kind == INT and term.cost <= 0.5]
    for counter in scope.counters:
        tests = [trees.compare(counter.node, operator, 0) for operator in (ast.Gt, ast.GtE)]
        tests += [trees.compare(counter.node, ast.Lt, limit.node) for limit in limits]
        for number, test in enumerate(tests):
            yield 3.5, f"condition:{number}", ast.BoolOp(ast.And(), [test, node], **AT)


def _conditions(node: ast.expr, scope: Scope) -> Iterator[Change]:
    """Another question about a variable that this one asks about."""
    asked = trees.names_in(node)
    for subject in (term for term in scope.variables if term.text in asked):
        if subject.kind.tag == "array":
            for test in (ast.Eq, ast.Gt):
                for function in ("np.all", "np.any"):
                    yield 3, "condition", call(function, trees.compare(subject.node, test, 0))
            continue
        for cost, other, kind, _ in scope.variables:
            operators: list[type[ast.cmpop]] = [ast.In, ast.NotIn] if kind.sized else []
            if kind.like(subject.kind) and not kind.sized and other is not subject.node:
                operators = [ast.Lt, ast.LtE, ast.Gt, ast.GtE]
            for operator in operators:
                yield 3 + cost, "condition", trees.compare(subject.node, operator, other)
