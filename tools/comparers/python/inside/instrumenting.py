"""Puts probes into the changed functions, and lists what inputs must reach before they count as evidence."""

from __future__ import annotations

import ast
import collections
from typing import Any, Iterable, NamedTuple, Sequence

from . import probes
from .outline import (
    FUNCTIONS,
    Outline,
    Statement,
    blocks_of,
    defaults_of,
    differing,
    form,
    has_docstring,
    head_of,
    statements_in,
)

_SCOPES = (ast.Global, ast.Nonlocal)
_DECLARATIONS = (*_SCOPES, ast.Pass)
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NEVER_WRAPPED = (ast.Starred, ast.Slice, ast.FormattedValue)
_FALSE_BY_DEFAULT = (("zip", "strict"), ("map", "strict"), ("sorted", "reverse"))
_PLACE = ("lineno", "col_offset", "end_lineno", "end_col_offset")
_NOT_CODE = ("annotation", "returns", "pattern", "type_params", "cause")


class Site(NamedTuple):
    number: int
    kind: str
    """`statement`, `block`, `test`, `value`, `boundary`, `rival` or `recursion`."""
    node: Any
    outline: Outline
    is_new: bool
    mutable: bool
    """Whether the inputs must tell the code from its mutant at this site."""


class Changes:
    """The statements that only one version has, and the expressions in them that only that version has."""

    def __init__(self, old: Sequence[Any], new: Sequence[Any]) -> None:
        sides = [[each for function in side for each in statements_in(function)] for side in (old, new)]
        places = differing(*([_in_context(each) for each in side] for side in sides))
        self.old, self.new = ([side[index] for index in found] for side, found in zip(sides, places))
        self.statements = {id(each.node) for each in (*self.old, *self.new)}
        self.novel: set[int] = set()
        before, after = (_counted(*each) for each in ((self.old, old), (self.new, new)))
        for own, ours, theirs in ((self.old, before, after), (self.new, after, before)):
            self.novel |= {id(node) for node in _nodes(own) if ours[form(node)] > theirs[form(node)]}
        self.novel -= {id(each) for node in _nodes((*self.old, *self.new)) for each in _spelled_defaults(node)}
        heads = {form(each.node) for each in self.old} & {form(each.node) for each in self.new}
        variables = _variables(old) & _variables(new)
        lost, gained = (
            {n.id for n in _nodes(side) if id(n) in self.novel and isinstance(n, ast.Name) and n.id in variables}
            for side in (self.old, self.new)
        )
        self.rivals = {name: sorted(lost) for name in gained}
        """For a variable that the new code uses more, those that it uses less."""
        rebound = _rebound(self.old, self.new, _variables(new))
        self.affected = (
            {id(e.node) for e in sides[1] if any(getattr(n, "id", "") in rebound for n in head_of(e.node))}
            if rebound
            else set()
        )
        """The statements that look the same, but use a name that may now mean something else."""
        self.moved = {id(each.node) for each in (*self.old, *self.new) if form(each.node) in heads}
        self.contexts = _contexts(old) & _contexts(new)
        """What both versions enter with `with`."""


def _contexts(functions: Iterable[Any]) -> set[Any]:
    return {form(node.context_expr) for each in functions for node in ast.walk(each) if isinstance(node, ast.withitem)}


def _nodes(statements: Iterable[Statement]) -> list[Any]:
    return [node for each in statements for node in head_of(each.node) if node._fields]


def _counted(statements: Iterable[Statement], functions: Iterable[Any]) -> collections.Counter[Any]:
    """With the defaults, since one may move into the body."""
    defaults = [node for function in functions for each in defaults_of(function).values() for node in ast.walk(each)]
    return collections.Counter(map(form, (*_nodes(statements), *defaults)))


def _spelled_defaults(node: Any) -> list[Any]:
    """Arguments of built-in functions that say only what holds anyway, so that no input need show their effect."""
    name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
    given = ((each.value, (name, each.arg)) for each in getattr(node, "keywords", ()))
    return [value for value, key in given if key in _FALSE_BY_DEFAULT and getattr(value, "value", None) is False]


def _variables(functions: Iterable[Any]) -> set[str]:
    nodes = [node for each in functions for node in ast.walk(each)]
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return assigned | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _rebound(old: Sequence[Statement], new: Sequence[Statement], variables: set[str]) -> set[str]:
    """As after half a rename, or when `global` goes. Merging two assignments into one rebinds nothing."""
    before, after = (collections.Counter(name for each in side for name in _bound(each.node)) for side in (old, new))
    gained, lost = set(after - before), set(before - after)
    declared = [{name for e in side if isinstance(e.node, _SCOPES) for name in e.node.names} for side in (old, new)]
    return gained | (lost if gained else lost - variables) | (declared[0] ^ declared[1])


