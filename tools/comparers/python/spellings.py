"""Gives one spelling to test code that makes the same calls and fails for the same faults, whatever it tests."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import NamedTuple

_ASSERTIONS = {
    "assertTrue": "a",
    "assertFalse": "not a",
    "assertIsNone": "a is None",
    "assertIsNotNone": "a is not None",
    "assertEqual": "a == b",
    "assertNotEqual": "a != b",
    "assertIs": "a is b",
    "assertIsNot": "a is not b",
    "assertIn": "a in b",
    "assertNotIn": "a not in b",
    "assertLess": "a < b",
    "assertLessEqual": "a <= b",
    "assertGreater": "a > b",
    "assertGreaterEqual": "a >= b",
}
_LIBRARIES = ("contextlib", "pytest")
"""Rewrites bring these in, so importing them does not count."""
_SEES_LOCALS = re.compile(rb"\b(?:locals|vars(?!\(\w)|eval|exec|_getframe|currentframe|f_locals)\b")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Habits(NamedTuple):
    """Of the whole project."""

    overridden: Collection[str]
    """The assertions of `unittest` that it gives a meaning of its own."""
    reads_names: bool
    """Whether some code looks at the name of a function that it is handed."""


def normal_form(content: bytes, habits: Habits) -> str:
    tree = ast.parse(content)
    tree = _Speller(tree, habits, bool(_SEES_LOCALS.search(content))).visit(tree)
    imported = {name for each in tree.body if (name := _library(each))}
    used = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name)}
    tree.body = [each for each in tree.body if not _library(each)]
    return f"{sorted(imported & used)}{ast.dump(tree)}"


def _library(node: ast.AST) -> str:
    match node:
        case ast.Import([ast.alias(name, None)]) if name in _LIBRARIES:
            return name
        case _:
            return ""


def _bindings(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(name := getattr(node, "arg" if isinstance(node, ast.arg) else "name", None), str):
            yield name


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _fails(node: ast.stmt) -> bool:
    """With a message whose wording runs no code."""
    match node:
        case ast.Raise(ast.Call(ast.Name("<failure>"), [] | [ast.Constant()], []), None):
            return True
        case _:
            return False


class _Speller(ast.NodeTransformer):
    """Names in angle brackets stand for what was resolved, so no source can pass for them."""

    def __init__(self, tree: ast.Module, habits: Habits, sees_locals: bool) -> None:
        self._bound, self._habits, self._sees_locals = Counter(_bindings(tree)), habits, sees_locals
        self._imports: dict[str, str] = {}
        for node in tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self._imports |= {each.asname or each.name: prefix + each.name for each in node.names}
        self._in_test_case = self._in_function = False

    def _meaning(self, node: ast.expr | None) -> str:
        """The dotted name of a builtin or an import that nothing in the file can rebind."""
        if isinstance(node, ast.Attribute):
            return (owner := self._meaning(node.value)) and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name) or self._bound["*"] or self._bound[node.id] != (node.id in self._imports):
            return ""
        return self._imports.get(node.id, f"builtins.{node.id}")

    def _assertion(self, node: ast.expr) -> str:
        match node:
            case ast.Attribute(ast.Name("self"), name) if self._in_test_case and name not in self._habits.overridden:
                return name
            case _:
                return ""

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        outer = self._in_test_case
        self._in_test_case = [self._meaning(each) for each in node.bases] == ["unittest.TestCase"]
        self.generic_visit(node)
        self._in_test_case = outer
        return node

    def visit_FunctionDef(self, node: _Function) -> ast.AST:
        outer, self._in_function = self._in_function, True
        self.generic_visit(node)
        self._in_function = outer
        if not (outer or self._sees_locals):
            _drop_needless_locals(node, self._habits.reads_names)
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        match node.value:
            case ast.Call(function, arguments, []) if claim := _ASSERTIONS.get(self._assertion(function)):
                test = ast.parse(claim, mode="eval").body
                needed = 2 if claim.endswith(" b") else 1
                operands, rest = arguments[:needed], arguments[needed:]
                plain = len(operands) == needed and not any(isinstance(each, ast.Starred) for each in operands)
                if plain and len(rest) < 2 and all(isinstance(each, ast.Constant) for each in rest):
                    if isinstance(test, ast.Compare):
                        test.left, test.comparators = operands[0], operands[1:] or test.comparators
                    else:
                        test = ast.UnaryOp(ast.Not(), operands[0]) if isinstance(test, ast.UnaryOp) else operands[0]
                    return self.visit_Assert(ast.Assert(test, rest[0] if rest else None))
            case _:
                pass
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        match node.test:
            case ast.BoolOp(ast.And(), parts):
                return [each for part in parts for each in self.visit_Assert(ast.Assert(part, deepcopy(node.msg)))]
            case ast.Call(function, [ast.ListComp(item, loops)], []) if self._meaning(function) == "builtins.all":
                # It stops early only when the test fails anyway.
                node.test = ast.Call(function, [ast.GeneratorExp(item, loops)], [])
            case _:
                pass
        self.generic_visit(node)
        if isinstance(node.test, ast.Constant) and node.test.value is False:
            return [ast.Raise(_call("<failure>", *filter(None, [node.msg])), None)]
        return [node]

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        self.generic_visit(node)
        if self._meaning(node.exc) == "builtins.AssertionError":
            node.exc = _call("<failure>")
        elif isinstance(node.exc, ast.Call) and self._meaning(node.exc.func) == "builtins.AssertionError":
            node.exc.func = ast.Name("<failure>", ast.Load())
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match self._meaning(node.func), node.args, node.keywords:
            case "builtins.zip", _, [ast.keyword("strict", ast.Constant(False))]:
                node.keywords = []
            case "builtins.dict", [], named if all(each.arg for each in named):
                return ast.Dict([ast.Constant(each.arg) for each in named], [each.value for each in named])
            case "builtins.list", [], []:
                return ast.List([], ast.Load())
            case "builtins.tuple", [], []:
                return ast.Tuple([], ast.Load())
            case "builtins.list", [ast.GeneratorExp(item, loops)], []:
                return ast.ListComp(item, loops)
            case "builtins.set", [ast.GeneratorExp(item, loops)], []:
                return ast.SetComp(item, loops)
            case _:
                pass
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        match node.body, node.orelse:
            case [ast.Assign([ast.Name(name)], yes) as first], [ast.Assign([ast.Name(other)], no)] if name == other:
                first.value = ast.IfExp(node.test, yes, no)
                return first
            case _:
                return node

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        match node.items:
            case [ast.withitem(ast.Call(function, [ast.Name() | ast.Attribute() as caught], []), None)]:
                if self._meaning(function) == "contextlib.suppress":
                    return ast.Try(node.body, [ast.ExceptHandler(caught, None, [ast.Pass()])], [], [])
                if self._meaning(function) == "pytest.raises" or self._assertion(function) == "assertRaises":
                    return _expecting(caught, node.body)
            case _:
                pass
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.generic_visit(node)
        match node.handlers, node.orelse, node.finalbody:
            case [ast.ExceptHandler(ast.expr() as caught, None, [ast.Pass()])], [last], [] if _fails(last):
                return _expecting(caught, node.body) if _runs_through(node.body) else node
            case [ast.ExceptHandler(ast.expr() as caught, None, [ast.Pass()])], [], [] if _fails(node.body[-1]):
                kind = getattr(builtins, self._meaning(caught).removeprefix("builtins."), None)
                if isinstance(kind, type) and not issubclass(AssertionError, kind) and _runs_through(node.body):
                    return _expecting(caught, node.body[:-1])
            case _:
                pass
        return node


def _runs_through(body: list[ast.stmt]) -> bool:
    """A jump would pass by the statement that fails, and not by the end of a `with`."""
    return not any(isinstance(node, ast.Return | ast.Break | ast.Continue) for each in body for node in ast.walk(each))


def _expecting(caught: ast.expr, body: list[ast.stmt]) -> ast.With:
    return ast.With([ast.withitem(_call("<raises>", caught), None)], body)


def _drop_needless_locals(function: _Function, reads_names: bool) -> None:
    nodes = list(ast.walk(function))
    if any(isinstance(node, ast.Global | ast.Nonlocal | ast.ClassDef) for node in nodes):
        return
    uses = Counter(node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store))
    uses.update(
        node.target.id for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)
    )
    calls = Counter(node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name))
    # What a test shows about a lambda, as against a function with a name, only code that reads names can tell.
    named = {name for name in uses if uses[name] > calls[name] and (reads_names or "lambda" in function.name.lower())}
    bindings = Counter(_bindings(function))
    for node in nodes:
        if isinstance(node, ast.ExceptHandler) and node.name and not uses[node.name] and bindings[node.name] == 1:
            node.name = None
        for part in ("body", "orelse", "finalbody"):
            if isinstance(node, ast.stmt | ast.ExceptHandler) and (block := getattr(node, part, None)):
                # Only there can it not matter how long an unread variable keeps its object alive.
                is_end = node is function or (isinstance(node, ast.With) and "'<raises>'" in ast.dump(node.items[0]))
                setattr(node, part, _without_locals(block, uses, named, bindings, is_end))


def _without_locals(
    block: list[ast.stmt], uses: Counter[str], named: set[str], bindings: Counter[str], is_end: bool
) -> list[ast.stmt]:
    kept: list[ast.stmt] = []
    for node in block:
        match kept[-1] if kept else None, node:
            case _, ast.Assign([ast.Name(name)], value) if is_end and node is block[-1] and not uses[name]:
                kept.append(ast.Expr(value) if bindings[name] == 1 else node)
            case ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(read)) if read == name:
                kept[-1:] = [ast.Return(value)] if uses[name] == bindings[name] == 1 else [kept[-1], node]
            case _, ast.FunctionDef(name, arguments, [ast.Return(ast.expr() as value)], [], None) if name not in named:
                kept.append(ast.Assign([ast.Name(name, ast.Store())], ast.Lambda(arguments, value)))
            case _:
                kept.append(node)
    return kept