def _bound(statement: Any) -> list[str]:
    nodes = list(head_of(statement))
    names = [node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)]
    names += [node.asname or node.name for node in nodes if isinstance(node, ast.alias)]
    names += [node.arg for node in nodes if isinstance(node, ast.arg) and isinstance(statement, FUNCTIONS)]
    return [*names, statement.name] if getattr(statement, "name", None) else names


def _in_context(statement: Statement) -> Any:
    """A statement that moves to another block has changed. One whose `if` only gets another condition has not."""
    return form(statement.node), statement.block, tuple(type(each).__name__ for each in statement.parents)


class Instrumenter:
    def __init__(self, changes: Changes) -> None:
        self.sites: list[Site] = []
        """Those in changed code. The others only guide the search."""
        self._changes = changes
        self._count = 0

    def instrument(self, function: Any, outline: Outline, is_new: bool) -> None:
        """In place. The defaults and decorators of the function itself stay as they are."""
        self._outline, self._is_new, self._name = outline, is_new, function.name
        self._read = {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        self._read |= {n for e in ast.walk(function) if isinstance(e, (ast.Global, ast.Nonlocal)) for n in e.names}
        tests = (n for n in ast.walk(function) if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "isinstance")
        # A mutant has another value of the same class, which such a test cannot notice. Its answer is mutated instead.
        self._classified = {id(n.args[0]) for n in tests if n.args and isinstance(n.args[0], ast.Name)}
        self._blocks(function, False)

    def _site(self, kind: str, node: Any, counts: bool, mutable: bool = True) -> int:
        self._count += 1
        if counts:
            self.sites.append(Site(self._count, kind, node, self._outline, self._is_new, mutable))
        return self._count

    def _blocks(self, holder: Any, is_changed: bool) -> None:
        for name, block in blocks_of(holder):
            start = int(name == "body" and has_docstring(holder))
            rewritten = [self._statement(each) for each in block[start:]]
            if block and name not in ("handlers", "cases"):
                # Whether a `try` or a `with` matters shows only in what its body raises.
                entry = self._site("block", holder if name == "body" else block[0], is_changed, False)
                rewritten.insert(0, ast.copy_location(ast.Expr(_probe("step", block[0], entry)), block[0]))
            block[start:] = rewritten

    def _statement(self, node: Any) -> Any:
        is_changed = id(node) in self._changes.statements
        is_novel = is_changed and id(node) not in self._changes.moved
        is_simple = not any(True for _ in blocks_of(node))
        # An edit may well remove a statement because it has no effect.
        has_effect = self._is_new and is_changed and is_simple and self._has_effect(node)
        if not hasattr(node, "lineno"):  # A `case`.
            vars(node).update({key: getattr(node.pattern, key) for key in _PLACE})
        shared = [each for each in getattr(node, "items", ()) if form(each.context_expr) in self._changes.contexts]
        self._fields(node, is_novel, is_changed)
        for item in shared:
            item.context_expr = _probe("context", node, item.context_expr)
        self._blocks(node, is_changed and not isinstance(node, (ast.If, ast.While)))
        is_needed = (is_changed and is_simple) or (id(node) in self._changes.affected and isinstance(node, ast.stmt))
        if not is_needed or isinstance(node, _DECLARATIONS):
            return node
        site = self._site("statement", node, True, has_effect)
        return ast.copy_location(ast.If(_probe("step", node, site), [node], []), node)

    def _has_effect(self, node: Any) -> bool:
        """False where leaving the statement out is often no change at all, so that no input could show it."""
        if isinstance(node, (ast.Continue, ast.Break, ast.Import, ast.ImportFrom, ast.Delete, ast.Assert)):
            return False
        value = getattr(node, "value", node)
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and self._is_discarded(node):
            return False
        is_local = isinstance(node, ast.Assign) and all(isinstance(each, ast.Name) for each in node.targets)
        is_constant = value is None or isinstance(value, ast.Constant)
        return not (is_constant and (is_local or getattr(value, "value", None) is None or isinstance(node, ast.Expr)))

    def _is_discarded(self, node: Any) -> bool:
        targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
        return all(isinstance(each, ast.Name) and each.id not in self._read for each in targets)

    def _fields(self, node: Any, is_novel: bool, in_changed: bool) -> None:
        """Instruments the expressions of a node. What a novel node holds directly counts as changed too."""
        inner = {name for name, _ in blocks_of(node)}
        for name, held in ast.iter_fields(node):
            if name in inner or name in _NOT_CODE:
                continue
            if isinstance(held, list):
                setattr(node, name, [self._field(node, name, each, is_novel, in_changed) for each in held])
            else:
                setattr(node, name, self._field(node, name, held, is_novel, in_changed))

    def _field(self, parent: Any, name: str, node: Any, beside_novel: bool, in_changed: bool) -> Any:
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        is_novel = id(node) in self._changes.novel
        if name in ("test", "ifs", "guard"):
            is_branch = in_changed and isinstance(parent, ast.stmt)
            return self._condition(node, beside_novel or is_branch, not isinstance(parent, ast.Assert))
        if not self._can_wrap(parent, name, node):
            self._fields(node, is_novel, in_changed)
            return self._callee(parent, node, beside_novel) if name == "func" else node
        is_leaf = isinstance(node, (ast.Name, ast.Constant))
        counts = is_novel or (beside_novel and not isinstance(parent, ast.stmt))
        mutable = is_novel and self._is_used(parent, name) and not (is_leaf and isinstance(parent, ast.Attribute))
        mutable &= id(node) not in self._classified
        rewritten = self._expression(node, is_novel, in_changed)
        for rival in self._changes.rivals.get(getattr(node, "id", ""), ()) if is_novel and self._is_new else ():
            reader: Any = ast.parse(f"lambda: {rival}", mode="eval").body
            rewritten = _probe("beside", node, self._site("rival", node, True, False), rewritten, reader)
        if not counts:
            return rewritten
        return _probe("value", node, self._site("value", node, True, mutable), rewritten)

    def _callee(self, call: Any, node: Any, is_novel: bool) -> Any:
        if is_novel and self._name in (getattr(node, "id", ""), getattr(node, "attr", "")):
            node = _probe("recursion", node, self._site("recursion", call, True, False), node)
        return _probe("callee", node, node)

    def _is_used(self, parent: Any, name: str) -> bool:
        if isinstance(parent, (ast.Assign, ast.AnnAssign)):
            return not self._is_discarded(parent)
        return not isinstance(parent, (ast.Expr, ast.withitem, ast.Assert)) and name != "type"

    def _can_wrap(self, parent: Any, name: str, node: Any) -> bool:
        if not isinstance(node, ast.expr) or isinstance(node, _NEVER_WRAPPED) or name in ("func", "format_spec"):
            return False
        if isinstance(parent, ast.JoinedStr) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return False
        return not (isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts))

    def _condition(self, node: Any, counts: bool, can_fail: bool = True) -> Any:
        counts = can_fail and (counts or id(node) in self._changes.novel)
        if isinstance(node, ast.BoolOp):
            node.values = [self._condition(each, counts, can_fail) for each in node.values]
            return node
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._condition(node.operand, counts, can_fail)
            return node
        if isinstance(node, ast.Constant):
            return node
        site = self._site("test", node, counts)
        return _probe("test", node, site, self._expression(node, id(node) in self._changes.novel, counts))

    def _expression(self, node: Any, is_novel: bool, in_changed: bool) -> Any:
        if isinstance(node, ast.BoolOp):
            sites = [self._site("test", each, is_novel) for each in node.values[:-1]]
            self._fields(node, is_novel, in_changed)
            node.values[:-1] = [_probe("operand", node, site, each) for site, each in zip(sites, node.values)]
            return node
        self._fields(node, is_novel, in_changed)
        if isinstance(node, ast.Lambda):  # The probe marks it as code that is compared, and bounds its calls.
            node.body = ast.copy_location(
                ast.BoolOp(ast.And(), [_probe("step", node, self._site("block", node, False)), node.body]), node
            )
        if not isinstance(node, ast.Compare):
            return node
        sites = [self._site("boundary", node, is_novel and isinstance(op, _ORDERINGS), False) for op in node.ops]
        if len(sites) > 1:
            node.left = _probe("first", node, node.left)
            node.comparators = [_probe("following", node, *each) for each in zip(sites, node.comparators)]
        elif (kind := type(node.ops[0]).__name__) in probes.COMPARISONS:
            return _probe("compare", node, sites[0], kind, node.left, node.comparators[0])
        return node


def _probe(name: str, at: Any, *arguments: Any) -> Any:
    place = {key: getattr(at, key) for key in _PLACE}
    method = ast.Attribute(ast.Name(probes.NAME, ast.Load(), **place), name, ast.Load(), **place)
    values: Any = [each if isinstance(each, ast.AST) else ast.Constant(each, **place) for each in arguments]
    return ast.Call(method, values, [], **place)


def nested_functions(function: Any) -> list[Any]:
    return [each.node for each in statements_in(function) if isinstance(each.node, FUNCTIONS)]
